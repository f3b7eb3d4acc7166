"""For programs: one object, with an entry on each line."""

from collections.abc import Iterator

import orjson

from reprieve.conversation.export.document import Document
from reprieve.conversation.model import Entry, Kind, Part
from reprieve.words import iso

VERSION = 1


def write_json(document: Document) -> Iterator[str]:
    yield from _document(document)
    yield "\n"


def _document(document: Document) -> Iterator[str]:
    head = {"format": VERSION, "title": document.title, "assistant": document.assistant}
    only = {"conversation_only": True} if document.is_conversation_only else {}
    yield _left_open(head | only) + ',"entries":['
    # Each entry says whether it is forgotten, so the markers of the model's sight are left out.
    entries = (entry for entry in document.entries() if entry.kind is not Kind.SIGHT)
    for number, entry in enumerate(entries):
        yield ("," if number else "") + "\n" + _left_open(_fields(entry))
        if subagent := document.subagent(entry):
            yield ',"subagent":'
            yield from _document(subagent)
        yield "}"
    yield "\n]}"


def _left_open(fields: object) -> str:
    return orjson.dumps(fields).decode().removesuffix("}")


def _fields(entry: Entry) -> dict[str, object]:
    return {
        "key": entry.key,
        "kind": entry.kind,
        "title": entry.title,
        "detail": entry.detail,
        "time": None if entry.time is None else iso(entry.time),
        "model": entry.model,
        "messages": [origin.message for origin in entry.origins if origin.message],
        "branch": entry.branch,
        "forgotten": entry.forgotten,
        "failed": entry.failed,
        "parts": [_part(part) for part in entry.parts],
    }


def _part(part: Part) -> dict[str, str]:
    return {"style": part.style, "language": part.language, "text": part.text}
