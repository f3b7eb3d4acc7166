"""Writes a copy as one branch, in version 3 of Pi's format."""

import time
import uuid
from collections.abc import Iterable, Iterator

from reprieve.clients import user_role
from reprieve.clients.record_ids import RecordIds
from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.types import Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.records import Json, iso, object_at, text_at

_NONE_USED = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
# The original's counts would make the client take the copy for as full as that was.
_USAGE = {**_NONE_USED, "totalTokens": 0, "cost": {**_NONE_USED, "total": 0}}


class PiWriter(Writer):
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, parent, ids = time.time(), None, RecordIds()
        about = {"id": label.session, "cwd": label.project or text_at(header, "cwd")}
        yield to_line({"type": "session", "version": 3, "timestamp": iso(now), **about})
        for line in lines:
            when = line.step.time or now
            for message in _messages(line):
                id = ids.take(line.step.id)
                entry = {"type": "message", "id": id, "parentId": parent, "timestamp": iso(when)}
                yield to_line(entry | {"message": message | {"timestamp": int(when * 1000)}})
                parent = id
        if label.title:
            entry = {"type": "session_info", "id": str(uuid.uuid4()), "parentId": parent}
            yield to_line(entry | {"timestamp": iso(now), "name": label.title})


def _messages(line: Line) -> Iterator[Json]:
    original, text = object_at(line.step.data, "message"), user_role.written(line)
    images = (image for image in line.attachments if image.data)
    content = [{"type": "text", "text": text}] if text else []
    content += [{"type": "image", "data": i.data, "mimeType": i.media_type} for i in images]
    writer = {name: text_at(original, name) for name in ("api", "provider", "model")}
    reply = {"role": "assistant", **writer, "usage": _USAGE}
    if call := line.call:
        block = {"type": "toolCall", "id": call.id, "name": call.name, "arguments": call.arguments}
        yield reply | {"content": [block], "stopReason": "toolUse"}
        result = {"role": "toolResult", "toolCallId": call.id, "toolName": call.name}
        yield result | {"content": content, "isError": line.failed}
    elif line.sort is Sort.REPLY:
        yield reply | {"content": content, "stopReason": "stop"}
    elif line.sort is Sort.PROMPT and original.get("role") == "bashExecution":
        yield original
    else:
        yield {"role": "user", "content": content if line.attachments else text}
