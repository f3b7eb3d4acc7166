"""Telling the files of a web service's data export by their names and first bytes."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reprieve.actions.importing.json_objects import Broken, objects
from reprieve.actions.importing.packages import PACKAGE
from reprieve.clients import CLIENTS
from reprieve.clients.data_exports import DataExport, Download
from reprieve.clients.parts import Client
from reprieve.conversation.lines import GLANCE

CONVERSATIONS = re.compile(r"(?i)(.*/)?conversations[^/]*\.json(\.jsonl)?")
ACCOUNT = re.compile(
    r"(?i)(.*/)?((users?|user_settings|login_history)\.json(\.jsonl)?|financial/.*)", re.DOTALL
)
"""Named to the user, and never opened."""
PAGE = re.compile(r"(?i)(.*/)?chat\.html")
"""ChatGPT's export as a web page, which is the file that people open first."""
REDUNDANT = re.compile(
    r"(?i)(.*/)?(chat\.html|export_manifest\.json|conversation_asset_file_names\.json|\.ds_store)"
)
"""Files that only repeat or list the others."""

# A file that was given by itself ends with `.json.jsonl` here, whatever else it is called.
_NAMED = re.compile(
    r"(?i)(.*/)?((conversations|projects|memories|manifest|library_files)[^/]*"
    r"|(projects|memories)[^/]*/[^/]+)\.json|.*\.json\.jsonl"
)


class ExportFile(NamedTuple):
    client: Client
    export: DataExport
    has_chats: bool

    @property
    def sign(self) -> re.Pattern[bytes]:
        return self.export.chat_sign if self.has_chats else self.export.other_sign


def may_be_one(name: str) -> bool:
    return bool(_NAMED.fullmatch(name)) and not ACCOUNT.fullmatch(name)


def recognised(stream: BinaryIO) -> ExportFile | None:
    """By the first sign, since a chat may hold anything. Chats go before what they may hold."""
    start = stream.read(GLANCE)
    for has_chats in (True, False):
        kinds = [ExportFile(c, c.export, has_chats) for c in CLIENTS.values() if c.export]
        places = {kind: found.start() for kind in kinds if (found := kind.sign.search(start))}
        if places:
            return min(places, key=places.__getitem__)
    return None


def is_for_import(path: Path) -> bool:
    """Whether something that was dropped is a backup or an export, and no transcript to read."""
    if path.is_dir() or PACKAGE.fullmatch(path.name) or PAGE.fullmatch(path.name):
        return True
    if path.suffix.lower() != ".json" or path.name.startswith("session-"):
        return False
    with contextlib.suppress(OSError), path.open("rb") as stream:
        return bool(may_be_one(path.name) or ACCOUNT.fullmatch(path.name) or recognised(stream))
    return False


def downloads_in(path: Path) -> list[Download]:
    """What a manifest lists. Empty for any other file."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return []
    with contextlib.suppress(OSError), path.open("rb") as stream:
        if (kind := recognised(stream)) and not kind.has_chats:
            stream.seek(0)
            return list(_downloads(stream, kind))
    return []


def _downloads(stream: BinaryIO, kind: ExportFile) -> Iterator[Download]:
    first = next(objects(stream, kind.sign), None)
    if first and not isinstance(first, Broken):
        yield from kind.export.downloads(first)
