"""What the files of claude.ai's export hold."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath

from reprieve.clients.data_exports import (
    DataExport,
    Download,
    ExportedChat,
    ExportedMessage,
    ExportedText,
)
from reprieve.clients.types import UUID
from reprieve.conversation.records import Json, blocks, moment, object_at, text_at, value_at

SERVICE = "claude-ai"

_NO_PARENT = "00000000-0000-4000-8000-000000000000"


def files_of(message: object) -> dict[str, str]:
    """The name of each file of a message, by its id, or else by that name."""
    listed = (file for key in ("files", "files_v2") for file in blocks(value_at(message, key)))
    named = ((text_at(file, "file_name"), text_at(file, "file_uuid").lower()) for file in listed)
    return {id or name: name for name, id in named}


def _chat(data: Json) -> ExportedChat:
    if not isinstance(messages := data.get("chat_messages"), list):
        raise ValueError("it has no list of messages")
    about = {key: value for key, value in data.items() if key != "chat_messages"}
    current = text_at(data, "current_leaf_message_uuid")
    return ExportedChat(text_at(data, "uuid"), about, list(map(_message, messages)), current)


def _message(data: object) -> ExportedMessage:
    parent = text_at(data, "parent_message_uuid") or None
    time = moment(object_at(data), "created_at")
    return ExportedMessage(
        text_at(data, "uuid"), "" if parent == _NO_PARENT else parent, time, data
    )


def _file_id(path: str) -> str:
    ids = UUID.findall(path)
    return ids[-1].lower() if ids else ""


def _memory(data: Json) -> Iterator[ExportedText]:
    yield ExportedText(["memory.md"], text_at(data, "conversations_memory"))
    for project, text in object_at(data, "project_memories").items():
        yield ExportedText(["memory.md"], text if isinstance(text, str) else "", project=project)
    for file in blocks(data.get("memory_files")):
        path = text_at(file, "path").strip("/").split("/")
        yield ExportedText(path, text_at(file, "content"), moment(file, "updated_at"))
    if project := text_at(data, "uuid"):
        name, time = text_at(data, "name"), moment(data, "updated_at")
        for text in _of_project(data):
            yield text._replace(time=text.time or time, project=project, project_name=name)


def _of_project(project: Json) -> Iterator[ExportedText]:
    yield ExportedText(["description.md"], text_at(project, "description"))
    yield ExportedText(["instructions.md"], text_at(project, "prompt_template"))
    taken = Counter[str]()
    for document in sorted(blocks(project.get("docs")), key=lambda d: text_at(d, "created_at")):
        name = text_at(document, "filename") or "Untitled"
        taken[name] += 1
        if taken[name] > 1:  # A project may have several of one name.
            ending = PurePosixPath(name).suffix
            name = f"{name.removesuffix(ending)} ({taken[name]}){ending}"
        time = moment(document, "updated_at") or moment(document, "created_at")
        yield ExportedText(["documents", name], text_at(document, "content"), time)


def _downloads(data: Json) -> Iterator[Download]:
    """Not the part that holds only the account and its logins."""
    for part in blocks(data.get("data_files")):
        if (name := text_at(part, "filename")) and not name.startswith("light_metadata"):
            yield Download(name, text_at(part, "export_url"))


EXPORT = DataExport(
    chat_sign=re.compile(rb'"chat_messages"\s*:'),
    chat=_chat,
    updated=lambda about: moment(about, "updated_at"),
    file_ids=lambda message: filter(UUID.fullmatch, files_of(message)),
    file_id=_file_id,
    other_sign=re.compile(
        rb'"(?:prompt_template|is_starter_project|conversations_memory|project_memories'
        rb'|memory_files|export_url)"\s*:|"docs"\s*:\s*\[\s*\{\s*"uuid"'
    ),
    memory=_memory,
    downloads=_downloads,
)
