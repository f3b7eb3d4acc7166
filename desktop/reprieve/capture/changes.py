"""Finding out, by content, how live files differ from what the archive has."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reprieve.archive import prefix, reader
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.capture.guard import Guard
from reprieve.capture.sources import LiveFile
from reprieve.catalog.live_files import FileMatch
from reprieve.system.progress import Meter
from reprieve.system.threads import in_parallel
from reprieve.system.walk import Stamp
from reprieve.workspace import Workspace

# A file written within one tick of the coarsest clock may change again and keep its stamp.
_RACY = 2.0
_BUSY = 60.0


class Change(NamedTuple):
    """A live file as it was at `stamp`, set against the newest version of its path."""

    file: LiveFile
    stamp: Stamp
    newest: Version | None
    shared: Sequence[Frame] = ()
    """All frames of the newest version, if they are a prefix of the file."""
    proved: bool = True

    @property
    def start(self) -> int:
        return self.shared[-1].stop if self.shared else 0

    @property
    def is_nothing(self) -> bool:
        return bool(self.shared) and self.start == self.stamp.size

    def match(self, version: Version) -> FileMatch:
        return FileMatch(*self.file.key, self.stamp.text, version.file, self.proved)


def is_busy(stamp: Stamp) -> bool:
    return stamp.changed_within(_BUSY)


def is_matched(file: LiveFile, newest: Version | None, match: FileMatch | None) -> bool:
    stamp = file.found.stamp
    is_same = newest and match and (match.file, match.stamp) == (newest.file, stamp.text)
    return bool(is_same and newest and newest.length == stamp.size)


def compare(
    workspace: Workspace, files: Sequence[LiveFile], *, quick: bool = False, deep: bool = False
) -> Iterator[tuple[LiveFile, Change | OSError]]:
    """`quick` allows a short look at large busy files. `deep` reads the archive's side too."""
    jobs, guard = [], Guard(workspace.erasures())
    for file in files:
        newest = workspace.ledger_index.newest(*file.key)
        jobs.append((file, newest, workspace.ledger_index.frames(newest) if newest else []))

    def work(job: tuple[LiveFile, Version | None, list[Frame]]) -> Change | OSError:
        try:
            return _compare(workspace.archive, guard, *job, quick=quick, deep=deep)
        except OSError as error:
            return error

    known = [job for job in jobs if job[1]]
    meter = Meter(workspace.progress, "Comparing", sum(job[0].found.stamp.size for job in known))
    with contextlib.closing(in_parallel(work, known)) as outcomes:
        for job in jobs:
            yield job[0], next(outcomes) if job[1] else work(job)
            if job[1]:
                meter.advance(job[0].found.stamp.size)


def _compare(
    archive: Archive,
    guard: Guard,
    file: LiveFile,
    newest: Version | None,
    listed: list[Frame],
    *,
    quick: bool,
    deep: bool,
) -> Change:
    with guard.open(file.key, file.found.location) as source:
        stamp = Stamp.of(os.fstat(source.fileno()))
        quick = quick and is_busy(stamp)
        change = Change(file, stamp, newest, proved=not stamp.changed_within(_RACY))
        if not newest or stamp.size < newest.length or not _is_sound(archive, newest, listed, deep):
            return change
        if not prefix.starts_with(source, listed, quick=quick):
            return change
    is_glance = quick and newest.length > prefix.QUICK_ABOVE
    return change._replace(shared=listed, proved=change.proved and not is_glance)


def _is_sound(archive: Archive, version: Version, listed: list[Frame], deep: bool) -> bool:
    """A damaged version is no copy of anything, so the file is then stored again."""
    if version.listed != version.length or (archive.stored_size(version.file) or 0) < version.end:
        return False
    return not deep or list(reader.sound_start(archive, version, listed)) == listed
