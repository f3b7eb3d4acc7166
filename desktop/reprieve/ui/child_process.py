"""A command of Reprieve's in a process of its own, which keeps the tray small and smooth."""

import contextlib
import os
import sys

from PySide6.QtCore import QObject, QProcess, Signal

from reprieve import advice, api


class ChildProcess(QObject):
    ended = Signal(str)
    """With its last words if it failed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._process = QProcess(self)
        self._process.started.connect(self._lower_priority)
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

    def _finish(self, status: int) -> None:
        said = bytes(self._process.readAllStandardError().data()).decode(errors="replace")
        *_, last = advice.for_window(said).strip().split("\n")
        self.ended.emit((last or "It stopped.") if status else "")
