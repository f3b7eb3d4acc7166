"""Storing one batch of changes under the archive's lock."""

import contextlib
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from reprieve.archive import prefix
from reprieve.archive.frames import Chunk
from reprieve.archive.versions import Frame, Version, frame_entry
from reprieve.archive.writer import ArchiveWriter
from reprieve.capture.changes import Change
from reprieve.capture.guard import Guard
from reprieve.errors import ArchiveUnusableError
from reprieve.system.paths import to_text
from reprieve.system.threads import in_parallel
from reprieve.workspace import Workspace

BATCH = 128 * 2**20
"""About a second of work, after which another writer gets its turn."""


class Stored(NamedTuple):
    change: Change
    version: Version | None = None
    frames: Sequence[Frame] = ()
    failure: OSError | ArchiveUnusableError | None = None
    """An OSError is about the live file, and not about the archive."""

    @property
    def length(self) -> int:
        return sum(frame.length for frame in self.frames)

    @property
    def is_whole(self) -> bool:
        return bool(self.frames) and self.frames[-1].stop == self.change.stamp.size


def store(workspace: Workspace, changes: Sequence[Change]) -> list[Stored]:
    """A change that another writer has overtaken comes back with nothing stored."""
    with workspace.writing() as writer:
        workspace.archive.check_room()
        guard = Guard(workspace.erasures())  # Something may have been erased since the scan.
        wanted = (change for change in changes if not guard.keeps_out(change.file))
        jobs = [Stored(change, _target(workspace, writer, change)) for change in wanted]
        with contextlib.closing(in_parallel(partial(_append, writer, guard), jobs)) as outcomes:
            results = list(outcomes)
        writer.record([entry for result in results for entry in _entries(result)])
    return results


def _target(workspace: Workspace, writer: ArchiveWriter, change: Change) -> Version | None:
    source, path = change.file.key
    newest = workspace.ledger_index.newest(source, path)
    if newest != change.newest:
        return None
    if newest and change.shared and newest.machine == writer.machine:
        size = workspace.archive.stored_size(newest.file)
        if size == newest.end:
            return newest
    number = newest.number + 1 if newest else 1
    return writer.begin_version(source, to_text(change.file.source.root), path, number)


def _append(writer: ArchiveWriter, guard: Guard, job: Stored) -> Stored:
    if not (version := job.version):
        return job
    shared = job.change.shared if version.end else []
    stop = min(job.change.stamp.size, version.length + BATCH)

    def pieces() -> Generator[Chunk, None, None]:
        nonlocal job
        try:
            with guard.open(job.change.file.key, job.change.file.found.location) as source:
                yield from prefix.read_on(source, job.change.stamp, shared, stop)
        except OSError as error:
            job = job._replace(failure=error)

    try:
        with contextlib.closing(pieces()) as read:
            added = writer.append(version, read)
    except ArchiveUnusableError as error:
        return job._replace(failure=error)
    except OSError as error:
        failure = writer.archive.failure(f"could not take {job.change.file.shown}", error)
        return job._replace(failure=failure)
    return job._replace(frames=added)


def _entries(stored: Stored) -> Iterator[dict[str, object]]:
    stamp, found = stored.change.stamp, stored.change.file.found
    about: dict[str, object] = {"size": stamp.size, "mtime_ns": stamp.mtime_ns}
    if found.link:
        about["link"] = to_text(found.location)
    if version := stored.version:
        yield from (frame_entry(version, frame, **about) for frame in stored.frames)
