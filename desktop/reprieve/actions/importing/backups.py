"""The files in a backup, whatever holds them. Links are never followed."""

import contextlib
import functools
import gzip
import lzma
import os
import re
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from reprieve.clients.backup_files import as_transcript
from reprieve.conversation.streams import unpacked
from reprieve.errors import ReprieveError, explain
from reprieve.mirrors.git_program import GitError
from reprieve.mirrors.history import GitHistory
from reprieve.system.paths import plain, shown, unbounded
from reprieve.system.walk import TOOLS_FOLDERS

UNREADABLE = (
    *(OSError, EOFError, ValueError, RuntimeError, ReprieveError),
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)
"""What a damaged or encrypted backup raises."""
PACKAGE = re.compile(r".*\.(zip|tar|t[gbx]z|tar\.(gz|bz2|xz|zst))", re.IGNORECASE)

_NEVER = TOOLS_FOLDERS | {"__MACOSX"}


class BackupFile(NamedTuple):
    name: str
    """Its path from the top of the backup, with `/` between names."""
    size: int
    mtime: float
    open: Callable[[], AbstractContextManager[BinaryIO]]
    location: str = ""
    """Its path on this system, if it is a plain file there."""


class Backup(ExitStack):
    """An open folder, package or repository. Its files come in the order best for reading."""

    def __init__(self, place: str, own_folders: Collection[str]) -> None:
        super().__init__()
        self.place = place
        self.top = place
        """What the names of its members start from."""
        self.repositories: set[str] = set()
        """The git repositories within it, whose history is not read."""
        self.problems: dict[str, str] = {}
        self._own = set(map(os.path.realpath, own_folders))
        self._listings: list[Callable[[], Iterator[BackupFile]]] = []

    def members(self) -> Iterator[BackupFile]:
        for listing in self._listings:
            try:
                for member in listing():
                    if _NEVER.isdisjoint(member.name.split("/")):
                        yield member
                    if member.name.endswith(".git/HEAD"):
                        self.repositories.add(member.name.removesuffix("/HEAD"))
            except UNREADABLE as error:
                cause = "git cannot read its history" if isinstance(error, GitError) else error
                self.note_problem(shown(self.place), cause)

    def note_problem(self, name: str, cause: Exception | str) -> None:
        is_ours = isinstance(cause, str | ReprieveError) or getattr(cause, "strerror", None)
        said = cause if isinstance(cause, str) else explain(cause)
        self.problems[name] = (
            f"{name}: {said.rstrip('.') if is_ours else 'it is damaged, cut short or encrypted'}."
        )

    def add_history(self, history: GitHistory) -> None:
        def listing() -> Iterator[BackupFile]:
            for blob in history.blobs:
                yield BackupFile(
                    blob.name, blob.size, blob.time, functools.partial(history.open, blob)
                )

        self._listings.append(listing)

    def add_path(self) -> None:
        path = Path(self.place)
        if path.is_dir():
            repository = path / ".git" if os.path.lexists(path / ".git") else path
            if repository != path or all((path / n).exists() for n in ("HEAD", "objects", "refs")):
                self.add_history(GitHistory(repository))
            self.top = os.path.dirname(os.path.realpath(path))
            self._listings.append(self._in_folder)
        elif not path.is_file():
            raise ReprieveError(f"There is no file or folder {shown(path)}. Check its name.")
        elif PACKAGE.fullmatch(path.name) or tarfile.is_tarfile(path) or zipfile.is_zipfile(path):
            try:
                self._add_package(path)
            except UNREADABLE as error:
                raise ReprieveError(
                    f"{shown(path)} is damaged, or no zip or tar file. Try another copy."
                ) from error
        else:
            self.top = str(path.parent)
            self._listings.append(
                lambda: iter([_of_file(as_transcript(path.name), str(path), path.stat())])
            )

    def _add_package(self, path: Path) -> None:
        stream = self.enter_context(unpacked(path.open("rb"), path.name))
        if not path.name.lower().endswith(".zst") and not tarfile.is_tarfile(path):
            self._listings.append(functools.partial(_in_zip, zipfile.ZipFile(stream)))
        else:
            self._listings.append(functools.partial(_in_tar, tarfile.TarFile.open(fileobj=stream)))

    def _in_folder(self) -> Iterator[BackupFile]:
        top = os.path.realpath(self.place)

        def note(error: OSError) -> None:
            self.note_problem(shown(error.filename), error)

        for reached, folders, names in os.walk(unbounded(top, and_below=True), onerror=note):
            folder = plain(reached)
            if ".git" in folders and folder != top:
                self.repositories.add(folder)
            wanted = (f for f in folders if os.path.join(folder, f) not in self._own)
            folders[:] = sorted(set(wanted) - _NEVER)
            # With the name of the top, which may be a project's folder or a client's.
            start = Path(folder).relative_to(os.path.dirname(top)).as_posix()
            for name in sorted(names, key=_naturally):
                try:
                    status = os.lstat(location := os.path.join(reached, name))
                except OSError as error:
                    note(error)
                    continue
                if stat.S_ISREG(status.st_mode):
                    yield _of_file(f"{start}/{name}", location, status)


def decompressed(member: BackupFile) -> BackupFile:
    """One file in `.gz` or `.zst`, as what it holds. Its size is then not known."""
    name, ending = os.path.splitext(member.name)

    @contextlib.contextmanager
    def opened() -> Iterator[BinaryIO]:
        with member.open() as packed:
            is_gzip = ending.lower() == ".gz"
            with gzip.open(packed) if is_gzip else unpacked(packed, ending) as content:
                yield cast(BinaryIO, content)

    return BackupFile(name, -1, member.mtime, opened)


def _of_file(name: str, location: str, status: os.stat_result) -> BackupFile:
    return BackupFile(name, status.st_size, status.st_mtime, lambda: open(location, "rb"), location)


def _naturally(name: str) -> str:
    """A sort key that puts version 10 after version 9."""
    return re.sub(r"(?<=\.v)\d+", lambda number: number[0].zfill(9), name)


def _in_zip(package: zipfile.ZipFile) -> Iterator[BackupFile]:
    for entry in package.infolist():
        if not entry.is_dir() and not stat.S_ISLNK(entry.external_attr >> 16):
            mtime = time.mktime((*entry.date_time, 0, 0, -1))
            opened = cast(Callable[[], BinaryIO], functools.partial(package.open, entry))
            yield BackupFile(entry.filename.replace("\\", "/"), entry.file_size, mtime, opened)


def _in_tar(package: tarfile.TarFile) -> Iterator[BackupFile]:
    for entry in package:
        if entry.isreg():
            opened = cast(Callable[[], BinaryIO], functools.partial(package.extractfile, entry))
            yield BackupFile(entry.name.removeprefix("./"), entry.size, entry.mtime, opened)
