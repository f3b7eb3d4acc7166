"""How a session looks in a list: its title and a badge, above a quiet line of facts."""

import time

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QAbstractItemView, QStyle, QStyleOptionViewItem, QWidget

from reprieve import api
from reprieve.api import Session, Survey, describe
from reprieve.ui import theme, widgets

MARGIN = 16

_SMALL = 0.92
_CHIP_PADDING = 6
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


def height(view: QWidget) -> int:
    return 2 * view.fontMetrics().height() + 24


def paint_background(
    painter: QPainter, option: QStyleOptionViewItem, view: QAbstractItemView
) -> None:
    """The selection, and a ring around the row that the keys would move from."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    has_ring = option.state & QStyle.StateFlag.State_HasFocus and widgets.shows_focus(view)
    painter.setPen(theme.ACCENT if has_ring else Qt.GlobalColor.transparent)
    if option.state & QStyle.StateFlag.State_Selected:
        painter.setBrush(theme.faded(theme.ACCENT, 0.22 if view.hasFocus() else 0.14))
    painter.drawRoundedRect(QRectF(option.rect).adjusted(8.5, 1.5, -8.5, -1.5), 6, 6)


def paint(
    painter: QPainter, row: QRect, view: QWidget, session: Session, survey: Survey, below: str
) -> None:
    ink, upper = view.palette().text().color(), _line(row, view, 0)
    _paint_quietly(painter, _line(row, view, 1), view, below)
    _paint_badge(painter, upper, view, session, survey)
    for label in reversed(["copy", *session.labels] if session.original else session.labels):
        spare = upper.right() - row.center().x() - 2 * _CHIP_PADDING
        if text := painter.fontMetrics().elidedText(label, Qt.TextElideMode.ElideRight, spare):
            _paint_chip(painter, upper, text, ink, theme.faded(theme.colour_of(label), 0.22))
    painter.setFont(theme.font(view, scale=1.04))
    painter.setPen(ink if session.summary.digests else theme.faded(ink, 0.66))
    _write(painter, upper, session.title)


def paint_plain(painter: QPainter, row: QRect, view: QWidget, title: str, below: str) -> None:
    """A row for what is no session, and so has no badge."""
    _paint_quietly(painter, _line(row, view, 1), view, below)
    painter.setFont(theme.font(view, scale=1.04))
    painter.setPen(view.palette().text().color())
    _write(painter, _line(row, view, 0), title)


def paint_remark(painter: QPainter, row: QRect, view: QWidget, text: str) -> None:
    """A third line, for a row that has the room."""
    _paint_quietly(painter, _line(row, view, 2), view, text, is_italic=True)


def _line(row: QRect, view: QWidget, number: int) -> QRect:
    line = view.fontMetrics().height() + 4
    return QRect(row.left() + MARGIN, row.top() + 8 + number * line, row.width() - 2 * MARGIN, line)


def _paint_quietly(
    painter: QPainter, room: QRect, view: QWidget, text: str, *, is_italic: bool = False
) -> None:
    font = theme.font(view, scale=_SMALL)
    font.setItalic(is_italic)
    painter.setFont(font)
    painter.setPen(theme.faded(view.palette().text().color(), 0.66))
    _write(painter, room, text)


def _paint_badge(
    painter: QPainter, room: QRect, view: QWidget, session: Session, survey: Survey
) -> None:
    """Only what asks for a look is tinted."""
    text, level = describe.brief_standing(session, time.time()), api.session_level(session, survey)
    if level is not None:
        ink = theme.ink(level, view.palette())
        _paint_chip(painter, room, text, ink, theme.faded(ink, 0.1))
    elif text:
        painter.drawText(room, _MIDDLE | Qt.AlignmentFlag.AlignRight, text)
        room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(text) - 8)


def _paint_chip(painter: QPainter, room: QRect, text: str, ink: QColor, fill: QColor) -> None:
    """At the right of the room, which is then that much narrower."""
    chip = QRect(room)
    chip.setLeft(room.right() - painter.fontMetrics().horizontalAdvance(text) - 2 * _CHIP_PADDING)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(chip.adjusted(0, 1, 0, -1), 5, 5)
    painter.setPen(ink)
    painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, text)
    room.setRight(chip.left() - 6)


def _write(painter: QPainter, room: QRect, text: str) -> None:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
    painter.drawText(room, _MIDDLE | Qt.TextFlag.TextSingleLine, fitting)
