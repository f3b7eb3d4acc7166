"""What the session list shows of a transcript, and what the registers say."""

import itertools
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from reprieve.clients.gemini import layout
from reprieve.clients.gemini.records import (
    is_tool_output,
    messages_in,
    records,
    settings_in,
    texts_in,
)
from reprieve.clients.summary_builder import FIRST_PROMPT, LONGEST_LINE, NAMED, SummaryBuilder
from reprieve.clients.types import Mention, Prompt, Summary
from reprieve.conversation.lines import MAX_LINE, parse
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at

# The client does not count these as a conversation.
_COMMANDS = ("/", "?")


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    name = path.rpartition("/")[2]
    if name in (layout.MARKER, layout.REGISTRY, layout.PROMPTS):
        return _of_register(stream, path, name)
    tally = SummaryBuilder(earlier)
    for record in tally.read(records(stream, start=earlier.end)):
        if settings := settings_in(record):
            _take_settings(tally, settings)
        for message in messages_in(record):
            _take_message(tally, message)
    summary = tally.summary()
    return summary._replace(
        session=summary.session or name.partition(".")[0],
        is_blank=summary.clock is not None and not summary.digests,
    )


def _take_settings(tally: SummaryBuilder, settings: Json) -> None:
    tally.title(text_at(settings, "summary"), NAMED)
    known, hash = tally.so_far, text_at(settings, "projectHash")
    tally.so_far = known._replace(
        session=text_at(settings, "sessionId") or known.session,
        clock=moment(settings, "lastUpdated") or known.clock,
        project_key=f"tmp/{hash}" if hash else known.project_key,
    )


def _take_message(tally: SummaryBuilder, message: Json) -> None:
    if message.get("type") == "gemini":
        tally.model(text_at(message, "model"))
    elif message.get("type") != "user" or is_tool_output(message):
        return
    elif (typed := " ".join(texts_in(message)).strip()) and not typed.startswith(_COMMANDS):
        tally.title(typed, FIRST_PROMPT)
    else:
        return
    tally.message(message["id"], moment(message))


def _of_register(stream: BinaryIO, path: str, name: str) -> Summary:
    tally, folder = SummaryBuilder(Summary()), layout.folder_of(path)
    stream.seek(0)
    if name == layout.PROMPTS:
        for prompt in _logged(stream):
            tally.prompt(prompt)
        return tally.summary()
    if name == layout.MARKER:
        projects = {folder: stream.read(2**15).decode("utf-8-sig", "replace").strip()}
    else:
        registry = object_at(parse(stream.read(LONGEST_LINE)), "projects")
        projects = {f"tmp/{slug}": project for project, slug in registry.items()}
    by_hash = ((layout.hashed(project), project) for project in projects.values())
    for subject, project in itertools.chain(projects.items(), by_hash):
        tally.mention(Mention(subject, project=project))
    return tally.summary()


def prompts(
    stream: BinaryIO, path: str, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    return (prompt for prompt in _logged(stream) if prompt.session in sessions)


def _logged(stream: BinaryIO) -> Iterator[Prompt]:
    listed = stream.read(MAX_LINE).decode("utf-8-sig", "replace")
    for entry in blocks(value_at(parse(f'{{"":{listed}}}'.encode()), "")):
        yield Prompt(text_at(entry, "sessionId"), moment(entry), text_at(entry, "message"))
