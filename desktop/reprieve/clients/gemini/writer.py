"""Writes a copy as plain messages, with nothing to replay."""

import time
from collections.abc import Iterable, Iterator

from reprieve.clients.gemini import speech
from reprieve.clients.record_ids import RecordIds
from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.types import Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.records import Json, iso, text_at


class GeminiWriter(Writer):
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, ids = iso(time.time()), RecordIds()
        about = {"projectHash": text_at(header, "projectHash") or "unknown", "kind": "main"}
        yield to_line({"sessionId": label.session, "startTime": now, "lastUpdated": now, **about})
        for line in lines:
            when = iso(line.step.time or time.time())
            for message in _messages(line, when):
                id = ids.take(line.step.id)  # A repeated id would replace the earlier message.
                yield to_line({"id": id, "timestamp": when, **message})
        if label.title:
            yield to_line({"$set": {"summary": label.title}})


def _messages(line: Line, when: str) -> Iterator[Json]:
    reply = {"type": "gemini", **({"model": line.step.model} if line.step.model else {})}
    parts: list[Json] = [{"text": line.text}] if line.text else []
    parts += [{"inlineData": {"mimeType": a.media_type, "data": a.data}} for a in line.attachments]
    if line.call:
        named = {"id": line.call.id, "name": line.call.name}
        result = [{"functionResponse": {**named, "response": {"output": line.text}}}]
        outcome = {"status": "error" if line.failed else "success", "result": result}
        call = {**named, "args": line.call.arguments, **outcome, "timestamp": when}
        yield {**reply, "content": "", "toolCalls": [call]}
    elif line.sort is Sort.REPLY:
        yield {**reply, "content": parts}
    elif speech.is_dropped(line.text):
        yield {"type": "user", "content": [{"text": speech.TYPED}, *parts], "displayContent": parts}
    else:
        yield {"type": "user", "content": parts}
    if line.sort is Sort.SUMMARY:
        yield {"type": "gemini", "content": speech.ACKNOWLEDGEMENT}
