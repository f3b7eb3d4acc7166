"""Files that an import makes, held packed on disk until it takes them."""

import functools
import io
from pathlib import Path
from typing import BinaryIO

import zstandard

from reprieve.actions.importing.packages import BackupFile


class Spool:
    def __init__(self, path: Path) -> None:
        self._path, self._packer = path, zstandard.ZstdCompressor(1)

    def add(self, name: str, content: bytes, mtime: float) -> BackupFile:
        with self._path.open("ab") as spool:
            offset, length = spool.tell(), spool.write(self._packer.compress(content))
        return BackupFile(name, len(content), mtime, functools.partial(self._open, offset, length))

    def _open(self, offset: int, length: int) -> BinaryIO:
        with self._path.open("rb") as spool:
            spool.seek(offset)
            return io.BytesIO(zstandard.decompress(spool.read(length)))
