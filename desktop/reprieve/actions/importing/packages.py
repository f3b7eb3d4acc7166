"""Zip and tar files, and those within them as far as a limit allows."""

import contextlib
import functools
import lzma
import re
import shutil
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from reprieve import words
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import ReprieveError
from reprieve.mirrors.bundles import Bundle
from reprieve.system import disk
from reprieve.system.walk import TOOLS_FOLDERS

UNREADABLE = (
    *(OSError, EOFError, ValueError, RuntimeError, ReprieveError),
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)
"""What a damaged or encrypted backup raises."""
PACKAGE = re.compile(r".*\.(zip|tar|t[gbx]z|tar\.(gz|bz2|xz|zst))", re.IGNORECASE)
NEVER = TOOLS_FOLDERS | {"__MACOSX"}
"""The folders that are not looked into."""

DEEPEST = 3
MOST_BYTES = 4 * 10**9
MOST_FILES = 100_000
MOST_PACKAGES = 1000
_MOST_OPEN = 8


class BackupFile(NamedTuple):
    name: str
    """Its path from the top of the backup, with `/` between names."""
    size: int
    mtime: float
    open: Callable[[], AbstractContextManager[BinaryIO]]
    location: str = ""
    """Its path on this system, if it is a plain file there."""
    package: str = ""
    """If it lies in an inner package, the start of its name that leads there."""

    @property
    def own_name(self) -> str:
        """Its path in its own package, by which it is judged as if that were imported alone."""
        return self.name.removeprefix(self.package)

    @property
    def identity(self) -> tuple[str, float, int]:
        """In a repository's history, one name has had many contents."""
        return self.name, self.mtime, self.size


class Package:
    """A zip or tar file. It can be closed at any time, and opens again when it is read."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._stack = ExitStack()
        self._open: zipfile.ZipFile | tarfile.TarFile | None = None

    def reader(self) -> zipfile.ZipFile | tarfile.TarFile:
        if not self._open:
            stream = self._stack.enter_context(unpacked(self._path.open("rb"), self._name))
            is_tar = is_packed(self._name) or tarfile.is_tarfile(self._path)
            self._open = tarfile.TarFile.open(fileobj=stream) if is_tar else zipfile.ZipFile(stream)
        return self._open

    def close(self) -> None:
        self._open = None
        self._stack.close()

    def files(self) -> Iterator[BackupFile]:
        return (entry for entry, is_plain in self.entries() if is_plain)

    def entries(self) -> Iterator[tuple[BackupFile, bool]]:
        """Each entry, and whether it is a plain file. A tar file is read only as far as asked."""
        if isinstance(reader := self.reader(), zipfile.ZipFile):
            for entry in reader.infolist():
                name, mtime = entry.filename, time.mktime((*entry.date_time, 0, 0, -1))
                opener = functools.partial(self._read, entry)
                is_plain = not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16)
                yield BackupFile(name.replace("\\", "/"), entry.file_size, mtime, opener), is_plain
        else:
            for header in reader:
                name, opener = header.name.removeprefix("./"), functools.partial(self._read, header)
                yield BackupFile(name, header.size, header.mtime, opener), header.isreg()

    def _read(self, entry: zipfile.ZipInfo | tarfile.TarInfo) -> BinaryIO:
        if isinstance(reader := self.reader(), zipfile.ZipFile):
            return cast(BinaryIO, reader.open(cast(zipfile.ZipInfo, entry)))
        return cast(BinaryIO, reader.extractfile(cast(tarfile.TarInfo, entry)))


class _LimitError(Exception):
    """Its message ends a sentence that names the packages."""


class Allowance:
    """What the packages within one file on disk may still unpack to, all levels together."""

    def __init__(self) -> None:
        self._bytes, self._files, self._packages = MOST_BYTES, MOST_FILES, MOST_PACKAGES

    def spend(self, entries: Sequence[BackupFile]) -> None:
        """On all of them or none."""
        length, files = sum(max(0, entry.size) for entry in entries), len(entries)
        packages = sum(bool(PACKAGE.fullmatch(entry.name)) for entry in entries)
        if packages > self._packages:
            raise _LimitError(f"past the limit of {MOST_PACKAGES:,} zip and tar files")
        if length > self._bytes or files > self._files:
            limit = f"{words.size(MOST_BYTES)} or {MOST_FILES:,} files"
            raise _LimitError(f"past the limit of {limit} unpacked")
        self._bytes, self._files = self._bytes - length, self._files - files
        self._packages -= packages


class InnerPackages:
    """Opens the packages that a backup holds. Each is judged once, however often it is listed."""

    def __init__(self, scratch: Path, keep_going: Callable[[], object]) -> None:
        """`keep_going` raises if the work is to stop."""
        self._scratch, self._keep_going = scratch, keep_going
        self._judged: dict[tuple[str, float, int], Package | None] = {}
        self._open: dict[Package, None] = {}  # The one that was used longest ago comes first.
        self.refused: dict[str, str] = {}
        """Why each was not opened, by its name."""

    def close(self) -> None:
        for package in self._open:
            package.close()

    def with_contents(
        self, file: BackupFile, allowance: Allowance | None, depth: int = 1
    ) -> Iterator[BackupFile]:
        """The file, and all that it holds if it is a package. None is for one that is on disk."""
        yield file
        if not PACKAGE.fullmatch(file.name) or not NEVER.isdisjoint(parts := file.name.split("/")):
            return
        # A mirror's bundles hold pieces of files, which only a sync can put together.
        # macOS keeps a file's attributes beside it, under its name with a prefix.
        if Bundle.named("/".join(parts[-2:])) or parts[-1].startswith("._"):
            return
        allowance = allowance or Allowance()
        if file.identity not in self._judged:
            self._judged[file.identity] = self._admit(file, allowance, depth)
        if not (package := self._judged[file.identity]):
            return
        # All at once, since opening the packages within it may close this one.
        for inner in list(self._use(package).files()):
            opener = functools.partial(self._read, package, inner)
            name = f"{file.name}/{inner.name}"
            within = inner._replace(name=name, open=opener, package=f"{file.name}/")
            yield from self.with_contents(within, allowance, depth + 1)

    def _read(self, package: Package, file: BackupFile) -> AbstractContextManager[BinaryIO]:
        self._use(package)
        return file.open()

    def _use(self, package: Package) -> Package:
        """A backup may hold more packages than a process may have open files."""
        self._open[package] = self._open.pop(package, None)
        if len(self._open) > _MOST_OPEN:
            del self._open[oldest := next(iter(self._open))]
            oldest.close()
        return package

    def _admit(self, file: BackupFile, allowance: Allowance, depth: int) -> Package | None:
        """It goes by the sizes that a package states, so that it unpacks nothing past the limit."""
        copy = self._scratch / f"package-{len(self._judged)}"
        package = self._use(Package(Path(file.location or copy), file.name))
        try:
            if depth > DEEPEST:
                raise _LimitError(f"more than {DEEPEST} levels deep")
            if not file.location:
                if depth == 1:  # Any other was counted with the package that holds it.
                    allowance.spend([file])
                self._copy(file, copy)
            entries = (entry for entry, _is_plain in package.entries())
            if isinstance(package.reader(), zipfile.ZipFile):
                allowance.spend(list(entries))
            else:
                for entry in entries:  # To reach a tar file's next entry, this one is unpacked.
                    allowance.spend([entry])
                    self._keep_going()
        except _LimitError as error:
            self.refused[file.name] = str(error)
        except UNREADABLE:
            self.refused[file.name] = "damaged, cut short or encrypted"
        else:
            return package
        package.close()
        with contextlib.suppress(OSError):
            copy.unlink()
        return None

    def _copy(self, file: BackupFile, copy: Path) -> None:
        """Reading a package jumps about, and each jump back would unpack the outer one anew."""
        usage = shutil.disk_usage(self._scratch)
        if usage.total and usage.free < 2 * file.size:
            raise _LimitError("too large for the free space")
        with copy.open("wb") as target, file.open() as stream:
            for chunk in disk.chunks(stream):
                target.write(chunk)
                self._keep_going()
