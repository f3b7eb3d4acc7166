"""Where OpenCode's databases are, and the paths of their extracts: `sessions/DATABASE/ID.jsonl`."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from reprieve.clients import places
from reprieve.clients.allow_list import AllowList
from reprieve.clients.types import FileRole, Move, Role
from reprieve.conversation.lines import skip_bom
from reprieve.conversation.records import Json, text_at
from reprieve.system.command import Command

FOLDER, USUAL, WEBSITE = ".local/share/opencode", "opencode.db", "https://opencode.ai"
MEMORY = ("AGENTS.md", "agent", "agents", "command", "commands", "skill", "skills")
IN_PROJECTS = ("AGENTS.md", "CLAUDE.md", *(f".opencode/{name}" for name in MEMORY[1:]))
ALLOWED = AllowList("sessions/*/*.jsonl")
SECRETS = frozenset({"auth.json", "mcp-auth.json", "opencode.json", "opencode.jsonc"})
ID = re.compile(r"[\w-]{1,100}", re.ASCII)
ORDERED = 16
"""How many characters at the start of a message's id count up. The rest are random."""

_DATABASE = re.compile(r"opencode(-[\w.-]+)?\.db")
_ROW_ID = re.compile(rb'"((?:msg|prt)_[0-9a-f]{12})\w{14}"')


def roots() -> list[Path]:
    usual, data = Path.home() / FOLDER, places.from_variable("XDG_DATA_HOME")
    named, database = data / "opencode" if data else usual, os.environ.get("OPENCODE_DB", "")
    return [usual, named, Path(database).parent if os.path.isabs(database) else named]


def _named_database() -> str:
    return os.path.basename(os.environ.get("OPENCODE_DB", "").replace(":memory:", ""))


def is_database(name: str) -> bool:
    return bool(_DATABASE.fullmatch(name)) or name == _named_database()


def path_of(database: str, session: str) -> str:
    return f"sessions/{database}/{session}.jsonl"


def database_of(root: Path, path: str) -> Path:
    return root / posixpath.basename(posixpath.dirname(path))


def role(path: str) -> FileRole | None:
    """Only the content tells whether it is a subagent's."""
    return FileRole(Role.TRANSCRIPT, "") if ALLOWED.holds(path) else None


def side_name(path: str) -> str:
    return f"subagents/{posixpath.basename(path)}"


def transcript_path(move: Move, path: str) -> str:
    """In the database that it came from if that is here, and else in the one that is in use."""
    old = database_of(move.root, path)
    return path_of(old.name if old.is_file() else _named_database() or USUAL, move.new_session)


def side_path(move: Move, path: str, transcript: str) -> str:
    return f"{posixpath.dirname(transcript)}/{posixpath.basename(path)}"


def put_back(move: Move, stream: BinaryIO, path: str) -> Iterator[bytes]:
    """No two rows of a database can share an id, so those of a copy get ids of their own."""
    skip_bom(stream)
    if move.new_session == move.session:
        yield from stream
        return
    old, new = (b'"%s"' % id.encode() for id in (move.session, move.new_session))

    def renamed(found: re.Match[bytes]) -> bytes:
        return b'"%s%s"' % (found[1], hashlib.sha256(new + found[0]).hexdigest()[:14].encode())

    yield from (_ROW_ID.sub(renamed, line.replace(old, new)) for line in stream)


def variables(database: Path) -> tuple[tuple[str, str], ...]:
    """Those that lead the client to this database."""
    root, named = database.parent, {}
    if root.name == "opencode" and root != roots()[0]:
        named["XDG_DATA_HOME"] = str(root.parent)
    if root.name != "opencode" or database.name != USUAL:
        named["OPENCODE_DB"] = str(database)
    return tuple(named.items())


def resume(root: Path, path: str, session: str, project: str) -> Command:
    command = ("opencode", "--session", session)
    return Command(command, places.if_there(project), variables(database_of(root, path)))


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    first = start[0] if start else {}
    if not (ID.fullmatch(id := text_at(first, "session", "id")) and "slug" in first["session"]):
        return ""
    return path_of(parts[-2] if parts[-3:-2] == ["sessions"] else USUAL, id)
