"""Which sessions Claude Code has open. Each of its processes leaves a note while it runs."""

import contextlib
from pathlib import Path

from reprieve.conversation.lines import parse
from reprieve.system.in_use import is_running


def sessions(root: Path) -> set[str]:
    found = set()
    for note in root.glob("sessions/*.json"):
        with contextlib.suppress(OSError):
            match parse(note.read_bytes()):
                # One that was killed leaves its note behind.
                case {"pid": int(pid), "sessionId": str(session)}:
                    found.update([session] if is_running(pid, note.stat().st_mtime) else [])
    return found
