"""The resume command, with Copy and Open in terminal."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from reprieve import api, words
from reprieve.ui import theme, widgets


class ResumeBar(QWidget):
    def __init__(self, open_in_terminal: Callable[[api.Command], None]) -> None:
        super().__init__()
        self._resume: api.Resume | None = None
        self._command: api.Command | None = None
        self.pin = QCheckBox("Same model")
        self.pin.setToolTip("Resume with the model that wrote this session")
        self.pin.toggled.connect(lambda: self.offer(self._resume))
        self.text = widgets.named("Resume command", QLineEdit(readOnly=True))
        theme.use_mono(self.text)
        self.copy = widgets.button("Copy", self._copy)
        self.copy.setMinimumWidth(self.fontMetrics().horizontalAdvance("Copied") + 28)
        self.terminal = widgets.button(
            "Open in terminal", lambda: open_in_terminal(self._command) if self._command else None
        )
        self.setLayout(widgets.row(self.text, self.pin, self.copy, self.terminal))

    def offer(self, resume: api.Resume | None) -> None:
        self._resume = resume
        self.setHidden(resume is None)
        self.pin.setVisible(bool(resume and resume.pinned))
        command = resume and ((self.pin.isChecked() and resume.pinned) or resume.command)
        if command and command != self._command:
            self.text.setText(words.storable(command.text()))
            self.text.setToolTip(widgets.tip(self.text.text()))
            self.text.setCursorPosition(0)
        self._command = command

    def _copy(self) -> None:
        if self._command:
            QGuiApplication.clipboard().setText(words.storable(self._command.text()))
            self.copy.setText("Copied")
            QTimer.singleShot(1500, self, lambda: self.copy.setText("Copy"))
