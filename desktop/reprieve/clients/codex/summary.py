"""What the session list shows of a rollout, and what the history files say."""

import re
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from reprieve.clients.codex import layout, records, speech
from reprieve.clients.summary_builder import FIRST_PROMPT, LONGEST_LINE, NAMED, SummaryBuilder
from reprieve.clients.types import DIGEST, Mention, Prompt, Summary
from reprieve.conversation.lines import Record, read_records
from reprieve.conversation.model import Kind
from reprieve.conversation.records import Json, counted_moment, moment, text_at, value_at

_BARE = "bare"
_INHERITED_PROMPT = FIRST_PROMPT - 1
"""The rank of a title from the conversation that a subagent was forked from."""
_CWD = re.compile(r"<cwd>(?P<path>[^<\n]+)</cwd>")


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    builder = SummaryBuilder(earlier._replace(session=layout.thread_of(path)))
    for record in builder.read(read_records(stream, start=earlier.end, limit=LONGEST_LINE)):
        if path == layout.PROMPTS:
            builder.prompt(_prompt(record))
        elif path == layout.TITLES:
            id, title = text_at(record, "id"), text_at(record, "thread_name")
            builder.mention(Mention(id, title, time=moment(record, "updated_at"), is_evidence=True))
        else:
            _take(builder, record)
    summary = builder.summary()
    # The client has dropped its first format.
    stranded = len(summary.digests) // DIGEST if summary.begun_in == _BARE else 0
    folders = [summary.project] if summary.project else []
    return summary._replace(stranded=stranded, folders=folders)


def _take(builder: SummaryBuilder, record: Json) -> None:
    """Messages are known by their words, which a migration to a later format keeps."""
    known, item, event = builder.so_far, records.item_in(record), records.event_in(record)
    time = moment(record) or known.last_activity
    for said in speech.said_in(record):
        if said.kind is Kind.USER:
            is_inherited = known.parent and records.is_inherited(known.tail, known.session)
            builder.title(said.text, _INHERITED_PROMPT if is_inherited else FIRST_PROMPT)
            builder.message(f"user {speech.letters(said.text)}", time)
        elif said.kind is Kind.ASSISTANT and item:
            builder.message(f"assistant {said.text}", time)
    if header := records.header_in(record):
        _take_header(builder, header, records.is_bare(record))
    elif call := text_at(item, "call_id"):
        builder.message(call, time)
    elif record.get("type") == "turn_context":
        builder.model(text_at(record, "payload", "model"))
    elif event.get("type") == "task_started":
        builder.so_far = known._replace(tail=text_at(event, "turn_id"))
    elif "thread_name" in event and event.get("thread_id", known.session) == known.session:
        builder.title(text_at(event, "thread_name"), NAMED)
    elif not known.project and (found := _CWD.search(records.text_of(item.get("content")))):
        builder.so_far = builder.so_far._replace(project=found["path"])


def _take_header(builder: SummaryBuilder, header: Json, is_bare: bool) -> None:
    if builder.so_far.begun_in:  # An older fork repeats the header of its original.
        return
    base, length = (value_at(header, "history_base", k) for k in ("thread_id", "end_byte_offset"))
    spawner = text_at(header, "source", "subagent", "thread_spawn", "parent_thread_id")
    builder.so_far = builder.so_far._replace(
        project=text_at(header, "cwd"),
        begun_in=_BARE if is_bare else "wrapped",
        parent=(text_at(header, "parent_thread_id") and text_at(header, "session_id")) or spawner,
        base=base if isinstance(base, str) else "",
        base_length=length if isinstance(length, int) and 0 < length < 2**53 else 0,
        continuation=(moment(header) or 0) if base else 0,
        last_activity=moment(header),  # All that the first generation has.
    )


def prompts(
    stream: BinaryIO, path: str, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    typed = (_prompt(found.data) for found in read_records(stream) if isinstance(found, Record))
    return (prompt for prompt in typed if prompt.session in sessions)


def _prompt(record: Json) -> Prompt:
    time = counted_moment(record, "ts")
    return Prompt(text_at(record, "session_id"), time, text_at(record, "text"))
