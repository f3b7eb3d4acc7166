"""What the user can ask for, the same from the tray, a notification and the window."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication

from reprieve import api, words
from reprieve.api import Reason, Report, Session, Survey, Workspace, shown
from reprieve.ui.eraser import Eraser
from reprieve.ui.jobs import Jobs
from reprieve.ui.upkeep_process import UpkeepProcess

Result = TypeVar("Result")

# Routine work must not make the icon flicker.
_WORTH_SHOWING = 0.7
_BETWEEN_UPDATES = 0.1


class Work(NamedTuple):
    doing: str
    share: float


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
    page_wanted = Signal(str)
    doctor_wanted = Signal()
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
        self._is_stalled = False
        self.silence = QTimer(self, singleShot=True, interval=api.STALE_WHEN_GUARDED * 1000)
        self.silence.timeout.connect(self._stall)
        self._monitor = api.Monitor(
            self._report_made.emit, self._progress_made.emit, captures=captures
        )
        self._report_made.connect(self._take_report)
        self._progress_made.connect(self._note_life)
        self._progress_made.connect(self._take_progress)
        self.upkeep = UpkeepProcess(self)
        self.upkeep.ended.connect(self._monitor.look)
        self.eraser = Eraser(self._monitor, self)
        self.reported.connect(self.upkeep.consider)
        self.eraser.began.connect(self.changed)
        self.eraser.ended.connect(self.changed)
        self.failed.connect(self._note_failure)
        self._jobs, self._long_jobs = Jobs(self), Jobs(self)
        for jobs in (self._jobs, self._long_jobs):
            jobs.failed.connect(self.failed)
            jobs.progressed.connect(self._take_progress)
            jobs.finished.connect(self._monitor.look)

    def start(self) -> None:
        self._monitor.start()
        self.silence.start()

    def stop(self) -> None:
        self._long_jobs.cancel()
        self.eraser.wait()
        self.reported.disconnect(self.upkeep.consider)
        self.upkeep.stop()
        self._monitor.stop()

    def is_idle(self) -> bool:
        return self._jobs.is_idle() and self._long_jobs.is_idle() and not self.eraser.is_running

    @property
    def survey(self) -> Survey | None:
        return self.report.survey if self.report else None

    @property
    def health(self) -> api.Health | None:
        """A fault shows at once, even if nothing else works any more."""
        health = self.report.health if self.report else None
        if self._is_stalled:
            health = (health or api.Health()).with_reason(api.STALLED)
        if self._fault and not (health and health.reason(self._fault.kind)):
            return (health or api.Health()).with_reason(self._fault)
        return health

    @property
    def headline(self) -> str:
        health, work = self.health, self.work
        if self.eraser.is_running and self.is_working:
            return "Erasing"
        if health and not self.is_working:
            return health.headline(time.time())
        return f"{work.doing}, {int(work.share * 100)}%" if work else "Looking for sessions"

    @property
    def is_working(self) -> bool:
        """Whether work is the main thing to show. A warning comes first."""
        health = self.health
        return not health or (bool(self.work or self.eraser.is_running) and not health.reasons)

    def run(
        self,
        action: Callable[[Workspace], Result],
        then: Callable[[Result], object] | None = None,
        *,
        long: bool = False,
    ) -> None:
        """In the background, and then a pass. `long` work queues apart, to hold up no rescue."""
        (self._long_jobs if long else self._jobs).run(action, then)

    def run_on(
        self,
        sessions: Sequence[Session],
        action: Callable[[Workspace, list[Session]], Result],
        then: Callable[[Result], object] | None = None,
    ) -> None:
        """The sessions are looked up anew, since what is on screen may be minutes old."""
        keys = [session.key for session in sessions]
        self.run(lambda workspace: action(workspace, api.load_sessions(workspace, keys)), then)

    def run_on_one(
        self,
        session: Session,
        action: Callable[[Workspace, Session], Result],
        then: Callable[[Result], object] | None = None,
    ) -> None:
        self.run(lambda workspace: action(workspace, api.reload_session(workspace, session)), then)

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
        def conclude(rescued: api.Rescued) -> None:
            done = f"Rescued {words.count(len(rescued.sessions), 'session')}."
            self.conclude(done, rescued.problems)

        self.run(lambda workspace: api.rescue(workspace, {s.key for s in sessions}), conclude)

    def keep(self, sessions: Sequence[Session], kept: bool) -> None:
        done = f"Keeping {words.count(len(sessions), 'session')}."
        if kept:
            self.run_on(
                sessions, api.keep, lambda maintained: self.conclude(done, maintained.problems)
            )
        else:
            self.run_on(sessions, api.stop_keeping)

    def restore(
        self, session: Session, *, project: str = "", version: int | None = None, join: bool = False
    ) -> None:
        action = partial(api.restore, project=project, version=version, join=join)
        self.run_on_one(session, action, lambda done: self.restored.emit(session, done, ""))

    def restore_all(self, sessions: Sequence[Session], *, project: str = "") -> None:
        if len(sessions) == 1:
            self.restore(sessions[0], project=project)
            return

        def conclude(problems: list[str]) -> None:
            self.conclude(f"Restored {words.count(len(sessions), 'session')}.", problems)

        self.run_on(sessions, partial(api.restore_all, project=project), conclude)

    def repair(self, sessions: Sequence[Session]) -> None:
        def show(session: Session, copy: api.Restored) -> None:
            if len(sessions) == 1:
                self.restored.emit(session, copy, "Mended copy made")
            else:
                self.conclude(f"Made a mended copy of {session.quoted_title}.", copy.problems)

        for session in sessions:
            self.run_on_one(session, api.repair, partial(show, session))

    def leave_to_archive(self, sessions: Sequence[Session]) -> None:
        self.run_on(sessions, api.leave_to_archive)

    def ask_about_archived(self, wanted: bool) -> None:
        self.run(lambda workspace: api.ask_about_archived(workspace, wanted))

    def dismiss(self, sessions: Sequence[Session]) -> None:
        self.run(lambda workspace: api.dismiss(workspace, sessions))

    def verify(self, *, repair: bool = False) -> None:
        def conclude(verified: api.Verified) -> None:
            problems = [f"Damaged: {finding.text}." for finding in verified.damaged]
            self.conclude(verified.text, [*problems, *verified.mirrors])

        self.run(partial(api.verify, repair=repair), conclude, long=True)

    def open_settings(self) -> None:
        self.run(api.settings_file, self.edit)

    def edit(self, file: Path) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(file)):
            self.failed.emit(f"No editor could be started. The file is {shown(file)}.")

    def copy_diagnostics(self) -> None:
        def copy(text: str) -> None:
            platform = QGuiApplication.platformName()
            QGuiApplication.clipboard().setText(f"{text}\nQt platform: {platform}")
            self.told.emit("Copied. The diagnostics hold no transcript text, title or path.")

        self.run(api.diagnostics, copy)

    def note_fault(self, error: BaseException) -> None:
        if not self._fault:
            self._fault = reason = api.fault(error)
            self.run(lambda workspace: api.note_fault(workspace, reason.detail))
            self.changed.emit()

    def dismiss_fault(self) -> None:
        self._fault = None
        self.run(lambda workspace: api.note_fault(workspace, None))

    def _note_failure(self, message: str) -> None:
        self.run(lambda workspace: api.note_activity(workspace, message, failed=True))

    def _note_life(self) -> None:
        self._is_stalled = False
        self.silence.start()

    def _stall(self) -> None:
        self._is_stalled = True
        self.changed.emit()

    def _take_report(self, report: Report) -> None:
        self.report = report
        self._note_life()
        if self.is_idle():
            self.work = self._began = None
        self.eraser.take_report(report)
        self.reported.emit(report)
        self.changed.emit()

    def _take_progress(self, doing: str, done: int, total: int) -> None:
        now = time.monotonic()
        self._began = self._began or now
        is_long = now - self._began > _WORTH_SHOWING or not self.report
        if is_long and now - self._updated > _BETWEEN_UPDATES:
            self.work, self._updated = Work(doing, done / max(1, total)), now
            self.changed.emit()
