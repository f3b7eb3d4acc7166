"""Writes a copy as plain messages, with nothing to replay."""

import time
import uuid
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from reprieve.clients.copying import NO_IMAGE, Label, Sort
from reprieve.clients.gemini import records, speech
from reprieve.clients.gemini.clocks import iso
from reprieve.clients.gemini.reading import GeminiReading
from reprieve.clients.linear_copy import Exchange, Line
from reprieve.conversation import calls
from reprieve.conversation.lines import record_at, to_line
from reprieve.conversation.model import Entry
from reprieve.conversation.records import Json, blocks, object_at, text_at

_EXCERPTS = ("offset", "limit", "start_line", "end_line")
_TYPED = "The user typed: "
"""Goes before a prompt that the client would otherwise take for a command, and not send."""


class GeminiDialect:
    begin = staticmethod(GeminiReading)

    def exchange(self, stream: BinaryIO, call: Entry) -> Exchange | None:
        latest = next(iter(call.origins))
        messages = records.messages_in(record_at(stream, latest.offset, latest.length))
        message = next(m for m in reversed(messages) if m["id"] == latest.message)
        _, _, number = call.key.rpartition(" call ")
        found = blocks(message.get("toolCalls"))[int(number)]
        if not found.get("result"):
            return None
        name, arguments = text_at(found, "name"), object_at(found, "args")
        reads = calls.path_in(arguments) if name == "read_file" and not call.failed else ""
        is_excerpt = any(map(arguments.get, _EXCERPTS))
        output = records.output_of(found)
        return Exchange(text_at(found, "id"), name, arguments, output, reads, is_excerpt)

    def is_outdated(self, header: Json) -> bool:
        return False

    def compose(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, ids = iso(time.time()), set()
        about = {"projectHash": text_at(header, "projectHash") or "unknown", "kind": "main"}
        yield to_line({"sessionId": label.session, "startTime": now, "lastUpdated": now, **about})
        for line in lines:
            for message in _messages(line):
                # A repeated id would replace the earlier message.
                ids.add(id := str(uuid.uuid4()) if line.message in ids else line.message)
                yield to_line({"id": id, "timestamp": line.time, **message})
        if label.title:
            yield to_line({"$set": {"summary": label.title}})


def _messages(line: Line) -> Iterator[Json]:
    reply = {"type": "gemini", **({"model": line.model} if line.model else {})}
    if used := line.exchange:
        named = {"id": used.id, "name": used.name}
        result = [{"functionResponse": {**named, "response": {"output": used.output}}}]
        call = {**named, "args": used.arguments, "status": "success", "result": result}
        yield {**reply, "content": "", "toolCalls": [call | {"timestamp": line.time}]}
        return
    parts: list[Json] = [{"text": line.text}] if line.text else []
    parts += [{"inlineData": {"mimeType": i.language, "data": i.text}} for i in line.images]
    if line.sort is Sort.REPLY:
        yield {**reply, "content": parts}
        return
    if line.lacks_images:
        parts.append({"text": NO_IMAGE})
    if speech.is_dropped(line.text):
        yield {"type": "user", "content": [{"text": _TYPED}, *parts], "displayContent": parts}
    else:
        yield {"type": "user", "content": parts}
    if line.sort is Sort.SUMMARY:
        yield {"type": "gemini", "content": speech.ACKNOWLEDGEMENT}
