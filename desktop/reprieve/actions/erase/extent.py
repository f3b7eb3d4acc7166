"""What of this archive an erase takes: stored files, bytes within them, and marks."""

import contextlib
import functools
import io
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from reprieve.archive import frames, ledger, order, reader
from reprieve.archive.erasures import TEXT, Erasure, Span, blanked, name_tag
from reprieve.archive.fingerprints import Finder, spans_in
from reprieve.archive.marks import MARK, Mark, read_mark_entry
from reprieve.archive.versions import Version, read_frame_entry
from reprieve.capture.guard import history_spans, session_tag
from reprieve.capture.sources import Key, client_of, role_of
from reprieve.clients.types import Role
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import DamageError
from reprieve.sessions import lookup
from reprieve.system import disk
from reprieve.system.progress import Meter
from reprieve.system.threads import in_parallel
from reprieve.workspace import Workspace

Search = Callable[[Iterable[bytes], str], Iterable[Span]]
"""Finds a secret in a file, given its content and its path."""


class EraseExtent:
    """It starts empty. Where a method takes `among`, it reads only those versions."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.versions = workspace.ledger_index.versions()
        self.dropped: set[Version] = set()
        self.spans: dict[Version, set[Span]] = defaultdict(set)
        self.marks: dict[tuple[str, int], dict[str, Any]] = {}
        """Their ledger entries, by machine and number."""
        self.packed: set[Version] = set()
        """Files that a client compressed. They are dropped, and stored again with filler."""
        self.unread: set[Version] = set()
        """Damaged files, which could be searched only in part."""

    def __bool__(self) -> bool:
        return bool(self.dropped or self.spans or self.marks)

    def add_sessions(self, subjects: Collection[str], among: Iterable[Version]) -> None:
        """Everything that bears their names, and their entries in history files."""
        if not subjects:
            return
        for files in lookup.archived_of(self._workspace, lambda *k: session_tag(*k) in subjects):
            self.dropped.update(files.side_files, (version for version, _ in files.transcripts))
        self._add_marks(lambda mark: session_tag(mark.client, mark.session) in subjects)
        histories = [v for v in self.versions if role_of(v.source, v.path) is Role.HISTORY_FILE]
        unread, gone, kept = set(histories).difference(among), set[Key](), set[Key]()
        # The others are read only to see whether they need a file that would go.
        for version in sorted(histories, key=unread.__contains__):
            if version in unread and not gone:
                break
            content = b"".join(self.contents(version))
            spans = history_spans((version.source, version.path), content, subjects)
            self._add_spans(version, spans)
            (client, _), (theirs, others) = (
                _name(version),
                needed_by(version.source, content, spans),
            )
            gone.update((client, path) for path in theirs)
            kept.update((client, path) for path in others)
        if needless := gone - kept:
            self.dropped.update(version for version in self.versions if _name(version) in needless)

    def add_text(self, finders: Sequence[Finder], search: Search, among: Iterable[Version]) -> None:
        wanted = [version for version in among if version not in self.dropped]
        meter = Meter(self._workspace.progress, "Searching", sum(v.length for v in wanted))
        jobs = [(version, self.contents(version)) for version in wanted]
        found = in_parallel(lambda job: self._search(search, *job), jobs)
        for version, spans in zip(wanted, found, strict=True):
            if spans and is_packed(version.path):
                self.packed.add(version)
            else:
                self._add_spans(version, spans)
            meter.advance(version.length)
        self.dropped |= self.packed
        found_in = self._add_marks(lambda mark: any(spans_in(mark.said, 0, finders)))
        # A label's mark has the label in its name, in another letter case.
        labels = {mark[:3] for mark in found_in if " " in mark.name}
        self._add_marks(lambda mark: mark[:3] in labels)

    def add_erasure(self, erasure: Erasure, among: Iterable[Version]) -> set[bytes]:
        """What it lists, as far as that is still here. Returns the secrets that it blanks."""
        self.dropped.update(version for version in self.versions if erasure.drops(version.file))
        self.marks |= {(m, e["n"]): e for m, e, _ in self._every_mark if erasure.removes(m, e)}
        secrets = set()
        for version in among if erasure.spans else ():
            for span, content in self._still_there(version, erasure.spans_in(version.file)):
                self._add_spans(version, [span])
                secrets.update([content] if span.filler == TEXT else [])
        return secrets

    def erasure(self, subjects: Mapping[str, Sequence[str]]) -> Erasure:
        numbers: dict[str, set[int]] = defaultdict(set)
        for machine, entry in self._entries():
            numbers[machine].add(entry["n"])
        return Erasure(
            subjects,
            frozenset(name_tag(version.file) for version in self.dropped),
            {name_tag(version.file): sorted(spans) for version, spans in self.blanked.items()},
            {machine: list(ledger.runs(found)) for machine, found in numbers.items()},
        )

    def is_listed_by(self, erasure: Erasure) -> bool:
        shared = ((m, entry["n"]) for m, entry in self._entries() if not order.is_local(entry))
        return (
            all(erasure.drops(version.file) for version in self.dropped)
            and all(spans.issubset(erasure.spans_in(v.file)) for v, spans in self.blanked.items())
            and all(erasure.changes(machine, number, number) for machine, number in shared)
        )

    @property
    def blanked(self) -> dict[Version, set[Span]]:
        return {v: spans for v, spans in self.spans.items() if v not in self.dropped}

    def contents(self, version: Version) -> Iterator[bytes]:
        """With zeros for what is damaged. Any thread may go through it."""
        archive, listed = self._workspace.archive, self._workspace.ledger_index.frames(version)

        def read() -> Iterator[bytes]:
            if version.listed < version.length:
                self.unread.add(version)
            offset = 0
            for frame in listed:
                for at in range(offset, frame.offset, frames.MOST_CONTENT):
                    yield bytes(min(frames.MOST_CONTENT, frame.offset - at))
                try:
                    yield reader.read_frame(archive, version, frame, quick=True)
                except DamageError:
                    self.unread.add(version)
                    yield bytes(frame.length)
                offset = frame.stop

        return read()

    def _search(self, search: Search, version: Version, chunks: Iterator[bytes]) -> set[Span]:
        if is_packed(version.path):
            chunks = self._unpacked(version, b"".join(chunks))
        return set(search(chunks, version.path))

    def _unpacked(self, version: Version, content: bytes) -> Iterator[bytes]:
        try:
            yield from disk.chunks(unpacked(io.BytesIO(content), version.path))
        except DamageError:
            self.unread.add(version)

    def _still_there(self, version: Version, spans: Sequence[Span]) -> Iterator[tuple[Span, bytes]]:
        listed = self._workspace.ledger_index.frames(version) if spans else []
        pieces: dict[Span, bytes] = defaultdict(bytes)
        for frame in listed:
            if touching := [span for span in spans if span.touches(frame)]:
                with contextlib.suppress(DamageError):  # It is searched once it is repaired.
                    content = reader.read_frame(self._workspace.archive, version, frame)
                    for span in touching:
                        start = max(0, span.offset - frame.offset)
                        pieces[span] += content[start : span.stop - frame.offset]
        return ((s, piece) for s, piece in pieces.items() if blanked(piece, s.offset, [s]) != piece)

    def _add_spans(self, version: Version, spans: Collection[Span]) -> None:
        if spans:
            self.spans[version].update(spans)

    def _add_marks(self, is_wanted: Callable[[Mark], bool]) -> list[Mark]:
        wanted = [(machine, e, mark) for machine, e, mark in self._every_mark if is_wanted(mark)]
        self.marks |= {(machine, entry["n"]): entry for machine, entry, _ in wanted}
        return [mark for *_, mark in wanted]

    @functools.cached_property
    def _every_mark(self) -> list[tuple[str, dict[str, Any], Mark]]:
        entries = self._workspace.entries.of_kind(MARK)
        return [(machine, e, mark) for machine, e in entries if (mark := read_mark_entry(e))]

    def _entries(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The ledger entries that change."""
        yield from ((machine, entry) for (machine, _), entry in self.marks.items())
        yield from self._workspace.entries.of_files(version.file for version in self.dropped)
        spans = {version.file: spans for version, spans in self.blanked.items()}
        for machine, entry in self._workspace.entries.of_files(spans):
            listed = read_frame_entry(entry)
            if listed and any(span.touches(listed[1]) for span in spans[listed[0].file]):
                yield machine, entry


def needed_by(
    source: str, history: bytes, spans: Sequence[Span]
) -> tuple[Collection[str], Collection[str]]:
    """The files that these entries of a history file need, and those that the others do."""
    if not ((client := client_of(source)) and client.history):
        return (), ()
    entries = b"".join(history[span.offset : span.stop] for span in spans)
    return client.history.needs(entries), client.history.needs(blanked(history, 0, spans))


def _name(version: Version) -> tuple[str, str]:
    return client.name if (client := client_of(version.source)) else "", version.path
