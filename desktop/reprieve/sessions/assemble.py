"""Gathering live files and archived versions into sessions."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from reprieve import words
from reprieve.archive.versions import Version
from reprieve.capture.sources import ClientFolder, Key, Scan, is_imported
from reprieve.clients.parts import Client
from reprieve.clients.types import Copy, Deadline, Retention, Role, Summary
from reprieve.sessions.classify import Classified, Classifier
from reprieve.sessions.history_files import Evidence
from reprieve.sessions.lost import lost_session
from reprieve.sessions.session import Ancestor, Session, Transcript, fullest_first
from reprieve.system.walk import Found
from reprieve.workspace import Workspace

# One prompt without a message may have been cancelled, or be on its way.
_UNSAVED_PROMPTS = 2
_UNSAVED_AFTER = 10 * words.MINUTE


class _Parts:
    """What has been found of one session."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.transcripts: list[tuple[Version, Summary]] = []
        self.side_files: list[Version] = []
        self.live: list[tuple[ClientFolder, Found, Summary]] = []
        self.live_side_files: dict[ClientFolder, list[Found]] = defaultdict(list)
        self.told: list[Summary] = []
        self.proofs: list[Evidence] = []


class Assembler:
    def __init__(
        self, workspace: Workspace, scan: Scan, versions: list[Version], differing: Collection[Key]
    ) -> None:
        self._scan = scan
        self._marks = workspace.ledger_index.marks()
        self._newest = workspace.ledger_index.newest_of(versions)
        # While the archive is out of reach, nothing says that a machine is another.
        self._local = workspace.archive.local_machines() or {v.machine for v in versions}
        self._parts: dict[tuple[str, str], _Parts] = {}
        self._folders: dict[str, set[str]] = defaultdict(set)
        self._forebears: dict[str, Ancestor] = {}
        self._sorted = Classifier(workspace, versions, scan, differing)
        for version, filed in self._sorted.versions:
            self._add_version(version, filed)
        for source, found, filed in self._sorted.files:
            self._add_file(source, found, filed)

        sources = [source for source in scan.trees if os.path.isdir(source.root)]
        self.retention = {
            s: s.client.expiry.retention(s.root, self._folders[s.name])
            if s.client.expiry
            else Retention((), None)
            for s in sources
        }
        self._prompted = {s: s.client.history.recent(s.root) for s in sources if s.client.history}

    def sessions(self, waiting: Collection[Key]) -> Iterator[Session]:
        """Side files whose transcript was never seen are archived, but make no session."""
        copies = {key: self._copies(key[1], parts) for key, parts in self._parts.items()}
        deadlines = {}
        for source, retention in self.retention.items():
            own = [c for found in copies.values() for s, c in found if s is source]
            for copy, deadline in (
                source.client.expiry.deadlines(own, retention) if source.client.expiry else ()
            ):
                deadlines[id(copy)] = deadline
        for key, parts in self._parts.items():
            live = [copy for _, copy in copies[key]]
            if any(copy.transcript in self._scan.excluded for copy in live):
                if parts.transcripts:
                    session = self._session(key[1], parts, live, None, ())
                    yield session._replace(files=[], unsaved=None, is_excluded=True)
            elif live or not all(summary.is_blank for _, summary in parts.transcripts):
                first = min((deadlines[id(c)] for c in live if id(c) in deadlines), default=None)
                yield self._session(key[1], parts, live, first, waiting)

    def lost(self) -> Iterator[Session]:
        """Those that left traces, but no transcript."""
        registers = self._sorted.registers
        proved = (key for key, parts in self._parts.items() if parts.proofs)
        for key in dict.fromkeys([*registers.with_evidence(), *proved]):
            told, parts = registers.of(*key), self._parts.get(key)
            parts = parts or _Parts(told[0].client)
            if not (parts.transcripts or parts.live):
                client = told[0].client if told else parts.client
                marks = self._marks.get(key, {})
                yield lost_session(client, key[1], registers, parts.proofs, marks)

    def _parts_of(self, filed: Classified) -> _Parts:
        key = filed.client.name, filed.place.session
        parts = self._parts.get(key) or self._parts.setdefault(key, _Parts(filed.client))
        if filed.place.role is Role.TRANSCRIPT:
            parts.client = filed.client
        return parts

    def _add_version(self, version: Version, filed: Classified) -> None:
        (_, place, summary), parts = filed, self._parts_of(filed)
        self._folders[version.source].update(summary.folders)
        known, new = self._forebears.get(place.name), Ancestor(summary, version, None)
        if place.name and (not known or _worth(known) <= _worth(new)):
            self._forebears[place.name] = new
        if place.role is Role.TRANSCRIPT:
            parts.transcripts.append((version, summary))
            return
        parts.side_files.append(version)
        parts.proofs += [version] * place.is_evidence
        if place.has_summary and version == self._newest[version.source, version.path]:
            parts.told.append(summary)

    def _add_file(self, source: ClientFolder, found: Found, filed: Classified) -> None:
        (client, place, summary), parts = filed, self._parts_of(filed)
        self._folders[source.name].update(summary.folders)
        if place.name:
            known = self._forebears.get(place.name) or Ancestor(summary, None, None)
            self._forebears[place.name] = known._replace(live=found)
        if place.role is not Role.TRANSCRIPT:
            parts.live_side_files[source].append(found)
            parts.proofs += [self._scan.file(found)] * place.is_evidence
            parts.told[:0] = [summary] * place.has_summary
        elif not client.layout.overlooks(source.root, found.path, summary.project):
            parts.live.append((source, found, summary))

    def _copies(self, session: str, parts: _Parts) -> list[tuple[ClientFolder, Copy]]:
        parts.live.sort(key=lambda live: (-live[2].continuation, -live[1].stamp.mtime_ns))
        return [
            (s, Copy(s.root, session, found, self._live_side_files(s, parts, summary), summary))
            for s, found, summary in parts.live
        ]

    def _session(
        self,
        session: str,
        parts: _Parts,
        copies: list[Copy],
        deadline: Deadline | None,
        waiting: Collection[Key],
    ) -> Session:
        summaries = dict(parts.transcripts)
        transcripts = [
            Transcript(number, version, summaries[version])
            for number, version in enumerate(_in_order(list(summaries)), 1)
        ]
        if copies:
            summary, size = copies[0].summary, copies[0].transcript.stamp.size
        else:
            _, version, summary = fullest_first(transcripts)[0]
            size = version.length
        lost = _lost(transcripts, copies)
        if lost:  # An emptied transcript no longer says which session it is.
            summary = _filled(summary, fullest_first(transcripts)[0].summary)
        lineage = self._lineage([*summaries.values(), summary])
        # After a rewind, the first prompt lies in an earlier file.
        earlier = [a.summary for a in lineage.values() if a.summary.session == session]
        titled = max([*earlier[::-1], summary, *parts.told], key=lambda told: told.title_rank)
        files = {
            (file := self._scan.file(found)).key: file
            for copy in copies
            for found in (copy.transcript, *copy.side_files)
        }
        needed = {(t.version.source, path) for t in transcripts for path in t.summary.needs}
        loose = self._sorted.loose_versions
        local = [t for t in transcripts if t.version.machine in self._local]
        captured = [t for t in transcripts if not is_imported(t.version.source)]
        return Session(
            parts.client,
            session,
            summary._replace(title=titled.title),
            size,
            copies,
            list(files.values()),
            transcripts,
            parts.side_files + [version for key in needed for version in loose.get(key, ())],
            self._marks.get((parts.client.name, session), {}),
            waiting=any(key in waiting for key in files),
            deadline=deadline,
            lost=lost,
            is_foreign=not (_lost(local, copies) if lost else local or copies),
            unsaved=self._unsaved(parts.live[0][0], session, summary) if parts.live else None,
            is_loss_imported=bool(lost) and not _lost(captured, copies),
            lineage=lineage,
        )

    def _lineage(self, summaries: list[Summary]) -> dict[str, Ancestor]:
        lineage: dict[str, Ancestor] = {}
        for summary in summaries:
            while summary.base not in lineage and (found := self._forebears.get(summary.base)):
                lineage[summary.base], summary = found, found.summary
        return lineage

    def _live_side_files(
        self, source: ClientFolder, parts: _Parts, summary: Summary
    ) -> list[Found]:
        needed = (self._sorted.loose_files.get((source.name, path)) for path in summary.needs)
        return parts.live_side_files[source] + [found for found in needed if found]

    def _unsaved(self, source: ClientFolder, session: str, summary: Summary) -> float | None:
        if summary.last_activity is None:
            return None
        prompts = self._prompted.get(source, {}).get(session, ())
        later = [moment for moment in prompts if moment > summary.last_activity + _UNSAVED_AFTER]
        return max(later) if len(later) >= _UNSAVED_PROMPTS else None


def _worth(ancestor: Ancestor) -> tuple[int, bool]:
    """A backup may have changed the bytes, and the client counts on those."""
    summary, version, _ = ancestor
    return len(summary.digests), bool(version and not is_imported(version.source))


def _filled(live: Summary, fullest: Summary) -> Summary:
    titled = max(fullest, live, key=lambda summary: summary.title_rank)
    return live._replace(
        title=titled.title,
        title_rank=titled.title_rank,
        project=live.project or fullest.project,
        last_activity=live.last_activity or fullest.last_activity,
        models=live.models or fullest.models,
    )


def _in_order(versions: Sequence[Version]) -> list[Version]:
    """By arrival. Versions of one file keep their own order, though a lost entry came back late."""
    arrived = sorted(versions, key=lambda version: version.arrival)
    by_file: dict[tuple[str, str, str], list[Version]] = defaultdict(list)
    for version in sorted(arrived, key=lambda version: -version.number):
        by_file[version.machine, version.source, version.path].append(version)
    return [by_file[slot.machine, slot.source, slot.path].pop() for slot in arrived]


def _lost(transcripts: Sequence[Transcript], copies: Sequence[Copy]) -> int:
    live = [copy.summary for copy in copies]
    # Most often the live transcript is the archived one, or that with more.
    others = [
        transcript.summary
        for transcript in transcripts
        if not any(summary.digests.startswith(transcript.summary.digests) for summary in live)
    ]
    if not live or not others:
        return 0
    messages = set().union(*(summary.messages for summary in others))
    return len(messages.difference(*(summary.messages for summary in live)))
