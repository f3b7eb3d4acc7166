"""What the pointer and the keyboard do on the canvas."""

from bisect import bisect_left, bisect_right

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QDesktopServices,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from reprieve import api
from reprieve.api import Entry, Kind
from reprieve.ui import appearance
from reprieve.ui.escaping import tip
from reprieve.ui.viewer.canvas import Action, Canvas
from reprieve.ui.viewer.column import Top
from reprieve.ui.viewer.rows import Row, RowRole, can_unfold
from reprieve.ui.viewer.selection import END, Selection, Spot, written

_NOTCH = 120  # Of a wheel, in Qt's eighths of a degree.
_SEEN_RAW = (Kind.BOOKKEEPING, Kind.DAMAGE)
_BAR_KEYS = {
    Qt.Key.Key_Down: Action.SliderSingleStepAdd,
    Qt.Key.Key_Up: Action.SliderSingleStepSub,
    Qt.Key.Key_PageDown: Action.SliderPageStepAdd,
    Qt.Key.Key_PageUp: Action.SliderPageStepSub,
    Qt.Key.Key_Space: Action.SliderPageStepAdd,
}


class Page(Canvas):
    # Each carries an `Entry`.
    toggled = Signal(object)
    subagent_wanted = Signal(object)
    raw_wanted = Signal(object)
    menu_wanted = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self._pointer = QPointF()
        self._pressed: QPointF | None = None  # Until the press turns into a drag.
        self._dragging = False
        self._zoom_turn = 0
        self._drag_timer = QTimer(self, interval=30)
        self._drag_timer.timeout.connect(self._drag)
        self.viewport().setMouseTracking(True)
        self.setAccessibleName("Transcript")
        self.setAccessibleDescription("J and K read the next and previous part. Enter unfolds it.")

    def has_selection(self) -> bool:
        return self.selection is not None and not self.selection.is_empty()

    def selected_text(self) -> str:
        return self.selection.text(self.column) if self.selection else ""

    def copy(self) -> None:
        if self.has_selection():
            QApplication.clipboard().setText(self.selected_text())

    def select_all(self) -> None:
        if self.sheet.rows:
            self.selection = Selection(Spot(0, 0), Spot(len(self.sheet.rows) - 1, END))
            self.viewport().update()

    def chosen_entries(self) -> list[Entry]:
        """Those that the selection touches, or else the one last clicked or stepped to."""
        if self.selection and self.has_selection():
            return self.selection.entries(self.sheet)
        return [self.sheet.rows[self._current_row()].entry] if self.sheet.rows else []

    def step_landmark(self, direction: int) -> None:
        landmarks, top = self.sheet.landmarks, self.column.top
        if direction > 0:
            at = bisect_right(landmarks, top.row)
        else:
            at = bisect_left(landmarks, top.row + bool(top.pixels)) - 1
        if 0 <= at < len(landmarks):
            self.go(Top(landmarks[at]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.keyCombination().key()
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.select_all()
        elif key == Qt.Key.Key_Space and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.verticalScrollBar().triggerAction(Action.SliderPageStepSub)
        elif key in _BAR_KEYS:
            self.verticalScrollBar().triggerAction(_BAR_KEYS[key])
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.go(Top() if key == Qt.Key.Key_Home else self.column.end())
        elif key in (Qt.Key.Key_J, Qt.Key.Key_K) and self.sheet.rows:
            self._step_row(1 if key == Qt.Key.Key_J else -1)
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.sheet.rows:
            self._activate(self.sheet.rows[self._current_row()])
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta().y()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_turn += turn
            if steps := int(self._zoom_turn / _NOTCH):
                self._zoom_turn = 0
                appearance.current().step_size(steps)
        else:
            notch = QApplication.wheelScrollLines() * self.column.theme.units(1.3)
            self.scroll_by(-(event.pixelDelta().y() or round(turn / _NOTCH * notch)))
            self._hover(event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or not self.sheet.rows:
            return
        spot = self._spot_at(event.position())
        extending = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        anchor = self.selection.anchor if extending and self.selection else spot
        self.selection, self.current = Selection(anchor, spot), None
        self._pressed = None if extending else event.position()
        self._dragging = True
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if not self._dragging:
            self._hover(self._pointer)
        elif self._pressed is None or (
            self._pointer - self._pressed
        ).manhattanLength() > self.column.theme.units(0.25):
            self._pressed = None
            self._drag_timer.start()
            self._drag()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._pressed, self._dragging = self._pressed is not None, None, False
        self._drag_timer.stop()
        if clicked and (row := self._row_at(event.position())) is not None:
            if link := self._link_at(event.position()):
                QDesktopServices.openUrl(QUrl(link))
            elif _is_clickable(self.sheet.rows[row]):
                self._activate(self.sheet.rows[row])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position())
        if row is not None and not _is_clickable(self.sheet.rows[row]):
            position = self._spot_at(event.position()).position
            start, end = self.column.block(row).text.word_at(position)
            self.selection = Selection(Spot(row, start), Spot(row, end))
            self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.sheet.rows:
            return
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.current = self.sheet.rows[self._spot_at(QPointF(event.pos())).row].address
        self.menu_wanted.emit(self.sheet.rows[self._current_row()].entry, event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self.lit = None
        self.viewport().update()

    def _activate(self, row: Row) -> None:
        if row.role is RowRole.SUBAGENT:
            self.subagent_wanted.emit(row.entry)
        elif can_unfold(row.entry):
            self.toggled.emit(row.entry)
        elif _is_clickable(row):
            self.raw_wanted.emit(row.entry)

    def _current_row(self) -> int:
        if self.current:
            return self.sheet.place(self.current)
        return self.selection.head.row if self.selection else self.column.top.row

    def _step_row(self, direction: int) -> None:
        at = self._current_row()
        if self.current and any(at == shown for shown, _, _ in self.column.in_sight()):
            at = max(0, min(at + direction, len(self.sheet.rows) - 1))
        else:
            at = self.column.top.row
        row = self.sheet.rows[at]
        self.current = row.address
        self.bring_into_sight(at)
        words = written(row)
        if row.role is RowRole.LINE and can_unfold(row.entry):
            words += ", unfolded" if row.unfolded else ", folded"
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, words))

    def _drag(self) -> None:
        """Runs on while the pointer rests past an edge, to scroll the selection along."""
        y = round(self._pointer.y())
        if beyond := min(y, 0) or max(y - self.column.height, 0):
            self.scroll_by(beyond)
        if self.selection:
            self.selection = self.selection._replace(head=self._spot_at(self._pointer))
            self.viewport().update()

    def _hover(self, point: QPointF) -> None:
        row, link = self._row_at(point), self._link_at(point)
        lit = row if row is not None and _is_clickable(self.sheet.rows[row]) else None
        if lit != self.lit:
            self.lit = lit
            self.viewport().update()
        hand = bool(link) or lit is not None
        shape = Qt.CursorShape.PointingHandCursor if hand else Qt.CursorShape.IBeamCursor
        self.viewport().setCursor(shape)
        self.viewport().setToolTip(link and tip(link[:300]))

    def _locate(self, point: QPointF) -> tuple[int, QPointF]:
        """The nearest row in sight, and the point as its text sees it."""
        shown = list(self.column.in_sight())
        reaching = ((at, y, block) for at, y, block in shown if point.y() < y + block.height)
        at, y, block = next(reaching, shown[-1])
        return at, point - QPointF(self.left_edge(), y) - block.corner

    def _spot_at(self, point: QPointF) -> Spot:
        at, inside = self._locate(point)
        text = self.column.block(at).text
        return Spot(
            at, text.length() if inside.y() > text.size().height() else text.position_at(inside)
        )

    def _row_at(self, point: QPointF) -> int | None:
        if not self.sheet.rows:
            return None
        at, inside = self._locate(point)
        block = self.column.block(at)
        return (
            at if QRectF(0, 0, block.width, block.height).contains(inside + block.corner) else None
        )

    def _link_at(self, point: QPointF) -> str:
        if not self.sheet.rows:
            return ""
        at, inside = self._locate(point)
        link = self.column.block(at).text.documentLayout().anchorAt(inside)
        return link if api.is_safe_link(link) else ""


def _is_clickable(row: Row) -> bool:
    if row.role is RowRole.LINE:
        return can_unfold(row.entry) or (row.entry.kind in _SEEN_RAW and bool(row.entry.origins))
    return row.role is RowRole.SUBAGENT
