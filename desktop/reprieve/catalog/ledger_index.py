"""What the ledgers say the archive holds: its versions, their frames, and the marks."""

import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import orjson

from reprieve.archive import marks
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.catalog import links
from reprieve.catalog.database import select
from reprieve.catalog.ledger_follower import LedgerFollower

SCHEMA = (
    """
CREATE TABLE cursors (month TEXT PRIMARY KEY, at, tail, number, clock, shared);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, file TEXT UNIQUE, source, root, path, number,
    length, listed, end, began, captured, place, revision, linked DEFAULT 0
);
CREATE INDEX versions_by_path ON versions (source, path);
CREATE TABLE frames (
    version INTEGER, offset, length, sha256, at, stored, crc32, arrival, entry, written, captured,
    PRIMARY KEY (version, offset, length)
) WITHOUT ROWID;
CREATE TABLE entries (
    machine, number, month, start, end, kind, version, stored, PRIMARY KEY (machine, number)
) WITHOUT ROWID;
CREATE TABLE marks (client, session, name, value, place, PRIMARY KEY (client, session, name));
"""
    + links.SCHEMA
)

_VERSIONS = f"{', '.join(Version._fields)} FROM versions"


class Stage(NamedTuple):
    """A file as one capture found it."""

    version: Version
    """With the length that it had then."""
    written: float
    entry: int

    @property
    def name(self) -> str:
        """It stays the same when stages from elsewhere arrive, which a number would not."""
        return f"{self.version.file} {self.version.length}"


class LedgerIndex(LedgerFollower):
    def __init__(self, database: sqlite3.Connection, archive: Archive) -> None:
        super().__init__(database, archive)
        self.links = links.Links(database)

    def last_capture(self) -> float:
        return self._database.execute("SELECT max(captured) FROM versions").fetchone()[0] or 0.0

    def fingerprint(self) -> str:
        """It changes whenever the archived bytes do, and not with a mark."""
        query = "SELECT count(*), total(listed), max(captured), max(place) FROM versions"
        return str(self._database.execute(query).fetchone())

    def days(self) -> list[tuple[float, int, int]]:
        """For each local day: the time of its last capture, the files and the bytes."""
        query = """SELECT max(captured), count(DISTINCT version), sum(length) FROM frames
            GROUP BY date(captured, 'unixepoch', 'localtime')"""
        return self._database.execute(query).fetchall()

    def versions(self) -> list[Version]:
        return [
            Version(file, sys.intern(source), sys.intern(root), *rest)
            for file, source, root, *rest in self._database.execute(f"SELECT {_VERSIONS}")
        ]

    def newest(self, source: str, path: str) -> Version | None:
        """This machine's own comes first: another may have a different file at the same path."""
        return max(self.versions_of([(source, path)]), key=self._precedence, default=None)

    def newest_of(self, versions: Iterable[Version]) -> dict[tuple[str, str], Version]:
        newest: dict[tuple[str, str], Version] = {}
        for version in versions:
            other = newest.setdefault(key := (version.source, version.path), version)
            if other is not version and self._precedence(version) >= self._precedence(other):
                newest[key] = version
        return newest

    def _precedence(self, version: Version) -> tuple[bool, int, str]:
        return version.machine == self._own, version.number, version.place

    def frames(self, version: Version) -> list[Frame]:
        """Those that the version had when it was looked up, though it may have grown since."""
        query = f"""SELECT {", ".join(Frame._fields)} FROM frames
            WHERE version = (SELECT id FROM versions WHERE file = ?) AND offset + length <= ?
            ORDER BY offset, length"""
        return list(map(Frame._make, self._database.execute(query, (version.file, version.length))))

    def stages(self, version: Version) -> list[Stage]:
        query = """SELECT offset + length, written, entry FROM frames
            WHERE version = (SELECT id FROM versions WHERE file = ?) AND written IS NOT NULL
            ORDER BY offset, length"""
        rows = self._database.execute(query, (version.file,))
        return [Stage(version._replace(length=end), written, entry) for end, written, entry in rows]

    def marks(
        self, sessions: Iterable[tuple[str, str]] | None = None
    ) -> dict[tuple[str, str], dict[str, Any]]:
        """The marks of these sessions, or of all, by client and id."""
        found: dict[tuple[str, str], list[tuple[str, Any]]] = defaultdict(list)
        what = "place, client, session, name, value FROM marks"
        rows = select(self._database, what, "client, session", sessions)
        for _, client, session, name, value in sorted(rows):
            found[client, session].append((name, orjson.loads(value)))
        return defaultdict(dict, {key: marks.values(named) for key, named in found.items()})

    def versions_of(self, files: Iterable[tuple[str, str]]) -> list[Version]:
        return list(map(Version._make, select(self._database, _VERSIONS, "source, path", files)))
