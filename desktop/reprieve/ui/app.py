"""The running application: a tray, notifications, and a window that exists only while open."""

import gc
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import PySide6
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from reprieve import api
from reprieve.api import Session
from reprieve.ui import appearance
from reprieve.ui.controller import Controller
from reprieve.ui.indexer import Indexer
from reprieve.ui.notifier import Notifier
from reprieve.ui.result_dialogs import ResultDialogs
from reprieve.ui.tray import Tray

if TYPE_CHECKING:
    from reprieve.ui.window.main_window import Window


class App(QObject):
    def __init__(self) -> None:
        super().__init__()
        self.controller = controller = Controller(self)
        self.tray = Tray(controller, self)
        self.notifier = Notifier(controller, self)
        self.indexer = Indexer(controller)
        self.window: Window | None = None
        self._has_said_goodbye = False
        self._awaiting_tray = QTimer(self, interval=3000)
        self._awaiting_tray.timeout.connect(self._look_for_tray)
        self._shrinking = QTimer(self, singleShot=True, interval=1000)
        self._shrinking.timeout.connect(self._shrink)
        self.notifier.sent.connect(self._shrinking.start)
        controller.window_wanted.connect(self.show_window)
        controller.page_wanted.connect(lambda name: self.show_window().pages.tabs[name].click())
        controller.told.connect(self._tell)
        ResultDialogs(controller, lambda: QApplication.activeWindow() or self.window)

    def start(self, *, background: bool = False) -> None:
        appearance.Keeper(self.controller)
        self.controller.start()
        self.controller.dismiss_fault()
        self.controller.run(
            api.prepare_tray, lambda is_first: None if background else self._greet(is_first)
        )
        self.tray.show()
        if not QSystemTrayIcon.isSystemTrayAvailable():
            self._awaiting_tray.start()

    def _greet(self, is_first: bool) -> None:
        if not is_first:
            self._show_something()
            return

        from reprieve.ui.dialogs.welcome import WelcomeDialog

        dialog = WelcomeDialog(self.controller)
        dialog.finished.connect(self._welcomed)
        dialog.present()

    def _welcomed(self) -> None:
        self.controller.run(api.note_welcomed)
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
            self.tray = Tray(self.controller, self)
            self.tray.show()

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
