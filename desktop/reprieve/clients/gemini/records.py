"""Reads the records of both formats, and the fields of a message. Any shape is accepted."""

import codecs
import contextlib
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from reprieve.clients.settings_files import skip
from reprieve.conversation.lines import (
    MAX_LINE,
    Cause,
    Damage,
    Record,
    parse,
    parse_value,
    read_records,
)
from reprieve.conversation.messages import Attachment
from reprieve.conversation.plain import pretty, without_colours
from reprieve.conversation.records import Json, blocks, object_at, text_at

_FENCE = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_GLANCE = 2**12
_DECODER = json.JSONDecoder(parse_int=str)  # Only finds where a value ends.


def records(
    stream: BinaryIO, *, start: int = 0, limit: int = MAX_LINE
) -> Iterator[Record | Damage]:
    """The older format is one object. It is given as its messages, then the rest as a `$set`."""
    if not is_one_object(stream):
        yield from read_records(stream, start=start, limit=limit)
        return
    stream.seek(0)
    if len(content := stream.read(MAX_LINE + 1)) > MAX_LINE:
        if not start:
            yield Damage(0, len(content), Cause.TOO_LONG)
        return
    header: Json = {}
    end, is_whole = 0, False
    with contextlib.suppress(ValueError, RecursionError):
        for key, first, last in values(content):
            if key:
                header[key] = parse_value(content[first:last])
            elif (end := last) > start:
                if (message := parse(content[first:last])) is None:
                    yield Damage(first, last - first, Cause.TORN)
                else:
                    yield Record(first, last - first, message)
        is_whole = True
    yield Record(max(start, end), 0, {"$set": header})
    if not is_whole:
        yield Damage(end, len(content) - end, Cause.UNFINISHED)


def is_one_object(stream: BinaryIO) -> bool:
    stream.seek(0)
    first, _, _ = stream.read(_GLANCE).removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")
    return first.strip() == b"{"


def values(content: bytes) -> Iterator[tuple[str, int, int]]:
    """Where each value of the older format lies, by its key. Each message comes with no key."""
    text = content.decode("latin-1")  # One character per byte, so that positions are offsets.
    at = skip(text, text.index("{") + 1)
    while not text.startswith("}", at):
        key, at = _DECODER.raw_decode(text, at)
        first = skip(text, at)
        if key == "messages" and text.startswith("[", first):
            while not text.startswith("]", at := skip(text, max(at, first + 1))):
                opening = at
                _, at = _DECODER.raw_decode(text, opening)
                yield "", opening, at
            at += 1
        else:
            _, at = _DECODER.raw_decode(text, first)
            yield str(key) or "?", first, at
        at = skip(text, at)


def settings_in(record: Json) -> Json:
    """What a header or a `$set` says of the session."""
    return record if "sessionId" in record and "id" not in record else object_at(record, "$set")


def messages_in(record: Json) -> list[Json]:
    found = [record] if "id" in record else blocks(settings_in(record).get("messages"))
    return [message for message in found if text_at(message, "id")]


def parts_in(content: object) -> list[Json]:
    listed = content if isinstance(content, list) else [content]
    return [
        part for item in listed for part in ([item] if isinstance(item, dict) else blocks(item))
    ]


def texts_in(content: object) -> list[str]:
    """The text of each part, but for the thoughts that the client copies in among them."""
    return [text_at(part, "text") for part in parts_in(content) if not part.get("thought")]


def attachments_in(message: Json) -> list[Attachment]:
    inline = (object_at(part, "inlineData") for part in parts_in(message.get("content")))
    return [Attachment(text_at(data, "mimeType"), text_at(data, "data")) for data in inline if data]


def is_tool_output(message: Json) -> bool:
    return any("functionResponse" in part for part in parts_in(message.get("content")))


def output_of(call: Json) -> str:
    texts = []
    for part in parts_in(call.get("result")):
        response = object_at(part, "functionResponse", "response")
        text = text_at(response, "output") or text_at(response, "error") or text_at(part, "text")
        texts.append(text or (pretty(response) if response else ""))
    output = "\n".join(filter(None, texts)) or text_at(call, "resultDisplay")
    return _FENCE.sub("", without_colours(output))
