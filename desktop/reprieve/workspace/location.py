"""Where the archive is. Losing the state or the settings must not lead to another one."""

import contextlib
import os
from pathlib import Path

from reprieve.archive.checksum import parse_checked, with_checksum
from reprieve.system import disk, sharing
from reprieve.system.folders import Folders
from reprieve.system.paths import from_text, to_text
from reprieve.workspace.state import ArchiveRecord, State


class Location:
    """The archive's place, kept in the state and in a small file outside the state's folder."""

    def __init__(self, folders: Folders, state: State) -> None:
        self._folders, self._state = folders, state
        self._spare = folders.data / "archive-location.json"

    def name_of(self, root: Path) -> str:
        """The usual place has a relative name, so that the data folder can move as a whole."""
        return root.name if root == self._folders.archive else to_text(root)

    def last_used(self) -> Path:
        name = self._state.archive.get().location or self._read_spare()
        return self._folders.data / from_text(name) if name else self._folders.archive

    def has_had_archive(self, root: Path) -> bool:
        known = self._state.archive.get().known
        if not known and self._spare.exists():
            known = [self._read_spare() or "*"]
        return self.name_of(root) in known or "*" in known

    def left_behind(self, root: Path) -> list[Path]:
        """The archives that are still where the one in use has been before."""
        places = (self._folders.data / from_text(name) for name in self._state.archive.get().known)
        archives = (place for place in places if os.path.exists(place / "FORMAT"))
        # The user is told to delete these, and a link or another letter case may name `root`.
        return [p for p in archives if not (os.path.exists(root) and p.samefile(root))]

    def remember(self, root: Path, *, is_empty: bool = False, is_copy: bool = False) -> None:
        """Make this the archive in use. One that is neither empty nor a copy needs a check."""
        name = self.name_of(root)

        def switch(record: ArchiveRecord) -> ArchiveRecord:
            known = sorted({name, *record.known} - {"*"})
            if is_empty:
                return ArchiveRecord(name, known, needs_check=False)
            if is_copy or record.location == name:
                return record._replace(location=name, known=known)
            return ArchiveRecord(name, known, record.damage)

        self._state.archive.change(switch)
        if self._read_spare() != name:
            with contextlib.suppress(OSError):  # The next pass tries again.
                disk.replace_file(self._spare, with_checksum({"location": name}))

    def _read_spare(self) -> str:
        with contextlib.suppress(OSError), sharing.open_to_read(self._spare) as stream:
            return str((parse_checked(stream.read()) or {}).get("location", ""))
        return ""
