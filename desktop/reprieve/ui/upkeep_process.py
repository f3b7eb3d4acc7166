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
        self._wanted: tuple[str, ...] = ()
        """The command that waits for the running one to end."""

    def is_running(self) -> bool:
        return self._child.is_running()

    def consider(self, report: Report) -> None:
        if report.needs_upkeep and not self.is_running() and time.monotonic() > self._not_before:
            self._child.start("run", "upkeep")
            self.changed.emit()

    def sync_now(self) -> None:
        self._run(self._wanted or ("mirror", "sync"))

    def check_mirrors(self) -> None:
        """A sync that also reads all of each mirror back, and replaces what is damaged."""
        self._run(("mirror", "sync", "--check"))

    def _run(self, command: tuple[str, ...]) -> None:
        self._wanted = command if self.is_running() else ()
        if not self._wanted:
            self._child.start(*command)
            self.changed.emit()

    def stop(self) -> None:
        self._child.stop()

    def _finish(self, problem: str) -> None:
        self._not_before = time.monotonic() + _AFTER_FAILURE if problem else 0
        if self._wanted:
            self._run(self._wanted)
        self.changed.emit()
        self.ended.emit()
