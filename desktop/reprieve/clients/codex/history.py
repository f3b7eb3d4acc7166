"""Codex CLI's own lists: of what the user typed, and of the sessions' titles."""

import functools
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from reprieve.clients.codex import layout
from reprieve.clients.history import summarise_lines
from reprieve.clients.types import Mention, Prompt, Summarise
from reprieve.conversation.lines import Record, read_records
from reprieve.conversation.records import Json, counted_moment, moment, text_at


def summariser_of(path: str) -> Summarise | None:
    if path not in (layout.PROMPTS, layout.TITLES):
        return None
    return functools.partial(summarise_lines, _prompt if path == layout.PROMPTS else _title)


def _title(record: Json) -> Mention:
    id, title = text_at(record, "id"), text_at(record, "thread_name")
    return Mention(id, title, time=moment(record, "updated_at"), is_evidence=True)


def prompts(
    stream: BinaryIO, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    typed = (_prompt(found.data) for found in read_records(stream) if isinstance(found, Record))
    return (prompt for prompt in typed if prompt.session in sessions)


def _prompt(record: Json) -> Prompt:
    time = counted_moment(record, "ts")
    return Prompt(text_at(record, "session_id"), time, text_at(record, "text"))
