"""The session list."""

from collections.abc import Collection

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from reprieve import api
from reprieve.api import Session
from reprieve.ui import theme, widgets
from reprieve.ui.window import session_model as columns
from reprieve.ui.window.session_model import COLUMNS, Index, SessionModel

_PADDING = 8
_NARROWEST_TITLE = 170
_Select = QItemSelectionModel.SelectionFlag


class SessionTable(QTableView):
    chosen = Signal()
    """The selection has changed."""
    opened = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.rows = SessionModel()
        self.survey: api.Survey | None = None
        self.placeholder = ("", "")
        self.setModel(self.rows)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName("Sessions")
        self.setProperty("paper", True)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(round(self.fontMetrics().height() * 1.9))
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionResizeMode(columns.TITLE, QHeaderView.ResizeMode.Stretch)
        for place, column in enumerate(COLUMNS[1:], 1):
            width = self.fontMetrics().horizontalAdvance
            wanted = max(width(column.widest), width(column.heading) + 12)
            header.resizeSection(place, wanted + 2 * _PADDING + 2)
        self._widths = [header.sectionSize(place) for place in range(len(COLUMNS))]
        self.setSortingEnabled(True)
        self.sortByColumn(columns.ACTIVITY, Qt.SortOrder.DescendingOrder)
        self.selectionModel().selectionChanged.connect(self.chosen)
        self.doubleClicked.connect(lambda index: self.opened.emit(self.rows.sessions[index.row()]))

    def selected(self) -> list[Session]:
        parts = self.selectionModel().selection().toList()
        rows = {row for part in parts for row in range(part.top(), part.bottom() + 1)}
        return [self.rows.sessions[row] for row in sorted(rows)]

    def select(self, keys: Collection[api.SessionKey]) -> None:
        rows = [row for row, session in enumerate(self.rows.sessions) if session.key in keys]
        selection = QItemSelection()
        for row in rows:
            selection.select(self.rows.index(row, 0), self.rows.index(row, columns.TIME_LEFT))
        self.selectionModel().select(selection, _Select.ClearAndSelect)
        if rows:
            self.selectionModel().setCurrentIndex(self.rows.index(rows[0], 0), _Select.NoUpdate)
            self.scrollTo(self.rows.index(rows[0], 0))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, last = event.key(), len(self.rows.sessions) - 1
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            for session in self.selected()[:1]:
                self.opened.emit(session)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):  # A table would move along the row.
            self.setCurrentIndex(self.rows.index(0 if key == Qt.Key.Key_Home else last, 0))
        elif key not in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """When room runs short, the title is the last to give way."""
        room = self.viewport().width() - sum(self._widths[1:]) - _NARROWEST_TITLE
        for column in (columns.MODEL, columns.SIZE, columns.PROJECT):
            self.setColumnHidden(column, room < 0)
            room += self._widths[column]
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.sessions:
            widgets.paint_placeholder(self.viewport(), *self.placeholder)


def paint_selection(painter: QPainter, option: QStyleOptionViewItem, view: QWidget) -> None:
    if option.state & QStyle.StateFlag.State_Selected:
        strength = 0.26 if view.hasFocus() else 0.15
        painter.fillRect(option.rect, theme.faded(theme.ACCENT, strength))


class _Cells(QStyledItemDelegate):
    def __init__(self, table: SessionTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, column = self._table, index.column()
        session = table.rows.sessions[index.row()]
        painter.save()
        paint_selection(painter, option, table)
        room = option.rect.adjusted(_PADDING, 0, -_PADDING, 0)
        if column == columns.TITLE:
            if table.hasFocus() and table.currentIndex().row() == index.row():
                painter.fillRect(QRect(0, room.top(), 3, room.height()), theme.ACCENT)
            room.setLeft(room.left() + 4)
            room.setRight(self._paint_labels(painter, room, session))
        painter.setPen(self._ink(session, column))
        text = option.fontMetrics.elidedText(
            index.data(), Qt.TextElideMode.ElideRight, room.width()
        )
        painter.drawText(room, columns.alignment(column), text)
        painter.restore()

    def _ink(self, session: Session, column: int) -> QColor:
        palette = self._table.palette()
        if column == columns.TIME_LEFT and (survey := self._table.survey):
            level = api.session_level(session, survey)
            if level is not None:
                return theme.ink(level, palette)
        is_prominent = column == columns.TITLE and session.summary.digests
        return theme.faded(palette.text().color(), 1 if is_prominent else 0.66)

    def _paint_labels(self, painter: QPainter, room: QRect, session: Session) -> int:
        """Draws from the right, in at most half the room. Returns where the title must end."""
        right, metrics = room.right(), painter.fontMetrics()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for label in reversed(["copy", *session.labels] if session.copy_of else session.labels):
            if (spare := right - room.center().x() - 12) < 20:
                break
            text = metrics.elidedText(label, Qt.TextElideMode.ElideRight, spare)
            width, height = metrics.horizontalAdvance(text) + 12, metrics.height() + 2
            chip = QRect(right - width, room.center().y() - height // 2, width, height)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(theme.colour_of(label), 0.22))
            painter.drawRoundedRect(chip, 5, 5)
            painter.setPen(theme.faded(self._table.palette().text().color(), 0.85))
            painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, text)
            right -= width + 4
        return right
