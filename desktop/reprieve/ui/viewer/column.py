"""A sheet's rows stacked in a column, of which only those in sight have been measured."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from reprieve.api import ReadingPlace
from reprieve.ui.viewer.blocks import Picture, RowBlock, make_block
from reprieve.ui.viewer.page_style import PageStyle
from reprieve.ui.viewer.pictures import Pictures
from reprieve.ui.viewer.rows import Address, Row, Sheet

_KEPT_BLOCKS = 300


class Top(NamedTuple):
    """A scroll position, which holds still whatever happens to the rows above it."""

    row: int = 0
    pixels: int = 0


class Column:
    def __init__(self, theme: PageStyle, pictures: Pictures) -> None:
        self.sheet = Sheet()
        self.top = Top()
        self.theme = theme
        self.width = self.height = 1
        self._pictures = pictures
        self._blocks: dict[Row, RowBlock] = {}
        self._end: Top | None = None

    def set_sheet(self, sheet: Sheet) -> None:
        """Whatever was at the top stays there, but the very start stays the start."""
        top = Top()
        if self.top > Top() and sheet.rows:
            address = self.sheet.rows[self.top.row].address
            at = sheet.place(address)
            top = Top(at, self.top.pixels if sheet.rows[at].address == address else 0)
        if not sheet.rows:
            self._blocks.clear()
        self.sheet, self._end = sheet, None
        self.go(top)

    def reshape(self, theme: PageStyle, width: int, height: int) -> None:
        row, share = self.top.row, self._share(self.top)
        if (theme, width) != (self.theme, self.width):
            self._blocks.clear()
        self.theme, self.width, self.height, self._end = theme, width, height, None
        self._go_into(row, share)

    def measure_pictures(self) -> None:
        self._blocks = {r: b for r, b in self._blocks.items() if not isinstance(b, Picture)}
        self._end = None
        self.go(self.top)

    def block(self, at: int) -> RowBlock:
        row = self.sheet.rows[at]
        block = self._blocks.pop(row, None) or make_block(
            row, self.theme, self.width, self._pictures
        )
        self._blocks[row] = block
        if len(self._blocks) > _KEPT_BLOCKS:
            del self._blocks[next(iter(self._blocks))]
        return block

    def in_sight(self) -> Iterator[tuple[int, int, RowBlock]]:
        """Each row's index, distance from the top of the view, and block."""
        at, y = self.top.row, -self.top.pixels
        while at < len(self.sheet.rows) and y < self.height:
            block = self.block(at)
            yield at, y, block
            at, y = at + 1, y + block.height

    def go(self, top: Top) -> None:
        """Its pixels may be negative, or reach past its row."""
        self.top = min(self._settled(top), self.end())

    def end(self) -> Top:
        if self._end is None:
            self._end = self._settled(Top(len(self.sheet.rows), self.theme.units(2) - self.height))
        return self._end

    def place(self) -> ReadingPlace | None:
        if not self.sheet.rows:
            return None
        key, number = self.sheet.rows[self.top.row].address
        return ReadingPlace(key, int(number), round(self._share(self.top), 3))

    def top_at(self, place: ReadingPlace) -> Top:
        if not self.sheet.rows:
            return Top()
        row = self.sheet.place(address := Address(place.entry, place.row))
        is_there = self.sheet.rows[row].address == address
        return Top(row, round(place.share * self.block(row).height) if is_there else 0)

    def guessed_offset(self, top: Top) -> int:
        if not self.sheet.rows:
            return 0
        start, end = self.sheet.tops[top.row : top.row + 2]
        return start + round((end - start) * self._share(top))

    def go_to_guessed_offset(self, offset: int) -> None:
        tops = self.sheet.tops
        if offset >= self.guessed_offset(self.end()):
            self.go(self.end())
        else:
            row = bisect_right(tops, offset) - 1
            self._go_into(row, (offset - tops[row]) / (tops[row + 1] - tops[row]))

    def _share(self, top: Top) -> float:
        return top.pixels / self.block(top.row).height if top.pixels else 0

    def _go_into(self, row: int, share: float) -> None:
        self.go(Top(row, round(share * self.block(row).height) if share else 0))

    def _settled(self, top: Top) -> Top:
        row, pixels = top
        while pixels < 0 and row > 0:
            row -= 1
            pixels += self.block(row).height
        last = len(self.sheet.rows) - 1
        while row < last and pixels >= self.block(row).height:
            pixels -= self.block(row).height
            row += 1
        return Top(min(row, last), max(0, pixels)) if last >= 0 else Top()
