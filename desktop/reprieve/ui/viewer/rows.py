"""The rows that a transcript makes with some entries hidden and some unfolded."""

import enum
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from reprieve import api
from reprieve.api import SPEECH, Entry, Kind, Part, Style

_LANDMARKS = frozenset({Kind.USER, Kind.COMMAND, Kind.COMPACTION, Kind.DAMAGE})


class Detail(enum.Enum):
    """The kinds of entry that each level hides."""

    CONVERSATION = api.NOT_CONVERSATION
    WORK = frozenset({Kind.BOOKKEEPING})
    EVERYTHING = frozenset[Kind]()


class RowRole(enum.IntEnum):
    """In the order in which an entry's rows come."""

    HEADING = 0
    LINE = 1
    SUBAGENT = 2
    BODY = 3


class Address(NamedTuple):
    """Names a row in a way that outlasts its sheet."""

    key: str
    number: int = 0


class Row(NamedTuple):
    entry: Entry
    number: int  # Its role, counting on from `BODY` for each piece.
    speaker: str = ""
    unfolded: bool = False
    piece: Part | None = None
    first: bool = True  # Of the pieces of its part.
    last: bool = True

    @property
    def role(self) -> RowRole:
        return RowRole(min(self.number, RowRole.BODY))

    @property
    def address(self) -> Address:
        return Address(self.entry.key, self.number)


@dataclass
class Folds:
    detail: Detail = Detail.WORK
    unfolded: set[str] = field(default_factory=set)
    revealed: set[str] = field(default_factory=set)  # Shown whatever the detail.
    whole: dict[str, Entry] = field(default_factory=dict)  # With their side files read.


@dataclass(frozen=True)
class Sheet:
    title: str = ""
    assistant: str = ""
    rows: list[Row] = field(default_factory=list)
    # Guessed in pixels, for the scrollbar alone. One more than there are rows.
    tops: Sequence[int] = (0,)
    # By key, each entry's first row. A hidden entry has the first row after it.
    places: dict[str, int] = field(default_factory=dict)
    # The row of each line of the outline. A day has a line, with the row of its first landmark.
    landmarks: Sequence[int] = ()
    days: dict[int, date] = field(default_factory=dict)  # By their lines of the outline.

    def place(self, address: Address) -> int:
        """The row at this address, or the nearest to where it was."""
        at = self.places.get(address.key, 0)
        while at + 1 < len(self.rows) and self.rows[at + 1].entry.key == address.key:
            if self.rows[at + 1].number > address.number:
                break
            at += 1
        return max(0, min(at, len(self.rows) - 1))


def can_unfold(entry: Entry) -> bool:
    if entry.kind in SPEECH:
        return False
    return bool(entry.parts or entry.subagent) or entry.kind is Kind.BRANCH


def make_sheet(transcript: api.Transcript, folds: Folds) -> Sheet:
    rows: list[Row] = []
    places, landmarks, days, last_day = {}, array("i"), {}, None
    turns, hidden = api.Turns(transcript.assistant), folds.detail.value
    for entry in api.with_sight_marks(transcript.entries):
        places[entry.key] = len(rows)
        if entry.kind in hidden and entry.key not in folds.revealed:
            continue
        if entry.branch and entry.branch not in folds.unfolded:
            continue
        if _is_landmark(entry):
            if entry.time and (day := _day_of(entry.time)) != last_day:
                days[len(landmarks)] = last_day = day
                landmarks.append(len(rows))
            landmarks.append(len(rows))
        entry = folds.whole.get(entry.key, entry)
        if speaker := turns.heading(entry):
            rows.append(Row(entry, RowRole.HEADING, speaker))
        rows += rows_of(entry, unfolded=entry.key in folds.unfolded)
    tops = array("q", accumulate(map(_guess_height, rows), initial=0))
    title = api.title_of(transcript.title)
    return Sheet(title, transcript.assistant, rows, tops, places, landmarks, days)


def rows_of(entry: Entry, *, unfolded: bool) -> Iterator[Row]:
    if entry.kind not in SPEECH:
        yield Row(entry, RowRole.LINE, "", unfolded)
        if not unfolded:
            return
    if entry.subagent:
        yield Row(entry, RowRole.SUBAGENT)
    number: int = RowRole.BODY
    for part in entry.parts:
        cut = api.chunks(part)
        for at, piece in enumerate(cut):
            yield Row(entry, number, "", True, piece, at == 0, at == len(cut) - 1)
            number += 1


def _is_landmark(entry: Entry) -> bool:
    if entry.kind not in _LANDMARKS or entry.branch:
        return False
    return entry.kind is not Kind.COMMAND or bool(entry.detail)


def _day_of(moment: float) -> date:
    return date.fromtimestamp(moment)  # noqa: DTZ012 (The user's own calendar is what is meant.)


def _guess_height(row: Row) -> int:
    if row.piece is None:
        return 30
    if row.piece.style is Style.IMAGE:
        return 300
    text = row.piece.utf8
    return 30 + 18 * (text.count(b"\n") + len(text) // 120)
