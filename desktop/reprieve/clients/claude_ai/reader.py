"""What the messages of claude.ai say."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from reprieve.clients.chats import reader as chats
from reprieve.clients.chats.reader import ChatFacts, ChatReader, Saying
from reprieve.clients.claude_ai.export import EXPORT, SERVICE, files_of
from reprieve.clients.transcripts import Transcripts
from reprieve.clients.types import UUID
from reprieve.conversation.messages import Item, Message, ToolCall, ToolOutput, bookkeeping, unknown
from reprieve.conversation.model import Kind
from reprieve.conversation.records import Json, blocks, moment, object_at, strings, text_at

_SPEAKERS = {"human": Kind.USER, "assistant": Kind.ASSISTANT}
_IMAGE = re.compile(r"(?i).*\.(png|jpe?g|gif|webp)")
_LANGUAGES = {"text/markdown": "markdown", "text/html": "html", "image/svg+xml": "xml"}
_TIMES = ("start_timestamp", "stop_timestamp")


class ClaudeAiReader(ChatReader):
    assistant, service = "Claude", SERVICE

    def about(self, conversation: Json) -> Saying:
        summary = text_at(conversation, "summary")
        return Saying(
            [Message(Kind.NOTICE, summary, "Summary")] if summary.strip() else [],
            moment(conversation, "created_at"),
            text_at(conversation, "model"),
            text_at(conversation, "name"),
        )

    def message(self, message: Json, id: str, parent: str) -> Saying:
        time = moment(message, "created_at")
        if not (kind := _SPEAKERS.get(text_at(message, "sender"))):
            return Saying([unknown(text_at(message, "sender"), message)], time)
        content = blocks(message.get("content"))
        items = list(_content(content, kind, id))
        if not any(text_at(block, "text").strip() for block in content):
            # `text` repeats the blocks, with a stock sentence in place of each tool.
            text = re.sub(r"```\nThis block is not supported.*\n```", "", text_at(message, "text"))
            is_said = any(text.strip() == text_at(b, "thinking").strip() for b in content if b)
            items += [Message(kind, text)] if text.strip() and not is_said else []
        cited = (c for block in content for c in blocks(block.get("citations")))
        items += chats.sources(object_at(c, "details") or c for c in cited)
        return Saying(_with_files(items, message, kind), time)


def _with_files(items: list[Item], message: Json, kind: Kind) -> list[Item]:
    texts = [
        (text_at(each, "file_name"), text_at(each, "extracted_content"))
        for each in blocks(message.get("attachments"))
    ]
    images, more = [], [chats.attached_text(*pair) for pair in texts]
    for key, name in files_of(message).items():
        id = key if UUID.fullmatch(key) else ""
        if _IMAGE.fullmatch(name):
            images.append(chats.image(id, name))
        elif name not in dict(texts):
            more.append(chats.attached_file(id, name, is_users=kind is Kind.USER))
    if images and items and isinstance(first := items[0], Message) and first.kind is kind:
        return [first._replace(attachments=images), *items[1:], *more]
    return [*([Message(kind, attachments=images)] if images else []), *items, *more]


def _content(content: list[Json], kind: Kind, id: str) -> Iterator[Item]:
    call, name, is_artifact = "", "", False
    for at, block in enumerate(content):
        match text_at(block, "type"):
            case "text" | "voice_note":
                if text_at(block, "text").strip():
                    yield Message(kind, block["text"])
            case "thinking":
                yield Message(Kind.THINKING, text_at(block, "thinking"))
            case "tool_use":
                # Older exports give no ids: a result follows its call.
                call, name = f"{id} {text_at(block, 'id') or at}", text_at(block, "name")
                shown = _artifact(name, object_at(block, "input"))
                is_artifact = shown is not None
                yield shown or ToolCall(call, name, object_at(block, "input"))
            case "tool_result":
                text, failed = _result(block), bool(block.get("is_error"))
                if not is_artifact or text_at(block, "name") not in ("", name):
                    named = text_at(block, "tool_use_id")
                    yield ToolOutput(f"{id} {named}" if named else call, text, failed=failed)
                elif failed:
                    yield Message(Kind.NOTICE, text, "The change failed", failed=True)
                else:
                    yield bookkeeping("tool_result", text=text)
            case "token_budget":
                yield bookkeeping("token_budget")
            case other:
                yield unknown(other, block, _TIMES)


def _artifact(tool: str, given: Json) -> Message | None:
    path = PurePosixPath(text_at(given, "path"))
    title = text_at(given, "title") or path.name or text_at(given, "id")
    if tool in ("artifacts", "str_replace") and (change := _change(given)):
        return chats.artifact_change(title, [change])
    if tool == "artifacts" and (text := text_at(given, "content")):
        language = text_at(given, "language") or _LANGUAGES.get(text_at(given, "type"), "")
        return chats.artifact(title, text, language)
    if tool == "create_file" and (text := text_at(given, "file_text")):
        return chats.artifact(title, text, path.suffix[1:])
    return None


def _change(given: Json) -> tuple[str, str] | None:
    change = text_at(given, "old_str"), text_at(given, "new_str")
    return change if any(change) else None


def _result(block: Json) -> str:
    """A page that a search found has a title and an address besides its text."""

    def said(part: Json) -> str:
        known = [text_at(part, key) for key in ("title", "url", "text")]
        return "\n".join(filter(None, known) if any(known) else strings(part))

    return "\n\n".join(map(said, blocks(block.get("content"))))


class _ClaudeAiFacts(ChatFacts):
    export = EXPORT


TRANSCRIPTS = Transcripts(ClaudeAiReader(), _ClaudeAiFacts)
