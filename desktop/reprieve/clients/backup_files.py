"""Telling which client wrote a file in a backup, where names and folders may have changed."""

import io
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import BinaryIO, NamedTuple

from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.clients.types import UUID, Role
from reprieve.conversation.lines import GLANCE, first_records

COMPRESSED = re.compile(r".*\.(jsonl?|md)\.(gz|zst)", re.IGNORECASE)
"""The name of a client's file that was compressed by itself."""

_TELLING = re.compile(r".*\.jsonl|session-.*\.json", re.IGNORECASE)
_ID_OR_ENDING = re.compile(rf"{UUID.pattern}|\.jsonl?$", re.IGNORECASE)


class Belonging(NamedTuple):
    """Where a file belongs."""

    client: Client | None
    """None for a memory file from outside a client's folder."""
    path: str


def by_content(
    parts: Sequence[str], opener: Callable[[], AbstractContextManager[BinaryIO]]
) -> Belonging | None:
    """Where a file belongs, by how it begins. Only files that may tell are opened."""
    if not _TELLING.fullmatch(parts[-1]):
        return None
    with opener() as stream:
        start = first_records(io.BytesIO(stream.read(GLANCE)))
    # One client's folder may lie within another's, and the outer one comes later.
    for client in reversed(CLIENTS.values()):
        if path := client.layout.locate(parts, start):
            return Belonging(client, path)
    return None


def by_name(parts: Sequence[str]) -> Belonging | None:
    """Where a file belongs, by the parts of its path alone."""
    for client in reversed(CLIENTS.values()):
        if path := client.layout.locate(parts, []) or _history_file(client, parts):
            return Belonging(client, path)
    if any(client.memory.is_elsewhere(parts) for client in CLIENTS.values()):
        return Belonging(None, "/".join(parts).lstrip("/"))
    return None


def in_usual_case(path: str) -> str:
    """The path with its id and ending in small letters, which some backups make capitals."""
    return _ID_OR_ENDING.sub(lambda word: word[0].lower(), path)


def as_transcript(name: str) -> str:
    """A name under which a file is judged by its content, whatever it is called."""
    inner = re.sub(r"(?i)\.(gz|zst)$", "", name)
    is_plain = inner.lower().endswith((".jsonl", ".md")) or re.fullmatch(r"session-.*\.json", inner)
    return name if is_plain else f"{inner}.jsonl{name.removeprefix(inner)}"


def _history_file(client: Client, parts: Sequence[str]) -> str:
    """A client's folder that holds no transcript any more is known only by its name."""
    _, folder, path = "/".join(["", *parts]).rpartition(f"/{client.layout.folder_name}/")
    if not folder:
        return ""
    role = client.layout.role(path)
    return path if role and role.role is Role.HISTORY_FILE else ""
