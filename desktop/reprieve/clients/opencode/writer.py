"""Writes a copy as an extract, with one message for each thing that it says."""

import re
import secrets
import time
from collections.abc import Iterable, Iterator

from reprieve.clients import user_role
from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.types import Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.records import Json, object_at, text_at

_COUNT = re.compile(r"msg_([0-9a-f]{12})")
_IDS_A_MILLISECOND, _IDS = 2**12, 2**48
# The original's counts would make the client take the copy for as full as that was.
_USAGE = {
    "cost": 0,
    "tokens": {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}},
}


class OpenCodeWriter(Writer):
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, project = int(time.time() * 1000), label.project or text_at(header, "directory")
        row = {"id": label.session, "slug": text_at(header, "slug") or "copy", "title": label.title}
        row |= {"directory": project, "version": text_at(header, "version") or "0.0.0"}
        yield to_line({"session": {**row, "time_created": now, "time_updated": now}})
        count, created, prompt = 0, 0, ""
        for line in lines:
            # The client sorts messages by their times or their ids, so both have to go up.
            created = max(created + 1, min(now, int((line.step.time or now / 1000) * 1000)))
            own = _COUNT.match(text_at(line.step.data, "message", "id"))
            wanted = int(own[1], 16) if own else now * _IDS_A_MILLISECOND % _IDS
            count = max(count + 1, wanted if line.step.id else wanted - 1)
            id, is_reply = _new_id("msg", count), bool(line.call) or line.sort is Sort.REPLY
            prompt = (prompt or id) if is_reply else id
            info = _reply(line, prompt, project, created) if is_reply else _prompt(line, created)
            numbered = enumerate(_parts(line, created), count)
            parts = [{"id": _new_id("prt", number), "data": part} for number, part in numbered]
            message = {"id": id, "time_created": created, "data": info}
            yield to_line({"message": message, "parts": parts})


def _new_id(kind: str, count: int) -> str:
    return f"{kind}_{count:012x}{secrets.token_hex(7)}"


def _setting(line: Line) -> tuple[str, Json]:
    """The agent and the model. For a conversation from elsewhere, the model's names are empty."""
    info = object_at(line.step.data, "message", "data")
    model = object_at(info, "model") or info
    agent = "build" if info.get("summary") is True else text_at(info, "agent") or "build"
    return agent, {name: text_at(model, name) for name in ("providerID", "modelID")}


def _prompt(line: Line, created: int) -> Json:
    agent, model = _setting(line)
    return {"role": "user", "time": {"created": created}, "agent": agent, "model": model}


def _reply(line: Line, prompt: str, project: str, created: int) -> Json:
    agent, model = _setting(line)
    return {
        "role": "assistant",
        "time": {"created": created, "completed": created},
        "parentID": prompt,
        "agent": agent,
        "mode": agent,
        "path": {"cwd": project, "root": project},
        "finish": "tool-calls" if line.call else "stop",
        **model,
        **_USAGE,
    }


def _parts(line: Line, created: int) -> list[Json]:
    text, held = user_role.written(line), (a for a in line.attachments if a.data)
    urls = ((file.media_type, f"data:{file.media_type};base64,{file.data}") for file in held)
    files = [{"type": "file", "mime": mime, "url": url} for mime, url in urls]
    if not (call := line.call):
        return [{"type": "text", "text": text}, *files]
    state: Json = {"input": call.arguments, "time": {"start": created, "end": created}}
    if line.failed:
        state |= {"status": "error", "error": text}
    else:
        state |= {"status": "completed", "output": text, "title": "", "metadata": {}}
        owner = {"sessionID": "ses_copy", "messageID": "msg_copy"}  # It must have some.
        state["attachments"] = [{"id": _new_id("prt", 0), **owner, **file} for file in files]
    return [{"type": "tool", "callID": call.id, "tool": call.name, "state": state}]
