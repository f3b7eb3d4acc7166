"""Writes lean and mended copies as Claude Code's records, in one unbroken line."""

import uuid
from collections.abc import Iterable, Iterator, Sequence

from reprieve.clients.claude.chain import is_boundary
from reprieve.clients.claude.tools import ATTACHMENTS
from reprieve.conversation.copies.copier import Writer
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import NO_IMAGE, Label, Line, Sort
from reprieve.conversation.lines import to_line
from reprieve.conversation.messages import GAP, QUEUED, Step
from reprieve.conversation.records import Json, blocks, iso, object_at, strings, text_at, value_at

_SHARED = ("uuid", "timestamp", "cwd", "version", "userType", "gitBranch")
# Outside the chain, only these are of use to a mended copy.
_LOOSE = ("file-history-snapshot", "file-history-delta", "ai-title")
_TOOL_IDS = {"tool_use": "id", "tool_result": "tool_use_id"}


class ClaudeWriter(Writer):
    def write(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]:
        links = _Links(label)
        for line in lines:
            content = [attachment.block for attachment in line.attachments]
            content += [_text(line.text)] if line.text else []
            if call := line.call:
                asked = {"id": call.id, "name": call.name, "input": call.arguments}
                given = {
                    "tool_use_id": call.id,
                    "content": content if line.attachments else line.text,
                }
                result = {"type": "tool_result", **given, "is_error": line.failed}
                yield links.say("assistant", [{"type": "tool_use", **asked}], line.step)
                yield links.say("user", [result], line.answer or line.step)
            else:
                role = "assistant" if line.sort is Sort.REPLY else "user"
                yield links.say(role, content, line.step, **_authorship(line))
        yield links.title()

    def join(self, threads: Sequence[Thread], label: Label) -> Iterator[bytes]:
        """The records stay as they were, so that the client's rewind and compactions still work."""
        halves = {half for step, _ in _steps(threads) for half in _halves(_content(step.data))}
        paired = {id for _, id in halves if all((kind, id) in halves for kind in _TOOL_IDS)}
        links, queued = _Links(label), list[Step]()
        for step, is_refused in _steps(threads):
            record = step.data
            if step.model:  # Any sooner, a queued prompt would part a call from its result.
                yield from (links.say("user", blocks(q.data.get("content")), q) for q in queued)
                queued = []
            if step.id.startswith(QUEUED):
                queued += [step] if record.get("content") else []
            elif record.get("type") in _LOOSE:
                yield to_line(record)
            elif is_boundary(record):
                yield links.boundary(record)
            elif step.id and _tidy(record, paired, is_refused):
                yield links.link(record)
        yield from (links.say("user", blocks(q.data.get("content")), q) for q in queued)
        yield links.title()


class _Links:
    """Makes each record the child of the one before."""

    def __init__(self, label: Label) -> None:
        self._label = label
        self._written: dict[str, None] = {}
        self._last: str | None = None

    def link(self, record: Json, *, is_root: bool = False) -> bytes:
        """It keeps its uuid, by which stars and compactions name it, unless that is taken."""
        own = text_at(record, "uuid")
        own = own if own and own not in self._written else str(uuid.uuid4())
        # The picker hides sessions that a script began.
        place = {"uuid": own, "sessionId": self._label.session, "entrypoint": "cli"}
        parent = {"parentUuid": None if is_root else self._last, "isSidechain": False}
        self._written[own], self._last = None, own
        return to_line(parent | record | parent | place)

    def say(self, role: str, content: Sequence[object], step: Step, **more: object) -> bytes:
        message: Json = {"role": role, "content": content}
        if role == "assistant":
            # The client merges records that share an id, which would part calls from results.
            message |= {
                "id": f"msg_{uuid.uuid4().hex[:24]}",
                "type": "message",
                "model": step.model,
            }
        original = step.data | {"uuid": "" if step.id.startswith(QUEUED) else step.id}
        shared = {name: original[name] for name in _SHARED if text_at(original, name)}
        if step.time:
            shared.setdefault("timestamp", iso(step.time))
        if self._label.project:
            shared["cwd"] = self._label.project
        return self.link({"type": role, "message": message, **shared, **more})

    def boundary(self, record: Json) -> bytes:
        """One unknown uuid among the preserved messages would make the client drop them all."""
        about, written = object_at(record, "compactMetadata"), list(self._written)
        segment, listed = about.pop("preservedSegment", None), about.pop("preservedMessages", None)
        preserved = [id for id in strings(value_at(listed, "uuids")) if id in self._written]
        if not listed and (head := text_at(segment, "headUuid")) in self._written:
            preserved = written[written.index(head) :]
        if preserved and (anchor := text_at(listed or segment, "anchorUuid")):
            about["preservedMessages"] = {"anchorUuid": anchor, "uuids": preserved}
        return self.link(record | {"logicalParentUuid": self._last}, is_root=True)

    def title(self) -> bytes:
        """Last in the file, since the picker reads only its two ends."""
        label = self._label
        record = {"type": "custom-title", "customTitle": label.title, "sessionId": label.session}
        return to_line(record) if label.title else b""


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _authorship(line: Line) -> Json:
    """Without it, the client's notices would arrive as if the user had typed them."""
    if line.sort is Sort.SUMMARY:
        return {"isCompactSummary": True}
    if line.sort is not Sort.NOTICE or line.text.startswith(GAP):
        return {}
    kind = text_at(line.step.data.get("attachment") or line.step.data, "origin", "kind")
    if kind in ("", "human") and line.text.startswith("<") and "<task-" not in line.text:
        return {}  # Its tag says whose it is.
    return {"origin": {"kind": "task-notification" if kind in ("", "human") else kind}}


def _steps(threads: Sequence[Thread]) -> Iterator[tuple[Step, bool]]:
    """What a version adds follows all that came before."""
    seen: set[str] = set()
    for thread in threads:
        for step, is_refused in thread.steps():
            if not step.id or step.id not in seen:
                seen.add(step.id)
                yield step, is_refused


def _content(record: Json) -> list[Json]:
    return blocks(value_at(record, "message", "content"))


def _halves(content: list[Json]) -> list[tuple[str, str]]:
    kinds = ((text_at(block, "type"), block) for block in content)
    return [(kind, text_at(block, _TOOL_IDS[kind])) for kind, block in kinds if kind in _TOOL_IDS]


def _tidy(record: Json, paired: set[str], is_refused: bool) -> bool:
    """Take out what the API would refuse, and return whether anything is left."""
    if record.get("type") == "progress" or record.get("isApiErrorMessage"):
        return False
    attached = object_at(record, "attachment")
    if isinstance(attached.get("prompt"), list):
        attached["prompt"] = _acceptable(attached["prompt"], is_refused)
    if not (message := object_at(record, "message")):
        return True
    message.pop("usage", None)
    content = _acceptable(message.get("content"), is_refused)
    content = [block for block in content if all(id in paired for _, id in _halves([block]))]
    if isinstance(message.get("content"), list):
        message["content"] = content
    return bool(content)


def _acceptable(content: object, is_refused: bool) -> list[Json]:
    """Thinking goes too, since it is signed for a history that has now changed."""
    kept = []
    for block in blocks(content):
        kind = text_at(block, "type")
        if kind == "tool_result" and isinstance(inner := block.get("content"), list):
            flat = [item for item in blocks(inner) if item.get("type") != "tool_result"]
            kept.append(block | {"content": _acceptable(flat, is_refused)})
        elif kind in ATTACHMENTS and is_refused:
            kept.append(_text(NO_IMAGE))
        elif not kind.endswith("thinking") and (kind != "text" or text_at(block, "text").strip()):
            kept.append(block)
    return kept
