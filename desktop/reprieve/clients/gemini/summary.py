"""What the session list shows of a transcript, and what the history files say."""

import itertools
import posixpath
from collections.abc import Callable, Container, Iterator
from typing import BinaryIO

from reprieve.clients.gemini import layout, speech
from reprieve.clients.gemini.records import messages_in, records, settings_in, texts_in
from reprieve.clients.summary_builder import FIRST_PROMPT, LONGEST_LINE, NAMED, SummaryBuilder
from reprieve.clients.types import Mention, Prompt, Summary
from reprieve.conversation.lines import MAX_LINE, parse
from reprieve.conversation.model import Kind
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    name = posixpath.basename(path)
    if name in (layout.MARKER, layout.REGISTRY, layout.PROMPTS):
        return _of_history_file(stream, path, name)
    builder = SummaryBuilder(earlier)
    for record in builder.read(records(stream, start=earlier.end)):
        if settings := settings_in(record):
            _take_settings(builder, settings)
        for message in messages_in(record):
            _take_message(builder, message)
    summary = builder.summary()
    stem, _, _ = name.partition(".")
    return summary._replace(
        session=summary.session or stem,
        is_blank=summary.clock is not None and not summary.digests,
    )


def _take_settings(builder: SummaryBuilder, settings: Json) -> None:
    builder.title(text_at(settings, "summary"), NAMED)
    known, hash = builder.so_far, text_at(settings, "projectHash")
    builder.so_far = known._replace(
        session=text_at(settings, "sessionId") or known.session,
        clock=moment(settings, "lastUpdated") or known.clock,
        project_key=f"tmp/{hash}" if hash else known.project_key,
    )


def _take_message(builder: SummaryBuilder, message: Json) -> None:
    if message.get("type") == "gemini":
        builder.model(text_at(message, "model"))
        builder.message(message["id"], moment(message))
        return
    sent = "".join(texts_in(message.get("content")))
    for said in speech.said_in(message):
        if said.kind is Kind.USER and not speech.is_dropped(sent):
            builder.title(said.text, FIRST_PROMPT)
            builder.message(message["id"], moment(message))


def _of_history_file(stream: BinaryIO, path: str, name: str) -> Summary:
    builder, folder = SummaryBuilder(Summary()), layout.folder_of(path)
    stream.seek(0)
    if name == layout.PROMPTS:
        for prompt in _logged(stream):
            builder.prompt(prompt)
        return builder.summary()
    if name == layout.MARKER:
        projects = {folder: stream.read(2**15).decode("utf-8-sig", "replace").strip()}
    else:
        registry = object_at(parse(stream.read(LONGEST_LINE)), "projects")
        projects = {f"tmp/{slug}": project for project, slug in registry.items()}
    by_hash = ((layout.hashed(project), project) for project in projects.values())
    for subject, project in itertools.chain(projects.items(), by_hash):
        builder.mention(Mention(subject, project=project))
    return builder.summary()


def prompts(
    stream: BinaryIO, path: str, sessions: Container[str], read: Callable[[str], str]
) -> Iterator[Prompt]:
    return (prompt for prompt in _logged(stream) if prompt.session in sessions)


def _logged(stream: BinaryIO) -> Iterator[Prompt]:
    listed = stream.read(MAX_LINE).decode("utf-8-sig", "replace")
    for entry in blocks(value_at(parse(f'{{"":{listed}}}'.encode()), "")):
        yield Prompt(text_at(entry, "sessionId"), moment(entry), text_at(entry, "message"))
