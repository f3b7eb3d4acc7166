"""Where Claude Desktop's files are. Within a task's folder they lie as Claude Code's do."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from reprieve.clients.allow_list import AllowList
from reprieve.clients.claude import layout as claude
from reprieve.clients.types import FileRole, Move, Role
from reprieve.conversation.records import Json

_CODE, _COWORK = "claude-code-sessions", "local-agent-mode-sessions"
_IN_A_TASK = re.compile(r"(?P<task>(?:[^/]+/){4})\.claude/(?P<rest>.+)", re.DOTALL)
_STORE = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"
ALLOWED = AllowList(
    f"{_CODE}/*/*/local_*.json",
    f"{_COWORK}/*/*/local_*.json",
    f"{_COWORK}/*/*/local_*/audit.jsonl",
    f"{_COWORK}/*/*/local_*/.claude/projects",
)


def roots() -> list[Path]:
    home = Path.home()
    if sys.platform == "darwin":
        return [home / "Library/Application Support/Claude"]
    if sys.platform == "win32":
        usual = Path(os.environ.get("APPDATA") or home / "AppData/Roaming", "Claude")
        store = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", _STORE)
        return [usual, store] if store.is_dir() else [usual]
    return [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "Claude")]


def task_of(path: str) -> str:
    return found["task"] if (found := _IN_A_TASK.fullmatch(path)) else ""


def within_task(path: str) -> str:
    return found["rest"] if (found := _IN_A_TASK.fullmatch(path)) else ""


def role(path: str) -> FileRole | None:
    if path.count("/") == 3:
        return FileRole(Role.SIDE_FILE, "", has_summary=True)
    return claude.role(within_task(path))


def side_name(path: str) -> str:
    return claude.side_name(within_task(path))


def transcript_path(move: Move, path: str) -> str:
    in_place = move._replace(is_elsewhere=False)
    return f"{task_of(path)}.claude/{claude.transcript_path(in_place, within_task(path))}"


def side_path(move: Move, path: str, transcript: str) -> str:
    if not (task := task_of(path)):
        return path
    return f"{task}.claude/{claude.side_path(move, within_task(path), within_task(transcript))}"


def locate(parts: Sequence[str], start: Sequence[Json]) -> str:
    paths = ("/".join(parts[at:]) for at, part in enumerate(parts) if part in (_CODE, _COWORK))
    return next(filter(ALLOWED.holds, paths), "")
