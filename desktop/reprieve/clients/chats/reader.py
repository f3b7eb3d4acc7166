"""Reading a stored chat. A service only says what one of its messages means."""

import abc
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

from reprieve.clients.chats import layout
from reprieve.clients.chats.stored import MESSAGE, states_in
from reprieve.clients.data_exports import DataExport
from reprieve.clients.summary import Facts
from reprieve.clients.types import Summary
from reprieve.conversation.lines import Record
from reprieve.conversation.messages import (
    Attachment,
    Item,
    Message,
    Rank,
    Step,
    Title,
    ToolCall,
    ToolOutput,
    bookkeeping,
    unknown,
)
from reprieve.conversation.model import Kind
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, blocks, object_at, text_at
from reprieve.conversation.tree import TreeOrder

_HEADER_ID = "~"
_TICKS = re.compile("`+")


class Saying(NamedTuple):
    """What a message, or the conversation around the messages, says."""

    items: Sequence[Item]
    time: float | None = None
    model: str = ""
    title: str = ""


class _ChatOrder(TreeOrder):
    branch_title = "Edited or retried"

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, str] = {}

    def parent_of(self, step: Step) -> str | None:
        if step.data.get("type") == MESSAGE:
            return text_at(step.data, "parent") or _HEADER_ID
        return None

    def add(self, step: Step, items: list[Item]) -> int:
        """A tool's second message names its first, and not the call."""
        parent = text_at(step.data, "parent")
        if not any(isinstance(i, ToolCall) or (isinstance(i, Message) and i.text) for i in items):
            self._calls[step.id] = self._calls.get(parent, parent)
        for at, item in enumerate(items):
            if isinstance(item, ToolOutput):
                items[at] = item._replace(call=self._calls.get(item.call, item.call))
        return super().add(step, items)


class ChatReader(Reader):
    service: str

    @abc.abstractmethod
    def about(self, conversation: Json) -> Saying:
        """What a conversation says besides its messages."""

    @abc.abstractmethod
    def message(self, message: Json, id: str, parent: str) -> Saying: ...

    def library_file(self, file: Json) -> Iterable[Item]:
        return ()

    def recognises(self, start: Sequence[Json]) -> bool:
        return layout.is_chat_of(self.service, start)

    def order(self) -> _ChatOrder:
        return _ChatOrder()

    def parse(self, step: Step) -> Iterable[Item]:
        return step.items

    def steps(self, record: Json) -> Sequence[Step]:
        """An earlier form of a message is a branch if it has words that the later ones lack."""
        files = [item for file in blocks(record.get("files")) for item in self.library_file(file)]
        if record.get("type") == layout.HEADER:
            said = self.about(object_at(record, "exported"))
            title = Title(said.title, Rank.NAMED) if said.title else None
            items = [*said.items, *files] or [bookkeeping(layout.HEADER)]
            return [Step(record, _HEADER_ID, said.time, "", said.model, title=title, items=items)]
        if record.get("type") != MESSAGE:
            return [Step(record, items=[unknown(text_at(record, "type"), record)])]
        id, states, steps, later = text_at(record, "id"), states_in(record), list[Step](), ""
        for number, state in reversed(list(enumerate(states, 1))):
            name = f"{id}~{number}" if steps else id
            said = self._said(state, name, text_at(record, "parent"))
            texts = list(_texts(said.items))
            if not steps or not all(text in later for text in texts):
                items = [*said.items, *(() if steps else files)] or [bookkeeping(MESSAGE)]
                identity = "" if all(map(_is_aside, items)) else name
                steps.insert(0, Step(record, name, said.time, identity, said.model, items=items))
                later = "\n".join([later, *texts]) if number > 1 else ""
        return steps

    def _said(self, state: object, id: str, parent: str) -> Saying:
        if isinstance(state, dict):
            return self.message(state, id, parent)
        return Saying([unknown("", {"content": state})])


class ChatFacts(Facts):
    export: DataExport

    def note(self, record: Record, step: Step) -> None:
        known = self.known
        if step.id == _HEADER_ID:
            self.known = known._replace(session=text_at(step.data, "id"), last_activity=step.time)
        ids = [text_at(file, "id") for file in blocks(step.data.get("files"))]
        ids += (id for state in states_in(step.data) for id in self.export.file_ids(state))
        if ids:
            needs = dict.fromkeys([*known.needs, *map(layout.file_path, ids)])
            self.known = self.known._replace(needs=list(needs))

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        """Nothing is stored without its first record, so one record is a chat with no message."""
        stream.seek(0)
        return summary._replace(
            is_blank=len(stream.readline()) == summary.end and not summary.needs
        )


def image(id: str, name: str = "") -> Attachment:
    return Attachment("image/", "", name, file=layout.file_path(id) if id else "")


def attached_text(name: str, text: str) -> Message:
    """Something that the user pasted or uploaded, and whose text the message holds."""
    name = name or "Pasted text"
    return Message(Kind.COMMAND, text, "Attachment", name, copied=f"Attachment: {name}\n\n{text}")


def attached_file(id: str, name: str, *, is_users: bool = True) -> Message:
    """A file that the export may hold beside the conversation."""
    name, path = name or "A file", layout.file_path(id) if id else ""
    kind, label = (Kind.COMMAND, "Attachment") if is_users else (Kind.TOOL, "Made a file")
    copied = f"{label}: {name} (its content is not in this copy)" if is_users else ""
    return Message(kind, "", label, name, copied=copied, file=path)


def artifact(title: str, text: str, language: str = "") -> Message:
    """A document that the assistant wrote beside the chat. It is speech, which copies keep."""
    if language not in ("markdown", "md"):
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in _TICKS.findall(text))])
        text = f"{fence}{re.sub(r'[^a-zA-Z0-9+#-]', '', language)}\n{text.rstrip()}\n{fence}"
    return Message(Kind.ASSISTANT, f"**{' '.join(title.split()) or 'Untitled'}**\n\n{text}")


def artifact_change(title: str, changes: Iterable[tuple[str, str]]) -> Message:
    """Each change is what was replaced, and what took its place."""
    sides = ((sign, text) for pair in changes for sign, text in zip("-+", pair, strict=True))
    lines = (sign + line for sign, text in sides for line in text.splitlines())
    return artifact(f"Changed {title}", "\n".join(lines), "diff")


def sources(cited: Iterable[Json]) -> list[Message]:
    """The pages that a reply cites, each with a `url` and perhaps a `title`."""
    titles = {url: text_at(page, "title") for page in cited if (url := text_at(page, "url"))}
    lines = [f"{title}: {url}" if title else url for url, title in titles.items()]
    return [Message(Kind.NOTICE, "\n".join(lines), "Sources")] if lines else []


def _texts(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Message | ToolOutput) and not _is_aside(item):
            yield item.text.strip()


def _is_aside(item: Item) -> bool:
    return isinstance(item, Message) and item.kind is Kind.BOOKKEEPING
