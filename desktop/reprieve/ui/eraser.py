"""Running an erase to its end, and telling all that shows archived text when to let go of it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from reprieve import api
from reprieve.api import ReasonKind, Report, Workspace
from reprieve.ui.jobs import Jobs

Result = TypeVar("Result")


class Eraser(QObject):
    began = Signal(object)
    """With the preview of what is about to go."""
    ended = Signal()
    erased = Signal()
    """This process or another may have erased something, and the newest report is from since."""

    def __init__(self, monitor: "api.Monitor", parent: QObject) -> None:
        super().__init__(parent)
        self._monitor = monitor
        self._running: list[Jobs] = []
        self._erases: int | None = None
        self._was_unfinished = False
        self.is_outdated = False
        """From `began` until `erased`. Nothing should be read by a report of that time."""

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    def run(
        self,
        preview: "api.ErasePreview",
        action: Callable[[Workspace], Result],
        then: Callable[[Result], object],
    ) -> Jobs:
        """It cannot be cancelled, and outlives whoever asked. The jobs tell how it goes."""
        monitor, jobs = self._monitor, Jobs(self)

        def between_passes(workspace: Workspace) -> Result:
            with monitor.held():
                return action(workspace)

        def end() -> None:
            self._running.remove(jobs)
            jobs.deleteLater()
            monitor.look()  # A report that came before this moment was passed over.
            self.ended.emit()

        self._running.append(jobs)
        self.is_outdated = True
        self.began.emit(preview)
        jobs.finished.connect(end)
        jobs.crashed.connect(end)
        jobs.run(between_passes, then)
        return jobs

    def wait(self) -> None:
        for jobs in self._running:
            jobs.wait()

    def take_report(self, report: Report) -> None:
        if self._running:
            return
        is_unfinished = bool(report.health.reason(ReasonKind.ERASE_UNFINISHED))
        is_new = self._erases not in (None, report.erases)
        self._erases = report.erases
        if self.is_outdated or is_new or (self._was_unfinished and not is_unfinished):
            self.is_outdated, self._was_unfinished = False, is_unfinished
            self.erased.emit()
