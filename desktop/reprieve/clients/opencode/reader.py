"""What each line of an extract says. A message that is written again replaces the earlier one."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from reprieve.clients import user_role
from reprieve.clients.opencode import layout
from reprieve.clients.summary import Facts
from reprieve.clients.types import DIGEST, Summary, digest
from reprieve.conversation import messages
from reprieve.conversation.lines import Record, parse
from reprieve.conversation.messages import Attachment, Item, Message, Rank, Step, Title
from reprieve.conversation.model import Kind
from reprieve.conversation.order import INSTRUCTIONS, Branch, Compacted, History, Order
from reprieve.conversation.plain import without_colours
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, blocks, counted_moment, object_at, strings, text_at

_COUNTED = re.compile(r"msg_[0-9a-f]{12}\w{14}")
_UNNAMED = re.compile(r"(New|Child) session - \d{4}-[\d:.TZ-]+")
_STATE = ("step-start", "step-finish", "snapshot", "patch", "agent", "retry", "compaction")
_INLINE = re.compile(r"data:[^,]*;base64,")
_FEEDBACK = re.compile(r"(?s)(?<=specific tool call) with the following feedback: (?P<words>.*)")


class OpenCodeOrder(Order):
    replaces_steps = True
    recalled = 16 * 2**20  # Any message may be written again. Few extracts are longer.

    def __init__(self) -> None:
        super().__init__()
        self._numbers: dict[str, int] = {}  # By id.
        self._kept = ""  # The first message that the latest compaction keeps.

    def add(self, step: Step, items: list[Item]) -> int | None:
        if not step.id:
            self.header = object_at(step.data, "session") or self.header
            gone = [self._numbers.pop(id) for id in _removed(step) if id in self._numbers]
            self.branches |= dict.fromkeys(gone, Branch(min(gone, default=0)))
            return super().add(step, items)
        number = self._numbers.setdefault(step.id, self.count)
        self.count = max(self.count, number + 1)
        if self.header.get("parent_id"):
            self.authors[number] = INSTRUCTIONS
        for part in _parts(step.data):
            if part.get("type") == "compaction":
                self._kept = _short(text_at(part, "tail_start_id"))
        if _is_summary(_info(step.data)):
            self.forgotten = Compacted(number, range(self._numbers.get(self._kept, number), number))
        return number

    def history(self, end: int | None = None) -> History:
        """What the user has undone stays in the database until the next prompt."""
        history, undone = super().history(end), parse(text_at(self.header, "revert").encode())
        first = self._numbers.get(_short(text_at(undone, "messageID")))
        if first is None or end is not None or text_at(undone, "partID"):
            return history
        later = dict.fromkeys((n for n in self._numbers.values() if n >= first), Branch(first))
        live = [number for number in history.live if number not in later]
        return history._replace(live=live, branches={**history.branches, **later})


class OpenCodeReader(Reader):
    assistant = "OpenCode"

    def steps(self, record: Json) -> Sequence[Step]:
        row, name = object_at(record, "message"), text_at(record, "session", "title")
        id, time = _short(text_at(row, "id")), counted_moment(row, "time_created", per_second=1000)
        title = Title(name, Rank.NAMED) if name and not _UNNAMED.fullmatch(name) else None
        identity, model = id if record.get("parts") else "", text_at(_info(record), "modelID")
        return (Step(record, id, time, identity, model, title=title),)

    def parse(self, step: Step) -> Iterator[Item]:
        record, info = step.data, _info(step.data)
        table = next(iter(record), "")
        if not step.id:
            is_switch = text_at(record, table, "type").endswith("-switched")
            is_known = table in ("session", "removed") or is_switch
            yield messages.bookkeeping(table) if is_known else messages.unknown(table, record)
        elif info.get("role") == "user":
            yield from _from_user(_parts(record))
        elif info.get("role") == "assistant":
            yield from _from_assistant(info, _parts(record))
        else:
            yield messages.unknown(text_at(info, "role"), {"": [info, _parts(record)]})

    def recognises(self, start: Sequence[Json]) -> bool:
        return bool(layout.locate([""], start))

    def order(self) -> OpenCodeOrder:
        return OpenCodeOrder()


class OpenCodeFacts(Facts):
    def __init__(self, path: str, earlier: Summary) -> None:
        stem, _ = posixpath.splitext(posixpath.basename(path))
        super().__init__(path, earlier._replace(session=stem))
        self._undone: set[bytes] = set()

    def note(self, record: Record, step: Step) -> None:
        self._undone.update(map(digest, _removed(step)))
        if row := object_at(step.data, "session"):
            project, parent = text_at(row, "directory"), text_at(row, "parent_id")
            if re.match(r"[A-Za-z]:/", project):  # So the client writes a path of Windows.
                project = project.replace("/", "\\")
            self.known = self.known._replace(project=project, folders=[project], parent=parent)

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        """What was undone does not count, or a restore, which leaves it out, would seem a loss."""
        if not self._undone:
            return summary
        each = (summary.digests[at : at + DIGEST] for at in range(0, len(summary.digests), DIGEST))
        return summary._replace(digests=b"".join(one for one in each if one not in self._undone))


def _short(id: str) -> str:
    """What a copy keeps of a message's id."""
    return id[: layout.ORDERED] if _COUNTED.fullmatch(id) else id


def _removed(step: Step) -> list[str]:
    return list(map(_short, strings(step.data.get("removed"))))


def _info(record: Json) -> Json:
    return object_at(record, "message", "data")


def _parts(record: Json) -> list[Json]:
    """A part that is no JSON object gets no type, and so is shown as it is."""
    rows = blocks(record.get("parts"))
    return [object_at(row, "data") or {"data": row.get("data")} for row in rows]


def _is_summary(info: Json) -> bool:
    return info.get("summary") is True and bool(info.get("finish")) and not info.get("error")


def _from_user(parts: Sequence[Json]) -> Iterator[Message]:
    texts = [part for part in parts if part.get("type") == "text"]
    typed = "\n\n".join(text_at(part, "text") for part in texts if not part.get("synthetic"))
    files = [_attachment(part) for part in parts if part.get("type") == "file"]
    # The text of a file that was named comes in a part of the client's own.
    yield user_role.read(typed, [file for file in files if file.data])
    if added := "\n\n".join(text_at(part, "text") for part in texts if part.get("synthetic")):
        copied = "" if typed else added
        yield Message(Kind.NOTICE, added, "OpenCode", copied=copied, needs_answer=True)
    for part in parts:
        if part.get("type") == "subtask":
            yield Message(Kind.COMMAND, text_at(part, "prompt"), f"/{text_at(part, 'command')}")
        elif part.get("type") not in ("text", "file", *_STATE):
            yield messages.unknown(text_at(part, "type"), part)


def _from_assistant(info: Json, parts: Sequence[Json]) -> Iterator[Item]:
    for part in parts:
        kind, text = text_at(part, "type"), text_at(part, "text")
        if kind == "text":
            yield user_role.compaction(text) if _is_summary(info) else Message(Kind.ASSISTANT, text)
        elif kind == "reasoning":
            yield Message(Kind.THINKING, text)
        elif kind == "file":
            yield Message(Kind.NOTICE, "", "Attachment", attachments=[_attachment(part)])
        elif kind == "tool":
            yield from _from_tool(part, text_at(info, "path", "cwd"))
        elif kind not in _STATE:
            yield messages.unknown(kind, part)
    if text_at(info, "error", "name") == "MessageAbortedError":
        yield Message(Kind.NOTICE, "", "Interrupted")
    elif info.get("error"):
        cause = text_at(info, "error", "data", "message") or text_at(info, "error", "name")
        yield Message(Kind.NOTICE, cause, "Request failed", failed=True)


def _from_tool(part: Json, project: str) -> Iterator[Item]:
    """A question with its answer, and the reason why a call was refused, are speech."""
    id, name, state = text_at(part, "callID"), text_at(part, "tool"), object_at(part, "state")
    arguments, error = object_at(state, "input"), text_at(state, "error")
    if name == "question" and arguments.get("questions"):
        yield messages.questions(arguments)
        yield Message(Kind.USER, "\n\n".join(strings(object_at(state, "metadata").get("answers"))))
        return
    yield messages.ToolCall(id, name, arguments, folder=project)
    if state.get("status") in ("completed", "error"):
        text = text_at(state, "output") or _FEEDBACK.sub(".", error)
        files = list(map(_attachment, blocks(state.get("attachments"))))
        subagent = text_at(state, "metadata", "sessionId")
        yield messages.ToolOutput(
            id,
            without_colours(text).rstrip(),
            files,
            failed=state["status"] == "error",
            subagent=subagent and f"{subagent}.jsonl",
        )
    if feedback := _FEEDBACK.search(error):
        yield Message(Kind.USER, feedback["words"])


def _attachment(part: Json) -> Attachment:
    inline = _INLINE.match(url := text_at(part, "url"))
    data = url[inline.end() :] if inline else ""
    return Attachment(text_at(part, "mime"), data, text_at(part, "filename"))
