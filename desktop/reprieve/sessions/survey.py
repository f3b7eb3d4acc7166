"""One look at the sources and the archive together. It captures nothing."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.archive.versions import Version
from reprieve.capture.changes import Change, compare, is_busy, is_matched
from reprieve.capture.projects import is_excluded
from reprieve.capture.reconcile import incomplete, reconcile
from reprieve.capture.sources import ClientFolder, Key, LiveFile, PassedOver, Scan
from reprieve.capture.throttle import Throttle
from reprieve.clients.types import Retention
from reprieve.errors import ArchiveUnusableError, ReprieveError
from reprieve.sessions import session as sessions
from reprieve.sessions.assemble import Assembler
from reprieve.sessions.session import Session
from reprieve.workspace import Workspace


class Survey(NamedTuple):
    time: float
    warning_days: int
    sessions: Sequence[Session]
    """Latest activity first."""
    retention: Mapping[ClientFolder, Retention]
    """For each source that exists."""
    waiting: Sequence[LiveFile]
    unavailable: Sequence[str]
    """Links that lead nowhere just now."""
    broken: Sequence[Version]
    archive_problem: str
    archive_is_missing: bool
    """Or cannot be read, so that `sessions` is only what the catalog remembers."""
    lost: Sequence[Session]
    """Latest activity first. They are not among `sessions`."""

    def find(self, given: str) -> Session:
        if (found := self.find_readable(given)).is_lost:
            raise ReprieveError(
                f"{found.quoted_title} was deleted before it could be archived. “reprieve lost” "
                "shows what is left of it, and “reprieve import” may find it in an old backup."
            )
        return found

    def find_readable(self, given: str) -> Session:
        """It may be a lost one."""
        is_known = any(s.id.lower().startswith(given.strip().lower()) for s in self.sessions)
        return sessions.find(self.sessions if is_known else self.lost, given)

    @property
    def flagged(self) -> Sequence[Session]:
        """The sessions that are waiting, expiring, kept, shortened, unsaved or broken."""
        return self.sessions

    @property
    def passed_over(self) -> Sequence[PassedOver]:
        return ()

    @property
    def with_lost(self) -> list[Session]:
        return [*self.sessions, *self.lost]

    def is_expiring(self, session: Session) -> bool:
        return session.expires_by(self.time + self.warning_days * words.DAY)

    @property
    def expiring(self) -> list[Session]:
        """The sessions in the warning window, nearest first."""
        return sorted(filter(self.is_expiring, self.sessions), key=lambda s: s.deadline or ())


def survey(workspace: Workspace, scan: Scan | None = None, *, tray_running: bool = False) -> Survey:
    """`tray_running` says that a tray is running, which will capture a busy file within seconds."""
    tray_running = tray_running and not workspace.is_paused()
    broken, problem, is_missing = _look_at_archive(workspace)
    scan = scan or Scan(workspace)
    versions = workspace.ledger_index.versions()
    differing = _differing(workspace, scan, workspace.ledger_index.newest_of(versions), is_missing)
    held = Throttle(workspace).stamps() if tray_running else {}
    waiting = [
        file
        for file in differing.values()
        if not (tray_running and (file.key in held or is_busy(file.found.stamp)))
    ]
    assembler = Assembler(workspace, scan, versions, differing.keys())
    found = assembler.sessions({file.key for file in waiting})
    return Survey(
        time.time(),
        workspace.settings.warning_days,
        _latest_first(found),
        assembler.retention,
        waiting,
        scan.unavailable(),
        broken,
        problem,
        is_missing,
        _latest_first(
            s for s in assembler.lost() if not is_excluded(s.project, workspace.settings.exclude)
        ),
    )


def _latest_first(found: Iterable[Session]) -> list[Session]:
    return sorted(found, key=lambda session: (-(session.summary.last_activity or 0), session.id))


def _look_at_archive(workspace: Workspace) -> tuple[list[Version], str, bool]:
    """While the archive is out of reach, the catalog still tells what it held."""
    try:
        if not workspace.has_archive():
            workspace.ledger_index.forget()
            return [], "", False
    except ArchiveUnusableError as error:
        return [], str(error), True
    try:
        broken = reconcile(workspace)
        workspace.archive.check_room()
    except ArchiveUnusableError as error:
        return incomplete(workspace), str(error), False
    return broken, "", False


def _differing(
    workspace: Workspace, scan: Scan, newest: Mapping[Key, Version], is_missing: bool
) -> dict[Key, LiveFile]:
    matches = workspace.ledger_index.matches()
    differing, touched = {}, []
    for file in scan.files:
        version = newest.get(file.key)
        if not is_matched(file, version, matches.get(file.key)):
            differing[file.key] = file
            if version and version.length == file.found.stamp.size and not is_missing:
                touched.append(file)
    # A new time on the same content, as after a rescue, is no change.
    same = [
        change.match(change.newest)
        for _, change in compare(workspace, touched)
        if isinstance(change, Change) and change.newest and change.is_nothing
    ]
    workspace.ledger_index.remember(same)
    for match in same:
        del differing[match.source, match.path]
    return differing
