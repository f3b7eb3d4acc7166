"""What the files of ChatGPT's export hold."""

import re
from collections.abc import Iterator

from reprieve.clients.data_exports import DataExport, ExportedChat, ExportedMessage, LibraryFile
from reprieve.conversation.records import (
    Json,
    blocks,
    counted_moment,
    object_at,
    strings,
    text_at,
    value_at,
)

SERVICE = "chatgpt"

_FILE = re.compile(r"file[_-][A-Za-z0-9]{1,80}(?![A-Za-z0-9])")
_POINTER = re.compile(r"(?:sediment|file-service)://")


def file_id(name: str) -> str:
    """In a pointer, or in a path, where a name or an ending follows it."""
    found = _FILE.match(name.rpartition("/")[2])
    return found[0] if found else ""


def _chat(data: Json) -> ExportedChat:
    if not isinstance(mapping := data.get("mapping"), dict):
        raise ValueError("it has no list of messages")
    messages = [_message(id, node) for id, node in mapping.items()]
    return ExportedChat(
        text_at(data, "conversation_id") or text_at(data, "id"),
        {key: value for key, value in data.items() if key != "mapping"},
        sorted(messages, key=lambda message: message.time or 0),
        text_at(data, "current_node"),
    )


def _message(id: str, node: object) -> ExportedMessage:
    time = counted_moment(object_at(node, "message"), "create_time")
    return ExportedMessage(id, text_at(node, "parent"), time, node)


def _file_ids(node: object) -> Iterator[str]:
    uploads = blocks(value_at(node, "message", "metadata", "attachments"))
    parts = blocks(value_at(node, "message", "content", "parts") or [])
    names = [*(text_at(file, "id") for file in uploads), *filter(_POINTER.match, strings(parts))]
    return filter(None, map(file_id, names))


def _library_file(data: Json) -> LibraryFile | None:
    id, chat = file_id(text_at(data, "file_id")), text_at(data, "origination_thread_id")
    message = text_at(data, "origination_message_id")
    return LibraryFile(id, chat, message, data) if id and chat else None


EXPORT = DataExport(
    chat_sign=re.compile(
        rb'"current_node"\s*:|"mapping"\s*:\s*\{\s*"[^"]{1,80}"\s*:\s*\{\s*'
        rb'"(?:id|message|parent|children)"'
    ),
    chat=_chat,
    updated=lambda about: counted_moment(about, "update_time"),
    file_ids=_file_ids,
    file_id=file_id,
    other_sign=re.compile(rb'"origination_thread_id"\s*:'),
    library_file=_library_file,
)
