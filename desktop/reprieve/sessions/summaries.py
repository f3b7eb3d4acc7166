"""Getting summaries for the least reading: from the catalog, then from where they left off."""

import contextlib
import io
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

from reprieve.archive import prefix, reader
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.capture.sources import LiveFile, client_of
from reprieve.catalog.summaries import Kept
from reprieve.clients.parts import Client
from reprieve.clients.types import Summary
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import ArchiveUnusableError, DamageError
from reprieve.system.processes import WORTH_SPREADING, in_processes
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

_LIVE = "live "
_NOTHING = Kept("", Summary())


class _Job(NamedTuple):
    archive: Archive
    version: Version
    listed: Sequence[Frame]
    earlier: Summary


class Summariser:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._kept = workspace.summaries.all()
        self._unused = {subject for subject in self._kept if subject.startswith(_LIVE)}

    def prepare(self, versions: Sequence[Version], files: Sequence[LiveFile]) -> None:
        """Do the long part with progress: these versions, and files that have no version."""
        versions = [v for v in versions if self._kept.get(v.file, _NOTHING).state != _state(v)]
        files = [file for file in files if _subject(file) not in self._kept]
        unread = [v.length - self._kept.get(v.file, _NOTHING).summary.end for v in versions]
        total = sum(unread) + sum(file.found.stamp.size for file in files)
        meter = Meter(self._workspace.progress, "Reading sessions", total)
        if self._workspace.may_spread and sum(unread) >= WORTH_SPREADING:
            jobs = map(self._job, versions)
            with contextlib.closing(in_processes(_summarise, jobs, ahead=64)) as done:
                for version, length, outcome in zip(versions, unread, done, strict=True):
                    self._take(version, *outcome)
                    meter.advance(length)
        else:
            for version, length in zip(versions, unread, strict=True):
                self.of_version(version)
                meter.advance(length)
        for file in files:
            self.of_file(file, None)
            meter.advance(file.found.stamp.size)

    def of_version(self, version: Version) -> Summary:
        kept = self._kept.get(version.file, _NOTHING)
        if kept.state == _state(version):
            return kept.summary
        return self._take(version, *_summarise(self._job(version)))

    def _job(self, version: Version) -> _Job:
        kept = self._kept.get(version.file, _NOTHING)
        # The archive may have been put back from a backup since.
        is_start = kept.state.startswith(f"{version.began} ") and kept.summary.end <= version.length
        listed = self._workspace.ledger_index.frames(version)
        return _Job(
            self._workspace.archive, version, listed, kept.summary if is_start else Summary()
        )

    def _take(self, version: Version, summary: Summary, is_whole: bool) -> Summary:
        """What is not whole is not kept, so that it is read again once it is mended."""
        self._kept[version.file] = kept = Kept(_state(version), summary)
        return self._keep(version.file, kept) if is_whole else summary

    def of_file(self, file: LiveFile, newest: Version | None) -> Summary:
        """Of a live file that differs from its newest version."""
        subject, stamp = _subject(file), file.found.stamp.text
        self._unused.discard(subject)
        if (kept := self._kept.get(subject, _NOTHING)).state == stamp:
            return kept.summary
        earlier = self.of_version(newest) if newest else Summary()
        last = self._workspace.ledger_index.frames(newest)[-1:] if newest else []
        if not (client := client_of(file.source.name)):
            return earlier
        with contextlib.suppress(OSError), prefix.open_source(file.found.location) as stream:
            start = earlier if prefix.starts_with(stream, last) else Summary()
            summary = _read(client, stream, file.found.path, start)
            return self._keep(subject, Kept(stamp, summary))
        return earlier  # Capture reports a file that cannot be read.

    def tidy(self) -> None:
        self._workspace.summaries.forget(self._unused)

    def _keep(self, subject: str, kept: Kept) -> Summary:
        self._kept[subject] = kept
        self._workspace.summaries.keep(subject, kept)
        return kept.summary


def _summarise(job: _Job) -> tuple[Summary, bool]:
    """The summary, and whether all of the version could be read."""
    archive, version, listed, earlier = job
    if not (client := client_of(version.source)):
        return earlier, False

    def read(frames: Sequence[Frame]) -> Summary:
        with reader.open_version(archive, version, frames) as stream:
            return _read(client, stream, version.path, earlier)

    try:
        return read(listed), True
    except ArchiveUnusableError:
        return earlier, False
    except DamageError:
        return read(list(reader.sound_start(archive, version, listed))), False


def _read(client: Client, stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    if not is_packed(path):
        return client.transcripts.summarise(stream, path, earlier)
    try:
        return client.transcripts.summarise(unpacked(stream, path), path, Summary())
    except DamageError:  # Its name still tells which session it is.
        return client.transcripts.summarise(io.BytesIO(), path, Summary())


def _state(version: Version) -> str:
    return f"{version.began} {version.length} {version.listed}"


def _subject(file: LiveFile) -> str:
    return _LIVE + "/".join(file.key)
