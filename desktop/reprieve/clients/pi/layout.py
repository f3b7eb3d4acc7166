"""Pi's files, and where they go. A folder that is named for sessions alone has them at its top."""

import functools
import posixpath
import re
import time
from collections.abc import Sequence
from pathlib import Path

from reprieve.clients import places
from reprieve.clients.allow_list import AllowList
from reprieve.clients.rewriting import rewritten
from reprieve.clients.types import FileRole, Move, Role
from reprieve.conversation.records import Json, iso, moment, text_at

FOLDER, ROOT_VARIABLE = ".pi/agent", "PI_CODING_AGENT_DIR"
_INSTRUCTIONS = ("AGENTS.md", "AGENTS.override.md", "CLAUDE.md")
_OWN = ("SYSTEM.md", "APPEND_SYSTEM.md", "skills", "prompts")
_MEMORY = (*_INSTRUCTIONS, *_OWN)
_AT_THE_TOP = "????-??-??T*Z_*.jsonl"
IN_PROJECTS = (*_INSTRUCTIONS, ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md")
ALLOWED = AllowList(*_MEMORY, "sessions", _AT_THE_TOP)
SECRETS = frozenset({"auth.json", "mcp-auth.json", "./mcp.json", "./models.json", ".env"})

_ID = re.compile(r"[\w.-]+", re.ASCII)
_NAME = re.compile(rf"\d{{4}}-\d\d-\d\dT[\d-]+Z_(?P<id>{_ID.pattern})\.jsonl", re.ASCII)


def roots() -> list[Path]:
    usual = Path.home() / FOLDER
    return [usual, places.from_variable(ROOT_VARIABLE) or usual, *filter(None, [_flat_root()])]


def _flat_root() -> Path | None:
    settings = (places.from_variable(ROOT_VARIABLE) or Path.home() / FOLDER) / "settings.json"
    named = places.from_variable("PI_CODING_AGENT_SESSION_DIR")
    return named or places.from_setting(settings, "sessionDir")


def is_memory(path: str) -> bool:
    return path.partition("/")[0] in _MEMORY


def role(path: str) -> FileRole | None:
    if is_memory(path) or not path.lower().endswith(".jsonl"):
        return None
    named = _NAME.fullmatch(posixpath.basename(path))
    return FileRole(Role.TRANSCRIPT, named["id"] if named else "")


def folder_of(path: str) -> str:
    parts = path.split("/", 2)
    return "/".join(parts[:2]) if parts[0] == "sessions" and parts[2:] else ""


def transcript_path(move: Move, path: str) -> str:
    is_same = path and move.new_session == move.session
    name = posixpath.basename(path) if is_same else _name(move.new_session, time.time())
    if move.root == _flat_root() or any(move.root.glob(_AT_THE_TOP)):
        return name if _NAME.fullmatch(name) else _name(move.new_session, time.time())
    return f"{(not move.is_elsewhere and folder_of(path)) or _folder_for(move.project)}/{name}"


def header_in(record: Json) -> Json:
    return record if record.get("type") == "session" and "cwd" in record else {}


def _moved(move: Move, record: Json) -> Json:
    project = {"cwd": move.project} if move.is_elsewhere else {}
    return record | {"id": move.new_session} | project if header_in(record) else record


put_back = functools.partial(rewritten, _moved)


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    header, name = header_in(start[0]) if start else {}, parts[-1]
    if not _ID.fullmatch(id := text_at(header, "id")):
        return ""
    if not ((named := _NAME.fullmatch(name)) and named["id"] == id):
        name = _name(id, moment(header) or 0)
    if parts[-3:-2] == ["sessions"] and parts[-2].startswith("--"):
        return f"sessions/{parts[-2]}/{name}"
    return f"{_folder_for(text_at(header, 'cwd'))}/{name}"


def _name(session: str, began: float) -> str:
    return f"{re.sub('[:.]', '-', iso(began))}_{session}.jsonl"


def _folder_for(project: str) -> str:
    return "sessions/--{}--".format(re.sub(r"[/\\:]", "-", re.sub(r"\A[/\\]", "", project)))
