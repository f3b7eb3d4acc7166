"""What each entry of a Pi session says. The entries form a tree."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from reprieve.clients import user_role
from reprieve.clients.pi import layout
from reprieve.clients.tree_facts import TreeFacts
from reprieve.clients.types import Summary
from reprieve.conversation import messages
from reprieve.conversation.lines import Record
from reprieve.conversation.messages import Attachment, Item, Message, Rank, Step, Title
from reprieve.conversation.model import Kind
from reprieve.conversation.plain import without_colours
from reprieve.conversation.reader import Reader
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at
from reprieve.conversation.tree import TreeOrder

_BOOKKEEPING = ("session", "model_change", "thinking_level_change", "usage", "custom", "label")
_BLOCKS = ("text", "image", "thinking", "toolCall")
_ENVELOPE = {"id", "parentId", "timestamp", "role"}
_FILES = re.compile(r'(?s)(<file name="[^"\n]+">.*?</file>\n)+')
_SKILL = re.compile(
    r'(?s)<skill name="(?P<name>[^"]+)" location="[^"]+">\n(?P<skill>.*?)\n</skill>'
    r"(?:\n\n(?P<typed>.+))?"
)


class PiOrder(TreeOrder):
    def add(self, step: Step, items: list[Item]) -> int:
        self.header = self.header or layout.header_in(step.data)
        return super().add(step, items)

    def parent_of(self, step: Step) -> str | None:
        return text_at(step.data, "parentId") if "parentId" in step.data else None

    def kept_by(self, step: Step) -> str | None:
        is_compaction = step.data.get("type") == "compaction"
        return text_at(step.data, "firstKeptEntryId") if is_compaction else None


class PiReader(Reader):
    assistant = "Pi"

    def steps(self, record: Json) -> Sequence[Step]:
        role, name = text_at(record, "message", "role"), text_at(record, "name")
        # The first version of the format has no ids.
        id = text_at(record, "id") or f"{role}{text_at(record, 'timestamp')}"
        id = "" if layout.header_in(record) else id
        identity = id if role not in ("", "system") else ""
        title = Title(name, Rank.NAMED) if record.get("type") == "session_info" else None
        model = text_at(record, "message", "model")
        return (Step(record, id, moment(record), identity, model, title=title),)

    def parse(self, step: Step) -> Iterator[Item]:
        entry, kind = step.data, text_at(step.data, "type")
        if kind == "message":
            yield from _from_message(object_at(entry, "message"))
        elif kind == "custom_message":
            yield from _from_message(entry | {"role": "custom"})
        elif kind == "compaction":
            yield user_role.compaction(text_at(entry, "summary"))
        elif kind == "branch_summary":
            summary = text_at(entry, "summary")
            yield Message(Kind.NOTICE, summary, "Summary of a branch", copied=summary)
        elif kind == "context_edit":
            replacement = value_at(entry, "replacement", "content") or entry.get("replacement")
            yield Message(Kind.NOTICE, _text(replacement), "Context edited")
        elif kind in _BOOKKEEPING or step.title:
            yield messages.bookkeeping(kind)
        else:
            yield messages.unknown(kind, entry, _ENVELOPE)

    def recognises(self, start: Sequence[Json]) -> bool:
        return bool(layout.locate([""], start))

    def order(self) -> PiOrder:
        return PiOrder()


class PiFacts(TreeFacts):
    reader, parent_field = PiReader(), "parentId"

    def note(self, record: Record, step: Step) -> None:
        super().note(record, step)
        if header := layout.header_in(step.data):
            id, project = text_at(header, "id"), text_at(header, "cwd")
            self.known = self.known._replace(session=id, project=project)

    def finish(self, summary: Summary, stream: BinaryIO) -> Summary:
        stem, _ = posixpath.splitext(posixpath.basename(self.path))
        return super().finish(summary._replace(session=summary.session or stem), stream)


def _from_message(message: Json) -> Iterator[Item]:
    role, content = text_at(message, "role"), blocks(message.get("content"))
    text = _text(content)
    images = [
        Attachment(text_at(block, "mimeType"), text_at(block, "data"))
        for block in content
        if block.get("type") == "image"
    ]
    if role == "user" and isinstance(message.get("content"), str):  # As in a copy.
        yield user_role.read(text, images)
    elif role == "user":
        yield from _from_user(text, images)
    elif role == "assistant":
        yield from _from_assistant(message, content)
    elif role == "toolResult":
        call, has_failed = text_at(message, "toolCallId"), bool(message.get("isError"))
        yield messages.ToolOutput(call, without_colours(text).rstrip(), images, has_failed)
    elif role == "bashExecution":
        command, output = text_at(message, "command"), text_at(message, "output")
        sent = "" if message.get("excludeFromContext") else f"Ran `{command}`\n```\n{output}\n```"
        yield messages.shell_command(command, copied=sent)
        yield messages.command_output(without_colours(output))
    elif role in ("custom", "hookMessage"):
        label = text_at(message, "customType") or "Extension"
        yield Message(Kind.NOTICE, text, label, attachments=images, copied=text, needs_answer=True)
    elif role == "system":
        yield messages.bookkeeping("System prompt", text=text)
    else:
        yield messages.unknown(role, message, _ENVELOPE)
        return
    others = (block for block in content if block.get("type") not in _BLOCKS)
    yield from (messages.unknown(text_at(block, "type"), block) for block in others)


def _from_user(text: str, images: list[Attachment]) -> Iterator[Message]:
    """The client puts a skill, or the files on its command line, before what was typed."""
    if used := _SKILL.fullmatch(text):
        yield Message(Kind.NOTICE, used["skill"], "Skill", used["name"], copied=used["skill"])
        text = used["typed"] or f"/skill:{used['name']}"
    elif files := _FILES.match(text):
        yield Message(Kind.NOTICE, files[0], "Referenced files", copied=files[0])
        text = text[files.end() :]
    yield Message(Kind.USER, text, attachments=images)


def _from_assistant(message: Json, content: Sequence[Json]) -> Iterator[Item]:
    for block in content:
        if block.get("type") == "toolCall":
            id, name = text_at(block, "id"), text_at(block, "name")
            yield messages.ToolCall(id, name, object_at(block, "arguments"))
        elif block.get("type") == "thinking":
            yield Message(Kind.THINKING, text_at(block, "thinking"))
        elif block.get("type") == "text":
            yield Message(Kind.ASSISTANT, text_at(block, "text"))
    if message.get("stopReason") == "aborted":
        yield Message(Kind.NOTICE, "", "Interrupted")
    elif message.get("stopReason") == "error":
        yield Message(Kind.NOTICE, text_at(message, "errorMessage"), "Request failed", failed=True)


def _text(content: object) -> str:
    texts = (text_at(block, "text") for block in blocks(content) if block.get("type") == "text")
    return "\n\n".join(filter(None, texts))
