"""A selection that can span any number of rows, in sight or not."""

from itertools import groupby
from typing import NamedTuple, Self

from reprieve import api
from reprieve.api import Entry, Style
from reprieve.ui.viewer.blocks import OPEN_SUBAGENT
from reprieve.ui.viewer.column import Column
from reprieve.ui.viewer.rows import Row, RowRole, Sheet

END = 1 << 30


class Spot(NamedTuple):
    row: int
    position: int


class Selection(NamedTuple):
    anchor: Spot
    head: Spot

    def is_empty(self) -> bool:
        return self.anchor == self.head

    def within(self, row: int) -> tuple[int, int] | None:
        """The selected positions of one row."""
        first, last = sorted(self)
        if self.is_empty() or not first.row <= row <= last.row:
            return None
        start = first.position if row == first.row else 0
        return start, last.position if row == last.row else END

    def carried(self, old: Sheet, new: Sheet) -> Self:
        anchor, head = (Spot(new.place(old.rows[row].address), position) for row, position in self)
        return self._replace(anchor=anchor, head=head)

    def entries(self, sheet: Sheet) -> list[Entry]:
        first, last = sorted(self)
        rows = sheet.rows[first.row : last.row + 1]
        return [next(same).entry for _, same in groupby(rows, lambda row: row.entry.key)]

    def text(self, column: Column) -> str:
        """The two ends as they are shown, and the rows between as they were written."""
        first, last = sorted(self)
        texts = []
        for at, row in enumerate(column.sheet.rows[first.row : last.row + 1], first.row):
            text = written(row)
            if at in (first.row, last.row) and (span := self.within(at)):
                ending = "\n" if text.endswith("\n") and at != last.row else ""
                text = column.block(at).text.between(*span).strip("\n") + ending
            before = "\n" if row.role is RowRole.HEADING else ""
            texts += [before, text, "\n" if row.last else ""]
        return "".join(texts).strip("\n")


def written(row: Row) -> str:
    """A row in plain words, without laying it out."""
    if row.piece:
        return "[image]" if row.piece.style is Style.IMAGE else row.piece.text
    if row.role is RowRole.HEADING:
        return f"{row.speaker} {api.about_turn(row.entry)}".rstrip()
    if row.role is RowRole.SUBAGENT:
        return OPEN_SUBAGENT
    return f"{row.entry.title} {api.gist(row.entry)}".rstrip()
