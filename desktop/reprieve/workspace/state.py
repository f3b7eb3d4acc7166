"""What this machine remembers between runs, as one small JSON file for each topic."""

import logging
from pathlib import Path
from typing import Any

import orjson

from reprieve.system import disk, sharing

log = logging.getLogger(__name__)

# A full disk is when there is most to remember.
_unwritten: dict[Path, bytes] = {}


class Topic:
    def __init__(self, file: Path) -> None:
        self.file = file

    def read(self) -> dict[str, Any]:
        try:
            value = orjson.loads(_unwritten.get(self.file) or sharing.read(self.file))
        except (OSError, ValueError):
            return {}
        return value if isinstance(value, dict) else {}

    def write(self, value: dict[str, Any]) -> None:
        if value == self.read() and self.file not in _unwritten:
            return
        content = orjson.dumps(value)
        try:
            disk.make_folder(self.file.parent)
            disk.replace_file(self.file, content)
            _unwritten.pop(self.file, None)
        except OSError as error:
            log.warning("Cannot write %s: %s", self.file, error)
            _unwritten[self.file] = content

    def update(self, **changes: object) -> None:
        self.write(self.read() | changes)


class State:
    def __init__(self, folder: Path) -> None:
        self.archives = Topic(folder / "archives.json")
        """Where archives have been, so that a missing one is not taken for a first run."""
        self.sources = Topic(folder / "sources.json")
        """Folders that a shell's variables named. A tray started at login cannot see those."""
        self.settings = Topic(folder / "settings.json")
        """What was to be captured when the settings last had no mistake."""
        self.activity = folder / "activity.jsonl"
        self.projects = Topic(folder / "projects.json")
        self.last_pass = Topic(folder / "pass.json")
        self.damage = Topic(folder / "damage.json")
        self.notices = Topic(folder / "notices.json")
        self.held = Topic(folder / "held.json")
        self.mirrors = Topic(folder / "mirrors.json")
        """How each mirror's last sync went."""
        self.jobs = Topic(folder / "jobs.json")
        """The same for the nightly job, the hooks and the daily check."""
        self.tray = Topic(folder / "tray.json")
        self.tray_lock = folder / "tray.lock"
