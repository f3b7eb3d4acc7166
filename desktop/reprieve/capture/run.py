"""Capture: bringing the archive up to date with the sources."""

import time
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.capture import memory_watch
from reprieve.capture.changes import Change, compare, is_busy, is_matched
from reprieve.capture.reconcile import reconcile_all, reconcile_files
from reprieve.capture.scan import Scan, cannot_read
from reprieve.capture.sources import Key, LiveFile
from reprieve.capture.throttle import Throttle, is_rationed
from reprieve.errors import ArchiveUnusableError, explain
from reprieve.system import disk
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace
from reprieve.workspace.state import PassRecord

_MOST_FILES = 500
_ATTEMPTS = 3


class Captured(NamedTuple):
    files: int
    length: int
    failures: dict[Key, str]
    unsettled: list[LiveFile]
    """Files that were rewritten during every attempt to read them."""

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(self.failures.values()))


def capture(
    workspace: Workspace, scan: Scan, *, deep: bool = False, background: bool = False
) -> Captured:
    """One pass over everything. In the background, work on busy files may be put off."""

    def step() -> Captured:
        on_disk, throttle, live = reconcile_all(workspace), Throttle(workspace), scan.files
        newest = workspace.ledger_index.newest_of(on_disk.versions.values())
        matches = workspace.live_files.matches()

        def needs_a_look(file: LiveFile) -> bool:
            version, match = newest.get(file.key), matches.get(file.key)
            if version and match and is_matched(file, version, match):
                can_wait = match.proved or (background and is_busy(file.found.stamp))
                return not can_wait or on_disk.is_incomplete(version) or file.key in held
            return not (background and is_rationed(version) and throttle.is_holding(file))

        held = throttle.among(newest)
        files = live if deep else list(filter(needs_a_look, live))
        gone = held - {file.key for file in live} if held else ()
        done = _Pass(workspace, throttle, deep=deep, background=background).run(files, gone)
        memory_watch.note_pass(workspace, scan)
        return done

    scan.remember(workspace)
    captured = _recording_failure(workspace, step)
    captured.failures.update(scan.unreadable())
    workspace.state.passes.set(
        PassRecord(workspace.archive_name, time.time(), _by_subject(captured))
    )
    disk.remove_leftovers()
    return captured


def capture_files(
    workspace: Workspace,
    files: Sequence[LiveFile],
    gone: Collection[Key] = (),
    *,
    background: bool = True,
) -> Captured:
    """A pass over only the files that changed or are `gone`. It costs only what it touches."""
    captured = _recording_failure(
        workspace, lambda: _capture_only(workspace, files, gone, deep=False, background=background)
    )
    settled = {"/".join(key) for key in [*gone, *(file.key for file in files)]}

    def record(last: PassRecord) -> PassRecord:
        if last.location != workspace.archive_name or last.time is None:
            return last  # Only a full pass can tell that the other files are archived.
        others = {about: text for about, text in last.failures.items() if about not in settled}
        return last._replace(time=time.time(), failures=others | _by_subject(captured))

    workspace.state.passes.change(record)
    return captured


def capture_now(workspace: Workspace, files: Sequence[LiveFile]) -> Captured:
    """Capture these files now, comparing all of each with what reads back from the archive."""
    workspace.provide_archive()
    return workspace.retrying(
        lambda: _capture_only(workspace, files, (), deep=True, background=False)
    )


def record_failures(workspace: Workspace, problems: Iterable[str]) -> None:
    """Have health show these problems until the next full pass."""
    name, failures = workspace.archive_name, {problem: problem for problem in problems}

    def add(last: PassRecord) -> PassRecord:
        if last.location != name:
            return PassRecord(name, failures=failures)
        return last._replace(failures={**failures, **last.failures})

    workspace.state.passes.change(add)


def _capture_only(
    workspace: Workspace,
    files: Sequence[LiveFile],
    gone: Collection[Key],
    *,
    deep: bool,
    background: bool,
) -> Captured:
    throttle = Throttle(workspace)
    reconcile_files(workspace, {*throttle.among(gone), *(file.key for file in files)})
    return _Pass(workspace, throttle, deep=deep, background=background).run(files, gone)


def _recording_failure(workspace: Workspace, step: Callable[[], Captured]) -> Captured:
    workspace.has_archive()  # Health looks for the archive itself, so this is not recorded.
    try:
        workspace.provide_archive()
        return workspace.retrying(step)
    except ArchiveUnusableError as error:
        record_failures(workspace, [str(error)])
        raise
    except OSError as error:  # A live file's errors never come this far.
        failure = workspace.archive.failure("cannot be read", error)
        record_failures(workspace, [str(failure)])
        raise failure from error


def _by_subject(captured: Captured) -> dict[str, str]:
    return {"/".join(key): text for key, text in captured.failures.items()}


class _Pass:
    def __init__(
        self, workspace: Workspace, throttle: Throttle, *, deep: bool, background: bool
    ) -> None:
        self._workspace, self._throttle = workspace, throttle
        self._deep, self._background = deep, background
        self._lengths: Counter[Key] = Counter()
        self._failures: dict[Key, str] = {}

    def run(self, files: Sequence[LiveFile], gone: Collection[Key]) -> Captured:
        # First, so that versions are in the order in which their states were written.
        self._capture(self._throttle.endangered(files, gone), may_hold=False)
        left = self._capture(files, may_hold=self._background)
        return Captured(len(self._lengths), self._lengths.total(), self._failures, left)

    def _capture(self, files: Sequence[LiveFile], *, may_hold: bool) -> list[LiveFile]:
        """Returns the files that never kept still."""
        # The oldest are the nearest to being deleted.
        left = sorted(files, key=lambda file: file.found.stamp.mtime_ns)
        for _ in range(_ATTEMPTS):
            changes = self._compare(left, may_hold) if left else []
            left = self._store(deque(changes)) if changes else []
        return left

    def _compare(self, files: Sequence[LiveFile], may_hold: bool) -> list[Change]:
        changes, matches = [], []
        for file, found in compare(self._workspace, files, quick=self._background, deep=self._deep):
            if isinstance(found, OSError):
                self._fail(file, found)
            elif found.newest and found.is_nothing:
                matches.append(found.match(found.newest))
                self._throttle.release(found)
            elif not (may_hold and self._throttle.hold(found)):
                changes.append(found)
        self._workspace.live_files.remember(matches)
        return changes

    def _store(self, queue: deque[Change]) -> list[LiveFile]:
        """Returns the files that must be compared again."""
        from reprieve.capture.store import BATCH, store

        again = []
        total = sum(change.stamp.size - change.start for change in queue)
        meter = Meter(self._workspace.progress, "Archiving", total)
        meter.advance(0)
        while queue:
            matches, results = [], store(self._workspace, _take_batch(queue, BATCH))
            for stored in results:
                change, file = stored.change, stored.change.file
                if stored.frames:
                    self._lengths[file.key] += stored.length
                if stored.failure:
                    self._fail(file, stored.failure)
                elif not stored.version or not (stored.is_whole or stored.length == BATCH):
                    again.append(file)
                elif stored.is_whole:
                    matches.append(change.match(stored.version))
                    self._throttle.release(change)
                else:
                    queue.append(self._rest_of(change, stored.version))
            self._workspace.live_files.remember(matches)
            meter.advance(sum(stored.length for stored in results))
        return again

    def _rest_of(self, change: Change, version: Version) -> Change:
        """A large file goes to the back of the queue with what is left of it."""
        ledger_index = self._workspace.ledger_index
        newest = ledger_index.newest(*change.file.key)
        if newest and newest.file == version.file and newest.length < change.stamp.size:
            return change._replace(newest=newest, shared=ledger_index.frames(newest))
        return change  # Overtaken, as `store` will find.

    def _fail(self, file: LiveFile, error: Exception) -> None:
        if isinstance(error, ArchiveUnusableError):
            self._failures[file.key] = str(error)
        elif not isinstance(error, FileNotFoundError):
            self._failures[file.key] = cannot_read(file.shown, explain(error))


def _take_batch(queue: deque[Change], room: int) -> list[Change]:
    batch: list[Change] = []
    keys: set[Key] = set()  # A file may have two held states, and a batch can take only one.
    while queue and room > 0 and len(batch) < _MOST_FILES and queue[0].file.key not in keys:
        batch.append(change := queue.popleft())
        keys.add(change.file.key)
        room -= change.stamp.size - change.start
    return batch
