"""What an erasure covers, how the ledger writes that down, and what it makes of an entry.

An erasure names files and sessions only by their tags, and text only by where it lay.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from reprieve.archive import frames, ledger, order
from reprieve.archive.checksum import with_checksum
from reprieve.archive.marks import MARK
from reprieve.archive.names import tag
from reprieve.archive.versions import ERASED, Frame, read_frame_entry

ERASE = "erase"
"""The kind of entry that says what one computer's user has erased."""
UNERASE = "unerase"
"""The kind of entry that lets an erased session or memory file be archived again."""
ANSWER = "answer"
"""The kind of entry by which this archive accepts or declines an erasure, its own ones too."""
TIDIED = "tidied"
"""The kind of entry that says which work outside the archive is done for an erasure."""

TEXT, ENTRY = "x", " "
"""The fillers: for a secret, and for a whole entry of a history file, where JSON allows spaces."""


class Span(NamedTuple):
    """Bytes of a file's content that are to be filler."""

    offset: int
    length: int
    filler: str = TEXT

    @property
    def stop(self) -> int:
        return self.offset + self.length

    def touches(self, frame: Frame) -> bool:
        return self.offset < frame.stop and frame.offset < self.stop


class Erasure(NamedTuple):
    subjects: Mapping[str, Sequence[str]] = {}
    """For each session or memory file, the tags of its files that do not bear its name."""
    files: frozenset[str] = frozenset()
    """The `name_tag` of each stored file that goes whole."""
    spans: Mapping[str, Sequence[Span]] = {}
    """By the `name_tag` of a stored file."""
    entries: Mapping[str, Sequence[Sequence[int]]] = {}
    """By machine, the first and last of each run of entries that it changes."""
    id: str = ""
    """Its entry's checksum, so that no other erasure can pass for one that was accepted."""
    machine: str = ""
    time: str = ""
    clock: int = 0

    @property
    def entry(self) -> dict[str, object]:
        spans = {file: list(map(list, spans)) for file, spans in self.spans.items()}
        covered = {"files": sorted(self.files), "spans": spans, "entries": self.entries}
        return {"kind": ERASE, "subjects": self.subjects, **covered}

    @classmethod
    def read(cls, machine: str, entry: Mapping[str, Any]) -> "Erasure | None":
        """None if it is malformed. It may have come from anyone who can write to a mirror."""
        try:
            return cls(
                {subject: list(map(str, tags)) for subject, tags in entry["subjects"].items()},
                frozenset(map(str, entry["files"])),
                {file: list(map(_span, spans)) for file, spans in entry["spans"].items()},
                {m: [(int(a), int(b)) for a, b in runs] for m, runs in entry["entries"].items()},
                str(entry["sum"]),
                machine,
                entry["time"],
                order.clock_of(entry, 0),
            )
        except (AttributeError, LookupError, TypeError, ValueError):
            return None

    def drops(self, file: str) -> bool:
        return name_tag(file) in self.files

    def spans_in(self, file: str) -> Sequence[Span]:
        return self.spans.get(name_tag(file), ())

    def changes(self, machine: str, first: int, last: int) -> bool:
        return any(a <= last and first <= b for a, b in self.entries.get(machine, ()))

    def removes(self, machine: str, entry: dict[str, Any]) -> bool:
        if listed := read_frame_entry(entry):
            return self.drops(listed[0].file)
        return entry["kind"] == MARK and self.changes(machine, entry["n"], entry["n"])


class Packed(NamedTuple):
    """An entry as a bundle holds it."""

    line: bytes
    frame: bytes = b""


def name_tag(name: str) -> str:
    return tag(name, 16)


def blanked(content: bytes, offset: int, spans: Iterable[Span]) -> bytes:
    """`content` lies at `offset` in its file. What is filler already stays as it is."""
    result = None
    for span in spans:
        start, stop = max(0, span.offset - offset), min(len(content), span.stop - offset)
        if start < stop and content[start:stop].strip(f"{TEXT}{ENTRY}".encode()):
            result = result or bytearray(content)
            result[start:stop] = span.filler.encode() * (stop - start)
    return bytes(result) if result else content


def stand_in(entry: Mapping[str, Any]) -> bytes:
    """What is left of an entry that is removed: its place in the order."""
    if order.is_local(entry):
        return ledger.withheld(entry["n"])
    clock = {order.CLOCK: entry[order.CLOCK]} if order.CLOCK in entry else {}
    return with_checksum({"n": entry["n"], "time": entry["time"], "kind": ERASED, **clock})


def relisted(entry: Mapping[str, Any], frame: Frame, clock: int) -> bytes:
    """A frame's entry for its new content. The old hash would give a short secret away."""
    kept = {name: value for name, value in entry.items() if name != "sum"}
    return with_checksum(kept | frame._asdict() | {ERASED: clock})


def is_altered(entry: Mapping[str, Any]) -> bool:
    """Whether an erasure has changed it, so that another archive may have other bytes for it."""
    return entry["kind"] == ERASED or ERASED in entry


def without_erased(erasures: Sequence[Erasure], machine: str, packed: Packed) -> Packed:
    """An entry and its frame as they may travel."""
    if not erasures or not (entry := ledger.entry_fields(packed.line)):
        return packed
    if any(erasure.removes(machine, entry) for erasure in erasures):
        return Packed(stand_in(entry))
    if not (listed := read_frame_entry(entry)):
        return packed
    version, frame = listed
    spans = [s for e in erasures for s in e.spans_in(version.file) if s.touches(frame)]
    content = frames.unpack(packed.frame) if spans else None
    if content is None or (clean := blanked(content, frame.offset, spans)) == content:
        return packed
    stored = frames.pack(clean, frame.offset)
    frame = frames.describe(frames.Chunk.of(clean), stored, frame.offset, frame.at)
    return Packed(relisted(entry, frame, max(1, *(e.clock for e in erasures))), stored)


def _span(fields: Sequence[Any]) -> Span:
    offset, length, filler = fields
    if filler not in (TEXT, ENTRY) or min(offset, length) < 0:
        raise ValueError(fields)
    return Span(int(offset), int(length), filler)
