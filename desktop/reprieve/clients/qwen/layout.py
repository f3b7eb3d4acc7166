"""Which of Qwen Code's files belong to which session, and where they go."""

import functools
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from reprieve.clients import by_project, running
from reprieve.clients.allow_list import AllowList
from reprieve.clients.rewriting import rewritten
from reprieve.clients.types import UUID, FileRole, Move, Role
from reprieve.conversation.records import Json, object_at, text_at

INSTRUCTIONS = "QWEN.md"
IN_PROJECTS = (INSTRUCTIONS, "AGENTS.md", ".qwen/QWEN.local.md")
_MEMORY = (INSTRUCTIONS, "AGENTS.md", "memories", "rules", "skills", "commands", "agents")
ALLOWED = AllowList(
    *_MEMORY,
    "projects/*/chats/*.jsonl",
    "projects/*/chats/archive/*.jsonl",
    "projects/*/subagents",
    "projects/*/memory",
    "file-history",
    "tmp/*/logs.json",
)
SECRETS = frozenset(
    {
        "oauth_creds.json",
        "mcp-oauth-tokens.json",
        "mcp-oauth-tokens-v2.json",
        "extension-secrets-v1.json",
        "settings.json",
        ".env",
    }
)

_TRANSCRIPT = re.compile(rf"({UUID.pattern})\.jsonl", re.IGNORECASE)


def is_memory(path: str) -> bool:
    return by_project.is_memory(path, "projects", _MEMORY)


def role(path: str) -> FileRole | None:
    match path.split("/"):
        case ["tmp", _, "logs.json"]:
            return FileRole(Role.HISTORY_FILE, "")
        case ["projects", _, "chats", *_, name] if found := _TRANSCRIPT.fullmatch(name):
            return FileRole(Role.TRANSCRIPT, found[1])
        case ["projects", _, "chats", *_, name] if found := UUID.match(name):
            return FileRole(Role.SIDE_FILE, found[0])
        case ["projects", _, "subagents", session, _, *_] if UUID.fullmatch(session):
            return FileRole(Role.SIDE_FILE, session, is_evidence=True)
        case ["file-history", session, _, *_]:
            return FileRole(Role.SIDE_FILE, session)
    return None


def open_sessions(root: Path) -> set[str]:
    return running.sessions(root, "projects/*/chats/*.runtime.json", running.in_json("session_id"))


def side_name(path: str) -> str:
    match path.split("/"):
        case ["projects", _, "subagents", _, *rest] if path.endswith((".jsonl", ".meta.json")):
            return "/".join(["subagents", *rest])
    return ""


def folder_of(path: str) -> str:
    return by_project.folder_of(path, "projects")


def transcript_path(move: Move, path: str) -> str:
    """Never among those that the client has put away, which it does not resume."""
    folder = (not move.is_elsewhere and folder_of(path)) or _folder_for(move.project)
    return f"{folder}/chats/{move.new_session}.jsonl"


def side_path(move: Move, path: str, transcript: str) -> str:
    moved = path.replace(move.session, move.new_session)
    return (
        folder_of(transcript) + moved.removeprefix(folder_of(moved)) if folder_of(path) else moved
    )


def _moved(move: Move, record: Json) -> Json:
    """The client takes a session for another project's until its records name this one."""
    project = {"cwd": move.project} if move.is_elsewhere else {}
    return record | {"sessionId": move.new_session} | project


put_back = functools.partial(rewritten, _moved)


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    """Claude Code's records have the same envelope, but their messages have no parts."""
    own = (r for r in start if "parentUuid" in r and "parts" in object_at(r, "message"))
    first = next(own, {})
    if not UUID.fullmatch(session := text_at(first, "sessionId")):
        return ""
    if "projects" in parts[-5:]:
        last = parts[-5:]
        path = "/".join(last[last.index("projects") :])
        if (found := role(path)) and found.session == session:
            return path
    folder = _folder_for(text_at(first, "cwd"))
    if first.get("isSidechain"):
        return f"{folder}/subagents/{session}/{parts[-1]}"
    return f"{folder}/chats/{session}.jsonl"


def _folder_for(project: str) -> str:
    """Being JavaScript, the client takes an emoji for two characters."""
    spelt = project.lower() if sys.platform == "win32" else project
    doubled = re.sub("[\U00010000-\U0010ffff]", "--", spelt or "-")
    return f"projects/{re.sub('[^A-Za-z0-9]', '-', doubled)}"
