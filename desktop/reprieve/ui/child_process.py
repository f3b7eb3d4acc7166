"""A command of Reprieve's in a process of its own, which keeps the tray small and smooth."""

import contextlib
import os
import sys

from PySide6.QtCore import QObject, QProcess, Qt, Signal

from reprieve import advice, api


class ChildProcess(QObject):
    ended = Signal(str)
    """With its last words if it failed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.started.connect(self._lower_priority)
        # Queued, or `ended` could come before `start` has returned.
        self._process.errorOccurred.connect(self._fail, Qt.ConnectionType.QueuedConnection)
        self._process.finished.connect(self._finish)

    def is_running(self) -> bool:
        return self._process.state() is not QProcess.ProcessState.NotRunning

    def start(self, *command: str) -> None:
        program, *arguments = api.own_command()
        self._process.start(program, [*arguments, *command])

    def abandon(self) -> None:
        """End it without a word. It can be started again."""
        self.stop()
        self._process.finished.connect(self._finish)

    def stop(self) -> None:
        self._process.finished.disconnect(self._finish)
        self._process.kill()  # What it has done stays done.
        self._process.waitForFinished()

    def _lower_priority(self) -> None:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self._process.processId(), 10)

    def _fail(self, error: QProcess.ProcessError) -> None:
        """Qt sends no `finished` for a program that never ran, as after an update has moved it."""
        if error is QProcess.ProcessError.FailedToStart:
            self.ended.emit("Work in the background could not be started. Start Reprieve again.")

    def _finish(self, status: int) -> None:
        said = bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        *_, last = advice.for_window(said).strip().split("\n")
        self.ended.emit((last or "It stopped.") if status else "")
