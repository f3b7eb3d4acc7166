"""The resume command, with Copy and Open in terminal."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QWidget

from reprieve import api, words
from reprieve.ui import look


class ResumeBar(QWidget):
    def __init__(self, open_in_terminal: Callable[[api.Command], None]) -> None:
        super().__init__()
        self._resume: api.Resume | None = None
        self._command: api.Command | None = None
        self.pin = QCheckBox("Same model")
        self.pin.setToolTip("Resume with the model that wrote this session")
        self.pin.toggled.connect(lambda: self.offer(self._resume))
        self.text = QLineEdit(readOnly=True)
        self.text.setAccessibleName("Resume command")
        mono = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        mono.setPointSizeF(self.font().pointSizeF() * 0.95)
        self.text.setFont(mono)
        self.copy = QPushButton("Copy", autoDefault=False)
        self.copy.clicked.connect(self._copy)
        self.copy.setMinimumWidth(self.fontMetrics().horizontalAdvance("Copied") + 28)
        self.terminal = QPushButton("Open in terminal", autoDefault=False)
        self.terminal.clicked.connect(lambda: self._command and open_in_terminal(self._command))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(6)
        for widget in (self.text, self.pin, self.copy, self.terminal):
            layout.addWidget(widget)

    def offer(self, resume: api.Resume | None) -> None:
        self._resume = resume
        self.setHidden(resume is None)
        self.pin.setVisible(bool(resume and resume.pinned))
        command = resume and ((self.pin.isChecked() and resume.pinned) or resume.command)
        if command and command != self._command:
            self.text.setText(words.storable(command.text()))
            self.text.setToolTip(look.tip(self.text.text()))
            self.text.setCursorPosition(0)
        self._command = command

    def _copy(self) -> None:
        if self._command:
            QGuiApplication.clipboard().setText(words.storable(self._command.text()))
            self.copy.setText("Copied")
            QTimer.singleShot(1500, self, lambda: self.copy.setText("Copy"))
