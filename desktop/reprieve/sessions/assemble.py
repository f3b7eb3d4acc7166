"""Assembling classified files into sessions."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from reprieve import words
from reprieve.archive.versions import Version, in_order
from reprieve.capture.sources import ClientFolder, Key, LiveFile, SourceFolder, is_imported
from reprieve.clients.types import Copy, Deadline, Retention, Summary
from reprieve.sessions.classify import Classification, Live, SessionFiles
from reprieve.sessions.computers import THIS
from reprieve.sessions.lost import lost_session
from reprieve.sessions.session import Ancestor, ArchivedTranscript, Session, fullest_first

# One prompt without a message may have been cancelled, or be on its way.
_UNSAVED_PROMPTS = 2
UNSAVED_AFTER = 10 * words.MINUTE
# A client's notes to itself take less. A larger file with no message may be of an unknown format.
_MOST_BOOKKEEPING = 8192
_NOTHING: Mapping[str, Any] = {}

Prompted = Mapping[SourceFolder, Mapping[str, Sequence[float]]]
"""For each folder, when each of its sessions was lately given a prompt."""


class Circumstances(NamedTuple):
    """What a session's state depends on, besides its own files."""

    marks: Mapping[tuple[str, str], Mapping[str, Any]]
    retention: Mapping[ClientFolder, Retention]
    prompted: Prompted
    waiting: Collection[Key]
    excluded: Collection[Key]
    local_machines: Collection[str]
    """Empty while the archive is out of reach, when nothing says that a machine is another."""
    archive_is_missing: bool
    damaged: Collection[str]
    """Stored files."""
    computers: Mapping[str, str]
    """Their names by machine, if there are several."""


class Assembler:
    def __init__(self, classified: Classification, given: Circumstances) -> None:
        self._classified, self._given = classified, given

    def sessions(self) -> Iterator[Session]:
        """Side files whose transcript was never seen are archived, but make no session."""
        found = self._classified.sessions
        by_source: dict[SourceFolder, list[Copy]] = defaultdict(list)
        copies = [self._copies(name, files, by_source) for (_, name), files in found.items()]
        deadlines = self._deadlines(by_source)
        for (key, files), live in zip(found.items(), copies, strict=True):
            if self._given.excluded and self._is_excluded(files):
                if files.transcripts:
                    yield self._session(key, files, live, None)._replace(
                        files=[], waiting=False, unsaved=None, is_excluded=True
                    )
            elif len(live) == 1:
                yield self._session(key, files, live, deadlines.get(id(live[0])))
            elif live or not all(summary.is_blank for _, summary in files.transcripts):
                first = min(filter(None, (deadlines.get(id(c)) for c in live)), default=None)
                yield self._session(key, files, live, first)

    def lost(self) -> Iterator[Session]:
        history = self._classified.history
        for (name, id), files in self._classified.lost().items():
            yield lost_session(files, id, history, self._given.marks.get((name, id), {}))

    def _is_excluded(self, files: SessionFiles) -> bool:
        return bool(files.live) and all(f.file.key in self._given.excluded for f, _ in files.live)

    def _copies(
        self, id: str, files: SessionFiles, by_source: dict[SourceFolder, list[Copy]]
    ) -> list[Copy]:
        if len(files.live) > 1:
            files.live.sort(key=lambda pair: _fullness(*pair), reverse=True)
        copies = []
        for live, summary in files.live:
            side_files = [file.found for file in self._live_side_files(live, summary, files)]
            copies.append(copy := Copy(live.source.root, id, live.found, side_files, summary))
            by_source[live.source].append(copy)
        return copies

    def _live_side_files(self, live: Live, summary: Summary, files: SessionFiles) -> list[Live]:
        if not (files.live_side_files or summary.needs):
            return []
        needed = (self._classified.loose_files.get((live.source.name, p)) for p in summary.needs)
        return [f for f in files.live_side_files if f.source is live.source] + [
            *filter(None, needed)
        ]

    def _deadlines(self, copies: Mapping[SourceFolder, Sequence[Copy]]) -> dict[int, Deadline]:
        """By the identity of each copy."""
        return {
            id(copy): deadline
            for source, retention in self._given.retention.items()
            if source.client.expiry and source in copies
            for copy, deadline in source.client.expiry.deadlines(copies[source], retention)
        }

    def _session(
        self,
        key: tuple[str, str],
        files: SessionFiles,
        copies: list[Copy],
        deadline: Deadline | None,
    ) -> Session:
        given, (_, id) = self._given, key
        transcripts = _numbered(files.transcripts)
        if copies:
            summary, size = copies[0].summary, copies[0].transcript.stamp.size
        else:
            fullest = fullest_first(transcripts)[0]
            summary, size = fullest.summary, fullest.version.length
        captured: list[LiveFile] = []
        side_files, lineage = files.side_files, {}
        for (live, said), copy in zip(files.live, copies, strict=True):
            captured.append(live.file)
            if copy.side_files:
                captured += [side.file for side in self._live_side_files(live, said, files)]
        if len(copies) > 1:
            captured = list({f.key: f for f in captured if f.key not in given.excluded}.values())
        if self._classified.loose_versions:
            side_files = side_files + self._needed_versions(transcripts)
        if self._classified.ancestors:
            lineage = self._lineage([*(t.summary for t in transcripts), summary])
        lost = _lost(transcripts, copies)
        if lost:  # An emptied transcript no longer says which session it is.
            summary = _filled(summary, fullest_first(transcripts)[0].summary)
        if lineage or files.side_summaries:
            # After a rewind, the first prompt lies in an earlier file.
            earlier = [a.summary for a in lineage.values() if a.summary.session == id]
            titled = max(
                [*earlier[::-1], summary, *files.side_summaries], key=lambda s: s.title_rank
            )
            summary = summary._replace(title=titled.title)
        is_empty = _says_nothing(summary) and _is_empty(transcripts, copies)
        return Session(
            files.client,
            id,
            summary,
            size,
            copies,
            captured,
            transcripts,
            side_files,
            given.marks.get(key, _NOTHING),
            waiting=bool(given.waiting) and any(file.key in given.waiting for file in captured),
            deadline=None if is_empty else deadline,
            is_empty=is_empty,
            lost=lost,
            is_foreign=(bool(lost) or not (copies or files.client.export))
            and self._is_foreign(transcripts, copies),
            unsaved=self._unsaved(files, id, summary),
            is_loss_imported=bool(lost) and _is_loss_imported(transcripts, copies),
            lineage=lineage,
            computer=given.computers.get(
                transcripts[0].version.machine if transcripts else THIS, ""
            ),
            archive_is_missing=given.archive_is_missing,
            is_damaged=bool(given.damaged)
            and any(
                v.file in given.damaged for v in [*side_files, *(t.version for t in transcripts)]
            ),
        )

    def _is_foreign(
        self, transcripts: Sequence[ArchivedTranscript], copies: Sequence[Copy]
    ) -> bool:
        machines = self._given.local_machines
        local = [t for t in transcripts if not machines or t.version.machine in machines]
        return not (_lost(local, copies) if copies else local)

    def _needed_versions(self, transcripts: Sequence[ArchivedTranscript]) -> list[Version]:
        needed = {(t.version.source, path) for t in transcripts for path in t.summary.needs}
        return [
            version for key in needed for version in self._classified.loose_versions.get(key, ())
        ]

    def _lineage(self, summaries: list[Summary]) -> dict[str, Ancestor]:
        lineage: dict[str, Ancestor] = {}
        ancestors = self._classified.ancestors
        for summary in summaries:
            while summary.base not in lineage and (found := ancestors.get(summary.base)):
                lineage[summary.base], summary = found, found.summary
        return lineage

    def _unsaved(self, files: SessionFiles, id: str, summary: Summary) -> float | None:
        for live, _ in files.live:
            prompts = self._given.prompted.get(live.source, _NOTHING).get(id)
            if prompts and summary.last_activity is not None:
                later = [when for when in prompts if when > summary.last_activity + UNSAVED_AFTER]
                return max(later) if len(later) >= _UNSAVED_PROMPTS else None
        return None


def _says_nothing(summary: Summary) -> bool:
    return summary.is_blank or not summary.digests


def _is_empty(transcripts: Sequence[ArchivedTranscript], copies: Sequence[Copy]) -> bool:
    """Every version counts, since a file that was emptied had messages once."""
    files = [(t.summary, t.version.length) for t in transcripts]
    files += [(copy.summary, copy.transcript.stamp.size) for copy in copies]
    beside = sum(file.stamp.size for copy in copies for file in copy.side_files)
    # What was not read to its end, as while the archive is away, may hold anything.
    return all(
        _says_nothing(summary) and summary.end == size and size + beside <= _MOST_BOOKKEEPING
        for summary, size in files
    )


def _fullness(live: Live, summary: Summary) -> tuple[float, int, int]:
    """Of two copies under one id, the one that comes first is shown, exported and copied."""
    return summary.continuation, len(summary.digests), live.found.stamp.mtime_ns


def _filled(live: Summary, fullest: Summary) -> Summary:
    titled = max(fullest, live, key=lambda summary: summary.title_rank)
    return live._replace(
        title=titled.title,
        title_rank=titled.title_rank,
        project=live.project or fullest.project,
        last_activity=live.last_activity or fullest.last_activity,
        models=live.models or fullest.models,
    )


def _numbered(versions: Sequence[tuple[Version, Summary]]) -> list[ArchivedTranscript]:
    if len(versions) <= 1:
        return [ArchivedTranscript(1, version, summary) for version, summary in versions]
    summaries = dict(versions)
    return [ArchivedTranscript(n, v, summaries[v]) for n, v in enumerate(in_order(summaries), 1)]


def _is_loss_imported(transcripts: Sequence[ArchivedTranscript], copies: Sequence[Copy]) -> bool:
    return not _lost([t for t in transcripts if not is_imported(t.version.source)], copies)


def _lost(transcripts: Sequence[ArchivedTranscript], copies: Sequence[Copy]) -> int:
    """How many archived messages none of the live copies has."""
    if not copies:
        return 0
    # Most often the live transcript is the archived one, or that with more.
    start = copies[0].summary.digests.startswith
    if not (others := [t.summary for t in transcripts if not start(t.summary.digests)]):
        return 0
    messages = set().union(*(summary.messages for summary in others))
    return len(messages.difference(*(copy.summary.messages for copy in copies)))
