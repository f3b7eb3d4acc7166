"""Which sessions a client has open, by the file that each of its processes keeps meanwhile.

A process that was killed leaves its file behind, so the process is looked for too.
"""

import contextlib
from collections.abc import Callable
from pathlib import Path

from reprieve.conversation.lines import parse
from reprieve.system.in_use import is_running

Owner = tuple[int, str]
"""A process's id, and that of its session."""


def sessions(root: Path, pattern: str, owner_of: Callable[[Path], Owner | None]) -> set[str]:
    found = set()
    for file in root.glob(pattern):
        with contextlib.suppress(OSError, ValueError):
            if (owner := owner_of(file)) and is_running(owner[0], file.stat().st_mtime):
                found.add(owner[1])
    return found


def in_json(session_field: str) -> Callable[[Path], Owner | None]:
    """For files that hold an object with a `pid` and that field."""

    def owner_of(file: Path) -> Owner | None:
        note = parse(file.read_bytes()) or {}
        pid, session = note.get("pid"), note.get(session_field)
        return (pid, session) if isinstance(pid, int) and isinstance(session, str) else None

    return owner_of
