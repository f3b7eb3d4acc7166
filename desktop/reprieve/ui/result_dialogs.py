"""Showing how a request turned out, whether or not a window is open.

Dialogs are loaded on first use, which keeps an idle tray small.
"""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog, QWidget

from reprieve import api
from reprieve.api import Session
from reprieve.ui.controller import Controller


class ResultDialogs(QObject):
    def __init__(self, controller: Controller, in_front: Callable[[], QWidget | None]) -> None:
        super().__init__(controller)
        self._controller, self._in_front = controller, in_front
        controller.failed.connect(self._show_failure)
        controller.restored.connect(self._show_restored)

    def _window(self) -> QWidget | None:
        """Never a dialog, which may be closing and would take its children with it."""
        window = self._in_front()
        while isinstance(window, QDialog):
            window = window.parentWidget()
        return window

    def _show_failure(self, message: str) -> None:
        from reprieve.ui.dialogs.base import Dialog

        dialog = Dialog("That did not fully work", self._window(), icon="attention")
        dialog.say(message)
        dialog.add_way_out("Close")
        dialog.present()

    def _show_restored(self, session: Session, restored: api.Restored, copy_title: str) -> None:
        from reprieve.ui.dialogs.restored import RestoredDialog

        RestoredDialog(self._controller, session, restored, copy_title, self._window()).present()
