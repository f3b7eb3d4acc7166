"""Scrolls and paints a sheet."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider, QFrame

from reprieve import api
from reprieve.api import SPEECH
from reprieve.ui import appearance
from reprieve.ui.viewer.blocks import RowBlock
from reprieve.ui.viewer.column import Column, Top
from reprieve.ui.viewer.matches import TextMatch
from reprieve.ui.viewer.page_style import PageStyle
from reprieve.ui.viewer.pictures import Pictures
from reprieve.ui.viewer.rows import Address, Row, RowRole, Sheet
from reprieve.ui.viewer.selection import Selection
from reprieve.ui.viewer.text import Highlight

Action = QAbstractSlider.SliderAction

# In lines of text.
_WIDEST = 48
_MARGIN = 1.2
_STAR = QColor("#e09400")


class Canvas(QAbstractScrollArea):
    scrolled = Signal()
    went = Signal()  # It was sent elsewhere, and not only shifted by a new sheet or size.

    def __init__(self) -> None:
        super().__init__()
        self._pictures = Pictures(self)
        self._moving_bar = False
        self.column = Column(self._page_style(), self._pictures)
        appearance.current().changed.connect(self._restyle)
        self.placeholder = ""
        self.selection: Selection | None = None
        self.pattern: re.Pattern[str] | None = None
        self.match: TextMatch | None = None
        self.current: Address | None = None  # The row that the keyboard acts on.
        self.lit: int | None = None
        self.stars: frozenset[str] = frozenset()

        self.setFrameShape(QFrame.Shape.NoFrame)
        # A bar that came and went would change the width, and with it the need for a bar.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().actionTriggered.connect(self._step)
        self._pictures.arrived.connect(self._measure_pictures)

    @property
    def sheet(self) -> Sheet:
        return self.column.sheet

    def set_sheet(self, sheet: Sheet) -> None:
        if not sheet.rows:
            self._pictures.clear()
            self.selection = self.match = self.current = None
        elif self.selection:
            self.selection = self.selection.carried(self.sheet, sheet)
        self.lit = None
        self.column.set_sheet(sheet)
        self._moved()

    def mark(self, pattern: re.Pattern[str] | None) -> None:
        self.pattern, self.match = pattern, None
        self.viewport().update()

    def show_stars(self, messages: Iterable[str]) -> None:
        self.stars = frozenset(messages)
        self.viewport().update()

    def is_at_end(self) -> bool:
        return self.column.top == self.column.end()

    def go(self, top: Top) -> None:
        self.column.go(top)
        self._moved()
        self.went.emit()

    def scroll_by(self, pixels: int) -> None:
        self.go(Top(self.column.top.row, self.column.top.pixels + pixels))

    def bring_into_sight(self, row: int, y: int = 0) -> None:
        """Scrolls only if the line at `y` in that row is not well inside the view."""
        column = self.column
        tops = {at: top for at, top, _ in column.in_sight()}
        if row not in tops or not 0 <= tops[row] + y <= column.height - column.theme.units(3):
            self.go(Top(row, y - column.height // 3))
        self.viewport().update()

    def show_match(self, match: TextMatch) -> None:
        if not self.sheet.rows:
            return
        self.match, row = match, self.sheet.place(match.address)
        block = self.column.block(row)
        start, _end = self._current_span(block, self._matches(block)) or (None, None)
        self.bring_into_sight(row, 0 if start is None else block.text.top_of(start))

    def landmark(self) -> int:
        """The index of the last landmark at or above the top, or -1."""
        return bisect_right(self.sheet.landmarks, self.column.top.row) - 1

    def left_edge(self) -> int:
        return (self.viewport().width() - self.column.width) // 2

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._restyle()

    def _page_style(self) -> PageStyle:
        return PageStyle(self.palette(), appearance.current().for_reading(self.font()))

    def _restyle(self) -> None:
        self._reshape(self._page_style())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reshape(self.column.theme)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if not self._moving_bar:
            self.column.go_to_guessed_offset(self.verticalScrollBar().value())
            self.viewport().update()
            self.scrolled.emit()
            self.went.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, view = self.column.theme, self.viewport().rect()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(view, theme.paper)
            if not self.sheet.rows:
                painter.setPen(theme.muted)
                painter.drawText(view, Qt.AlignmentFlag.AlignCenter, self.placeholder)
            left = self.left_edge()
            for at, y, block in self.column.in_sight():
                painter.save()
                painter.translate(left, y)
                painter.setClipRect(-left, 0, view.width(), block.height)
                if block.row.address == self.current and self.hasFocus():
                    painter.fillRect(-theme.units(0.25), 0, 2, block.height, theme.accent)
                if self.stars and self._is_starred(block.row):
                    painter.setPen(_STAR)
                    beside = QRectF(-theme.units(1.1), block.corner.y(), theme.unit, block.height)
                    painter.drawText(beside, Qt.AlignmentFlag.AlignHCenter, "★")
                clip = QRectF(view.translated(-left, -y))
                block.paint(painter, clip, self._marks(at, block), lit=at == self.lit)
                painter.restore()

    def _is_starred(self, row: Row) -> bool:
        is_first = row.number == (RowRole.BODY if row.entry.kind in SPEECH else RowRole.LINE)
        return is_first and not self.stars.isdisjoint(api.starrable(row.entry))

    def _marks(self, at: int, block: RowBlock) -> Iterator[Highlight]:
        theme, matches = self.column.theme, self._matches(block)
        yield from (Highlight(*span, theme.match) for span in matches)
        if span := self._current_span(block, matches):
            yield Highlight(*span, theme.current_match, QColor("black"))
        if self.selection and (span := self.selection.within(at)):
            yield Highlight(*span, theme.selection, theme.ink)

    def _matches(self, block: RowBlock) -> list[tuple[int, int]]:
        if self.pattern is None or block.row.speaker:
            return []
        return block.text.matches(self.pattern)

    def _current_span(
        self, block: RowBlock, matches: list[tuple[int, int]]
    ) -> tuple[int, int] | None:
        if not matches or not self.match or self.match.address != block.row.address:
            return None
        # A match in Markdown's own syntax, such as a link's address, is counted but not shown.
        return matches[min(self.match.ordinal, len(matches) - 1)]

    def _reshape(self, theme: PageStyle) -> None:
        view, following = self.viewport(), self.column.top > Top() and self.is_at_end()
        width = min(theme.units(_WIDEST), view.width() - 2 * theme.units(_MARGIN))
        self.column.reshape(theme, width, view.height())
        self.column.go(self.column.end() if following else self.column.top)
        self._moved()

    def _measure_pictures(self) -> None:
        following = self.column.top > Top() and self.is_at_end()
        self.column.measure_pictures()
        self.column.go(self.column.end() if following else self.column.top)
        self._moved()

    def _step(self, action: int) -> None:
        """The bar's numbers are guesses, so lines and pages are stepped in real pixels."""
        line = self.column.theme.units(2.5)
        page = max(line, self.column.height - line)
        steps = {
            Action.SliderSingleStepAdd: line,
            Action.SliderSingleStepSub: -line,
            Action.SliderPageStepAdd: page,
            Action.SliderPageStepSub: -page,
        }
        if pixels := steps.get(Action(action)):
            self.scroll_by(pixels)

    def _moved(self) -> None:
        bar, column = self.verticalScrollBar(), self.column
        self._moving_bar = True
        bar.setRange(0, column.guessed_offset(column.end()))
        bar.setEnabled(bar.maximum() > 0)
        bar.setPageStep(column.height)
        bar.setSingleStep(column.theme.unit)
        bar.setValue(column.guessed_offset(column.top))
        self._moving_bar = False
        self.viewport().update()
        self.scrolled.emit()
