"""One quantity before and after, as two bars."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from reprieve.api import Level
from reprieve.ui import theme

_Align = Qt.AlignmentFlag


class Bars(QWidget):
    def __init__(self, heading: str, describe: Callable[[int], str]) -> None:
        super().__init__()
        self._heading, self._describe = heading, describe
        self.values: tuple[int, int] | None = None
        self._line = self.fontMetrics().height() + 5
        self.setFixedHeight(3 * self._line)
        self.setAccessibleName(heading)

    def compare(self, before: int, after: int) -> None:
        self.values = before, after
        self.setAccessibleDescription(
            f"Original: {self._describe(before)}. Copy: {self._describe(after)}."
        )
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, ink, line = QPainter(self), self.palette().text().color(), self._line
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        before, after = self.values or (0, 0)
        tone = theme.ink(Level.ATTENTION if after > before else Level.SAFE, self.palette())
        top = QRectF(0, 0, self.width(), line)
        painter.setFont(theme.font(self, bold=True))
        painter.drawText(top, _Align.AlignVCenter, self._heading)
        painter.setPen(tone)
        painter.drawText(top, _Align.AlignVCenter | _Align.AlignRight, _change(before, after))
        painter.setFont(self.font())
        left, right = map(
            self.fontMetrics().horizontalAdvance, ("Original   ", "  8,888,888 tokens")
        )
        rows = ("Original", before, theme.faded(ink, 0.35)), ("Copy", after, tone)
        for place, (name, value, colour) in enumerate(rows, 1):
            row = top.translated(0, place * line)
            painter.setPen(theme.faded(ink, 0.75))
            painter.drawText(row, _Align.AlignVCenter, name)
            figure = self._describe(value) if self.values else "…"
            painter.drawText(row, _Align.AlignVCenter | _Align.AlignRight, figure)
            track = QRectF(left, row.center().y() - 5, self.width() - left - right, 10)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.faded(ink, 0.08))
            painter.drawRoundedRect(track, 3, 3)
            track.setWidth(max(4, track.width() * value / max(before, after)) if value else 0)
            painter.setBrush(colour)
            painter.drawRoundedRect(track, 3, 3)


def _change(before: int, after: int) -> str:
    if not before or abs(after - before) < before / 100:
        return ""
    return f"{abs(after - before) * 100 // before:,}% {'more' if after > before else 'less'}"
