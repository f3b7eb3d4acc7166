"""Lean and mended copies for clients whose transcripts are a `LinearReader`.

The copy is written anew from what the reader shows, so a client only says how to put that down.
"""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple, Protocol

from reprieve import words
from reprieve.clients import copying
from reprieve.clients.copying import GAP, LEFT_OUT, NO_IMAGE, Kept, Label, Piece, Sort, estimate
from reprieve.conversation.linear_reader import LinearReader
from reprieve.conversation.model import Entry, Kind, Part, Style
from reprieve.conversation.plain import pretty
from reprieve.conversation.records import Json
from reprieve.conversation.source import Source

_SORTS = {Kind.USER: Sort.PROMPT, Kind.ASSISTANT: Sort.REPLY, Kind.COMPACTION: Sort.SUMMARY}


class Exchange(NamedTuple):
    """A tool call and its output."""

    id: str
    name: str
    arguments: Json
    output: str
    reads: str = ""
    is_excerpt: bool = False


class Line(NamedTuple):
    """One thing for a copy to say."""

    sort: Sort
    message: str
    time: str
    model: str = ""
    text: str = ""
    images: Sequence[Part] = ()
    lacks_images: bool = False
    exchange: Exchange | None = None


class Dialect(Protocol):
    def begin(self, source: Source) -> LinearReader: ...

    def exchange(self, stream: BinaryIO, call: Entry) -> Exchange | None:
        """None if it has no output."""

    def is_outdated(self, header: Json) -> bool:
        """Whether the client no longer resumes this format."""

    def compose(self, header: Json, lines: Iterable[Line], label: Label) -> Iterator[bytes]: ...


class LinearCopier:
    """A `Copier`."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def thread(self, source: Source, until: str = "") -> "_Thread":
        return _Thread(self._dialect, source, until)

    def mend(self, versions: Sequence[Source]) -> "_Mending":
        return _Mending(self._dialect, [self.thread(version) for version in versions])


class _Thread:
    """A piece's place is its entry."""

    def __init__(self, dialect: Dialect, source: Source, until: str) -> None:
        self._dialect, self._source = dialect, source
        reading = dialect.begin(source)
        for _ in reading.advance():
            pass
        whole = reading.transcript()
        self.header, self.title = reading.header, reading.title
        damaged = (e for e in whole.entries if e.kind is Kind.DAMAGE and e.title != LEFT_OUT)
        self.damage = sum(entry.origins[0].length for entry in damaged)
        self.faults = ["a line is not a record"] * bool(self.damage)
        branch = _branch(whole.entries, until)
        with source.open() as stream:
            self.pieces = [piece for entry in branch if (piece := self._piece(stream, entry))]
        last = max((at for at, p in enumerate(self.pieces) if p.sort is Sort.SUMMARY), default=0)
        sent = self.pieces[last:] if until else (p for p in self.pieces if not p.place.forgotten)
        self.context = sum(p.tokens + p.images * copying.TOKENS_PER_IMAGE for p in sent)

    def _piece(self, stream: BinaryIO, entry: Entry) -> Piece | None:
        message = entry.origins[0].message if entry.origins else ""
        if entry.kind is Kind.TOOL and (used := self._dialect.exchange(stream, entry)):
            tokens = estimate(pretty(used.arguments)) + estimate(used.output)
            return Piece(Sort.TOOL, message, tokens, entry, 0, 0, used.reads, used.is_excerpt)
        sort = Sort.NOTICE if entry.title == LEFT_OUT else _SORTS.get(entry.kind)
        text, images = _said(entry) if sort else ("", [])
        if not sort or not (text or images):
            return None
        return Piece(sort, message, estimate(text), entry, hash(text), len(images))

    def write(self, kept: Iterable[Kept | str], label: Label) -> Iterator[bytes]:
        return self._dialect.compose(self.header, self.lines(kept), label)

    def lines(self, items: Iterable[Kept | str]) -> Iterator[Line]:
        when = words.iso(next((p.place.time for p in self.pieces if p.place.time), time.time()))
        with self._source.open() as stream:
            for number, item in enumerate(items):
                if isinstance(item, str):
                    yield Line(Sort.NOTICE, f"gap-{number}", when, text=item)
                    continue
                (sort, message, _, entry, *_), as_stub, with_images = item
                when = words.iso(entry.time) if entry.time else when
                line = Line(sort, message, when, entry.model)
                if sort is not Sort.TOOL:
                    text, images = _said(entry)
                    lacks = bool(images) and not with_images
                    yield line._replace(text=text, images=images * with_images, lacks_images=lacks)
                elif used := self._dialect.exchange(stream, entry):
                    yield line._replace(exchange=_stub(used) if as_stub else used)


class _Mending:
    def __init__(self, dialect: Dialect, threads: Sequence[_Thread]) -> None:
        self._dialect, self._last = dialect, threads[-1]
        self._parts: list[tuple[_Thread, list[Kept]]] = []
        seen: set[tuple[str, int]] = set()
        for thread in threads:
            new = [p for p in thread.pieces if (p.message, p.fingerprint) not in seen]
            seen.update((piece.message, piece.fingerprint) for piece in new)
            self._parts += [(thread, [Kept(p, with_images=True) for p in new])] * bool(new)
        damage = sum(thread.damage for thread in threads)
        fixes = {
            f"Joined {len(self._parts)} versions into one conversation.": len(self._parts) > 1,
            f"Left out {words.size(damage)} that held no record.": damage,
            "Put it into a format that its client resumes.": dialect.is_outdated(self._last.header),
        }
        self.fixes = [fix for fix, is_made in fixes.items() if is_made]

    def write(self, label: Label) -> Iterator[bytes]:
        lines = (line for thread, kept in self._parts for line in thread.lines(kept))
        named = label._replace(title=label.title or self._last.title)
        return self._dialect.compose(self._last.header, lines, named)


def _stub(used: Exchange) -> Exchange:
    return used._replace(arguments=copying.abridged(used.arguments), output=copying.STUB)


def _said(entry: Entry) -> tuple[str, list[Part]]:
    if entry.kind is Kind.DAMAGE:
        return f"{GAP}{entry.detail}.]", []
    texts = (part.text for part in entry.parts if part.style in (Style.TEXT, Style.MARKDOWN))
    text = "\n\n".join(text for text in texts if text != NO_IMAGE)
    return text, [part for part in entry.parts if part.style is Style.IMAGE]


def _branch(entries: Sequence[Entry], until: str) -> list[Entry]:
    """The conversation as it stood at that message, or as it stands."""
    if not until:
        return [entry for entry in entries if not entry.branch]
    ends = [at for at, e in enumerate(entries) if any(o.message == until for o in e.origins)]
    if not ends:
        raise LookupError(until)
    # A branch that went on beyond the message had not been taken back yet.
    standing = {"", *(entry.branch for entry in entries[ends[-1] :])}
    return [entry for entry in entries[: ends[-1] + 1] if entry.branch in standing]
