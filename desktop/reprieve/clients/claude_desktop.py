"""Claude Desktop: Cowork's transcripts, and the app's records of its sessions.

Each Cowork task has a Claude Code folder of its own. The Code tab's transcripts are Claude Code's.
"""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from reprieve import words
from reprieve.clients.allow_list import AllowList
from reprieve.clients.claude import Claude, layout
from reprieve.clients.protocol import Client
from reprieve.clients.summary_builder import LONGEST_LINE, NAMED
from reprieve.clients.types import FileRole, Mention, Move, Role, Summary
from reprieve.conversation.lines import parse
from reprieve.conversation.records import Json, counted_moment, text_at
from reprieve.system.command import Command
from reprieve.system.paths import inside

if TYPE_CHECKING:
    from reprieve.clients.copying import Copier
    from reprieve.conversation.reading import Reader

_CODE, _COWORK = "claude-code-sessions", "local-agent-mode-sessions"
_IN_A_TASK = re.compile(r"((?:[^/]+/){4})\.claude/(.+)", re.DOTALL)
_STORE = "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"


class ClaudeDesktop(Client):
    key = "claude-desktop"
    name = Claude.name
    title = "Claude Desktop"
    folder_name = "Claude"
    allowed = AllowList(
        f"{_CODE}/*/*/local_*.json",
        f"{_COWORK}/*/*/local_*.json",
        f"{_COWORK}/*/*/local_*/audit.jsonl",
        f"{_COWORK}/*/*/local_*/.claude/projects",
    )
    secrets = layout.SECRETS
    restore_note = "Start Claude Desktop again to see it there."

    @property
    def reader(self) -> "Reader":
        return Claude().reader

    @property
    def copier(self) -> "Copier":
        return Claude().copier

    def roots(self) -> list[Path]:
        home = Path.home()
        if sys.platform == "darwin":
            return [home / "Library/Application Support/Claude"]
        if sys.platform == "win32":
            usual = Path(os.environ.get("APPDATA") or home / "AppData/Roaming", "Claude")
            store = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local", _STORE)
            return [usual, store] if store.is_dir() else [usual]
        return [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "Claude")]

    def place(self, path: str) -> FileRole | None:
        if path.count("/") == 3:
            return FileRole(Role.SIDE_FILE, "", telling=True)
        return layout.place(_split(path)[1])

    def side_name(self, path: str) -> str:
        return layout.side_name(_split(path)[1])

    def folder_of(self, path: str) -> str:
        return _split(path)[0]

    def summarise(self, stream: BinaryIO, path: str, earlier: Summary) -> Summary:
        task, rest = _split(path)
        if task:
            summary = Claude.summarise(stream, rest, earlier)
            return summary._replace(needs=[f"{task}audit.jsonl"])
        stream.seek(0)
        record = parse(stream.read(LONGEST_LINE)) or {}
        session, title = text_at(record, "cliSessionId"), words.one_line(text_at(record, "title"))
        time = counted_moment(record, "lastActivityAt", per_second=1000)
        mention = Mention(session, title, text_at(record, "cwd"), time, is_evidence=True)
        mentions = [mention] if session else []
        return Summary(0, session, title, NAMED * bool(title), mentions=mentions)

    def restore_path(self, move: Move, path: str) -> str:
        task, rest = _split(path)
        return f"{task}.claude/{layout.restore_path(move._replace(is_elsewhere=False), rest)}"

    def beside(self, move: Move, path: str, transcript: str) -> str:
        task, rest = _split(path)
        if not task:
            return path
        return f"{task}.claude/{layout.beside(move, rest, _split(transcript)[1])}"

    def resume(self, root: Path, path: str, session: str, project: str, model: str = "") -> Command:
        pinned = [f"--model={model}"] if model else []
        return Command(("claude", "--resume", str(inside(root, path)), *pinned))

    def locate(self, parts: Sequence[str], start: Sequence[Json]) -> str:
        paths = ("/".join(parts[at:]) for at, part in enumerate(parts) if part in (_CODE, _COWORK))
        return next(filter(self.allowed.holds, paths), "")


def _split(path: str) -> tuple[str, str]:
    """A task's folder, and the path within its Claude Code folder."""
    return (found[1], found[2]) if (found := _IN_A_TASK.fullmatch(path)) else ("", "")
