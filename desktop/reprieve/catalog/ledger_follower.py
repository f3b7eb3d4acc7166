"""Fills the ledger index's tables by reading the new ends of the ledgers."""

import contextlib
import itertools
import sqlite3
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from reprieve.archive import ledger, order
from reprieve.archive.marks import is_derived, read_mark_entry
from reprieve.archive.store import Archive
from reprieve.archive.versions import ERASED, Frame, read_frame_entry
from reprieve.catalog.database import transaction

_TAIL = 32


class _Cursor(NamedTuple):
    at: int = 0
    tail: bytes = b""
    number: int = 0
    clock: int = 0
    """The highest in this month."""
    shared: int = 0
    """The highest so far in its ledger, of the entries that other archives have too."""


class LedgerFollower:
    def __init__(self, database: sqlite3.Connection, archive: Archive) -> None:
        self._database, self._archive = database, archive
        self._own: str | None = None
        """This machine's name in the archive."""

    def catch_up(self, *, afresh: bool = False) -> None:
        self._own = self._archive.own_machine()
        if not afresh and not self._is_behind():
            return
        with transaction(self._database):
            months, cursors = self._months(), self._cursors()
            # A ledger that was replaced or lost its end may no longer say what we read there.
            is_sound = all(_holds(months.get(name), c) for name, c in cursors.items())
            if afresh or not is_sound or _has_late_news(months, cursors):
                self._empty()
                cursors = {}
            self._read_all(months, cursors)

    def follow_erase(self, touched: Collection[str]) -> None:
        """Read the rewritten ledgers, but keep all that is known of the other stored files."""
        files = [(file,) for file in touched]
        with transaction(self._database):
            of_file = "SELECT id FROM versions WHERE file = ?"
            self._database.executemany(f"DELETE FROM frames WHERE version = ({of_file})", files)
            for table in ("links", "clues", "versions"):
                self._database.executemany(f"DELETE FROM {table} WHERE file = ?", files)
            for table in ("cursors", "entries", "marks"):
                self._database.execute(f"DELETE FROM {table}")
            untouched = dict(self._database.execute("SELECT file, id FROM versions"))
            self._read_all(self._months(), {}, untouched)

    def _read_all(
        self, months: dict[str, Path], cursors: dict[str, _Cursor], known: Mapping[str, int] = {}
    ) -> None:
        """`known` has the rows of the stored files whose frames need no reading."""
        for machine, names in itertools.groupby(months, lambda name: name.partition("/")[0]):
            clocks = _Clocks(months.get(f"{machine}/{ledger.LATE}"))
            for name in sorted(names, key=lambda name: name.endswith(ledger.LATE)):
                with contextlib.suppress(OSError):  # An unreadable month costs only itself.
                    self._read(name, months[name], cursors.get(name, _Cursor()), clocks, known)

    def forget(self) -> None:
        if self._cursors():
            with transaction(self._database):
                self._empty()

    def reached(self) -> dict[str, int]:
        """The number of each machine's last entry."""
        cursors = sorted(self._cursors().items(), key=lambda item: item[1].number)
        return {name.partition("/")[0]: cursor.number for name, cursor in cursors}

    def clock(self) -> int:
        """The highest of any entry."""
        return max((cursor.clock for cursor in self._cursors().values()), default=0)

    def _empty(self) -> None:
        of_files = "versions", "links", "clues", "frames", "matches"
        for table in ("cursors", "entries", "marks", *of_files):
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
            _holds(months[name], cursor) and not _has_grown(months[name], cursor)
            for name, cursor in cursors.items()
        )

    def _read(
        self, name: str, month: Path, cursor: _Cursor, clocks: "_Clocks", known: Mapping[str, int]
    ) -> None:
        machine, rank = name.partition("/")[0], self._archive.arrival()
        at, _, number, clock, shared = cursor
        clocks.highest = max(clocks.highest, shared)
        grown: set[int] = set()
        try:
            for entry in ledger.read_month(month, at):
                if isinstance(entry, ledger.LedgerEntry):
                    at, number = entry.end, max(number, entry.number)
                    clock = max(clock, own := clocks.of(entry))
                    if known and (row := known.get(str(entry.fields.get("file")))):
                        self._list(machine, month, entry, [row])
                        continue
                    place = order.place(own, machine, entry.number)
                    rows = self._take(entry.fields, rank(machine, entry.number), place)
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
            "REPLACE INTO cursors VALUES (?, ?, ?, ?, ?, ?)",
            (name, at, _tail(month, at), number, clock, clocks.highest),
        )

    def _list(self, machine: str, month: Path, entry: ledger.LedgerEntry, rows: list[int]) -> None:
        about = (rows[0], entry.fields.get("stored")) if rows else (None, 0)
        place = machine, entry.number, month.name, entry.start, entry.end
        # The entry itself takes the place of its stand-in, whichever is read first.
        verb = "INSERT OR IGNORE" if entry.fields["kind"] == ledger.WITHHELD else "REPLACE"
        self._database.execute(
            f"{verb} INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (*place, entry.fields["kind"], *about),
        )

    def _take(self, entry: dict[str, Any], arrival: int, place: str) -> list[int]:
        """Returns the rows of the versions that it adds to."""
        if (mark := read_mark_entry(entry)) and not is_derived(entry):
            self._database.execute(
                """INSERT INTO marks VALUES (?, ?, ?, ?, ?) ON CONFLICT (client, session, name)
                DO UPDATE SET value = excluded.value, place = excluded.place
                WHERE excluded.place >= place""",
                (*mark[:3], orjson.dumps(mark.value), place),
            )
        if not (listed := read_frame_entry(entry)):
            return []
        version, frame = listed
        time = datetime.fromisoformat(entry["time"]).timestamp()
        self._database.execute(
            """INSERT INTO versions (file, source, root, path, number, began, captured, place,
                revision) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (file)
            DO UPDATE SET
                revision = max(excluded.revision, revision),
                began = iif(excluded.place < place, excluded.began, began),
                place = min(excluded.place, place),
                captured = iif(?, captured, excluded.captured)""",
            (*version[:5], time, time, place, _revision(entry), "mended" in entry),
        )
        query = "SELECT id FROM versions WHERE file = ?"
        (row,) = self._database.execute(query, (version.file,)).fetchone()
        # Where a frame lies is true of this archive alone, so the entry that arrived last holds.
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


class _Clocks:
    """Gives one ledger's entries their clocks, as if those that came late lay in their places."""

    def __init__(self, late: Path | None) -> None:
        self.highest = 0
        self._late: list[ledger.LedgerEntry] = []
        with contextlib.suppress(OSError):
            found = ledger.read_month(late) if late else ()
            self._late = [entry for entry in found if isinstance(entry, ledger.LedgerEntry)]
        self._late.sort(key=lambda entry: -entry.number)
        self._of_late: dict[int, int] = {}

    def of(self, entry: ledger.LedgerEntry) -> int:
        while self._late and self._late[-1].number <= entry.number:
            late = self._late.pop()
            self._of_late[late.number] = self._next(late)
        return self._of_late.get(entry.number) or self._next(entry)

    def _next(self, entry: ledger.LedgerEntry) -> int:
        clock = order.clock_of(entry.fields, self.highest)
        if not order.is_local(entry.fields):
            self.highest = max(self.highest, clock)
        return clock


def _has_late_news(months: dict[str, Path], cursors: dict[str, _Cursor]) -> bool:
    """An entry that fills a gap can move the clocks of those after it."""
    late = {name: month for name, month in months.items() if name.endswith(ledger.LATE)}
    return any(_has_grown(month, cursors.get(name, _Cursor())) for name, month in late.items())


def _has_grown(month: Path, cursor: _Cursor) -> bool:
    return month.stat().st_size > cursor.at + len("\r\n")


def _revision(entry: dict[str, Any]) -> int:
    return erased if isinstance(erased := entry.get(ERASED), int) and 0 < erased < 2**53 else 0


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
