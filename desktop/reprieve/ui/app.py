"""The running application: a tray, notifications, and a window that exists only while open."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import PySide6
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from reprieve import api
from reprieve.api import Session
from reprieve.ui import appearance, dock
from reprieve.ui.controller import Controller
from reprieve.ui.indexer import Indexer
from reprieve.ui.notifier import Notifier
from reprieve.ui.result_dialogs import ResultDialogs
from reprieve.ui.tray import Tray

if TYPE_CHECKING:
    from reprieve.ui.window.main_window import Window


class App(QObject):
    done = Signal()
    """The user has quit."""

    def __init__(self) -> None:
        super().__init__()
        self.controller = controller = Controller(self)
        self._may_greet = self._is_welcoming = False
        self.tray = Tray(controller, self._is_greeting, self)
        self.notifier = Notifier(controller, self._is_greeting, self)
        self.indexer = Indexer(controller)
        self.window: Window | None = None
        self._has_said_goodbye = False
        self._awaiting_tray = QTimer(self, interval=3000)
        self._awaiting_tray.timeout.connect(self._look_for_tray)
        self._shrinking = QTimer(self, singleShot=True, interval=1000)
        self._shrinking.timeout.connect(self._shrink)
        self.notifier.sent.connect(self._shrinking.start)
        self.notifier.unheard.connect(lambda r: self.tray.showMessage(r.headline, r.detail))
        controller.window_wanted.connect(self.show_window)
        controller.page_wanted.connect(lambda name: self.show_window().pages.tabs[name].click())
        controller.doctor_wanted.connect(self._check_computer)
        controller.quit_wanted.connect(self._offer_to_quit)
        controller.told.connect(self._tell)
        ResultDialogs(controller, lambda: QApplication.activeWindow() or self.window)

    def start(self, *, background: bool = False) -> None:
        self._may_greet = not background
        appearance.Keeper(self.controller)
        self.controller.start()
        self.controller.dismiss_fault()
        self.controller.run(api.is_first_run, None if background else self._greet)
        self.controller.run(api.prepare_tray)
        self.tray.show()
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self._awaiting_tray.start()

    def _is_greeting(self) -> bool:
        """Whether the welcome is open, or the job that may open it is still running."""
        return self._is_welcoming or (self._may_greet and not self.controller.is_idle())

    def _greet(self, is_first: bool) -> None:
        self._may_greet, self._is_welcoming = False, is_first
        if not is_first:
            self._show_something()
            return

        from reprieve.ui.dialogs.welcome import WelcomeDialog

        dialog = WelcomeDialog(self.controller)
        dialog.finished.connect(self._welcomed)
        dialog.present()

    def _welcomed(self) -> None:
        self.controller.run(api.note_welcomed)
        self._is_welcoming = False
        self._show_something()
        self._shrinking.start()

    def _show_something(self) -> None:
        if not QSystemTrayIcon.isSystemTrayAvailable() and not self._has_said_goodbye:
            self.show_window()

    def _look_for_tray(self) -> None:
        """At login the panel may come after us, and an icon keeps the protocol it began with."""
        if QSystemTrayIcon.isSystemTrayAvailable():
            self._awaiting_tray.stop()
            self.tray.hide()
            self.tray.menu.deleteLater()
            self.tray.deleteLater()
            self.tray = Tray(self.controller, self._is_greeting, self)
            self.tray.show()

    def _check_computer(self) -> None:
        from reprieve.ui.doctor.dialog import DoctorDialog

        DoctorDialog(self.notifier, self.window).present()

    def _offer_to_quit(self) -> None:
        if (eraser := self.controller.eraser).is_running:
            eraser.ended.connect(self._offer_to_quit, Qt.ConnectionType.SingleShotConnection)
            return
        report = self.controller.report
        found = report.survey if report else None
        if (
            report
            and found
            and (warning := api.quitting_warning(found, report.health, report.jobs))
        ):
            from reprieve.ui.dialogs.quitting import offer_to_quit

            offer_to_quit(self.controller, warning, self.done.emit)
        else:
            self.done.emit()

    def stop(self) -> None:
        self._has_said_goodbye = True
        if self.window:
            self.window.close()
        self.tray.hide()
        self.indexer.stop()
        self.controller.stop()
        self.notifier.close()

    def show_window(self, sessions: Sequence[Session] = ()) -> "Window":
        from reprieve.ui.window.main_window import Window

        if not self.window:
            dock.set_shown(True)
            self.window = Window(self.controller, self.indexer)
            self.indexer.set_watched(True)
            self.window.closed.connect(self._window_closed)
        self.window.present(sessions)
        return self.window

    def _window_closed(self) -> None:
        self.window = None
        self.indexer.set_watched(False)
        self._shrinking.start()
        if not QSystemTrayIcon.isSystemTrayAvailable() and not self._has_said_goodbye:
            self._has_said_goodbye = True
            self.notifier.say("Reprieve is still running", "Start it again to see its window.")

    def _tell(self, message: str) -> None:
        """Good news needs no notification: the icon shows it."""
        if self.window:
            self.window.tell(message)

    def _shrink(self) -> None:
        if not self.window:
            gc.collect()
            api.give_back_memory()
            # Starting, and a window, touch much of Qt's code that an idle tray has no use for.
            api.evict_code(Path(PySide6.__file__).resolve().parent)
