"""What the user can ask for, the same from the tray, a notification and the window."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, QUrl, Signal
from PySide6.QtGui import QDesktopServices

from reprieve import words
from reprieve.actions import keep, marks, rescue, retention
from reprieve.actions.restore import run
from reprieve.monitor import notifications
from reprieve.monitor.health import Health, Reason
from reprieve.monitor.loop import Monitor, Report, fault
from reprieve.sessions import lookup
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey
from reprieve.system.command import Command
from reprieve.system.paths import shown
from reprieve.ui.jobs import Jobs
from reprieve.ui.upkeeper import Upkeeper
from reprieve.workspace import Workspace, activity, settings

Result = TypeVar("Result")

# Routine work must not make the icon flicker.
_WORTH_SHOWING = 0.7
_BETWEEN_UPDATES = 0.1


class Work(NamedTuple):
    doing: str
    done: int
    total: int

    @property
    def text(self) -> str:
        return f"{self.doing}, {self.done * 100 // max(1, self.total)}%"


class Controller(QObject):
    changed = Signal()
    """`report`, `health` or `work` is new."""
    reported = Signal(object)
    told = Signal(str)
    failed = Signal(str)
    restored = Signal(object, object, str)
    """The session, what its restore came to, and a heading if that is a copy."""
    window_wanted = Signal(object)
    """With the sessions to select there."""
    quit_wanted = Signal()

    _report_made = Signal(object)
    _progress_made = Signal(str, object, object)

    def __init__(self, parent: QObject | None = None, *, captures: bool = True) -> None:
        super().__init__(parent)
        self.report: Report | None = None
        self.work: Work | None = None
        self._fault: Reason | None = None
        self._began: float | None = None
        self._updated = 0.0
        self._monitor = Monitor(self._report_made.emit, self._progress_made.emit, captures=captures)
        self._report_made.connect(self._take_report)
        self._progress_made.connect(self._take_progress)
        self.upkeeper = Upkeeper(self)
        self.upkeeper.ended.connect(self._monitor.look)
        self.reported.connect(self.upkeeper.consider)
        self.failed.connect(self._note_failure)
        self._jobs, self._long_jobs = Jobs(self), Jobs(self)
        for jobs in (self._jobs, self._long_jobs):
            jobs.failed.connect(self.failed)
            jobs.progressed.connect(self._take_progress)
            jobs.finished.connect(self._monitor.look)

    def start(self) -> None:
        self._monitor.start()

    def stop(self) -> None:
        self._long_jobs.cancel()
        self.reported.disconnect(self.upkeeper.consider)
        self.upkeeper.stop()
        self._monitor.stop()

    def is_idle(self) -> bool:
        return self._jobs.is_idle() and self._long_jobs.is_idle()

    @property
    def survey(self) -> Survey | None:
        return self.report.survey if self.report else None

    @property
    def health(self) -> Health | None:
        """A fault shows at once, even if nothing else works any more."""
        health = self.report.health if self.report else None
        if self._fault and not (health and health.reason(self._fault.kind)):
            return (health or Health()).with_reason(self._fault)
        return health

    @property
    def headline(self) -> str:
        health = self.health
        if health and not self.is_working:
            return health.headline(time.time())
        return self.work.text if self.work else "Looking for sessions"

    @property
    def is_working(self) -> bool:
        """Whether work is the main thing to show. A warning comes first."""
        health = self.health
        return not health or (bool(self.work) and not health.reasons)

    def run(
        self,
        action: Callable[[Workspace], Result],
        then: Callable[[Result], object] | None = None,
        *,
        long: bool = False,
    ) -> None:
        """A pass follows. `long` work has a queue of its own, so that it holds up no rescue."""
        (self._long_jobs if long else self._jobs).run(action, then)

    def run_on(
        self,
        sessions: Sequence[Session],
        action: Callable[[Workspace, list[Session]], Result],
        then: Callable[[Result], object] | None = None,
    ) -> None:
        """The sessions are looked up anew, since what is on screen may be minutes old."""
        keys = [session.key for session in sessions]
        self.run(lambda workspace: action(workspace, lookup.load(workspace, keys)), then)

    def conclude(self, done: str, problems: Sequence[str]) -> None:
        if problems:
            more = [f"And {len(problems) - 5:,} more."] if len(problems) > 5 else []
            self.failed.emit("\n\n".join([*problems[:5], *more]))
        else:
            self.told.emit(done)

    def look(self) -> None:
        self._monitor.look()

    def archive_now(self) -> None:
        self._monitor.look(force=True)

    def pause(self, paused: bool) -> None:
        self._monitor.pause(paused)

    def rescue(self, sessions: Sequence[Session]) -> None:
        def conclude(rescued: rescue.Rescued) -> None:
            done = f"Rescued {words.count(len(rescued.sessions), 'session')}."
            self.conclude(done, rescued.problems)

        self.run(lambda workspace: rescue.rescue(workspace, {s.key for s in sessions}), conclude)

    def keep(self, sessions: Sequence[Session], kept: bool) -> None:
        done = f"Keeping {words.count(len(sessions), 'session')}."
        if kept:
            self.run_on(
                sessions, keep.keep, lambda maintained: self.conclude(done, maintained.problems)
            )
        else:
            self.run_on(sessions, keep.release)

    def restore(
        self, session: Session, *, project: str = "", version: int | None = None, join: bool = False
    ) -> None:
        def action(workspace: Workspace) -> run.Restored:
            fresh = lookup.reload(workspace, session)
            return run.restore(workspace, fresh, project=project, version=version, join=join)

        self.run(action, lambda done: self.restored.emit(session, done, ""))

    def restore_all(self, sessions: Sequence[Session], *, project: str = "") -> None:
        if len(sessions) == 1:
            self.restore(sessions[0], project=project)
            return

        def conclude(problems: list[str]) -> None:
            self.conclude(f"Restored {words.count(len(sessions), 'session')}.", problems)

        self.run_on(sessions, partial(run.restore_all, project=project), conclude)

    def repair(self, session: Session) -> None:
        from reprieve.actions.copies.repair import repair

        self.run(
            lambda workspace: repair(workspace, lookup.reload(workspace, session)),
            lambda copy: self.restored.emit(session, copy, "Mended copy made"),
        )

    def star(self, session: Session, message: str, starred: bool) -> None:
        self.run_on([session], lambda w, fresh: marks.star(w, fresh[0], message, starred))

    def leave_to_archive(self, sessions: Sequence[Session]) -> None:
        self.run_on(sessions, lambda workspace, fresh: marks.leave_to_archive(workspace, fresh))

    def ask_about_archived(self, wanted: bool) -> None:
        self.run(lambda workspace: marks.ask_about_archived(workspace, wanted))

    def dismiss(self, sessions: Sequence[Session]) -> None:
        self.run(lambda workspace: marks.dismiss(workspace, sessions))

    def retitle(self, session: Session, title: str) -> None:
        self.run_on([session], lambda workspace, s: marks.retitle(workspace, s[0], title))

    def relabel(self, sessions: Sequence[Session], add: list[str], remove: list[str]) -> None:
        self.run_on(sessions, lambda workspace, s: marks.relabel(workspace, s, add, remove))

    def raise_period(self, days: int) -> None:
        def conclude(raised: retention.Raised) -> None:
            limits = [
                f"Sessions may still go after {retention.describe_period(p)}."
                for p in raised.limits
            ]
            self.conclude(f"Sessions are now kept for {days:,} days.", raised.problems + limits)

        self.run(
            lambda workspace: retention.raise_period(workspace, days, projects=True),
            conclude,
        )

    def verify(self, *, repair: bool = False) -> None:
        from reprieve.actions.verify import Verified, verify

        def conclude(verified: Verified) -> None:
            problems = [f"Damaged: {finding.text}." for finding in verified.damaged]
            self.conclude(verified.text, [*problems, *verified.mirrors])

        self.run(partial(verify, repair=repair), conclude, long=True)

    def open_in_terminal(self, command: Command) -> None:
        from reprieve.system.terminal import open_in_terminal

        self.run(lambda workspace: open_in_terminal(command, workspace.settings.terminal))

    def open_settings(self) -> None:
        def provide(workspace: Workspace) -> Path:
            settings.provide(workspace.folders.settings)
            return workspace.folders.settings

        def show(file: Path) -> None:
            if not QDesktopServices.openUrl(QUrl.fromLocalFile(file)):
                self.failed.emit(f"No editor could be started. The file is {shown(file)}.")

        self.run(provide, show)

    def note_delivery(self, notice: notifications.Notice) -> None:
        self.run(lambda workspace: notifications.delivered(workspace, notice, time.time()))

    def note_fault(self, error: BaseException) -> None:
        if not self._fault:
            self._fault = reason = fault(error)
            self.run(lambda workspace: workspace.state.tray.update(fault=reason.detail))
            self.changed.emit()

    def dismiss_fault(self) -> None:
        self._fault = None
        self.run(lambda workspace: workspace.state.tray.update(fault=None))

    def _note_failure(self, message: str) -> None:
        self.run(lambda workspace: activity.note(workspace, message, failed=True))

    def _take_report(self, report: Report) -> None:
        self.report = report
        if self.is_idle():
            self.work = self._began = None
        self.reported.emit(report)
        self.changed.emit()

    def _take_progress(self, doing: str, done: int, total: int) -> None:
        now = time.monotonic()
        self._began = self._began or now
        is_long = now - self._began > _WORTH_SHOWING or not self.report
        if is_long and now - self._updated > _BETWEEN_UPDATES:
            self.work, self._updated = Work(doing, done, total), now
            self.changed.emit()
