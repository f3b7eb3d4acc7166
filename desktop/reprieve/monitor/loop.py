"""The tray's background work: it captures, sees to kept sessions, and reports on health."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve.actions.jobs import Job, follow_settings, installed, is_check_due
from reprieve.actions.suggestions import Suggestion, suggestions
from reprieve.actions.sync.status import MirrorStatus, due_mirrors, mirror_statuses
from reprieve.archive import frames
from reprieve.capture import memory_watch
from reprieve.capture.run import capture
from reprieve.capture.scan import Scan
from reprieve.capture.sources import ClientFolder, worth_listing
from reprieve.errors import ArchiveUnusableError
from reprieve.monitor import schedule
from reprieve.monitor.health import FAULT, Health, Level, Reason, ReasonKind, assess
from reprieve.monitor.notifications import Notice, next_notice
from reprieve.monitor.passes import Pass, full_pass, quick_pass
from reprieve.monitor.watch import Polled, folders_to_watch
from reprieve.sessions.survey import Survey
from reprieve.system import heap
from reprieve.system.folders import find_folders
from reprieve.system.paths import shown
from reprieve.system.progress import Progress
from reprieve.system.watcher import Watcher
from reprieve.workspace import Workspace, activity, perform
from reprieve.workspace.quiet_days import snoozed_until
from reprieve.workspace.settings import Settings

log = logging.getLogger(__name__)

_TICK = 3.0
_SLEEP = 10.0
_LAST_PASS = 10.0


class Report(NamedTuple):
    health: Health
    survey: Survey | None = None
    """None until the first look has succeeded."""
    settings: Settings = Settings()
    notice: Notice | None = None
    paused: bool = False
    mirrors: Sequence[MirrorStatus] = ()
    jobs: Collection[Job] = ()
    needs_upkeep: bool = False
    archive: Path = Path()
    sources: Sequence[ClientFolder] = ()
    snoozed_until: float | None = None
    suggestions: Sequence[Suggestion] = ()
    last_full_check: float | None = None
    erases: int = 0
    """How many this archive has had."""


class Interrupted(Exception):
    """Raised from a progress report, to stop work between two batches."""


def fault(error: BaseException) -> Reason:
    return Reason(
        ReasonKind.FAULT,
        FAULT,
        f"Nothing archived is lost. Please report it ({type(error).__name__}), "
        f"with {shown(find_folders().log)}.",
    )


class Monitor:
    """Its methods return at once, on any thread. The callbacks come on its own."""

    def __init__(
        self, on_report: Callable[[Report], None], on_progress: Progress, *, captures: bool = True
    ) -> None:
        """One that does not capture only looks, for a viewer beside the tray."""
        self._captures = captures
        self._on_report, self._on_progress = on_report, on_progress
        self._wake, self._turn = threading.Condition(), threading.Lock()
        self._schedule = schedule.Schedule(time.monotonic())
        self._thread = threading.Thread(target=self._run, name="monitor", daemon=True)
        self._report = Report(Health())
        self._polled: Polled | None = None
        self._last: Pass | None = None
        self._changed: list[str] | None = None
        self._is_forced = self._is_interrupted = False
        self._pause: bool | None = None
        self._stop_by: float | None = None

    def start(self) -> None:
        self._thread.start()

    def look(self, *, force: bool = False) -> None:
        """Make a pass now. While paused it captures only if forced."""
        with self._wake:
            self._is_forced |= force
            self._schedule.bring_forward(time.monotonic())
            self._wake.notify()

    def pause(self, paused: bool) -> None:
        self._pause, self._is_interrupted = paused, paused
        self.look()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """Wait for the pass to end, and let none run meanwhile to report on work half done."""
        self._is_interrupted = True
        try:
            with self._turn:
                yield
        finally:
            self.look()

    def stop(self) -> None:
        """Waits for a short last pass, which stores whatever was put off."""
        with self._wake:
            self._stop_by = time.monotonic() + _LAST_PASS
            self._is_interrupted = True
            self._wake.notify()
        self._thread.join(2 * _LAST_PASS)

    def _run(self) -> None:
        with contextlib.closing(Watcher(self._note_change)) as watcher:
            while self._wait():
                self._attempt(lambda workspace: self._pass(workspace, watcher))
                frames.release()
                heap.give_back()
        self._is_interrupted = False
        self._attempt(self._last_pass)

    def _note_change(self, path: str) -> None:
        with self._wake:
            self._schedule.note_change(path, time.monotonic())
            self._wake.notify()

    def _wait(self) -> bool:
        """Until a pass is due. False once it is time to stop."""
        drift, looked = time.time() - time.monotonic(), time.monotonic()
        while True:
            with self._wake:
                if self._stop_by is not None:
                    return False
                if (left := self._schedule.due - time.monotonic()) <= 0:
                    self._changed = self._schedule.begin_pass(time.monotonic())
                    self._is_interrupted = False
                    return True
                self._wake.wait(min(left, _TICK))
            if time.monotonic() - looked >= _TICK:
                # The two clocks part when the machine sleeps or its clock is set.
                has_slept = abs(time.time() - time.monotonic() - drift) > _SLEEP
                has_slept |= time.monotonic() - looked > 3 * _SLEEP
                if has_slept or self._polled_has_changed():
                    self.look()
                for database in self._polled.changed_databases() if self._polled else ():
                    self._note_change(database)
                looked = time.monotonic()

    def _attempt(self, action: Callable[[Workspace], None]) -> None:
        try:
            with self._turn:
                perform(action, self._progress)
        except Interrupted:
            pass
        except Exception as error:
            log.exception("A pass failed")
            health = self._report.health.with_reason(fault(error))
            self._on_report(self._report._replace(health=health, notice=None))
            self._again_in(schedule.RETRY)

    def _progress(self, doing: str, done: int, total: int) -> None:
        if self._is_interrupted or (self._stop_by and time.monotonic() > self._stop_by):
            raise Interrupted
        self._on_progress(doing, done, total)

    def _pass(self, workspace: Workspace, watcher: Watcher) -> None:
        with self._wake:
            forced, self._is_forced = self._is_forced, False
        if self._pause is not None:
            workspace.state.tray.update(paused=self._pause)
        is_on_duty = self._captures and not workspace.is_paused()
        # Should this pass fail, its changes are forgotten, so the next must look at everything.
        last, self._last = self._last, None
        is_quick = is_on_duty and not forced and not self._polled_has_changed()
        if last and is_quick and self._changed is not None:
            self._last = quick_pass(workspace, last, self._changed)
        del last  # Or it would be in memory beside the new one.
        if not self._last:
            scan = self._scan(workspace, watcher)
            self._last = full_pass(
                workspace, scan, captures=forced or is_on_duty, background=not forced
            )
        self._tell(workspace, self._last, is_on_duty)

    def _scan(self, workspace: Workspace, watcher: Watcher) -> Scan:
        # Before the scan, or what came in between would be taken for known.
        self._polled = Polled(workspace)
        scan = Scan(workspace)
        # What was written between the scan and a new watch raised no event.
        if watcher.watch(folders_to_watch(workspace, scan)):
            self._again_in(schedule.QUIET)
        if not watcher.is_complete:
            self._again_in(schedule.UNWATCHED)
        return scan

    def _polled_has_changed(self) -> bool:
        return self._polled is not None and self._polled.has_changed()

    def _tell(self, workspace: Workspace, done: Pass, is_on_duty: bool) -> None:
        found = done.survey
        health = assess(workspace, found, tray_running=True)
        if found.unavailable or any(
            r.kind in (ReasonKind.ARCHIVE, ReasonKind.FAILING) for r in health.reasons
        ):
            self._again_in(schedule.RETRY)
        if any(loss.is_settling(found.time) for loss in found.memory_losses):
            self._again_in(memory_watch.SETTLING)
        notice = next_notice(workspace, health, found) if self._captures else None
        needs_upkeep = is_on_duty and not found.archive_problem and _needs_upkeep(workspace)
        if self._captures:
            follow_settings(workspace)
            _note_news(workspace, self._report.health, health)
        self._report = Report(
            health=health,
            survey=found,
            settings=workspace.settings,
            notice=notice,
            paused=workspace.is_paused(),
            mirrors=mirror_statuses(workspace),
            jobs=installed(workspace).keys(),
            needs_upkeep=needs_upkeep,
            archive=workspace.archive.root,
            sources=worth_listing(workspace, done.scan.trees),
            last_full_check=workspace.state.archive.get().checked,
            snoozed_until=snoozed_until(workspace, found.time),
            suggestions=suggestions(workspace),
            erases=0 if found.archive_problem else len(workspace.erasures().accepted),
        )
        self._on_report(self._report)

    def _last_pass(self, workspace: Workspace) -> None:
        if self._captures and not workspace.is_paused():
            with contextlib.suppress(ArchiveUnusableError):
                capture(workspace, Scan(workspace))

    def _again_in(self, seconds: float) -> None:
        with self._wake:
            self._schedule.bring_forward(time.monotonic() + seconds)


def _note_news(workspace: Workspace, before: Health, now: Health) -> None:
    known = {reason.kind for reason in before.reasons} | {ReasonKind.WAITING, ReasonKind.STALE}
    for reason in now.reasons:
        if reason.kind not in known:
            has_failed = reason.kind in (ReasonKind.MIRROR, ReasonKind.JOB, ReasonKind.UNPARSED)
            activity.note(workspace, reason.text, failed=has_failed or reason.level is Level.DANGER)
    if before.level is Level.DANGER and now.level is not Level.DANGER:
        activity.note(workspace, "The danger has passed.")


def _needs_upkeep(workspace: Workspace) -> bool:
    return is_check_due(workspace) or bool(due_mirrors(workspace))
