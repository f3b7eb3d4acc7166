"""Getting summaries for the least reading: from the catalog, then from where they left off."""

import contextlib
import functools
import io
import logging
from collections.abc import Mapping, Sequence
from typing import BinaryIO, NamedTuple

from reprieve.archive import prefix, reader
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.capture.guard import Guard
from reprieve.capture.sources import LiveFile, client_of
from reprieve.catalog.summaries import Cached
from reprieve.clients.parts import Client
from reprieve.clients.types import UUID, Summary
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import ArchiveUnusableError, DamageError
from reprieve.system.processes import WORTH_SPREADING, in_processes
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)

_LIVE = "live "
_NOTHING = Cached("", Summary())
_BATCH = 200


class _Request(NamedTuple):
    archive: Archive
    version: Version
    listed: Sequence[Frame]
    earlier: Summary


class _Outcome(NamedTuple):
    summary: Summary
    is_whole: bool = True
    """What is not whole is not cached, so that it is read again once it has been repaired."""
    has_failed: bool = False
    """Whether the reader met a fault of its own."""


class Summariser:
    def __init__(self, workspace: Workspace, *, everything: bool = False) -> None:
        """`everything` loads the whole cache at once, for a caller that will ask for most of it."""
        self._workspace, self._has_all = workspace, everything
        self._cached = workspace.summaries.all() if everything else {}
        self._unused = {subject for subject in self._cached if subject.startswith(_LIVE)}
        self._unsaved: dict[str, Cached] = {}
        self._partial: set[str] = set()
        self.failed: set[tuple[str, str]] = set()
        """The source and path of each file on which its reader failed."""

    def of_versions(
        self, versions: Sequence[Version], unarchived: Sequence[LiveFile] = ()
    ) -> dict[str, Summary]:
        """By stored file. The unarchived files are read too, so that progress covers them."""
        self._read_new(versions, unarchived)
        return {version.file: self._cached[version.file].summary for version in versions}

    def _read_new(self, versions: Sequence[Version], files: Sequence[LiveFile]) -> None:
        versions = [v for v in versions if self._lookup(v.file).state != _state(v)]
        files = [file for file in files if self._lookup(_subject(file)) is _NOTHING]
        if not (versions or files):
            return
        unread = [version.length - self._earlier(version).end for version in versions]
        total = sum(unread) + sum(file.found.stamp.size for file in files)
        meter = Meter(self._workspace.progress, "Reading sessions", total)
        requests = map(self._request, versions)
        if self._workspace.may_spread and sum(unread) >= WORTH_SPREADING:
            outcomes = in_processes(_summarise, requests, ahead=64)
        else:
            outcomes = (_summarise(request) for request in requests)
        with contextlib.closing(outcomes), contextlib.ExitStack() as stack:
            stack.callback(self._save)
            for version, length, outcome in zip(versions, unread, outcomes, strict=True):
                self._take(version.file, _state(version), outcome, (version.source, version.path))
                meter.advance(length)
            for file in files:
                self._read_live(file, None)
                meter.advance(file.found.stamp.size)

    def of_version(self, version: Version) -> Summary:
        return self.of_versions([version])[version.file]

    def is_whole(self, version: Version) -> bool:
        """Whether the summary that was given for it is of all its bytes."""
        return version.file not in self._partial

    def of_file(self, file: LiveFile, newest: Version | None) -> Summary:
        """The summary of a live file that differs from its newest version."""
        self._unused.discard(subject := _subject(file))
        if self._lookup(subject).state != file.found.stamp.text:
            self._read_live(file, newest)
            self._save()
        return self._cached[subject].summary

    def begun(self, version: Version) -> Summary | None:
        """For whoever parses the version anyway: the summary to read on from, if it needs that."""
        is_due = self._lookup(version.file).state != _state(version)
        return self._earlier(version) if is_due and not is_packed(version.path) else None

    def _earlier(self, version: Version) -> Summary:
        """The cached summary of the version's start, from which to read on."""
        state, summary = self._lookup(version.file)
        # The archive may have been put back from a backup since.
        is_start = state.startswith(_origin(version)) and summary.end <= version.length
        return summary if is_start else Summary()

    def forget_unused(self) -> None:
        """Drop the summaries of live files that were not asked for."""
        self._workspace.summaries.forget(self._unused)

    def _lookup(self, subject: str) -> Cached:
        if subject not in self._cached and not self._has_all:
            self._cached[subject] = self._workspace.summaries.get(subject) or _NOTHING
        return self._cached.get(subject, _NOTHING)

    def _request(self, version: Version) -> _Request:
        listed = self._workspace.ledger_index.frames(version)
        return _Request(self._workspace.archive, version, listed, self._earlier(version))

    @functools.cached_property
    def _guard(self) -> Guard:
        return Guard(self._workspace.erasures())

    def _read_live(self, file: LiveFile, newest: Version | None) -> None:
        earlier = self.of_version(newest) if newest else Summary()
        last = self._workspace.ledger_index.frames(newest)[-1:] if newest else []
        outcome, location = _Outcome(earlier, is_whole=False), file.found.location
        if client := client_of(file.source.name):
            # Capture reports a file that cannot be read.
            with contextlib.suppress(OSError), self._guard.open(file.key, location) as stream:
                start = earlier if prefix.starts_with(stream, last) else Summary()
                outcome = _read(client, stream, file.found.path, start)
        self._take(_subject(file), file.found.stamp.text, outcome, file.key)

    def _take(self, subject: str, state: str, outcome: _Outcome, key: tuple[str, str]) -> None:
        self._cached[subject] = Cached(state, outcome.summary)
        if outcome.has_failed:
            self.failed.add(key)
        if outcome.is_whole:
            self._unsaved[subject] = self._cached[subject]
        else:
            self._partial.add(subject)
        if len(self._unsaved) >= _BATCH:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        _keep(self._workspace, unsaved)


def keep_summaries(workspace: Workspace, summaries: Mapping[Version, Summary]) -> None:
    """Cache summaries of whole versions that were made elsewhere."""
    _keep(workspace, {v.file: Cached(_state(v), summaries[v]) for v in summaries})


def _keep(workspace: Workspace, summaries: Mapping[str, Cached]) -> None:
    if summaries and workspace.archive.is_steady():  # Or they may quote what was just erased.
        workspace.summaries.keep(summaries)


def summarise_file(client: Client, stream: BinaryIO, path: str) -> Summary:
    """Of a file that is neither archived nor live, so that nothing is cached."""
    return _read(client, stream, path, Summary()).summary


def _summarise(request: _Request) -> _Outcome:
    archive, version = request.archive, request.version
    if not (client := client_of(version.source)):
        return _Outcome(request.earlier, is_whole=False)

    def read(frames: Sequence[Frame]) -> _Outcome:
        with reader.open_version(archive, version, frames) as stream:
            return _read(client, stream, version.path, request.earlier)

    try:
        return read(request.listed)
    except ArchiveUnusableError:
        return _Outcome(request.earlier, is_whole=False)
    except DamageError:
        sound = list(reader.sound_start(archive, version, request.listed))
        return read(sound)._replace(is_whole=False)


def _read(client: Client, stream: BinaryIO, path: str, earlier: Summary) -> _Outcome:
    summarise = client.transcripts.summarise
    try:
        if not is_packed(path):
            return _Outcome(summarise(stream, path, earlier))
        try:
            return _Outcome(summarise(unpacked(stream, path), path, Summary()))
        except DamageError:  # Its name still tells which session it is.
            return _Outcome(summarise(io.BytesIO(), path, Summary()))
    except (OSError, DamageError, ArchiveUnusableError):
        raise
    except Exception:  # One file that trips its reader must not hide the others.
        log.exception("A transcript could not be summarised")
        return _Outcome(
            earlier._replace(session=earlier.session or _id_in(path)),
            is_whole=False,
            has_failed=True,
        )


def _id_in(path: str) -> str:
    name = path.rpartition("/")[2]
    return found[0] if (found := UUID.search(name)) else name.partition(".")[0]


def _state(version: Version) -> str:
    return f"{_origin(version)}{version.length} {version.listed}"


def _origin(version: Version) -> str:
    """It stays the same while the version only grows."""
    return f"{version.began} {version.revision} "


def _subject(file: LiveFile) -> str:
    return _LIVE + "/".join(file.key)
