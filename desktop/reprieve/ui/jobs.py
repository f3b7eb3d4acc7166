"""Actions, run off the UI thread with their results brought back to it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from reprieve import api
from reprieve.api import Workspace
from reprieve.errors import ReprieveError, explain
from reprieve.ui.worker import Worker

Result = TypeVar("Result")


class Jobs(QObject):
    """One after another. A failure that the user can act on comes as `failed`."""

    failed = Signal(str)
    progressed = Signal(str, object, object)
    finished = Signal()
    crashed = Signal()
    """In place of all else, for a fault of Reprieve's own."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)
        self._worker.crashed.connect(self.crashed)
        self._round = 0

    def run(
        self, action: Callable[[Workspace], Result], then: Callable[[Result], object] | None = None
    ) -> None:
        round = self._round

        def progress(doing: str, done: int, total: int) -> None:
            if round != self._round:
                raise api.Interrupted
            self.progressed.emit(doing, done, total)

        def attempt() -> tuple[Result] | str:
            try:
                return (api.perform(action, progress),)
            except ReprieveError as error:
                return str(error)
            except OSError as error:
                return f"{explain(error)}. Check the drive, its free space and its permissions."

        def deliver(outcome: tuple[Result] | str) -> None:
            self.finished.emit()
            if isinstance(outcome, str):
                self.failed.emit(outcome)
            elif then:
                then(*outcome)

        self._worker.run(attempt, deliver)

    def run_instead(
        self, action: Callable[[Workspace], Result], then: Callable[[Result], object]
    ) -> None:
        """Run it in place of whatever was asked for before."""
        self.cancel()
        self.run(action, then)

    def cancel(self) -> None:
        """A running action stops at its next progress report, and no result arrives."""
        self._round += 1
        self._worker.forget()

    def wait(self) -> None:
        self._worker.wait()

    def is_idle(self) -> bool:
        return self._worker.is_idle()
