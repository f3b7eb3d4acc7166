"""The session list. It is a table of one column, since a list view would lay out every row."""

import itertools
from collections.abc import Collection, Sequence

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from reprieve.api import Session, SessionKey, Survey
from reprieve.ui import theme
from reprieve.ui.window import session_row
from reprieve.ui.window.session_model import ORDERS, Index, SessionModel, facts

_Select = QItemSelectionModel.SelectionFlag


class SessionTable(QTableView):
    chosen = Signal()
    """The selection has changed."""
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.rows = SessionModel()
        self._keys: list[SessionKey] = []
        self.survey: Survey | None = None
        self.order, self.is_reversed, self.shows_projects = ORDERS[0], False, True
        self.setModel(self.rows)
        self.setItemDelegate(_RowPainter(self))
        self.setAccessibleName("Sessions")
        self.setProperty("paper", True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(session_row.height(self))
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.doubleClicked.connect(lambda index: self.opened.emit(self.rows.sessions[index.row()]))

    def show_sessions(self, sessions: Sequence[Session]) -> None:
        """What is selected stays so, and the rows in sight stay where they are."""
        ordered = sorted(sessions, key=self.order.key, reverse=self.is_reversed)
        before, self._keys = self._keys, [session.key for session in ordered]
        if before == self._keys:
            self.rows.sessions = ordered
            self.viewport().update()
            return
        rows, bar = {key: row for row, key in enumerate(self._keys)}, self.verticalScrollBar()
        selected = sorted(rows[s.key] for s in self.selected() if s.key in rows)
        current, top, scrolled = self.currentIndex().row(), max(0, self.rowAt(0)), bar.value()
        anchor = _steady_row(before, top, rows)
        with QSignalBlocker(self):
            self.rows.beginResetModel()
            self.rows.sessions = ordered
            self.rows.endResetModel()
            self._select(selected, rows.get(before[current]) if current >= 0 else None)
        self.updateGeometries()
        if scrolled and anchor is not None:
            scrolled += (rows[before[anchor]] - anchor) * session_row.height(self)
        bar.setValue(scrolled)

    def start_at_top(self) -> None:
        """For a new filter or order. Only a selection draws the view further down."""
        self.scrollToTop()
        if self.selectionModel().isSelected(self.currentIndex()):
            self.scrollTo(self.currentIndex())

    def selected(self) -> list[Session]:
        parts = self.selectionModel().selection().toList()
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        return [self.rows.sessions[row] for row in sorted(rows)]

    def select(self, keys: Collection[SessionKey]) -> None:
        self._select([row for row, key in enumerate(self._keys) if key in keys], None)
        self.scrollTo(self.currentIndex())

    def _select(self, rows: Sequence[int], current: int | None) -> None:
        selection = QItemSelection()
        for _, run in itertools.groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            adjacent = [row for _, row in run]
            selection.select(self.rows.index(adjacent[0]), self.rows.index(adjacent[-1]))
        self.selectionModel().select(selection, _Select.ClearAndSelect)
        if rows:
            index = self.rows.index(rows[0] if current is None else current)
            self.selectionModel().setCurrentIndex(index, _Select.NoUpdate)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = event.key(), len(self.rows.sessions) - 1
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            for session in self.selected()[:1]:
                self.opened.emit(session)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):  # A table would move along the row.
            self.setCurrentIndex(self.rows.index(0 if key == Qt.Key.Key_Home else last))
        elif key not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.FontChange:
            self.verticalHeader().setDefaultSectionSize(session_row.height(self))


def _steady_row(before: Sequence[SessionKey], top: int, rows: dict[SessionKey, int]) -> int | None:
    """The first row from `top` down that is still listed, and still above its old neighbour.

    A session that has moved alone, as an active one does, must not take the view with it.
    """
    left = (row for row in range(top, len(before)) if before[row] in rows)
    pairs = itertools.pairwise(left)
    return next((a for a, b in pairs if rows[before[b]] == rows[before[a]] + 1), None)


class _RowPainter(QStyledItemDelegate):
    def __init__(self, table: SessionTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, session = self._table, self._table.rows.sessions[index.row()]
        about = facts(session, table.order, with_project=table.shows_projects)
        below = " · ".join(filter(None, [about, session.summary.snippet]))
        rule = option.rect.adjusted(session_row.MARGIN, 0, -session_row.MARGIN, 0)
        rule.setTop(rule.bottom())
        painter.save()
        painter.fillRect(rule, theme.faded(table.palette().text().color(), 0.07))
        session_row.paint_background(painter, option, table)
        if table.survey:
            session_row.paint(painter, option.rect, table, session, table.survey, below)
        painter.restore()
