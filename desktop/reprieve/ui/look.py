"""Colours and labels that every part of the interface shares."""

import html
import zlib
from collections.abc import Callable

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPalette
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from reprieve.api import Level

ACCENT = QColor("#2f7fe0")

# For light and for dark backgrounds. Each has a contrast of 4.5 or more as text.
_INKS = {
    Level.SAFE: ("#0b7a59", "#4fd1a5"),
    Level.ATTENTION: ("#9a5b00", "#f5b544"),
    Level.DANGER: ("#c22a2a", "#ff8a80"),
}


def is_dark(palette: QPalette) -> bool:
    return palette.base().color().lightness() < palette.text().color().lightness()


def ink(level: Level, palette: QPalette) -> QColor:
    return QColor(_INKS[level][is_dark(palette)])


def colour_of(label: str) -> QColor:
    """The same for a label wherever it appears."""
    return QColor.fromHsl(zlib.crc32(label.casefold().encode()) % 360, 170, 128)


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def label(text: str = "", *, scale: float = 1, bold: bool = False, wrap: bool = True) -> QLabel:
    """A label that never takes its text for markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setFont(font(made, scale=scale, bold=bold))
    return made


def quiet_label(text: str = "", *, wrap: bool = True) -> QLabel:
    made = label(text, wrap=wrap)
    made.setProperty("quiet", True)
    return made


def rule() -> QFrame:
    made = QFrame()
    made.setProperty("rule", True)
    return made


def toggle(text: str = "") -> QPushButton:
    made = QPushButton(text, flat=True)
    made.setCheckable(True)
    return made


def font(widget: QWidget, *, scale: float = 1, bold: bool = False) -> QFont:
    made = QFont(widget.font())
    made.setPointSizeF(made.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def tip(text: str) -> str:
    """Tooltips guess whether they are markup, so they are always given as escaped markup."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def paint_placeholder(widget: QWidget, heading: str, advice: str) -> None:
    painter, ink = QPainter(widget), widget.palette().text().color()
    middle, width = widget.height() * 2 // 5, min(380, widget.width() - 40)
    left, centred = (widget.width() - width) // 2, Qt.AlignmentFlag.AlignHCenter
    painter.setPen(faded(ink, 0.66))
    flags = centred | Qt.TextFlag.TextWordWrap
    painter.drawText(QRect(left, middle + 8, width, middle), flags, advice)
    painter.setPen(ink)
    painter.setFont(font(widget, scale=1.15, bold=True))
    painter.drawText(QRect(left, 0, width, middle), flags | Qt.AlignmentFlag.AlignBottom, heading)


def stack(page: QWidget, *parts: QWidget) -> QWidget:
    """Lay parts edge to edge down a page of paper. The last takes the spare room."""
    page.setProperty("paper", True)
    page.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    layout = QVBoxLayout(page)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for part in parts:
        layout.addWidget(part, int(part is parts[-1]))
    return page


def section(column: QVBoxLayout, heading: str, about: str = "") -> None:
    column.addSpacing(20 * (not column.isEmpty()))
    column.addWidget(label(heading, scale=1.15, bold=True))
    if about:
        column.addWidget(quiet_label(about))


def row(*parts: QWidget | tuple[str, Callable[[], object]]) -> QHBoxLayout:
    """Side by side from the left. A text with an action makes a button."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addWidget(part if isinstance(part, QWidget) else button(*part))
    layout.addStretch()
    return layout


def button(text: str, act: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: act())
    return made


def column_in(area: QScrollArea) -> QVBoxLayout:
    """Makes it a page of one column, no wider than reads well."""
    column = QVBoxLayout(body := QWidget())
    body.setMaximumWidth(820)
    column.setContentsMargins(20, 20, 20, 20)
    column.setSpacing(8)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(body)
    for part in (area, body):
        part.setProperty("paper", True)
    return column


def side_by_side(left: QWidget, right: QWidget, percent: int) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(left)
    splitter.addWidget(right)
    splitter.setSizes([percent * 100, (100 - percent) * 100])
    return splitter
