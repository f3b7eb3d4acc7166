"""Copilot CLI's files, and where they go. Each session has a folder of its own."""

import functools
import json
import posixpath
import time
from collections.abc import Sequence
from pathlib import Path

from reprieve.clients import running
from reprieve.clients.allow_list import AllowList
from reprieve.clients.rewriting import rewritten
from reprieve.clients.types import UUID, FileRole, Move, Role
from reprieve.conversation.records import Json, iso, object_at, text_at

INSTRUCTIONS, ABOUT = "copilot-instructions.md", "workspace.yaml"
IN_PROJECTS = ("AGENTS.md", f".github/{INSTRUCTIONS}", ".github/instructions")
_MEMORY = (INSTRUCTIONS, "instructions", "agents", "skills")
_EVENTS = "events.jsonl"
_BESIDE = (ABOUT, "plan.md", "checkpoints", "files", "research", "rewind-file-snapshots")
ALLOWED = AllowList(
    *_MEMORY, "session-state/*.jsonl", *(f"session-state/*/{name}" for name in (_EVENTS, *_BESIDE))
)
SECRETS = frozenset({"./config.json", "mcp-config.json", "mcp-oauth-config", "mcp-secrets", ".env"})


def is_memory(path: str) -> bool:
    return path.partition("/")[0] in _MEMORY


def role(path: str) -> FileRole | None:
    match path.split("/"):
        case ["session-state", session, "events.jsonl"]:
            return FileRole(Role.TRANSCRIPT, session)
        case ["session-state", name] if name.endswith(".jsonl"):  # In early releases.
            return FileRole(Role.TRANSCRIPT, name.removesuffix(".jsonl"))
        case ["session-state", session, name, *_]:
            return FileRole(Role.SIDE_FILE, session, has_summary=name == ABOUT)
    return None


def open_sessions(root: Path) -> set[str]:
    return running.sessions(root, "session-state/*/inuse.*.lock", _holder_of)


def _holder_of(lock: Path) -> running.Owner:
    return int(lock.name.split(".")[1]), lock.parent.name


def beside(transcript: Path) -> list[Path]:
    """Its locks, and the database in which the model keeps its tasks."""
    patterns = ("session.db*", "inuse.*", ".*.lock") if transcript.name == _EVENTS else ()
    return [file for pattern in patterns for file in transcript.parent.glob(pattern)]


def transcript_path(move: Move, path: str) -> str:
    return f"session-state/{move.new_session}/{_EVENTS}"


def side_path(move: Move, path: str, transcript: str) -> str:
    _, _, name = path.split("/", 2)
    is_outdated = name == ABOUT and (move.is_elsewhere or move.new_session != move.session)
    return "" if is_outdated else f"{posixpath.dirname(transcript)}/{name}"


def required_files(move: Move, transcript: str) -> dict[str, bytes]:
    """The client lists a session by this file. Text in JSON is text in YAML too."""
    now = iso(time.time())
    fields = {"id": move.new_session, "cwd": move.project, "name": move.title}
    fields |= {"created_at": now, "updated_at": now}
    lines = (f"{k}: {json.dumps(v, ensure_ascii=False)}\n" for k, v in fields.items() if v)
    return {f"{posixpath.dirname(transcript)}/{ABOUT}": "".join(lines).encode(errors="replace")}


def _moved(move: Move, event: Json) -> Json:
    """The client goes back to the folder that the events name, wherever it is started."""
    data, place = object_at(event, "data"), {"cwd": move.project}
    match event.get("type"):
        case "session.start" if move.is_elsewhere:
            return event | {"data": data | {"sessionId": move.new_session, "context": place}}
        case "session.start":
            return event | {"data": data | {"sessionId": move.new_session}}
        case "session.resume" if move.is_elsewhere:
            return event | {"data": data | {"context": place}}
        case "session.context_changed" if move.is_elsewhere:
            return event | {"data": place}
    return event


put_back = functools.partial(rewritten, _moved)


def header_in(event: Json) -> Json:
    return object_at(event, "data") if event.get("type") == "session.start" else {}


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    session = text_at(header_in(start[0]), "sessionId") if start else ""
    if not UUID.fullmatch(session):
        return ""
    flat = f"session-state/{session}.jsonl"
    return flat if "/".join(parts[-2:]) == flat else f"session-state/{session}/{_EVENTS}"
