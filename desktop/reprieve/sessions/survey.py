"""One look at the sources and the archive together. It writes nothing but the cache."""

import bisect
import itertools
import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from reprieve import words
from reprieve.capture import memory_watch
from reprieve.capture.memory_watch import MemoryLoss
from reprieve.capture.reconcile import find_incomplete
from reprieve.capture.scan import PassedOver, Scan
from reprieve.capture.sources import ClientFolder, Key, LiveFile, role_of
from reprieve.clients.types import Retention, Role
from reprieve.errors import ArchiveUnusableError
from reprieve.sessions import lookup
from reprieve.sessions.assemble import Prompted
from reprieve.sessions.inventory import Inventory, read_ledgers, recent_prompts
from reprieve.sessions.session import Session, latest_first
from reprieve.system import consent, heap
from reprieve.workspace import Workspace

_NEAREST = 5
_NEAR = 90 * words.DAY


class Survey(NamedTuple):
    time: float
    warning_days: int
    sessions: Sequence[Session]
    """Latest activity first."""
    lost: Sequence[Session]
    """Latest activity first. They are not among `sessions`."""
    by_deadline: Sequence[Session]
    """The sessions that have a deadline, nearest first."""
    flagged: Sequence[Session]
    """The few sessions that are waiting, kept, shortened, unsaved, broken or damaged."""
    by_id: Mapping[str, Sequence[Session]]
    """Lost sessions too."""
    models: Counter[str]
    """How many sessions each model wrote last."""
    retention: Mapping[ClientFolder, Retention]
    """For each source that exists."""
    folders: Mapping[str, Collection[str]]
    """For each source's name, the folders whose settings went into its retention."""
    prompted: Prompted
    waiting: Sequence[LiveFile]
    unavailable: Sequence[str]
    """Links that lead nowhere just now."""
    memory_losses: Sequence[MemoryLoss]
    passed_over: Sequence[PassedOver]
    unparsed: Collection[Key]
    """Files that are archived like any other, but on which their reader failed."""
    broken: Sequence[str]
    """The stored files that are missing or cut, and the gaps in the ledgers."""
    archive_problem: str
    archive_is_missing: bool
    """Or cannot be read, so that `sessions` is only what the catalog remembers."""
    returned: Sequence[str] = ()
    """The transcripts of erased sessions that are in their clients again, as they are shown."""

    @property
    def with_lost(self) -> list[Session]:
        return [*self.sessions, *self.lost]

    def originals(self, copy: Session) -> list[Session]:
        """The session that it was made from, or none."""
        key = copy.original
        return [s for s in self.by_id.get(key.id, ()) if s.key == key] if key else []

    def is_expiring(self, session: Session) -> bool:
        return session.expires_by(self.time + self.warning_days * words.DAY)

    @property
    def expiring(self) -> Sequence[Session]:
        """The sessions in the warning window, nearest first."""
        end = bisect.bisect(self.by_deadline, False, key=lambda s: not self.is_expiring(s))
        return self.by_deadline[:end]

    @property
    def nearest(self) -> list[Session]:
        """The few sessions that their clients may delete first, and that the user might miss."""
        near = itertools.takewhile(lambda s: s.expires_by(self.time + _NEAR), self.by_deadline)
        wanted = (s for s in near if not s.kept and not s.archive_only)
        return list(itertools.islice(wanted, _NEAREST))


@heap.collector_paused()
def survey(
    workspace: Workspace,
    scan: Scan | None = None,
    *,
    tray_running: bool = False,
    checks_sizes: bool = True,
) -> Survey:
    """A running tray will capture a busy file within seconds, so such a file is not waiting.

    Without `checks_sizes` it does not look at the stored files, and is no ground for health.
    """
    began, problem = time.time(), read_ledgers(workspace)
    is_missing, scan = bool(problem), scan or Scan(workspace)
    versions = workspace.ledger_index.versions()
    inventory = Inventory.of_all(workspace, scan, versions, is_missing, tray_running)
    folders = inventory.classified.folders
    retention = {
        source: _retention(source, folders[source.name])
        for source in scan.trees
        if os.path.isdir(source.root)
    }
    prompted = recent_prompts(scan)
    is_there = not is_missing and workspace.archive.exists()
    broken = find_incomplete(workspace, versions) if checks_sizes and is_there else []
    sessions, lost = inventory.assemble(retention, prompted, broken)
    memory = memory_watch.look(workspace, scan) if is_there else memory_watch.MemoryFindings()
    by_id: dict[str, list[Session]] = {}
    for session in itertools.chain(sessions, lost):
        by_id.setdefault(session.id, []).append(session)
    return Survey(
        time=began,
        warning_days=workspace.settings.warning_days,
        sessions=sorted(sessions, key=latest_first),
        lost=sorted(lost, key=latest_first),
        by_deadline=sorted((s for s in sessions if s.deadline), key=_nearest_first),
        flagged=sorted((s for s in sessions if s.is_flagged), key=latest_first),
        by_id=by_id,
        models=Counter(session.model for session in sessions),
        retention=retention,
        folders=folders,
        prompted=prompted,
        waiting=inventory.waiting,
        unavailable=[place for place in scan.unavailable() if place not in memory.deleted_paths],
        memory_losses=memory.losses,
        passed_over=scan.passed_over(workspace.settings),
        unparsed=inventory.unparsed,
        broken=broken,
        archive_problem=problem or _lack_of_room(workspace),
        archive_is_missing=is_missing,
        returned=_returned(scan),
    )


def updated(
    workspace: Workspace, old: Survey, scan: Scan, files: Sequence[LiveFile]
) -> Survey | None:
    """The tray's survey after these files were captured, for the cost of their sessions alone.

    None if other sessions may have changed with them, which takes a new survey to tell.
    """
    began = time.time()
    if old.archive_problem or old.waiting or read_ledgers(workspace) or _lack_of_room(workspace):
        return None
    prompted = recent_prompts(scan) if any(map(_is_history, files)) else old.prompted
    ids = lookup.link_new(workspace) | lookup.ids_of(workspace, files)
    if prompted is not old.prompted:
        for source, recent in prompted.items():
            ids.update(id for id in recent if recent[id] != old.prompted.get(source, {}).get(id))
    inventory = Inventory.of_some(workspace, scan, ids, files, False, tray_running=True)
    for source, retention in old.retention.items():
        folders = inventory.classified.folders[source.name]
        has_count = any(period.most for period in retention.periods)
        if folders.difference(old.folders.get(source.name, ())) or (folders and has_count):
            return None
    sessions, lost = inventory.assemble(old.retention, prompted, old.broken)
    gone = [session for id in ids for session in old.by_id.get(id, ())]
    by_id = {**old.by_id, **{id: [s for s in (*sessions, *lost) if s.id == id] for id in ids}}
    models = old.models - Counter(s.model for s in gone if not s.is_lost)
    return old._replace(
        time=began,
        sessions=_replaced(old.sessions, gone, sessions, latest_first),
        lost=_replaced(old.lost, gone, lost, latest_first),
        by_deadline=_replaced(
            old.by_deadline, gone, [s for s in sessions if s.deadline], _nearest_first
        ),
        flagged=_replaced(old.flagged, gone, [s for s in sessions if s.is_flagged], latest_first),
        by_id=by_id,
        models=models + Counter(session.model for session in sessions),
        prompted=prompted,
        waiting=inventory.waiting,
        passed_over=scan.passed_over(workspace.settings),
        unparsed={*old.unparsed, *inventory.unparsed},
        returned=_returned(scan),
    )


def _replaced(
    ordered: Sequence[Session],
    gone: Iterable[Session],
    new: Iterable[Session],
    key: Callable[[Session], Any],
) -> list[Session]:
    result = list(ordered)
    for session in gone:
        at = bisect.bisect_left(result, key(session), key=key)
        if at < len(result) and result[at] is session:
            del result[at]
    for session in new:
        bisect.insort(result, session, key=key)
    return result


def _nearest_first(session: Session) -> tuple[float, str, str]:
    return session.deadline.at if session.deadline else 0, session.id, session.client.name


def _retention(source: ClientFolder, folders: Collection[str]) -> Retention:
    expiry = source.client.expiry
    readable = [folder for folder in folders if not consent.closed_folder(folder)]
    return expiry.retention(source.root, readable) if expiry else Retention((), None)


def _is_history(file: LiveFile) -> bool:
    return role_of(*file.key) is Role.HISTORY_FILE


def _returned(scan: Scan) -> list[str]:
    return sorted(file.shown for file in scan.erased() if role_of(*file.key) is Role.TRANSCRIPT)


def _lack_of_room(workspace: Workspace) -> str:
    try:
        if workspace.archive.exists():
            workspace.archive.check_room()
    except ArchiveUnusableError as error:
        return str(error)
    return ""
