"""Writes a copy in the second generation of the format, which old and new releases both resume."""

import time
from collections.abc import Iterable, Iterator

import orjson

from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.types import NO_IMAGE, Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.messages import ToolCall, is_gap
from reprieve.conversation.records import Json, iso, text_at

_INHERITED = ("cwd", "originator", "cli_version", "model_provider", "base_instructions", "git")
_NEEDED = {"cwd": "/", "originator": "codex_cli_rs", "cli_version": "0.0.0", "instructions": None}
# A turn's context must name some policies, so it names cautious ones.
_POLICIES = {"approval_policy": "on-request", "sandbox_policy": {"type": "read-only"}}


class CodexWriter(Writer):
    def is_outdated(self, header: Json) -> bool:
        return bool(header.get("is_bare"))

    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        now, model = iso(time.time()), ""
        about = _NEEDED | {name: header[name] for name in _INHERITED if header.get(name)}
        about["cwd"] = label.project or about["cwd"]
        # The picker hides sessions that a script began.
        own = {"id": label.session, "timestamp": now, "source": "cli"}
        yield _record(now, "session_meta", own | about)
        for line in lines:
            when = iso(line.step.time or time.time())
            if line.step.model not in ("", model):
                model = line.step.model
                context = {"cwd": text_at(about, "cwd"), "model": model, "summary": "auto"}
                yield _record(when, "turn_context", context | _POLICIES)
            yield from (_record(when, kind, payload) for kind, payload in _payloads(line))
        if label.title:
            named = {"thread_id": label.session, "thread_name": label.title}
            yield _record(now, "event_msg", {"type": "thread_name_updated", **named})


def _record(when: str, kind: str, payload: Json) -> bytes:
    return to_line({"timestamp": when, "type": kind, "payload": payload})


def _payloads(line: Line) -> Iterator[tuple[str, Json]]:
    """Without its event, a message reaches the model but is not shown as said."""
    if line.call:
        yield from (("response_item", item) for item in _exchange(line.call, line))
    elif line.sort is Sort.REPLY:
        content = [{"type": "output_text", "text": line.text}]
        yield "event_msg", {"type": "agent_message", "message": line.text}
        yield "response_item", {"type": "message", "role": "assistant", "content": content}
    else:
        yield "response_item", {"type": "message", "role": "user", "content": _content(line)}
        is_notice = line.sort is Sort.NOTICE and not is_gap(line.text)
        if not (is_notice or line.text.lstrip().startswith("<user_shell_command>")):
            typed = line.text.replace(f"\n\n{NO_IMAGE}", "")
            yield "event_msg", {"type": "user_message", "message": typed, "images": []}


def _content(line: Line) -> list[Json]:
    urls = (f"data:{image.media_type};base64,{image.data}" for image in line.attachments)
    content = [{"type": "input_image", "image_url": url} for url in urls]
    return [*content, {"type": "input_text", "text": line.text}] if line.text else content


def _exchange(call: ToolCall, line: Line) -> Iterator[Json]:
    is_free_form = call.arguments.keys() == {"input"}
    kind = "custom_tool_call" if is_free_form else "function_call"
    given = call.arguments if is_free_form else {"arguments": orjson.dumps(call.arguments).decode()}
    yield {"type": kind, "call_id": call.id, "name": call.name, **given}
    output = _content(line) if line.attachments else line.text
    yield {"type": f"{kind}_output", "call_id": call.id, "output": output}
