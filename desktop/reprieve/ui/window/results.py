"""What a search found: each session or memory file, with its best matches beneath."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QTextCharFormat, QTextLayout
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from reprieve import api, words
from reprieve.api import Session, Survey
from reprieve.ui import theme, widgets
from reprieve.ui.window import session_row
from reprieve.ui.window.panel import StartingPoint
from reprieve.ui.window.search_bar import SPEAKERS
from reprieve.ui.window.session_model import Index, facts

_LINES = 2
_TOP = QModelIndex()


class ResultRow(NamedTuple):
    group: api.Group
    hit: api.Hit
    is_heading: bool

    @property
    def identity(self) -> object:
        hit = self.hit
        return self.group.subject.key, self.is_heading or (hit.message or hit.text, hit.subagent)

    @property
    def title(self) -> str:
        found = self.group.subject
        return found.title if isinstance(found, Session) else os.path.basename(found.path)

    @property
    def speaker(self) -> str:
        found, hit = self.group.subject, self.hit
        if not isinstance(found, Session):
            return f"Version {hit.version}"
        who = SPEAKERS[hit.speaker] if hit.speaker else ""
        who = api.reader_of(found).assistant if hit.speaker is api.Voice.ASSISTANT else who
        where = "subagent" if hit.subagent else f"version {hit.version}" if hit.version else ""
        return f"{who} ({where})" if where else who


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
        if (row := self.rows[index.row()]).is_heading:
            return ". ".join(filter(None, [row.title, row.group.caveat]))
        return f"{row.speaker}: {row.hit.snippet}"


class ResultList(QListView):
    chosen = Signal()
    opened = Signal(object)
    more_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.results = api.Results()
        self.survey: Survey | None = None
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
            self.rows.rows.append(ResultRow(group, (messages or group.hits)[0], True))
            self.rows.rows += [ResultRow(group, hit, False) for hit in messages]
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
        found, hit, terms = row.group.subject, row.hit, tuple(self.results.terms)
        if isinstance(found, Session):
            return [found], StartingPoint(hit.version, hit.message or None, hit.subagent, terms)
        return [], StartingPoint(hit.version, hit.snippet, "", terms, found.key)

    def hit(self) -> api.Hit | None:
        return row.hit if (row := self._current()) else None

    def _current(self) -> ResultRow | None:
        return next((self.rows.rows[index.row()] for index in self.selectedIndexes()), None)

    def _open(self) -> None:
        if (row := self._current()) and isinstance(row.group.subject, Session):
            self.opened.emit(row.group.subject)

    def _scrolled(self, position: int) -> None:
        if self.results.has_more and position >= self.verticalScrollBar().maximum() - self.height():
            self.results = self.results._replace(has_more=False)
            self.more_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            super().keyPressEvent(event)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: ResultList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        row, line = self._view.rows.rows[index.row()], option.fontMetrics.lineSpacing()
        if row.is_heading:
            return QSize(0, session_row.height(self._view) + (line if row.group.caveat else 0))
        return QSize(0, _LINES * line + 12)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, row = self._view, self._view.rows.rows[index.row()]
        ink, margin = view.palette().text().color(), session_row.MARGIN
        room = option.rect.adjusted(margin, 0, -margin, 0)
        painter.save()
        session_row.paint_background(painter, option, view)
        if not row.is_heading:
            self._paint_hit(painter, room.adjusted(0, 6, 0, -6), row, ink)
        elif view.survey:
            if index.row():
                painter.fillRect(room.left(), room.top(), room.width(), 1, theme.faded(ink, 0.1))
            if isinstance(found := row.group.subject, Session):
                session_row.paint(painter, option.rect, view, found, view.survey, facts(found))
            else:
                below = f"Memory file · {api.shown(os.path.dirname(found.path))}"
                session_row.paint_plain(painter, option.rect, view, row.title, below)
            if caveat := row.group.caveat:
                session_row.paint_remark(painter, option.rect, view, words.one_line(caveat))
        painter.restore()

    def _paint_hit(self, painter: QPainter, room: QRect, row: ResultRow, ink: QColor) -> None:
        hit = row.hit
        painter.fillRect(room.left(), room.top(), 2, room.height(), theme.faded(ink, 0.13))
        room.setLeft(room.left() + 10)
        # However narrow the list, the first match is to be in sight.
        first, speaker = next((start for start, _ in hit.ranges), 0), f"{row.speaker}: "
        spare = room.width() * 5 // 4 - painter.fontMetrics().horizontalAdvance(speaker)
        before = hit.snippet[:first]
        fitting = painter.fontMetrics().elidedText(before, Qt.TextElideMode.ElideLeft, spare)
        if fitting != before and " " in fitting:
            fitting = f"…{fitting.partition(' ')[2]}"
        lead = speaker + fitting
        text = QTextLayout(lead + hit.snippet[first:], self._view.font())
        text.setFormats([_lead_format(speaker, ink), *self._marks(lead, hit, first)])
        text.beginLayout()
        for number in range(_LINES):
            if (line := text.createLine()).isValid():
                line.setLineWidth(room.width())
                line.setPosition(QPointF(0, number * painter.fontMetrics().lineSpacing()))
        text.endLayout()
        painter.setPen(theme.faded(ink, 0.88))
        painter.setClipRect(room)
        text.draw(painter, room.topLeft())

    def _marks(self, lead: str, hit: api.Hit, first: int) -> Iterator[QTextLayout.FormatRange]:
        style = QTextCharFormat()
        style.setBackground(theme.marker(self._view.palette()))
        for start, stop in hit.ranges:
            yield _styled(lead + hit.snippet[first:start], hit.snippet[start:stop], style)


def _lead_format(lead: str, ink: QColor) -> QTextLayout.FormatRange:
    style = QTextCharFormat()
    style.setForeground(theme.faded(ink, 0.66))
    return _styled("", lead, style)


def _styled(before: str, text: str, style: QTextCharFormat) -> QTextLayout.FormatRange:
    made = QTextLayout.FormatRange()
    made.start, made.length = widgets.utf16_length(before), widgets.utf16_length(text)
    made.format = style
    return made
