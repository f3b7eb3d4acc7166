"""Opening SQLite files. Any of those in the cache can be thrown away."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from reprieve.system import disk

_PATIENCE = 120
_FILES = ("", "-wal", "-shm", "-journal")


def connect(path: Path | None, schema: str) -> sqlite3.Connection:
    """Open a database, emptying it if another schema made it. With no path it lives in memory."""
    if path:
        create_private(path)
    database = sqlite3.connect(path or ":memory:", timeout=_PATIENCE, isolation_level=None)
    try:
        _prepare(database, schema)
    except BaseException:
        database.close()
        raise
    return database


def create_private(path: Path) -> None:
    """Make the file of a database, which SQLite itself would make readable to all."""
    if not path.exists():
        disk.make_folder(path.parent)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def discard(path: Path) -> None:
    for suffix in _FILES:
        disk.remove_quietly(Path(f"{path}{suffix}"))


def compact(database: sqlite3.Connection) -> None:
    """Leave no trace of deleted rows, in free pages or in the log. It waits for readers."""
    database.execute("PRAGMA temp_store = MEMORY")
    database.execute("VACUUM")
    is_busy, *_ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise TimeoutError("Another process is still reading it")


def empty(path: Path) -> None:
    """As `discard`, but sure to leave nothing, though other processes have the file open."""
    try:
        with contextlib.closing(sqlite3.connect(path, _PATIENCE, isolation_level=None)) as database:
            with contextlib.closing(sqlite3.connect(":memory:")) as nothing:
                nothing.execute("PRAGMA auto_vacuum = FULL")
                nothing.execute("VACUUM")
                nothing.backup(database)
            compact(database)
    except sqlite3.DatabaseError:
        for suffix in _FILES:
            Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextlib.contextmanager
def transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


def select(
    database: sqlite3.Connection, what: str, key: str, keys: Iterable[tuple[str, str]] | None
) -> Iterable[Any]:
    """`SELECT what`: the rows whose two `key` columns are among the keys, or with None all."""
    if keys is None:
        return database.execute(f"SELECT {what}")
    query = f"SELECT {what} WHERE ({key}) = (?, ?)"
    return [row for wanted in keys for row in database.execute(query, wanted)]


def _prepare(database: sqlite3.Connection, schema: str) -> None:
    wanted = zlib.crc32(schema.encode()) >> 1
    database.execute("PRAGMA synchronous = NORMAL")
    if database.execute("PRAGMA user_version").fetchone() == (wanted,):
        return
    # Of two processes that switch at once, one is refused without waiting. Either will do.
    with contextlib.suppress(sqlite3.OperationalError):
        database.execute("PRAGMA auto_vacuum = FULL")
        database.execute("PRAGMA journal_mode = WAL")
    with transaction(database):
        if database.execute("PRAGMA user_version").fetchone() == (wanted,):
            return
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        for (name,) in tables.fetchall():
            database.execute(f'DROP TABLE IF EXISTS "{name}"')
        for statement in schema.split(";"):
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {wanted}")
