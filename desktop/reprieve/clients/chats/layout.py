"""Where imported chats, their files and their memory lie in the archive."""

import re
import uuid
from collections.abc import Sequence

from reprieve.clients import parts
from reprieve.clients.allow_list import AllowList
from reprieve.clients.types import FileRole, Role
from reprieve.conversation.records import Json, text_at

HEADER = "conversation"
"""The type of a stored chat's first record."""
ACCOUNT, PROJECTS, FILES = "memory", "projects", "files"
MEMORY = parts.Memory(
    holds=lambda path: path.partition("/")[0] in (ACCOUNT, PROJECTS),
    instructions=f"{ACCOUNT}/memory.md",
)

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")
_CHAT = re.compile(rf"conversations/({_ID.pattern})\.jsonl")


def layout_of(service: str) -> parts.Layout:
    def locate(path: Sequence[str], start: Sequence[Json]) -> str:
        return chat_path(text_at(start[0], "id")) if is_chat_of(service, start) else ""

    return parts.Layout(
        allowed=AllowList("conversations/*.jsonl", FILES, ACCOUNT, PROJECTS),
        role=_role,
        locate=locate,
        side_name=lambda path: path if path.startswith(f"{FILES}/") else "",
    )


def is_chat_of(service: str, start: Sequence[Json]) -> bool:
    return bool(start) and (start[0].get("type"), start[0].get("service")) == (HEADER, service)


def fit_id(given: str) -> str:
    """The id itself if it can be a file's name, and else one that is made from it."""
    small = given.lower()
    return small if _ID.fullmatch(small) else str(uuid.uuid5(uuid.NAMESPACE_OID, given))


def chat_path(id: str) -> str:
    return f"conversations/{fit_id(id)}.jsonl"


def file_path(id: str) -> str:
    """Not under a chat, since a file may belong to several, and may arrive after them."""
    return f"{FILES}/{id}"


def _role(path: str) -> FileRole | None:
    return FileRole(Role.TRANSCRIPT, found[1]) if (found := _CHAT.fullmatch(path)) else None
