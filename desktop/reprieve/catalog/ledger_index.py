"""What the ledgers say the archive holds, kept up to date by reading their new ends."""

import contextlib
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from reprieve.archive import ledger
from reprieve.archive.marks import read_mark_entry
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version, read_frame_entry
from reprieve.catalog import links
from reprieve.catalog.database import transaction

SCHEMA = (
    """
CREATE TABLE cursors (month TEXT PRIMARY KEY, at, tail, number);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY, file TEXT UNIQUE, source, root, path, number,
    length, listed, end, began, captured, arrival, linked DEFAULT 0
);
CREATE INDEX versions_by_path ON versions (source, path);
CREATE TABLE projects (source, path, project, PRIMARY KEY (source, path)) WITHOUT ROWID;
CREATE TABLE frames (
    version INTEGER, offset, length, sha256, at, stored, crc32, arrival, entry, written, captured,
    PRIMARY KEY (version, offset, length)
) WITHOUT ROWID;
CREATE TABLE entries (
    machine, number, month, start, end, kind, version, stored, PRIMARY KEY (machine, number)
) WITHOUT ROWID;
CREATE TABLE marks (client, session, name, value, arrival, PRIMARY KEY (client, session, name));
CREATE TABLE matches (source, path, stamp, file, proved, PRIMARY KEY (source, path)) WITHOUT ROWID;
"""
    + links.SCHEMA
)

_VERSIONS = f"SELECT {', '.join(Version._fields)} FROM versions"
_TAIL = 32


class Match(NamedTuple):
    """A source file was found equal to the version in `file` when it had this stamp."""

    source: str
    path: str
    stamp: str
    file: str
    proved: bool
    """False if it deserves a closer look once it is quiet."""


class Stage(NamedTuple):
    """A file as one capture found it."""

    version: Version
    """With the length that it had then."""
    written: float
    entry: int


class _Cursor(NamedTuple):
    at: int = 0
    tail: bytes = b""
    number: int = 0


class LedgerIndex:
    def __init__(self, database: sqlite3.Connection, archive: Archive) -> None:
        self._database = database
        self._archive = archive
        self._own: str | None = None
        self.links = links.Links(database)

    def catch_up(self, *, afresh: bool = False) -> None:
        self._own = self._archive.own_machine()
        if not afresh and not self._is_behind():
            return
        with transaction(self._database):
            months, cursors = self._months(), self._cursors()
            # A ledger that was replaced or lost its end may no longer say what we read there.
            if afresh or not all(_holds(months.get(name), c) for name, c in cursors.items()):
                self._empty()
                cursors = {}
            for name, month in months.items():
                with contextlib.suppress(OSError):  # An unreadable month costs only itself.
                    self._read(name, month, cursors.get(name, _Cursor()))

    def forget(self) -> None:
        if self._cursors():
            with transaction(self._database):
                self._empty()

    def reached(self) -> dict[str, int]:
        """The number of each machine's last entry."""
        cursors = sorted(self._cursors().items(), key=lambda item: item[1].number)
        return {name.partition("/")[0]: cursor.number for name, cursor in cursors}

    def last_capture(self) -> float:
        return self._database.execute("SELECT max(captured) FROM versions").fetchone()[0] or 0.0

    def fingerprint(self) -> str:
        """It changes whenever the archived bytes do, and not with a mark."""
        query = "SELECT count(*), total(listed), max(captured), max(arrival) FROM versions"
        return str(self._database.execute(query).fetchone())

    def days(self) -> list[tuple[float, int, int]]:
        """For each local day: the time of its last capture, the files and the bytes."""
        query = """SELECT max(captured), count(DISTINCT version), sum(length) FROM frames
            GROUP BY date(captured, 'unixepoch', 'localtime')"""
        return self._database.execute(query).fetchall()

    def versions(self) -> list[Version]:
        return [
            Version(file, sys.intern(source), sys.intern(root), *rest)
            for file, source, root, *rest in self._database.execute(_VERSIONS)
        ]

    def newest(self, source: str, path: str) -> Version | None:
        """This machine's own comes first: another may have a different file at the same path."""
        rows = self._database.execute(f"{_VERSIONS} WHERE source = ? AND path = ?", (source, path))
        return max(map(Version._make, rows), key=self._precedence, default=None)

    def newest_of(self, versions: Iterable[Version]) -> dict[tuple[str, str], Version]:
        newest: dict[tuple[str, str], Version] = {}
        for version in versions:
            other = newest.setdefault(key := (version.source, version.path), version)
            if other is not version and self._precedence(version) >= self._precedence(other):
                newest[key] = version
        return newest

    def _precedence(self, version: Version) -> tuple[bool, int, int]:
        return version.machine == self._own, version.number, version.arrival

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
        marks: dict[tuple[str, str], dict[str, Any]] = defaultdict(dict)
        rows = self._rows("client, session, name, value FROM marks", "client, session", sessions)
        for client, session, name, value in rows:
            marks[client, session][name] = orjson.loads(value)
        return marks

    def matches(
        self, files: Iterable[tuple[str, str]] | None = None
    ) -> dict[tuple[str, str], Match]:
        """The matches of these files, or of all, by source and path."""
        matches = map(Match._make, self._rows("* FROM matches", "source, path", files))
        return {(match.source, match.path): match for match in matches}

    def stamps(self) -> dict[tuple[str, str], str]:
        """For each source and path, the stamp that the file had when it was last found archived."""
        rows = self._database.execute("SELECT source, path, stamp FROM matches")
        return {(source, path): stamp for source, path, stamp in rows}

    def versions_of(self, files: Iterable[tuple[str, str]]) -> list[Version]:
        columns = _VERSIONS.removeprefix("SELECT ")
        return list(map(Version._make, self._rows(columns, "source, path", files)))

    def projects(self, source: str, paths: Iterable[str] | None) -> dict[str, str | None]:
        """The project of each live file that has been looked at, or None if it is no transcript."""
        if paths is None:
            query = "SELECT path, project FROM projects WHERE source = ?"
            return dict(self._database.execute(query, (source,)))
        keys = [(source, path) for path in paths]
        return dict(self._rows("path, project FROM projects", "source, path", keys))

    def remember_projects(self, source: str, projects: Mapping[str, str | None]) -> None:
        if rows := [(source, path, project) for path, project in projects.items()]:
            with transaction(self._database):
                self._database.executemany("REPLACE INTO projects VALUES (?, ?, ?)", rows)

    def _rows(self, what: str, key: str, keys: Iterable[tuple[str, str]] | None) -> Iterable[Any]:
        if keys is None:
            return self._database.execute(f"SELECT {what}")
        query = f"SELECT {what} WHERE ({key}) = (?, ?)"
        return [row for wanted in keys for row in self._database.execute(query, wanted)]

    def remember(self, matches: Iterable[Match]) -> None:
        if rows := list(matches):
            with transaction(self._database):
                self._database.executemany("REPLACE INTO matches VALUES (?, ?, ?, ?, ?)", rows)

    def _empty(self) -> None:
        for table in ("cursors", "versions", "links", "frames", "entries", "marks", "matches"):
            self._database.execute(f"DELETE FROM {table}")

    def _months(self) -> dict[str, Path]:
        return {
            f"{machine}/{month.name}": month
            for machine in self._archive.machines()
            for month in ledger.months(self._archive.ledger(machine))
        }

    def _cursors(self) -> dict[str, _Cursor]:
        return {name: _Cursor(*c) for name, *c in self._database.execute("SELECT * FROM cursors")}

    def _is_behind(self) -> bool:
        months, cursors = self._months(), self._cursors()
        return months.keys() != cursors.keys() or not all(
            _holds(months[name], cursor) and months[name].stat().st_size <= cursor.at + len("\r\n")
            for name, cursor in cursors.items()
        )

    def _read(self, name: str, month: Path, cursor: _Cursor) -> None:
        machine, rank = name.partition("/")[0], self._archive.arrival()
        at, _, number = cursor
        grown: set[int] = set()
        try:
            for entry in ledger.read_month(month, at):
                if isinstance(entry, ledger.Entry):
                    at, number = entry.end, max(number, entry.number)
                    rows = self._take(entry.fields, rank(machine, entry.number))
                    self._list(machine, month, entry, rows)
                    grown.update(rows)
        finally:
            self._database.executemany(
                """UPDATE versions SET (length, listed, end, linked) = (
                    SELECT max(offset + length), sum(length), max(at + stored), 0
                    FROM frames WHERE version = versions.id
                ) WHERE id = ?""",
                [(row,) for row in grown],
            )
        self._database.execute(
            "REPLACE INTO cursors VALUES (?, ?, ?, ?)", (name, at, _tail(month, at), number)
        )

    def _list(self, machine: str, month: Path, entry: ledger.Entry, rows: list[int]) -> None:
        about = (rows[0], entry.fields["stored"]) if rows else (None, 0)
        place = machine, entry.number, month.name, entry.start, entry.end
        # The entry itself takes the place of its stand-in, whichever is read first.
        verb = "INSERT OR IGNORE" if entry.fields["kind"] == ledger.WITHHELD else "REPLACE"
        self._database.execute(
            f"{verb} INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, entry.fields["kind"], *about),
        )

    def _take(self, entry: dict[str, Any], arrival: int) -> list[int]:
        """Returns the rows of the versions that it adds to."""
        if mark := read_mark_entry(entry):
            self._database.execute(
                """INSERT INTO marks VALUES (?, ?, ?, ?, ?) ON CONFLICT (client, session, name)
                DO UPDATE SET value = excluded.value, arrival = excluded.arrival
                WHERE excluded.arrival >= arrival""",
                (*mark[:3], orjson.dumps(mark.value), arrival),
            )
        if not (listed := read_frame_entry(entry)):
            return []
        version, frame = listed
        time = datetime.fromisoformat(entry["time"]).timestamp()
        self._database.execute(
            """INSERT INTO versions (file, source, root, path, number, began, captured, arrival)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (file)
            DO UPDATE SET
                began = iif(excluded.arrival < arrival, excluded.began, began),
                arrival = min(excluded.arrival, arrival),
                captured = iif(?, captured, excluded.captured)""",
            (*version[:5], time, time, arrival, "mended" in entry),
        )
        query = "SELECT id FROM versions WHERE file = ?"
        (row,) = self._database.execute(query, (version.file,)).fetchone()
        # Ledgers are read in no particular order, and one machine may mend another's file.
        self._database.execute(
            """INSERT INTO frames VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (version, offset, length) DO UPDATE SET (sha256, at, stored, crc32, arrival)
            = (excluded.sha256, excluded.at, excluded.stored, excluded.crc32, excluded.arrival)
            WHERE excluded.arrival >= arrival""",
            (row, *frame, arrival, entry["n"], _written(entry, frame, time), time),
        )
        if "size" in entry:  # The capture's own entry, which tells most, in whatever order it came.
            self._database.execute(
                """UPDATE frames SET entry = ?, written = ?
                WHERE (version, offset, length) = (?, ?, ?)""",
                (entry["n"], _written(entry, frame, time), row, *frame.part),
            )
        return [row]


def _written(entry: dict[str, Any], frame: Frame, captured: float) -> float | None:
    """When the file came to be as this frame leaves it. None in the middle of a capture."""
    if entry.get("size", sum(frame.part)) != sum(frame.part):
        return None
    mtime = entry.get("mtime_ns")
    return min(captured, max(0, mtime / 1e9)) if isinstance(mtime, int) else captured


def _holds(month: Path | None, cursor: _Cursor) -> bool:
    try:
        return month is not None and _tail(month, cursor.at) == cursor.tail
    except OSError:
        return False


def _tail(month: Path, at: int) -> bytes:
    with month.open("rb") as stream:
        start = stream.seek(max(0, at - _TAIL))
        return stream.read(at - start)
