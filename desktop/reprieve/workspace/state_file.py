"""`state.sqlite`: named records, each changed in a transaction and guarded by a checksum.

A record that is missing or damaged reads as its defaults, and reading never writes.
"""

import contextlib
import logging
import sqlite3
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from reprieve.archive.checksum import parse_checked, with_checksum
from reprieve.catalog import database

log = logging.getLogger(__name__)

_FILE = "state.sqlite"
_PATIENCE = 30
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
# SQLite's message about a damaged schema quotes it, and may then be no UTF-8.
_FAILURES = (sqlite3.Error, UnicodeError, OSError)

# Fields that could not be saved, by file and record. A full disk is when there is most to remember.
_unwritten: dict[tuple[Path, str], dict[str, Any]] = {}

Record = TypeVar("Record", bound=tuple[Any, ...])


class Slot(Generic[Record]):
    """The place of one record: a named tuple whose fields are JSON values with defaults."""

    def __init__(self, folder: Path, name: str, kind: Callable[..., Record]) -> None:
        self._file, self._name = folder / _FILE, name
        self._defaults: Any = kind()

    def get(self) -> Record:
        try:
            if not self._file.exists() or not self._file.stat().st_size:
                return self._record(_carried_over(self._file.parent).get(self._name, {}))
            with contextlib.closing(_connect(self._file)) as connection:
                return self._record(self._select(connection))
        except _FAILURES as error:
            log.warning("Cannot read %s: %s", self._file, error)
            return self._record({})

    def set(self, record: Record) -> None:
        self.change(lambda _: record)

    def update(self, **fields: object) -> None:
        """Set some fields, and leave the others as any other process has them."""
        replace: Any = type(self._defaults)._replace
        self.change(lambda record: replace(record, **fields))

    def change(self, how: Callable[[Record], Record]) -> bool:
        """Apply `how` to the current record. False if only this process knows the result."""
        key, before = (self._file, self._name), self.get()
        if (after := how(before)) == before and key not in _unwritten:
            return True
        for _ in range(2):
            try:
                self._commit(how)
                _unwritten.pop(key, None)
                return True
            except _FAILURES as error:
                log.warning("Cannot write %s: %s", self._file, error)
                if not _is_damage(error):
                    break
                database.discard(self._file)
        fields = zip(self._defaults._fields, before, after, strict=True)
        _unwritten.setdefault(key, {}).update(
            {name: new for name, old, new in fields if new != old}
        )
        return False

    def _commit(self, how: Callable[[Record], Record]) -> None:
        folder = self._file.parent
        database.create_private(self._file)
        with contextlib.closing(_connect(self._file)) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            with database.transaction(connection):
                if not connection.execute("SELECT name FROM sqlite_master").fetchall():
                    connection.execute("CREATE TABLE records (name PRIMARY KEY, value)")
                    for name, fields in _carried_over(folder).items():
                        _save(connection, name, fields)
                record: Any = how(self._record(self._select(connection)))
                _save(connection, self._name, record._asdict())
        for file in _old_files(folder):
            file.unlink(missing_ok=True)

    def _select(self, connection: sqlite3.Connection) -> Mapping[str, Any]:
        query = "SELECT CAST(value AS BLOB) FROM records WHERE name = ?"
        (value,) = connection.execute(query, (self._name,)).fetchone() or (None,)
        return parse_checked(value or b"") or {}

    def _record(self, saved: Mapping[str, Any]) -> Record:
        fields = {name: saved[name] for name in self._defaults._fields if name in saved}
        fields |= _unwritten.get((self._file, self._name), {})
        record: Record = self._defaults._replace(**fields)
        return record


def compact(folder: Path) -> None:
    """Leave no trace of what the records said before."""
    if (folder / _FILE).exists():
        with contextlib.suppress(sqlite3.Error), contextlib.closing(_connect(folder / _FILE)) as c:
            database.compact(c)


def _connect(file: Path) -> sqlite3.Connection:
    return sqlite3.connect(file, timeout=_PATIENCE, isolation_level=None)


def _save(connection: sqlite3.Connection, name: str, fields: Mapping[str, object]) -> None:
    connection.execute("REPLACE INTO records VALUES (?, ?)", (name, with_checksum(fields)))


def _is_damage(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in _DAMAGED or isinstance(error, UnicodeError)


def _old_files(folder: Path) -> list[Path]:
    return [*folder.glob("*.json"), *folder.glob("mirrors/*.json")]


def _carried_over(folder: Path) -> Mapping[str, Mapping[str, Any]]:
    if not (files := _old_files(folder)):
        return {}
    from reprieve.workspace.old_state import convert

    return convert(folder, files)
