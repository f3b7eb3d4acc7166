"""Keeping the search index up to date in the background."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from reprieve import api, words
from reprieve.api import Workspace
from reprieve.ui.child_process import ChildProcess
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs

# More goes to a process of its own, which keeps the window smooth and the tray small.
_SMALL = 10**6
_WHEN_UNWATCHED = words.HOUR
_AFTER_FAILURE = words.MINUTE


class Indexer(QObject):
    advanced = Signal()
    """There is more to find, or `share_done` has changed."""

    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self._controller = controller
        self.share_done: float | None = None
        """None unless a long build is running."""
        self.problem = ""
        self._is_watched = self._is_emptied = False
        self._not_before = self._total = 0.0
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self._fail)
        self._child = ChildProcess(self)
        self._child.ended.connect(self._finish)
        self._poll = QTimer(self, interval=1000)
        self._poll.timeout.connect(self.look)
        controller.reported.connect(self._consider)
        controller.eraser.began.connect(self._make_way)
        controller.eraser.erased.connect(self._start_over)

    @property
    def share_searchable(self) -> float | None:
        """Like `share_done`, but from the moment that an erase empties the index."""
        return 0 if self._is_emptied else self.share_done

    def set_watched(self, is_watched: bool) -> None:
        """While someone may be searching, each capture is indexed at once."""
        self._is_watched = is_watched
        if is_watched:
            self.look()

    def is_idle(self) -> bool:
        return self._jobs.is_idle() and not self._child.is_running()

    def stop(self) -> None:
        self._jobs.cancel()
        self._child.stop()

    def _make_way(self) -> None:
        """An erase needs the index's lock, and what is built until then is thrown away."""
        self._jobs.cancel()
        self._child.abandon()
        self._is_emptied = True
        self._finish("")

    def _start_over(self) -> None:
        self._make_way()
        self.look()

    def _consider(self) -> None:
        if (self._is_watched and not self.problem) or time.monotonic() > self._not_before:
            self.look()

    def look(self) -> None:
        survey, is_building = self._controller.survey, self.share_done is not None
        if not survey or survey.archive_is_missing or (is_building and not self._jobs.is_idle()):
            return
        if self._controller.eraser.is_outdated:
            return
        does_small = self._is_watched and not is_building

        def action(workspace: Workspace) -> tuple[int, bool]:
            left = api.unindexed_bytes(workspace)
            if is_done_here := does_small and 0 < left <= _SMALL:
                api.update_index(workspace)
            return left, is_done_here

        self._not_before = time.monotonic() + _WHEN_UNWATCHED
        self._jobs.run(action, lambda outcome: self._take(*outcome, is_building))

    def _take(self, left: int, is_done: bool, was_building: bool) -> None:
        self.problem = self.problem if left else ""
        was_emptied, self._is_emptied = self._is_emptied, False
        if self.share_done is not None:
            self.share_done = max(0, 1 - left / self._total)
        elif (not left or was_building) and not was_emptied:
            return
        elif left and not is_done:
            self._total, self.share_done = left, 0
            self._child.start("index")
            self._poll.start()
        self.advanced.emit()

    def _fail(self, problem: str) -> None:
        if self.share_done is None:  # A build that is running will speak for itself.
            self._is_emptied = False
            self._finish(problem)

    def _finish(self, problem: str) -> None:
        self.problem = problem
        if problem:
            self._not_before = time.monotonic() + _AFTER_FAILURE
        self.share_done = None
        self._poll.stop()
        self.advanced.emit()
