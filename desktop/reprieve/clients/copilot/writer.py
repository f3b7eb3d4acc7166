"""Writes a copy as the few events from which the client builds its conversation again."""

import time
import uuid
from collections.abc import Iterable, Iterator

from reprieve.clients import user_role
from reprieve.clients.record_ids import RecordIds
from reprieve.clients.types import UUID
from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.types import Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.records import Json, iso, object_at, text_at


class CopilotWriter(Writer):
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, parent, ids = iso(time.time()), str(uuid.uuid4()), RecordIds()
        context = {"cwd": label.project} if label.project else object_at(header, "context")
        start = {
            "sessionId": label.session,
            "version": 1,
            "producer": "copilot-agent",
            "copilotVersion": text_at(header, "copilotVersion") or "0.0.0",
            "startTime": now,
            **({"context": context} if context else {}),
        }
        links = {"id": parent, "timestamp": now, "parentId": None}
        yield to_line({"type": "session.start", "data": start, **links})
        for line in lines:
            when = iso(line.step.time) if line.step.time else now
            for kind, data in _events(line):
                id = ids.take(line.step.id if UUID.fullmatch(line.step.id) else "")
                links = {"id": id, "timestamp": when, "parentId": parent}
                yield to_line({"type": kind, "data": data, **links})
                parent = id


def _events(line: Line) -> Iterator[tuple[str, Json]]:
    text, held = user_role.written(line), (a for a in line.attachments if a.data)
    files = [{"mimeType": file.media_type, "data": file.data} for file in held]
    reply: Json = {"messageId": str(uuid.uuid4())}
    reply |= {"model": line.step.model} if line.step.model else {}
    if call := line.call:
        request = {"toolCallId": call.id, "name": call.name, "arguments": call.arguments}
        yield "assistant.message", reply | {"content": "", "toolRequests": [request]}
        images = {"binaryResultsForLlm": [{"type": "image", **f} for f in files]} if files else {}
        outcome: Json = {"result": {"content": text, **images}}
        outcome = {"error": {"message": text}} if line.failed else outcome
        done = {"toolCallId": call.id, "success": not line.failed}
        yield "tool.execution_complete", done | outcome
    elif line.sort is Sort.REPLY:
        yield "assistant.message", reply | {"content": text}
    else:
        attachments = [{"type": "blob", **file} for file in files]
        yield "user.message", {"content": text, "attachments": attachments}
