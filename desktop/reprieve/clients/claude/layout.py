"""Which of Claude Code's files belong to which session, and where they go."""

import hashlib
import posixpath
import re
import struct
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from reprieve.clients import by_project, running
from reprieve.clients.allow_list import AllowList
from reprieve.clients.types import UUID, FileRole, Move, Role
from reprieve.conversation.records import Json, text_at

MEMORY = ("CLAUDE.md", "rules", "agents", "skills", "commands", "output-styles", "agent-memory")
ALLOWED = AllowList(
    "projects",
    "file-history",
    "tasks",
    "todos",
    "plans",
    "paste-cache",
    "history.jsonl",
    *MEMORY,
)
SECRETS = frozenset(
    {
        ".credentials.json",
        ".claude.json",
        "settings.json",
        "settings.local.json",
        "remote-settings.json",
        ".mcp.json",
    }
)

INDEX = "sessions-index.json"

_PROJECT_FOLDER = re.compile(r"(-|[A-Za-z]--)[A-Za-z0-9-]*")
_ATTESTING = ("subagents", "tool-results")
_LONGEST_FOLDER = 200


def is_memory(path: str) -> bool:
    return by_project.is_memory(path, "projects", MEMORY)


def role(path: str) -> FileRole | None:
    match path.split("/"):
        case ["history.jsonl"] | ["projects", _, "sessions-index.json"]:
            return FileRole(Role.HISTORY_FILE, "")
        case ["projects", _, name] if name.lower().endswith(".jsonl"):
            stem = name[: -len(".jsonl")]
            if stem.startswith("agent-"):  # Where releases before 2.1 kept subagents.
                return FileRole(Role.SIDE_FILE, "", has_summary=True)
            return FileRole(
                Role.TRANSCRIPT, stem if UUID.fullmatch(stem) else _made_up_id(stem, path)
            )
        case ["projects", _, session, name, *_] if UUID.fullmatch(session):
            return FileRole(
                Role.SIDE_FILE, session, name == "custom-title.json", name in _ATTESTING
            )
        case ["file-history" | "tasks" as top, session, _, *_]:
            return FileRole(Role.SIDE_FILE, session, is_evidence=top == "file-history")
        case ["todos", name] if found := UUID.match(name):
            return FileRole(Role.SIDE_FILE, found[0])
    return None


def _made_up_id(stem: str, path: str) -> str:
    """Such a name may occur in several projects, each time for another conversation."""
    return f"{stem}-{hashlib.sha256(path.encode()).hexdigest()[:6]}"


def open_sessions(root: Path) -> set[str]:
    return running.sessions(root, "sessions/*.json", running.in_json("sessionId"))


def side_name(path: str) -> str:
    match path.split("/"):
        case ["projects", _, name]:
            return f"subagents/{name}"
        case ["projects", _, _, *rest]:
            return "/".join(rest)
    return ""


def folder_of(path: str) -> str:
    return by_project.folder_of(path, "projects")


def transcript_path(move: Move, path: str) -> str:
    folder = f"projects/{folder_name(move.project)}" if move.is_elsewhere else folder_of(path)
    is_same = move.new_session == move.session
    return f"{folder}/{posixpath.basename(path) if is_same else f'{move.new_session}.jsonl'}"


def side_path(move: Move, path: str, transcript: str) -> str:
    match path.split("/"):
        case ["projects", _, name, *rest]:
            top = folder_of(transcript)
        case [top, name, *rest]:
            pass
        case _:
            return path
    return "/".join([top, name.replace(move.session, move.new_session), *rest])


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    if start and {"display", "pastedContents"} <= start[0].keys():
        return "history.jsonl"
    for at, part in reversed(list(enumerate(parts[:-1]))):
        if _PROJECT_FOLDER.fullmatch(part):
            path = "/".join(["projects", *parts[at:]])
            if is_memory(path) or (role(path) and (parts[at + 2 :] or _is_named_rightly(parts))):
                return path
        elif UUID.fullmatch(part) and parts[at + 1] in _ATTESTING:
            above = parts[at - 1] if at and _PROJECT_FOLDER.fullmatch(parts[at - 1]) else "-"
            return "/".join(["projects", above, *parts[at:]])
    said = (r for r in start if "parentUuid" in r and UUID.fullmatch(text_at(r, "sessionId")))
    if not (first := next(said, None)):
        return ""
    folder, session = f"projects/{folder_name(text_at(first, 'cwd') or '/')}", first["sessionId"]
    if first.get("isSidechain") and parts[-1].startswith("agent-"):
        return f"{folder}/{session}/subagents/{parts[-1]}"
    # A resumed session may begin with records of the one before.
    return f"{folder}/{named[0] if (named := UUID.search(parts[-1])) else session}.jsonl"


def _is_named_rightly(parts: Sequence[str]) -> bool:
    return parts[-1] == INDEX or bool(UUID.match(parts[-1])) or parts[-1].startswith("agent-")


def folder_name(project: str) -> str:
    """The client's name for a project folder. Being JavaScript, it counts UTF-16 units."""
    if sys.platform == "darwin":  # Only there does it compose accents, which Finder takes apart.
        project = unicodedata.normalize("NFC", project)
    units = [unit for (unit,) in struct.iter_unpack("<H", project.encode("utf-16-le", "replace"))]
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_FOLDER:
        return name
    code = 0
    for unit in units:
        code = (code * 31 + unit) % 2**32
    return f"{name[:_LONGEST_FOLDER]}-{_base36(min(code, 2**32 - code))}"


def _base36(number: int) -> str:
    higher, digit = divmod(number, 36)
    return (_base36(higher) if higher else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
