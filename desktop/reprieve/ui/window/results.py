"""What a search found: each session, with its best matches beneath."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from reprieve import api, words
from reprieve.api import Session, describe
from reprieve.ui import theme, widgets
from reprieve.ui.window.panel import StartingPoint
from reprieve.ui.window.search_bar import SPEAKERS
from reprieve.ui.window.session_model import Index
from reprieve.ui.window.session_table import paint_selection

_MARGIN = 12
_LINES = 2
_TOP = QModelIndex()
_Align = Qt.AlignmentFlag


class ResultRow(NamedTuple):
    hit: api.Hit
    is_heading: bool

    @property
    def identity(self) -> object:
        return self.hit.session.key, self.is_heading or (self.hit.message, self.hit.subagent)


class _Rows(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[ResultRow] = []

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = 0) -> Any:
        """What a screen reader says."""
        if not index.isValid() or role != Qt.ItemDataRole.DisplayRole:
            return None
        hit, is_heading = self.rows[index.row()]
        return hit.session.title if is_heading else f"{_speaker(hit)}: {hit.snippet}"


class ResultList(QListView):
    chosen = Signal()
    opened = Signal(object)
    more_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.results, self.placeholder = api.Results(), ("", "")
        self.rows = _Rows()
        self.setModel(self.rows)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName("Search results")
        self.setProperty("paper", True)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.doubleClicked.connect(self._open)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)

    def show_results(self, results: api.Results, *, is_same_query: bool) -> None:
        chosen, scrolled = self._current(), self.verticalScrollBar().value()
        self.results = api.Results()  # No more is asked for while the list is rebuilt.
        self.rows.beginResetModel()
        self.rows.rows = []
        for group in results.groups:
            messages = [hit for hit in group.hits if hit.speaker]
            self.rows.rows.append(ResultRow((messages or group.hits)[0], True))
            self.rows.rows += [ResultRow(hit, False) for hit in messages]
        self.rows.endResetModel()
        identities = [row.identity for row in self.rows.rows]
        self.doItemsLayout()
        self.results = results
        if is_same_query and chosen and chosen.identity in identities:
            self.setCurrentIndex(self.rows.index(identities.index(chosen.identity)))
        self.verticalScrollBar().setValue(scrolled if is_same_query else 0)
        if not self.verticalScrollBar().maximum():  # With nothing to scroll, nobody could ask.
            self._scrolled(0)

    def selected(self) -> tuple[list[Session], StartingPoint | None]:
        if not (row := self._current()):
            return [], None
        hit, terms = row.hit, tuple(self.results.terms)
        return [hit.session], StartingPoint(hit.version, hit.message or None, hit.subagent, terms)

    def _current(self) -> ResultRow | None:
        return next((self.rows.rows[index.row()] for index in self.selectedIndexes()), None)

    def _open(self) -> None:
        if row := self._current():
            self.opened.emit(row.hit.session)

    def _scrolled(self, position: int) -> None:
        if self.results.has_more and position >= self.verticalScrollBar().maximum() - self.height():
            self.results = self.results._replace(has_more=False)
            self.more_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.rows:
            widgets.paint_placeholder(self.viewport(), *self.placeholder)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: ResultList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = self._view.fontMetrics().lineSpacing()
        is_heading = self._view.rows.rows[index.row()].is_heading
        return QSize(0, line + 16 if is_heading else _LINES * line + 10)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        hit, is_heading = self._view.rows.rows[index.row()]
        painter.save()
        paint_selection(painter, option, self._view)
        ink, room = (
            self._view.palette().text().color(),
            option.rect.adjusted(_MARGIN, 0, -_MARGIN, 0),
        )
        if is_heading:
            painter.fillRect(QRect(0, room.top(), option.rect.width(), 1), theme.faded(ink, 0.13))
            self._paint_heading(painter, room, hit.session, ink)
        else:
            self._paint_hit(painter, room.adjusted(0, 5, 0, 0), hit, ink)
        painter.restore()

    def _paint_heading(self, painter: QPainter, room: QRect, session: Session, ink: QColor) -> None:
        facts = [
            words.one_line(describe.project_name(session.project), 24),
            describe.last_activity(session, time.time()),
            "" if session.live else "only in archive",
        ]
        about = "  ·  ".join(filter(None, facts))
        painter.setPen(theme.faded(ink, 0.66))
        painter.drawText(room, _Align.AlignRight | _Align.AlignVCenter, about)
        width = room.width() - painter.fontMetrics().horizontalAdvance(about) - _MARGIN
        painter.setPen(ink)
        painter.setFont(theme.font(self._view, bold=True))
        title = painter.fontMetrics().elidedText(session.title, Qt.TextElideMode.ElideRight, width)
        painter.drawText(room, _Align.AlignVCenter, title)

    def _paint_hit(self, painter: QPainter, room: QRect, hit: api.Hit, ink: QColor) -> None:
        gutter = painter.fontMetrics().horizontalAdvance("Tool output") + _MARGIN
        where = "subagent" if hit.subagent else f"version {hit.version}" if hit.version else ""
        painter.setPen(theme.faded(ink, 0.6))
        painter.drawText(room, _Align.AlignTop, f"{_speaker(hit)}\n{where}")
        text = QTextLayout(hit.snippet, self._view.font())
        text.setFormats(self._marks(hit.snippet, hit.ranges))
        text.beginLayout()
        for number in range(_LINES):
            if (line := text.createLine()).isValid():
                line.setLineWidth(room.width() - gutter)
                line.setPosition(QPointF(0, number * painter.fontMetrics().lineSpacing()))
        text.endLayout()
        painter.setPen(theme.faded(ink, 0.88))
        painter.setClipRect(room)
        text.draw(painter, QPointF(room.left() + gutter, room.top()))

    def _marks(self, text: str, ranges: Sequence[tuple[int, int]]) -> list[QTextLayout.FormatRange]:
        style = QTextCharFormat()
        style.setBackground(theme.marker(self._view.palette()))
        marks = []
        for start, stop in ranges:
            mark = QTextLayout.FormatRange()
            mark.start, mark.length = map(widgets.utf16_length, (text[:start], text[start:stop]))
            mark.format = style
            marks.append(mark)
        return marks


def _speaker(hit: api.Hit) -> str:
    return SPEAKERS[hit.speaker] if hit.speaker else ""
