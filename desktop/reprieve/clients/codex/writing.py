"""Writes a copy in the second generation of the format, which old and new releases both resume."""

import re
import time
from collections.abc import Iterable, Iterator
from typing import BinaryIO

import orjson

from reprieve import words
from reprieve.clients.codex import records
from reprieve.clients.codex.reading import CodexReading, command_of
from reprieve.clients.copying import NO_IMAGE, Label, Sort
from reprieve.clients.linear_copy import Exchange, Line
from reprieve.conversation.lines import record_at, to_line
from reprieve.conversation.model import Entry
from reprieve.conversation.records import Json, text_at

_INHERITED = ("cwd", "originator", "cli_version", "model_provider", "base_instructions", "git")
_NEEDED = {"cwd": "/", "originator": "codex_cli_rs", "cli_version": "0.0.0", "instructions": None}
_READ = re.compile(r"(?P<program>cat|sed -n \S+) (['\"]?)(?P<file>[^'\"|;&<>]+)\2")


class CodexDialect:
    begin = staticmethod(CodexReading)

    def exchange(self, stream: BinaryIO, call: Entry) -> Exchange | None:
        items = [records.item_in(record_at(stream, o.offset, o.length)) for o in call.origins]
        match items:
            case [made, answer] if asked := records.call_in(made):
                output = records.output_of(answer).text
                used = Exchange(asked.id, asked.name, asked.arguments, output)
            case _:
                return None
        if call.failed or not (read := _READ.fullmatch(command_of(asked))):
            return used
        return used._replace(reads=read["file"], is_excerpt=read["program"] != "cat")

    def is_outdated(self, header: Json) -> bool:
        return bool(header.get("is_bare"))

    def compose(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, model = words.iso(time.time()), ""
        about = _NEEDED | {name: header[name] for name in _INHERITED if header.get(name)}
        # The picker hides sessions that a script began.
        own = {"id": label.session, "timestamp": now, "source": "cli"}
        yield _record(now, "session_meta", own | about)
        for line in lines:
            if line.model not in ("", model):
                model = line.model
                yield _record(line.time, "turn_context", _context(text_at(about, "cwd"), model))
            yield from (_record(line.time, kind, payload) for kind, payload in _payloads(line))
        if label.title:
            named = {"thread_id": label.session, "thread_name": label.title}
            yield _record(now, "event_msg", {"type": "thread_name_updated", **named})


def _record(when: str, kind: str, payload: Json) -> bytes:
    return to_line({"timestamp": when.replace("+00:00", "Z"), "type": kind, "payload": payload})


def _context(cwd: str, model: str) -> Json:
    """It must name some policies, so it names cautious ones."""
    policies = {"approval_policy": "on-request", "sandbox_policy": {"type": "read-only"}}
    return {"cwd": cwd, "model": model, "summary": "auto", **policies}


def _payloads(line: Line) -> Iterator[tuple[str, Json]]:
    """Without its event, a message reaches the model but is not shown."""
    if line.exchange:
        yield from (("response_item", item) for item in _exchanged(line.exchange))
    elif line.sort is Sort.REPLY:
        content = [{"type": "output_text", "text": line.text}]
        yield "event_msg", {"type": "agent_message", "message": line.text}
        yield "response_item", {"type": "message", "role": "assistant", "content": content}
    else:
        urls = [f"data:{image.language};base64,{image.text}" for image in line.images]
        texts = list(filter(None, (line.text, NO_IMAGE if line.lacks_images else "")))
        content = [{"type": "input_image", "image_url": url} for url in urls]
        content += [{"type": "input_text", "text": text} for text in texts]
        yield "response_item", {"type": "message", "role": "user", "content": content}
        yield "event_msg", {"type": "user_message", "message": next(iter(texts), ""), "images": []}


def _exchanged(used: Exchange) -> tuple[Json, Json]:
    is_free_form = used.arguments.keys() == {"input"}
    kind = "custom_tool_call" if is_free_form else "function_call"
    given = used.arguments if is_free_form else {"arguments": orjson.dumps(used.arguments).decode()}
    call = {"type": kind, "call_id": used.id, "name": used.name, **given}
    return call, {"type": f"{kind}_output", "call_id": used.id, "output": used.output}
