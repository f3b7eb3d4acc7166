"""A transcript that lies anywhere on disk, plain or compressed."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import ReprieveError
from reprieve.system import sharing


@dataclass(frozen=True)
class LooseFile:
    """Its side files are those in the folder of the same name beside it."""

    path: Path

    def open(self) -> BinaryIO:
        # Opening a pipe would wait for ever.
        if self.path.exists() and not self.path.is_file():
            raise ReprieveError(f"{self.path} is not a file. Choose a .jsonl or .jsonl.zst file.")
        return unpacked(sharing.open_to_read(self.path, 1 << 18), self.path.name)

    def size(self) -> int:
        """The size on disk, which for a compressed file also grows with the content."""
        return self.path.stat().st_size

    def side_names(self) -> list[str]:
        """Links are left out: a folder that someone sent must not show this user's files."""
        folder = self._side_folder()
        if folder.is_symlink():
            return []
        paths = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
        plain = (path for path in paths if path.is_file() and not path.is_symlink())
        return sorted(path.relative_to(folder).as_posix() for path in plain)

    def open_side(self, name: str) -> BinaryIO:
        return sharing.open_to_read(self._side_folder() / name)

    def _side_folder(self) -> Path:
        plain = self.path.stem if is_packed(self.path.name) else self.path.name
        return self.path.with_name(Path(plain).stem)
