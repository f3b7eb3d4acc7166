"""Whether what a backup unpacks to fits on the archive's disk."""

import shutil
from collections import Counter

from reprieve import words
from reprieve.actions.importing.backups import Backup
from reprieve.actions.importing.find import LOOKING, Find
from reprieve.actions.importing.packages import UNREADABLE
from reprieve.errors import ReprieveError
from reprieve.system import disk
from reprieve.system.paths import shown
from reprieve.workspace import Workspace


class Room:
    """Refuses a backup that would not fit. Of copies of one file, only the longest counts."""

    def __init__(self, workspace: Workspace, backup: Backup) -> None:
        self._workspace, self._backup = workspace, backup
        root = workspace.archive.root if workspace.has_archive() else workspace.folders.cache
        usage = shutil.disk_usage(root)
        self._left = self._free = usage.free if usage.total else 2**62
        self._longest: Counter[str] = Counter()

    def take(self, find: Find) -> Find | None:
        """Count a find, and return it with its size. None if it cannot be read."""
        if find.member.size < 0:
            try:
                find = find._replace(member=find.member._replace(size=self._measure(find)))
            except UNREADABLE as error:
                self._backup.note_problem(find.member.name, error)
                return None
        self._left -= max(0, find.member.size - self._longest[find.path])
        self._longest[find.path] = max(find.member.size, self._longest[find.path])
        if self._left < 0:
            raise ReprieveError(
                f"{shown(self._backup.place)} unpacks to more than the {words.size(self._free)} "
                "that are free on the archive's disk, so nothing was imported. Free some space."
            )
        return find

    def _measure(self, find: Find) -> int:
        length = 0
        with find.member.open() as stream:
            for chunk in disk.chunks(stream):
                self._workspace.progress(LOOKING, 0, 0)
                if (length := length + len(chunk)) > self._left + self._longest[find.path]:
                    break
        return length
