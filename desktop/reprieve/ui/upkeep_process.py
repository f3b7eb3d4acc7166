"""Running syncs and the daily check when they are due, or when the user asks."""

import time

from PySide6.QtCore import QObject, Signal

from reprieve import words
from reprieve.api import Report
from reprieve.ui.child_process import ChildProcess

# Mirrors have their own back-off. This is for upkeep that fails before it gets that far.
_AFTER_FAILURE = 2 * words.MINUTE


class UpkeepProcess(QObject):
    changed = Signal()
    ended = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._child = ChildProcess(self)
        self._child.ended.connect(self._finish)
        self._not_before = 0.0
        self._is_wanted = False

    def is_running(self) -> bool:
        return self._child.is_running()

    def consider(self, report: Report) -> None:
        if report.needs_upkeep and not self.is_running() and time.monotonic() > self._not_before:
            self._child.start("run", "upkeep")
            self.changed.emit()

    def sync_now(self) -> None:
        self._is_wanted = self.is_running()
        if not self._is_wanted:
            self._child.start("mirror", "sync")
            self.changed.emit()

    def stop(self) -> None:
        self._child.stop()

    def _finish(self, problem: str) -> None:
        self._not_before = time.monotonic() + _AFTER_FAILURE if problem else 0
        if self._is_wanted:
            self.sync_now()
        self.changed.emit()
        self.ended.emit()
