"""The list of the user's prompts by day, which follows the page and moves it."""

from datetime import date

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QShowEvent
from PySide6.QtWidgets import QFrame, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from reprieve import api
from reprieve.api import Entry, Kind
from reprieve.ui.escaping import tip
from reprieve.ui.viewer.column import Top
from reprieve.ui.viewer.page import Page
from reprieve.ui.viewer.rows import Sheet
from reprieve.words import one_line

Index = QModelIndex | QPersistentModelIndex
_ROWS_AT_ONCE = 500


class Outline(QListView):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._model = _Model(self)
        self._syncing = False
        self.setModel(self._model)
        self.setItemDelegate(_Labels(page, self))
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Outline of prompts")
        self.selectionModel().currentChanged.connect(self._go)
        self.clicked.connect(self._go)
        page.scrolled.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.scrollTo(self.currentIndex(), QListView.ScrollHint.PositionAtCenter)

    def moveCursor(
        self, action: QListView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        """Home would stop at the first day's heading, and so go nowhere."""
        index = super().moveCursor(action, modifiers)
        return (
            index.siblingAtRow(index.row() + 1) if index.row() in self._model.sheet.days else index
        )

    def _go(self, index: QModelIndex) -> None:
        if index.isValid() and not self._syncing:
            self._syncing = True  # The last prompts cannot reach the top, yet stay chosen.
            self._page.go(Top(self._page.sheet.landmarks[index.row()]))
            self._syncing = False

    def _follow(self) -> None:
        if self._syncing:
            return
        self._syncing = True
        sheet = self._page.sheet
        if self._model.sheet is not sheet:
            self._model.set_sheet(sheet)
            self.viewport().update()
        line = max(1 if 0 in sheet.days else 0, self._page.landmark())
        self.setCurrentIndex(self._model.index(line))
        if line - 1 in sheet.days and self.isVisible():
            self.scrollTo(self._model.index(line - 1))
        self._syncing = False


class _Model(QStringListModel):
    """Qt only counts the rows. A label is made when it is drawn, as there may be 25,000."""

    sheet = Sheet()

    def set_sheet(self, sheet: Sheet) -> None:
        self.sheet, lines, rows = sheet, len(sheet.landmarks), self.rowCount()
        if lines < rows:
            self.removeRows(lines, rows - lines)
        # Within one call, Qt moves all earlier new rows for each that it adds.
        for row in range(rows, lines, _ROWS_AT_ONCE):
            self.insertRows(row, min(_ROWS_AT_ONCE, lines - row))

    def flags(self, index: Index) -> Qt.ItemFlag:
        """The arrow keys step over a day's heading."""
        if index.row() in self.sheet.days:
            return Qt.ItemFlag.NoItemFlags
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if not 0 <= index.row() < len(self.sheet.landmarks):
            return None
        entry = self.sheet.rows[self.sheet.landmarks[index.row()]].entry
        day = self.sheet.days.get(index.row())
        if role == Qt.ItemDataRole.DisplayRole:
            return _day_label(day) if day else _label(entry)
        if role == Qt.ItemDataRole.ToolTipRole and not day:
            return tip(f"{api.date_and_time(entry.time)}\n{_label(entry)}".strip())
        return None


def _day_label(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def _label(entry: Entry) -> str:
    if entry.kind is Kind.USER:
        return one_line(api.opening_words(entry))
    if entry.kind is Kind.COMMAND:
        return one_line(f"{entry.title} {api.gist(entry)}")
    return f"— {one_line(entry.title)} —"


class _Labels(QStyledItemDelegate):
    """Quieter than a list's usual rows, and in the page's colours."""

    def __init__(self, page: Page, parent: QListView) -> None:
        super().__init__(parent)
        self._page = page

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, round(option.fontMetrics.height() * 1.8))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        theme, box = self._page.column.theme, option.rect.adjusted(8, 1, -4, -1)
        is_chosen = bool(option.state & QStyle.StateFlag.State_Selected)
        font, alignment = QFont(option.font), Qt.AlignmentFlag.AlignVCenter
        painter.save()
        if is_chosen:
            is_focused = option.state & QStyle.StateFlag.State_HasFocus
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.accent if is_focused else Qt.GlobalColor.transparent)
            painter.setBrush(theme.prompt)
            painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        painter.setPen(theme.ink if is_chosen else theme.soft)
        if index.row() in self._page.sheet.days:
            font.setPointSizeF(font.pointSizeF() * 0.9)
            font.setWeight(QFont.Weight.DemiBold)
            alignment = Qt.AlignmentFlag.AlignBottom
            painter.setPen(theme.ink)
        box.adjust(8, 2, -6, -2)
        label = QFontMetrics(font).elidedText(
            index.data(), Qt.TextElideMode.ElideRight, box.width()
        )
        painter.setFont(font)
        painter.drawText(box, alignment, label)
        painter.restore()
