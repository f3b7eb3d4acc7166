"""A transcript in a window of its own."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QVBoxLayout, QWidget

from reprieve import api
from reprieve.api import Session
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs
from reprieve.ui.styling import style
from reprieve.ui.viewer import Viewer
from reprieve.ui.window.commands import Commands
from reprieve.ui.window.panel import Panel, Spot

_SIZE = QSize(1040, 760)

# These have no parent, so that they outlive the main window.
open_windows: set[QWidget] = set()


class _Own(QWidget):
    viewer: Viewer

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        style(self)
        close = QAction(self, shortcut=QKeySequence("Ctrl+W"))
        close.triggered.connect(self.close)
        self.addAction(close)

    def present(self, content: QWidget) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(content)
        self.resize(self.screen().availableSize().boundedTo(_SIZE))
        open_windows.add(self)
        self.show()
        self.viewer.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.viewer.clear()
        open_windows.discard(self)


class SessionWindow(_Own):
    def __init__(self, controller: Controller, session: Session, spot: Spot | None = None) -> None:
        super().__init__()
        self._controller, self._id = controller, session.id
        self.setWindowTitle(session.title)
        commands = Commands(controller, self)
        for action in (commands.read, commands.memory, commands.original):
            action.setVisible(False)
        self.panel = Panel(controller, commands)
        self.viewer = self.panel.viewer
        self.panel.show_sessions([session], spot)
        controller.reported.connect(self._refresh)
        self.present(self.panel)

    def _refresh(self) -> None:
        survey = self._controller.survey
        if fresh := [s for s in survey.with_lost if s.id == self._id] if survey else []:
            self.setWindowTitle(fresh[0].title)
            self.panel.show_sessions(fresh)


class FileWindow(_Own):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.setWindowTitle(path.name)
        self.viewer = Viewer()
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self.viewer.clear)
        self._jobs.run(
            lambda _: api.open_file(path), lambda found: self.viewer.show_transcript(*found)
        )
        self.present(self.viewer)
