"""Writes a copy as one chain of records."""

import time
import uuid
from collections.abc import Iterable, Iterator

from reprieve.clients import user_role
from reprieve.clients.record_ids import RecordIds
from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.types import Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.records import Json, iso, text_at


class QwenWriter(Writer):
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, parent, ids = time.time(), None, RecordIds()
        about = {
            "sessionId": label.session,
            "cwd": label.project or text_at(header, "cwd"),
            "version": text_at(header, "version") or "unknown",
        }
        for line in lines:
            when = iso(line.step.time or now)
            for record in _records(line):
                id = ids.take(line.step.id)
                yield to_line(
                    {"uuid": id, "parentUuid": parent, "timestamp": when} | about | record
                )
                parent = id
        if label.title:
            links = {"uuid": str(uuid.uuid4()), "parentUuid": parent, "timestamp": iso(now)}
            payload = {"customTitle": label.title, "titleSource": "manual"}
            named = {"type": "system", "subtype": "custom_title", "systemPayload": payload}
            yield to_line(links | about | named)


def _records(line: Line) -> Iterator[Json]:
    text, held = user_role.written(line), (a for a in line.attachments if a.data)
    images = [{"inlineData": {"mimeType": image.media_type, "data": image.data}} for image in held]
    parts: list[Json] = [{"text": text}, *images] if text else [*images]
    reply = {"type": "assistant", **({"model": line.step.model} if line.step.model else {})}
    if line.call:
        named = {"id": line.call.id, "name": line.call.name}
        call = {"functionCall": {**named, "args": line.call.arguments}}
        yield {**reply, "message": {"role": "model", "parts": [call]}}
        response = {**named, "response": {"error" if line.failed else "output": text}}
        result = {"functionResponse": {**response, "parts": images} if images else response}
        yield {"type": "tool_result", "message": {"role": "user", "parts": [result]}}
    elif line.sort is Sort.REPLY:
        yield {**reply, "message": {"role": "model", "parts": parts}}
    else:
        yield {"type": "user", "message": {"role": "user", "parts": parts}}
