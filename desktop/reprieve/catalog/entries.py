"""Ledger entries by machine and number, which is how mirrors know them."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import orjson

from reprieve.archive import ledger
from reprieve.archive.store import Archive


class Listed(NamedTuple):
    number: int
    month: str
    start: int
    end: int
    kind: str
    source: str | None = None
    path: str | None = None

    @property
    def is_withheld(self) -> bool:
        return self.kind == ledger.WITHHELD


class Entries:
    """`LedgerFollower` fills their table."""

    def __init__(self, database: sqlite3.Connection, archive: Archive) -> None:
        self._database, self._archive = database, archive

    def between(self, machine: str, first: int, last: int) -> Iterator[Listed]:
        """In pages, so that no query is open while the caller works."""
        query = """SELECT entries.number, month, start, entries.end, kind, source, path
            FROM entries LEFT JOIN versions ON id = version
            WHERE machine = ? AND entries.number BETWEEN ? AND ? ORDER BY 1 LIMIT 1000"""
        while rows := self._database.execute(query, (machine, first, last)).fetchall():
            yield from map(Listed._make, rows)
            first = rows[-1][0] + 1

    def has_all(self, machine: str, first: int, last: int) -> bool:
        query = "SELECT count(*) FROM entries WHERE machine = ? AND number BETWEEN ? AND ?"
        (count,) = self._database.execute(query, (machine, first, last)).fetchone()
        return bool(count == last - first + 1)

    def gaps(self, reached: Mapping[str, int]) -> Iterator[ledger.Gap]:
        """The entries missing up to these numbers, unless a repair has accepted their loss."""
        for machine, last in reached.items():
            if not self.has_all(machine, 1, last):
                query = "SELECT number FROM entries WHERE machine = ? AND number <= ?"
                numbers = [number for (number,) in self._database.execute(query, (machine, last))]
                accepted = [str(fields.get("where")) for _, fields in self.of_kind(ledger.FLAW)]
                yield from ledger.gaps(machine, numbers, last, accepted)

    def of_kind(self, *kinds: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each such entry's machine and fields."""
        return self._where("kind IN (SELECT value FROM json_each(?))", kinds)

    def of_files(self, files: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """The same for the entries of these stored files."""
        ids = "SELECT id FROM versions WHERE file IN (SELECT value FROM json_each(?))"
        return self._where(f"version IN ({ids})", files)

    def _where(self, test: str, values: Iterable[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        query = f"SELECT machine, number, month, start, end, kind FROM entries WHERE {test}"
        listed = self._database.execute(query, (orjson.dumps([*values]).decode(),)).fetchall()
        for machine, *place in listed:
            if fields := ledger.entry_fields(self.line(machine, Listed(*place))):
                yield machine, fields

    def line(self, machine: str, listed: Listed) -> bytes:
        with (self._archive.ledger(machine) / listed.month).open("rb") as stream:
            stream.seek(listed.start)
            return stream.read(listed.end - listed.start)

    def beyond(self, reached: Mapping[str, int], now: Mapping[str, int]) -> tuple[int, int]:
        """How many entries have come since the ledgers had `reached`, and their stored bytes."""
        query = "SELECT count(*), total(stored) FROM entries WHERE machine = ? AND number > ?"
        sums = [self._database.execute(query, (m, reached.get(m, 0))).fetchone() for m in now]
        return sum(count for count, _ in sums), int(sum(stored for _, stored in sums))

    def listing(self, file: str, part: tuple[int, int]) -> list[int]:
        """The number of the entry that first listed a frame, if any did."""
        query = """SELECT entry FROM frames JOIN versions ON id = version
            WHERE file = ? AND (offset, frames.length) = (?, ?)"""
        return [number for (number,) in self._database.execute(query, (file, *part))]
