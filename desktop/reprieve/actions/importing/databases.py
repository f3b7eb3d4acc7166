"""The sessions in a client's database that lies in a backup. The database is never imported."""

import contextlib
import functools
import os
import posixpath
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from reprieve.actions.importing.backups import Backup
from reprieve.actions.importing.packages import UNREADABLE, BackupFile
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Database
from reprieve.clients.types import NotToExtract
from reprieve.errors import ReprieveError
from reprieve.system import disk, sharing
from reprieve.workspace.scratch import scratch_in

_LOG = "-wal"
"""Ends the name of the file that has a database's latest changes."""


class BackupDatabases:
    """Each is read from a copy in `private`, since SQLite writes beside what it opens."""

    def __init__(self, backup: Backup, scratch: Path, private: Path) -> None:
        self._backup, self._scratch, self._private = backup, scratch, private
        self._extracts: list[BackupFile] | None = None

    def with_extracts(self, members: Iterable[BackupFile]) -> Iterator[BackupFile]:
        """The members, then a transcript for each session in the databases among them."""
        found = []
        for member in members:
            if self._extracts is None and _database_of(_name(member).removesuffix(_LOG)):
                found.append(member)
            yield member
        if self._extracts is None:
            self._extracts = list(self._read_all(found))
        yield from self._extracts

    def _read_all(self, found: list[BackupFile]) -> Iterator[BackupFile]:
        for number, member in enumerate(found):
            if database := _database_of(_name(member)):
                logs = [log for log in found if log.name == member.name + _LOG]
                log = min(logs, key=lambda log: abs(log.mtime - member.mtime), default=None)
                try:
                    yield from self._read(database, member, log, self._scratch / f"rows-{number}")
                except UNREADABLE as error:
                    self._backup.note_problem(member.name, error)

    def _read(
        self, database: Database, member: BackupFile, log: BackupFile | None, folder: Path
    ) -> Iterator[BackupFile]:
        disk.make_folder(self._private)
        with scratch_in(self._private) as root:
            if 0 < shutil.disk_usage(root).free < 2 * member.size:
                raise ReprieveError("it is too large for the free space")
            _copy(member, copy := root / _name(member))
            if log:
                _copy(log, Path(f"{copy}{_LOG}"))
            elif member.location:  # It was named by itself.
                with contextlib.suppress(FileNotFoundError):
                    shutil.copyfile(member.location + _LOG, f"{copy}{_LOG}")
            done = database.extract(root, folder, True, NotToExtract())
        for problem in [*done.failures.values(), *done.doubts.values()]:
            self._backup.note_problem(member.name, problem)
        for path in done.changed:
            file, name = folder / path, posixpath.join(posixpath.dirname(member.name), path)
            opener = functools.partial(sharing.open_to_read, file)
            size = file.stat().st_size
            yield BackupFile(name, size, member.mtime, opener, str(file), member.package)


def _name(member: BackupFile) -> str:
    return os.path.basename(member.location) or posixpath.basename(member.name)


def _database_of(name: str) -> Database | None:
    databases = (client.database for client in CLIENTS.values() if client.database)
    return next((database for database in databases if database.is_database(name)), None)


def _copy(member: BackupFile, target: Path) -> None:
    with member.open() as stream, target.open("wb") as copy:
        copy.writelines(disk.chunks(stream))
