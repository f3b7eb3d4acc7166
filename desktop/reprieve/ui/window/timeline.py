"""A small picture of messages by day. A click or a drag on it filters by date."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from reprieve import api, words
from reprieve.api import Session
from reprieve.ui import theme

_BARS = 28
_NARROWEST_BAR = 4
_SHORTEST_SPAN = 30
_Align = Qt.AlignmentFlag


class Timeline(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.days: range | None = None
        self._messages: Counter[int] = Counter()
        self._anchor = 0
        self._hovered: range | None = None
        self._before_press: range | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Activity by day")
        self.setToolTip("Click a day, or drag across several")
        self.setAccessibleDescription("Left and Right choose days, and Escape shows all again.")

    def show_sessions(self, sessions: Sequence[Session]) -> None:
        self._messages = Counter()
        for session in sessions:
            for slot, messages in session.summary.activity:
                self._messages[api.local_day(slot)] += messages
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, _BARS + self.fontMetrics().height() + 6)

    def choose(self, days: range | None) -> None:
        if days != self.days:
            self.days = days
            self.setAccessibleName(self.caption() if days else "Activity by day")
            self.update()
            self.changed.emit()

    def bars(self) -> list[range]:
        """One a day, or one for several days where there are too many to draw."""
        last = max([api.local_day(time.time()), *self._messages])
        first = min([last - _SHORTEST_SPAN + 1, *self._messages])
        step = math.ceil((last + 1 - first) / max(1, self.width() // _NARROWEST_BAR))
        return [range(day, min(day + step, last + 1)) for day in range(first, last + 1, step)]

    def _count(self, days: range) -> int:
        return sum(messages for day, messages in self._messages.items() if day in days)

    def _bar_at(self, event: QMouseEvent) -> range:
        bars = self.bars()
        return bars[
            min(len(bars) - 1, max(0, int(event.position().x() * len(bars) / self.width())))
        ]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        bar = self._bar_at(event)
        self._anchor, self._before_press = bar.start, self.days
        self.choose(bar)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hovered = bar = self._bar_at(event)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.choose(range(min(self._anchor, bar.start), max(self._anchor + len(bar), bar.stop)))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._before_press and self.days == self._bar_at(event):
            self.choose(None)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        busy, chosen = [bar for bar in self.bars() if self._count(bar)], self.days
        if event.key() == Qt.Key.Key_Left:
            bar = next((b for b in reversed(busy) if not chosen or b.start < chosen.start), chosen)
        elif event.key() == Qt.Key.Key_Right:
            bar = next((b for b in busy if not chosen or b.stop > chosen.stop), chosen)
        elif event.key() == Qt.Key.Key_Escape:
            bar = None
        else:
            super().keyPressEvent(event)
            return
        if bar and chosen and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            bar = range(min(bar.start, chosen.start), max(bar.stop, chosen.stop))
        self.choose(bar)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, ink = QPainter(self), self.palette().text().color()
        bars = self.bars()
        counts = [sum(self._messages[day] for day in bar) for bar in bars]
        width, most = self.width() / len(bars), max(1, *counts)
        for place, (bar, count) in enumerate(zip(bars, counts, strict=True)):
            is_in = not self.days or (bar.start < self.days.stop and bar.stop > self.days.start)
            if (self.days and is_in) or bar == self._hovered:
                painter.fillRect(
                    QRectF(place * width, 0, width, _BARS), theme.faded(theme.ACCENT, 0.14)
                )
            # By square root, or one long day would flatten all the others.
            height = max(3, round(_BARS * math.sqrt(count / most))) if count else 0
            colour = theme.faded(theme.ACCENT, 0.85) if is_in else theme.faded(ink, 0.25)
            painter.fillRect(QRectF(place * width, _BARS - height, width - 1, height), colour)
        baseline = theme.ACCENT if self.hasFocus() else theme.faded(ink, 0.18)
        painter.fillRect(0, _BARS, self.width(), 1, baseline)

        captions = QRect(0, _BARS + 3, self.width(), self.height() - _BARS - 3)
        painter.setFont(theme.font(self, scale=0.88))
        if caption := self.caption():
            painter.setPen(ink)
            painter.drawText(captions, _Align.AlignHCenter, caption)
            return
        painter.setPen(theme.faded(ink, 0.66))
        painter.drawText(captions, _Align.AlignLeft, _date(bars[0].start))
        painter.drawText(captions, _Align.AlignRight, _date(bars[-1][-1]))

    def caption(self) -> str:
        if not (days := self.days or self._hovered):
            return ""
        span = _date(days.start) + (f" to {_date(days[-1])}" if len(days) > 1 else "")
        return f"{span} · {words.count(self._count(days), 'message')}"


def _date(ordinal: int) -> str:
    day = date.fromordinal(ordinal)
    return f"{day.day} {day:%b %Y}"
