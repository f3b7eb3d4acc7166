"""A mirror in a folder: on another drive, a NAS, or one that a service syncs."""

import errno
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from reprieve.archive.names import MACHINE
from reprieve.errors import ReprieveError, explain
from reprieve.mirrors.backend import UnavailableError
from reprieve.mirrors.bundles import LARGEST
from reprieve.system import disk
from reprieve.system.paths import shown

# Before macOS 14, iCloud leaves such a file in the place of one that it evicts.
_PLACEHOLDER = re.compile(r"^\.(.+)\.icloud$")
_SF_DATALESS = 0x40000000
"""The flag by which macOS marks a file whose content is online only."""


class Folder:
    def __init__(self, root: Path) -> None:
        self._root = root

    def names(self) -> Collection[str]:
        self._check_drive()
        names = set(_visible(os.listdir(self._root))) - disk.OF_THE_SYSTEM
        for machine in list(filter(MACHINE.fullmatch, names)):
            for folder, _, files in os.walk(self._root / machine, onerror=_refuse_listing):
                within = Path(folder).relative_to(self._root).as_posix()
                names.update(f"{within}/{name}" for name in _visible(files))
        return names

    def read(self, names: Sequence[str]) -> Iterator[bytes]:
        return map(self._content, (self._root / name for name in names))

    def add(self, name: str, content: bytes) -> None:
        path = self._root / name
        disk.make_folder(path.parent, below=self._root)
        disk.replace_file(path, content)

    def remove(self, names: Collection[str]) -> None:
        self._check_drive()
        paths = [self._root / name for name in names]
        for path in (*paths, *map(_placeholder, paths)):
            path.unlink(missing_ok=True)
        for folder in filter(Path.is_dir, {path.parent for path in paths}):
            disk.sync_folder(folder)

    def flush(self) -> None:
        disk.sync_folder(self._root)

    def forget_history(self) -> None:
        pass

    def _check_drive(self) -> None:
        if not self._root.is_dir():
            raise ReprieveError(f"{shown(self._root)} is not there. Connect its drive.")

    def _content(self, path: Path) -> bytes:
        try:
            with path.open("rb") as stream:
                return stream.read(min(LARGEST, os.fstat(stream.fileno()).st_size))
        except OSError as error:
            self._check_drive()
            if os.path.exists(_placeholder(path)):
                raise UnavailableError("they are in iCloud only") from error
            # Only a file that is gone, or that the disk itself fails on, is to be sent again.
            if not os.path.isfile(path) or (error.errno == errno.EIO and not _is_dataless(path)):
                return b""
            raise UnavailableError(explain(error)) from error


def _visible(names: Sequence[str]) -> Iterator[str]:
    real = (_PLACEHOLDER.sub(r"\1", name) for name in names)
    return (name for name in real if not name.startswith("."))


def _placeholder(path: Path) -> Path:
    return path.with_name(f".{path.name}.icloud")


def _is_dataless(path: Path) -> bool:
    return bool(getattr(path.stat(), "st_flags", 0) & _SF_DATALESS)


def _refuse_listing(error: OSError) -> None:
    """A folder that cannot be listed is not an empty one."""
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise UnavailableError(explain(error)) from error
