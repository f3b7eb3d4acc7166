"""Reading a machine's ledger. A damaged entry costs only itself."""

import codecs
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from reprieve.archive.checksum import ENDING, parse_checked, with_checksum

LONGEST_ENTRY = 2**20
MOST_ENTRIES = 2**40

LOSS = "loss"
"""The kind of entry that says how far a ledger had come before it lost its end."""
FLAW = "flaw"
"""The kind of entry that notes damage to a ledger, once what can be adopted has been."""

WITHHELD = "withheld"
"""The kind of entry that only holds the place of one that a mirror was not given."""
FORK = "fork"
"""The kind of entry that says from where two writers had used one machine's numbers."""
LATE = "0000-00.jsonl"
"""The month for entries that fill a gap, so that the last month still ends with the highest."""

MONTH = re.compile(r"\d{4}-\d\d\.jsonl")
_OPENING = re.compile(rb'\{"n":\d+,"time":"')


class LedgerEntry(NamedTuple):
    fields: dict[str, Any]
    start: int
    end: int
    """Where its closing brace ends in the month's file."""

    @property
    def number(self) -> int:
        number: int = self.fields["n"]
        return number


class Flaw(NamedTuple):
    """A line with bytes that belong to no entry."""

    at: int


class Gap(NamedTuple):
    """Consecutive entries that a machine's ledger lacks."""

    machine: str
    first: int
    last: int

    @property
    def name(self) -> str:
        return f"{self.machine}/ledger#{self.first}-{self.last}"

    @classmethod
    def named(cls, name: str) -> "Gap | None":
        found = re.fullmatch(r"(\w+)/ledger#(\d{1,13})-(\d{1,13})", name)
        return cls(found[1], int(found[2]), int(found[3])) if found else None


def gaps(machine: str, numbers: Iterable[int], last: int, accepted: Iterable[str]) -> Iterator[Gap]:
    """The numbers missing up to `last`, except in the gaps that a repair has accepted as lost."""
    known = [(g.first, g.last) for g in map(Gap.named, accepted) if g and g.machine == machine]
    expected = 1
    for first, end in sorted([*((n, n) for n in numbers), *known, (last + 1, last + 1)]):
        if first > expected:
            yield Gap(machine, expected, first - 1)
        expected = max(expected, end + 1)


def runs(numbers: set[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of consecutive numbers."""
    firsts = sorted(number for number in numbers if number - 1 not in numbers)
    lasts = sorted(number for number in numbers if number + 1 not in numbers)
    return zip(firsts, lasts, strict=True)


def months(ledger: Path) -> list[Path]:
    if not ledger.is_dir():
        return []
    return sorted(path for path in ledger.iterdir() if MONTH.fullmatch(path.name))


def read_month(month: Path, start: int = 0) -> Iterator[LedgerEntry | Flaw]:
    """An unfinished last line is what a crash leaves, so it is passed over as no flaw."""
    with month.open("rb") as stream:
        at = stream.seek(start)
        while line := stream.readline(LONGEST_ENTRY):
            body = line.rstrip(b"\r\n")
            if fields := entry_fields(body):
                yield LedgerEntry(fields, at, at + len(body))
            else:
                yield from _salvage(line, at)
            at += len(line)


def last_number(ledger: Path) -> int:
    for month in reversed(months(ledger)):
        for start in (max(0, month.stat().st_size - 2**14), 0):
            if numbers := [
                e.number for e in read_month(month, start) if isinstance(e, LedgerEntry)
            ]:
                return max(numbers)
    return 0


def withheld(number: int) -> bytes:
    return with_checksum({"n": number, "time": "1970-01-01T00:00:00+00:00", "kind": WITHHELD})


def _salvage(line: bytes, at: int) -> Iterator[LedgerEntry | Flaw]:
    """Find the whole entries in a bad line, as when the break between two was damaged."""
    starts = [opening.start() for opening in _OPENING.finditer(line)]
    spare, found = len(line.removeprefix(codecs.BOM_UTF8).strip(b"\r\n")), False
    for start, stop in zip(starts, [*starts[1:], len(line)], strict=False):
        ending = ENDING.search(line, start, stop)
        if ending and (fields := entry_fields(line[start : ending.end()])):
            spare, found = spare - (ending.end() - start), True
            yield LedgerEntry(fields, at + start, at + ending.end())
    if spare and (found or line.endswith(b"\n")):
        yield Flaw(at)


def entry_fields(body: bytes) -> dict[str, Any] | None:
    match fields := parse_checked(body):
        case {"n": int(number), "time": str(time), "kind": str()} if 0 < number < MOST_ENTRIES:
            return fields if _is_time(time) else None
    return None


def _is_time(text: str) -> bool:
    try:
        return datetime.fromisoformat(text).tzinfo is not None
    except ValueError:
        return False
