"""Asks what to find, and steps through the matches."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QLineEdit, QToolButton, QWidget

from reprieve.ui import widgets
from reprieve.ui.viewer.matches import MAX_MATCHES, MAX_QUERY, TextMatch

_TYPING_PAUSE_MS = 150


class FindBar(QWidget):
    asked = Signal(str)
    chosen = Signal(object)  # A `TextMatch`.
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._matches: list[TextMatch] = []
        self._at = 0
        self.field = widgets.named(
            "Find in this session",
            QLineEdit(placeholderText="Find in this session", maxLength=MAX_QUERY),
        )
        self.tally = QLabel()
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._ask)
        self.field.textChanged.connect(lambda: self._pause.start())

        self.setLayout(layout := widgets.row(self.field, self.tally, grow=self.field))
        layout.setContentsMargins(8, 4, 4, 4)
        for text, slot in (
            ("Previous", self.previous),
            ("Next", self.next),
            ("Done", self.dismiss),
        ):
            button = QToolButton(autoRaise=True)
            button.setText(text)
            button.clicked.connect(slot)
            layout.addWidget(button)
        self.hide()

    def summon(self) -> None:
        if self.isHidden():
            self.show()
            self._ask()
        self.field.setFocus()
        self.field.selectAll()

    def dismiss(self) -> None:
        self.reset()
        self.closed.emit()

    def reset(self) -> None:
        self._pause.stop()
        self._matches = []
        self.hide()

    def query(self) -> str:
        return "" if self.isHidden() else self.field.text()

    def set_matches(self, matches: list[TextMatch], start: int | None) -> None:
        """Go to the match at `start`, or with None keep to the present one without moving."""
        present = self._matches[self._at] if self._matches else None
        self._matches = matches
        if start is None:
            self._at = matches.index(present) if present and present in matches else 0
            self._count()
        else:
            self._choose(start)

    def next(self) -> None:
        self._choose(self._at + 1)

    def previous(self) -> None:
        self._choose(self._at - 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            event.ignore()
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.previous()
        else:
            self.next()

    def _ask(self) -> None:
        self.asked.emit(self.query())

    def _choose(self, at: int) -> None:
        if self._matches:
            self._at = at % len(self._matches)
            self.chosen.emit(self._matches[self._at])
        self._count()

    def _count(self) -> None:
        if self._matches:
            more = "+" if len(self._matches) == MAX_MATCHES else ""
            self.tally.setText(f"{self._at + 1:,} of {len(self._matches):,}{more}")
        else:
            self.tally.setText("No matches" if self.query().strip() else "")
