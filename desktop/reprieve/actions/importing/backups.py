"""The files in a backup, whatever holds them. Links are never followed."""

import contextlib
import functools
import gzip
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, cast

from reprieve.actions.importing.packages import (
    NEVER,
    PACKAGE,
    UNREADABLE,
    Allowance,
    BackupFile,
    InnerPackages,
    Package,
)
from reprieve.clients.backup_files import as_transcript
from reprieve.conversation.streams import unpacked
from reprieve.errors import ReprieveError, explain
from reprieve.mirrors.git_history import GitHistory
from reprieve.mirrors.git_program import GitError
from reprieve.system.paths import plain, shown, unbounded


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
        self._allowance: Allowance | None = None
        self._listings: list[Callable[[], Iterator[BackupFile]]] = []

    def members(self, packages: InnerPackages) -> Iterator[BackupFile]:
        for listing in self._listings:
            try:
                for member in listing():
                    for found in packages.with_contents(member, self._allowance):
                        if NEVER.isdisjoint(found.name.split("/")):
                            yield found
                        if found.name.endswith(".git/HEAD"):
                            self.repositories.add(found.name.removesuffix("/HEAD"))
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
            self._listings.append(functools.partial(self._in_folder, path))
        elif not path.is_file():
            raise _missing(path)
        elif PACKAGE.fullmatch(path.name) or tarfile.is_tarfile(path) or zipfile.is_zipfile(path):
            package = self.enter_context(contextlib.closing(Package(path, path.name)))
            try:
                package.reader()
            except UNREADABLE as error:
                raise ReprieveError(
                    f"{shown(path)} is damaged, or no zip or tar file. Try another copy."
                ) from error
            self._allowance = Allowance()
            self._listings.append(package.files)
        else:
            self.top = str(path.parent)
            self._listings.append(functools.partial(_alone, as_transcript(path.name), path))

    def add_parts(self, paths: Sequence[Path]) -> None:
        """Several files or folders as one backup, as if a folder held just these."""
        self.top = str(paths[0].parent)
        for path in paths:
            if path.is_dir():
                self.repositories.update([str(path)] if os.path.lexists(path / ".git") else [])
                self._listings.append(functools.partial(self._in_folder, path))
            elif path.is_file():
                name = path.name if PACKAGE.fullmatch(path.name) else as_transcript(path.name)
                self._listings.append(functools.partial(_alone, name, path))
            else:
                raise _missing(path)

    def _in_folder(self, path: Path) -> Iterator[BackupFile]:
        top = os.path.realpath(path)

        def note(error: OSError) -> None:
            self.note_problem(shown(error.filename), error)

        for reached, folders, names in os.walk(unbounded(top, and_below=True), onerror=note):
            folder = plain(reached)
            if ".git" in folders and folder != top:
                self.repositories.add(folder)
            wanted = (f for f in folders if os.path.join(folder, f) not in self._own)
            folders[:] = sorted(set(wanted) - NEVER)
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

    return BackupFile(name, -1, member.mtime, opened, package=member.package)


def _missing(path: Path) -> ReprieveError:
    return ReprieveError(f"There is no file or folder {shown(path)}. Check its name.")


def _alone(name: str, path: Path) -> Iterator[BackupFile]:
    yield _of_file(name, str(path), path.stat())


def _of_file(name: str, location: str, status: os.stat_result) -> BackupFile:
    return BackupFile(name, status.st_size, status.st_mtime, lambda: open(location, "rb"), location)


def _naturally(name: str) -> str:
    """A sort key that puts version 10 after version 9."""
    return re.sub(r"(?<=\.v)\d+", lambda number: number[0].zfill(9), name)
