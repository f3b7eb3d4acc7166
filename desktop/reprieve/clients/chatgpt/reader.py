"""What the messages of ChatGPT say."""

from collections.abc import Iterator

from reprieve.clients.chatgpt.export import EXPORT, SERVICE, file_id
from reprieve.clients.chatgpt.markup import as_markdown
from reprieve.clients.chats import reader as chats
from reprieve.clients.chats.reader import ChatFacts, ChatReader, Saying
from reprieve.clients.transcripts import Transcripts
from reprieve.conversation.lines import parse
from reprieve.conversation.messages import (
    Attachment,
    Item,
    Message,
    ToolCall,
    ToolOutput,
    bookkeeping,
    unknown,
)
from reprieve.conversation.model import Kind
from reprieve.conversation.records import (
    Json,
    blocks,
    counted_moment,
    object_at,
    strings,
    text_at,
)

_SPEAKERS = {"user": Kind.USER, "assistant": Kind.ASSISTANT}
_SPOKEN = ("text", "multimodal_text", "code")
_NOTICES = {"user_editable_context": "Custom instructions", "model_editable_context": "Memory"}
_NO_WORDS = ("content_type", "language", "response_format_name", "source_analysis_msg_id")
_CANVAS = "canmore."


class ChatGptReader(ChatReader):
    assistant, service = "ChatGPT", SERVICE

    def about(self, conversation: Json) -> Saying:
        time = counted_moment(conversation, "create_time")
        return Saying([], time, title=text_at(conversation, "title"))

    def message(self, message: Json, id: str, parent: str) -> Saying:
        said = object_at(message, "message")
        is_reply = text_at(said, "author", "role") == "assistant"
        model = text_at(said, "metadata", "model_slug") if is_reply else ""
        items = list(_items(said, id, parent)) if said else []
        return Saying(items, counted_moment(said, "create_time"), model)

    def library_file(self, file: Json) -> Iterator[Item]:
        id, about = text_at(file, "id"), object_at(file, "exported")
        name, sort = text_at(about, "file_name"), text_at(about, "library_artifact_type")
        is_made = bool(about.get("image_gen_generation_id")) or sort == "report"
        if text_at(about, "mime_type").startswith("image/"):
            kind = Kind.ASSISTANT if is_made else Kind.USER
            yield Message(kind, attachments=[chats.image(id, name)])
        else:
            yield chats.attached_file(id, name, is_users=not is_made)


def _items(said: Json, id: str, parent: str) -> Iterator[Item]:
    content, metadata = object_at(said, "content"), object_at(said, "metadata")
    sort, role = text_at(content, "content_type"), text_at(said, "author", "role")
    recipient, text = text_at(said, "recipient"), _text(content)
    if sort in _NOTICES:
        yield from [Message(Kind.NOTICE, text, _NOTICES[sort])] if text.strip() else []
    elif role == "tool":
        yield from _of_tool(said, text, parent)
    elif role == "assistant" and recipient not in ("", "all"):
        yield _call(id, recipient, text)
    elif role == "system" or metadata.get("is_visually_hidden_from_conversation"):
        yield bookkeeping(role, text=text)
    elif sort == "thoughts":
        yield Message(Kind.THINKING, text)
    elif sort == "reasoning_recap":  # How long it thought.
        yield bookkeeping(sort, text)
    elif role in _SPEAKERS and sort in _SPOKEN:
        yield from _speech(_SPEAKERS[role], text, content, metadata)
    else:
        yield unknown(sort or role, content or said, _NO_WORDS)


def _speech(kind: Kind, text: str, content: Json, metadata: Json) -> Iterator[Item]:
    uploads = {file_id(text_at(f, "id")): f for f in blocks(metadata.get("attachments"))}
    images = {id: text_at(uploads.get(id), "name") for id in _image_ids(content)}
    for id, file in uploads.items():
        if text_at(file, "mime_type").startswith("image/"):
            images[id] = text_at(file, "name")
    shown = as_markdown(text, metadata) if kind is Kind.ASSISTANT else text
    yield Message(kind, shown, attachments=[chats.image(*each) for each in images.items()])
    for id, file in uploads.items():
        if id not in images:
            yield chats.attached_file(id, text_at(file, "name"), is_users=kind is Kind.USER)
    references = blocks(metadata.get("content_references"))
    pages = [page for each in references for page in [each, *blocks(each.get("items"))]]
    pages += (object_at(each, "metadata") for each in blocks(metadata.get("citations")))
    yield from chats.sources(pages)


def _of_tool(said: Json, text: str, call: str) -> Iterator[Item]:
    """The user sees an image that a tool made as the assistant's reply."""
    content = object_at(said, "content")
    if text_at(said, "author", "name").startswith(_CANVAS):
        yield bookkeeping("canvas", text=text)
        return
    images: list[Attachment] = list(map(chats.image, _image_ids(content)))
    if text.strip() or not images:
        yield ToolOutput(call, text, failed=content.get("content_type") == "system_error")
    if images:
        yield Message(Kind.ASSISTANT, attachments=images)


def _call(id: str, tool: str, text: str) -> Item:
    given = parse(text.encode()) or {"code" if tool == "python" else "input": text}
    if tool.startswith(_CANVAS) and (written := text_at(given, "content")):
        language = text_at(given, "type").partition("code/")[2] or "markdown"
        return chats.artifact(text_at(given, "name"), written, language)
    if tool.startswith(_CANVAS) and (updates := blocks(given.get("updates"))):
        changes = [(text_at(u, "pattern"), text_at(u, "replacement")) for u in updates]
        return chats.artifact_change("the canvas", changes)
    return ToolCall(id, tool, given)


def _image_ids(content: Json) -> list[str]:
    parts = blocks(content.get("parts"))
    images = (part for part in parts if part.get("content_type") == "image_asset_pointer")
    return [file_id(text_at(part, "asset_pointer")) for part in images]


def _text(content: Json) -> str:
    """Every word of any sort of content."""
    if not isinstance(parts := content.get("parts"), list):
        return "\n\n".join(_words(content))
    said = (text for part in parts for text in _words(part))
    return "\n\n".join(said)


def _words(part: object) -> list[str]:
    if not isinstance(part, dict):
        return list(filter(None, strings(part)))
    if (sort := text_at(part, "content_type")).endswith("asset_pointer"):
        return []
    if sort == "audio_transcription":
        return [text_at(part, "text")]
    if sort == "thoughts":  # Each also has its text in `chunks`.
        thoughts = blocks(part.get("thoughts"))
        return [
            text for t in thoughts for key in ("summary", "content") if (text := text_at(t, key))
        ]
    return list(filter(None, strings([v for key, v in part.items() if key not in _NO_WORDS])))


class _ChatGptFacts(ChatFacts):
    export = EXPORT


TRANSCRIPTS = Transcripts(ChatGptReader(), _ChatGptFacts)
