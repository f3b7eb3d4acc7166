"""A transcript in a window of its own."""

from pathlib import Path

from PySide6.QtGui import QCloseEvent

from reprieve import api
from reprieve.api import Session
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs
from reprieve.ui.toast import Toast
from reprieve.ui.viewer import Viewer
from reprieve.ui.widgets import SeparateWindow
from reprieve.ui.window.commands import Commands
from reprieve.ui.window.panel import Panel, StartingPoint


class SessionWindow(SeparateWindow):
    def __init__(
        self, controller: Controller, session: Session, start: StartingPoint | None = None
    ) -> None:
        super().__init__(session.title)
        self._controller, self._key = controller, session.key
        commands = Commands(controller, self)
        for action in (commands.read, commands.memory, commands.original):
            action.setVisible(False)
        self.panel = Panel(commands)
        self.panel.show_sessions([session], start)
        controller.reported.connect(self._refresh)
        controller.told.connect(self._tell)
        self.present(self.panel)
        self.panel.viewer.setFocus()

    def _tell(self, message: str) -> None:
        if self.isActiveWindow():
            Toast.of(self).say(message)

    def _refresh(self) -> None:
        survey = self._controller.survey
        for fresh in survey.by_id.get(self._key.id, ()) if survey else ():
            if fresh.key == self._key:
                self.setWindowTitle(fresh.title)
                self.panel.show_sessions([fresh])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.panel.save_place()
        self.panel.viewer.clear()
        super().closeEvent(event)


class FileWindow(SeparateWindow):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name)
        self.viewer = Viewer()
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self.viewer.clear)
        self._jobs.run(
            lambda _: api.open_file(path), lambda found: self.viewer.show_transcript(*found)
        )
        self.present(self.viewer)
        self.viewer.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.viewer.clear()
        super().closeEvent(event)
