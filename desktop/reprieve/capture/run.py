"""Capture: bringing the archive up to date with the sources."""

import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.capture.changes import Change, compare, is_busy, is_matched
from reprieve.capture.reconcile import reconcile
from reprieve.capture.sources import Key, LiveFile, Scan, cannot_read
from reprieve.capture.throttle import Throttle
from reprieve.errors import ArchiveUnusableError, explain
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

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
    workspace.has_archive()  # Health looks for the archive itself, so this is not recorded.
    try:
        workspace.provide_archive()
        broken = reconcile(workspace)
        held = Throttle(workspace)
        files = scan.files if deep else _changed(workspace, scan, broken, held, background)
        files += held.outliving({file.key for file in scan.files})
        captured = _Pass(workspace, held, deep=deep, background=background).run(files)
    except ArchiveUnusableError as error:
        _note_failure(workspace, error)
        raise
    except OSError as error:  # A live file's errors never come this far.
        failure = workspace.archive.blame(error) or workspace.archive.unreadable(error)
        _note_failure(workspace, failure)
        raise failure from error
    captured.failures.update(scan.unreadable())
    workspace.state.last_pass.write(
        {
            "time": time.time(),
            "failures": captured.problems,
            "archive": workspace.archive_name,
            "reached": workspace.ledger_index.reached(),
        }
    )
    return captured


def capture_now(workspace: Workspace, files: Sequence[LiveFile]) -> Captured:
    """Capture these files now, comparing all of each with what reads back from the archive."""
    workspace.provide_archive()
    reconcile(workspace)
    return _Pass(workspace, Throttle(workspace), deep=True, background=False).run(files)


def _note_failure(workspace: Workspace, error: ArchiveUnusableError) -> None:
    failed = {"failures": [str(error)], "archive": workspace.archive_name}
    workspace.state.last_pass.write(workspace.last_pass() | failed)


def _changed(
    workspace: Workspace, scan: Scan, broken: list[Version], held: Throttle, background: bool
) -> list[LiveFile]:
    newest, matches = (
        workspace.ledger_index.newest_of(workspace.ledger_index.versions()),
        workspace.ledger_index.matches(),
    )
    can_wait, lost = held.stamps() if background else {}, set(broken)

    def needs_a_look(file: LiveFile) -> bool:
        version, match = newest.get(file.key), matches.get(file.key)
        if not match or not is_matched(file, version, match) or version in lost:
            return can_wait.get(file.key) != file.found.stamp.text
        return not match.proved and not (background and is_busy(file.found.stamp))

    return list(filter(needs_a_look, scan.files))


class _Pass:
    def __init__(
        self, workspace: Workspace, held: Throttle, *, deep: bool, background: bool
    ) -> None:
        self._workspace, self._held = workspace, held
        self._deep, self._background = deep, background
        self._lengths: Counter[Key] = Counter()
        self._failures: dict[Key, str] = {}

    def run(self, files: Sequence[LiveFile]) -> Captured:
        # The oldest are the nearest to being deleted.
        left = sorted(files, key=lambda file: file.found.stamp.mtime_ns)
        for _ in range(_ATTEMPTS):
            changes = self._compare(left)
            left = self._store(deque(changes)) if changes else []
        return Captured(len(self._lengths), self._lengths.total(), self._failures, left)

    def _compare(self, files: Sequence[LiveFile]) -> list[Change]:
        changes, matches = [], []
        for file, found in compare(self._workspace, files, quick=self._background, deep=self._deep):
            if isinstance(found, OSError):
                self._fail(file, found)
            elif found.newest and found.is_nothing:
                matches.append(found.match(found.newest))
                self._held.release(file.key)
            elif not (self._background and self._held.hold(found)):
                changes.append(found)
        self._workspace.ledger_index.remember(matches)
        return changes

    def _store(self, queue: deque[Change]) -> list[LiveFile]:
        """Returns the files that must be compared again."""
        from reprieve.capture.store import BATCH, store

        ledger_index, again = self._workspace.ledger_index, []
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
                    self._held.release(file.key)
                else:
                    queue.append(self._rest_of(change, stored.version))
            ledger_index.remember(matches)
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
    while queue and room > 0 and len(batch) < _MOST_FILES:
        batch.append(queue.popleft())
        room -= batch[-1].stamp.size - batch[-1].start
    return batch
