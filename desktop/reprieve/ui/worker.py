"""Runs jobs off the UI thread, in order, and brings their results back to it."""

import contextlib
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

T = TypeVar("T")


class Worker(QObject):
    """Its thread ends when it is deleted."""

    crashed = Signal()
    """A job raised, so its result never comes. The exception is raised on this thread next."""
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Drawing hands Python's lock to a busy job many times, and by default waits 5 ms for each.
        sys.setswitchinterval(0.001)
        self._pool = pool = ThreadPoolExecutor(1, "background")
        # Callbacks stay on this side, so that the other thread never holds a widget.
        self._waiting: dict[Future[Any], Callable[[Any], object]] = {}
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.destroyed.connect(lambda: pool.shutdown(wait=False))

    def run(self, job: Callable[[], T], then: Callable[[T], object]) -> None:
        future = self._pool.submit(job)
        self._waiting[future] = then
        future.add_done_callback(self._announce)

    def is_idle(self) -> bool:
        return not self._waiting

    def wait(self) -> None:
        """Block until every job has run."""
        wait(self._waiting)

    def forget(self) -> None:
        """No result of a job given so far will arrive."""
        waiting, self._waiting = self._waiting, {}
        for future in waiting:
            future.cancel()

    def finish_with(self, job: Callable[[], object]) -> None:
        """Drop the waiting jobs and end the thread after this one, without waiting for it."""
        self.forget()
        self._pool.submit(job)
        self._pool.shutdown(wait=False)

    def _announce(self, future: Future[Any]) -> None:
        with contextlib.suppress(RuntimeError):  # Qt deleted this object while the job ran.
            self._finished.emit(future)

    def _deliver(self, future: Future[Any]) -> None:
        if then := self._waiting.pop(future, None):
            if future.exception():
                self.crashed.emit()
            then(future.result())
