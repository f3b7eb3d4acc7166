"""Lists whose rows have two lines: the files, and the timeline of one file's versions."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from reprieve.api import Level
from reprieve.ui import escaping, theme, widgets

_Index = QModelIndex | QPersistentModelIndex
_Role = Qt.ItemDataRole
_IS_WARNING = _Role.UserRole
_PAD, _RAIL = 8, 20


class Rows(QListWidget):
    def __init__(self, name: str, *, is_timeline: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("paper", True)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Delegate(self, is_timeline))

    def add(self, first: str, second: str, badge: str = "", *, is_warning: bool = False) -> None:
        item = QListWidgetItem(f"{first}\n{second}\n{badge}", self)
        item.setData(_IS_WARNING, is_warning)
        item.setToolTip(escaping.tip(item.text().strip()))


class _Delegate(QStyledItemDelegate):
    def __init__(self, view: Rows, is_timeline: bool) -> None:
        super().__init__(view)
        self._view, self._is_timeline = view, is_timeline

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(0, 2 * self._view.fontMetrics().height() + 2 * _PAD + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        view, box = self._view, option.rect.adjusted(_PAD, 1, -_PAD, -1)
        ink, is_chosen = (
            view.palette().text().color(),
            option.state & QStyle.StateFlag.State_Selected,
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if is_chosen:
            painter.setPen(theme.ACCENT if widgets.shows_focus(view) else Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(theme.ACCENT, 0.18))
            painter.drawRoundedRect(box, 6, 6)
        height = view.fontMetrics().height()
        line = QRect(box.left() + _PAD, box.top() + _PAD, box.width() - 2 * _PAD, height)
        if self._is_timeline:
            self._paint_rail(painter, option.rect, line, index.row(), bool(is_chosen))
            line.setLeft(line.left() + _RAIL)
        first, second, badge = index.data().split("\n")
        small, quiet = theme.font(view, scale=0.9), theme.faded(ink, 0.66)
        painter.setFont(small)
        painter.setPen(quiet)
        _write(painter, line.translated(0, height), second)
        if index.data(_IS_WARNING):
            painter.setPen(theme.ink(Level.ATTENTION, view.palette()))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, badge)
        line.setWidth(
            line.width() - painter.fontMetrics().horizontalAdvance(badge and f"  {badge}")
        )
        painter.setFont(theme.font(view, bold=not self._is_timeline))
        painter.setPen(ink)
        _write(painter, line, first)
        painter.restore()

    def _paint_rail(
        self, painter: QPainter, row: QRect, line: QRect, place: int, is_chosen: bool
    ) -> None:
        palette, dot = self._view.palette(), QPointF(line.left() + 5, line.center().y() + 1)
        top = row.top() if place else dot.y()
        bottom = row.bottom() + 1 if place < self._view.count() - 1 else dot.y()
        painter.setPen(theme.faded(palette.text().color(), 0.25))
        painter.drawLine(QPointF(dot.x(), top), QPointF(dot.x(), bottom))
        ring = theme.ACCENT if is_chosen else theme.faded(palette.text().color(), 0.5)
        painter.setPen(QPen(ring, 1.5))
        painter.setBrush(theme.ACCENT if is_chosen else palette.base().color())
        painter.drawEllipse(dot, 4, 4)


def _write(painter: QPainter, line: QRect, text: str) -> None:
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, line.width())
    painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, fitted)
