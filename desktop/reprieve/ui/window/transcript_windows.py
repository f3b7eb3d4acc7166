"""A transcript in a window of its own."""

from pathlib import Path

from PySide6.QtGui import QCloseEvent

from reprieve import api
from reprieve.api import Session
from reprieve.ui.controller import Controller
from reprieve.ui.erase.dialog import EraseDialog
from reprieve.ui.eraser import Eraser
from reprieve.ui.jobs import Jobs
from reprieve.ui.separate_window import SeparateWindow
from reprieve.ui.toast import Toast
from reprieve.ui.viewer import Viewer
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
        self.panel = Panel(commands, controller.eraser)
        self.panel.show_sessions([session], start)
        controller.reported.connect(self._refresh)
        controller.eraser.erased.connect(self._close_if_gone)
        controller.told.connect(self._tell)
        self.present(self.panel)
        self.panel.viewer.setFocus()

    def _tell(self, message: str) -> None:
        if self.isActiveWindow():
            Toast.of(self).say(message)

    def _close_if_gone(self) -> None:
        survey = self._controller.survey
        if not survey or any(session.key == self._key for session in survey.with_lost):
            return
        self.setWindowTitle("Erased")
        self.panel.show_sessions([])
        self.panel.viewer.clear("This session was erased")
        if dialog := self.findChild(EraseDialog):  # It would close with this window, unread.
            dialog.finished.connect(self.close)
        else:
            self.close()

    def _refresh(self) -> None:
        survey = self._controller.survey
        for fresh in survey.by_id.get(self._key.id, survey.lost) if survey else ():
            if fresh.key == self._key:
                self.setWindowTitle(fresh.title)
                self.panel.show_sessions([fresh])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.panel.save_place()
        self.panel.viewer.clear()
        super().closeEvent(event)


class FileWindow(SeparateWindow):
    def __init__(self, path: Path, eraser: Eraser | None = None) -> None:
        super().__init__(path.name)
        self.viewer = Viewer()
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self.viewer.clear)
        self._path = path
        if eraser:  # It may be a client's own file.
            eraser.began.connect(self.viewer.forget)
            eraser.erased.connect(self._read)
        self._read()
        self.present(self.viewer)
        self.viewer.setFocus()

    def _read(self) -> None:
        path = self._path
        self.viewer.forget()
        self._jobs.run_instead(
            lambda _: api.open_file(path), lambda found: self.viewer.show_transcript(*found)
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.viewer.clear()
        super().closeEvent(event)
