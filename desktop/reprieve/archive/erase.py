"""Taking an erasure's content out of the stored files and the ledgers."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from reprieve.archive import erasures, frames, ledger, order, staging
from reprieve.archive.erasures import Erasure, Span
from reprieve.archive.versions import Frame, Version, frame_entry, read_frame_entry
from reprieve.archive.writer import ArchiveWriter
from reprieve.errors import ReprieveError


def erase(
    writer: ArchiveWriter,
    erasure: Erasure,
    blanked: Mapping[Version, Sequence[Frame]],
    removed: Iterable[str],
    lines: Mapping[int, bytes],
) -> None:
    """Do it all or nothing, and add `lines` to the ledger with it.

    `blanked` has the frames of the versions that have spans, and `removed` the files that go.
    """
    draft = _Draft(writer, erasure)
    try:
        for version, listed in blanked.items():
            draft.blank(version, listed)
        for machine in writer.archive.machines():
            for month in ledger.months(writer.archive.ledger(machine)):
                draft.relist(machine, month)
        draft.files.remove(removed)
        draft.files.commit({**lines, **writer.stamp(draft.moved, after=max(lines))})
    finally:
        staging.complete(writer)


class _Draft:
    def __init__(self, writer: ArchiveWriter, erasure: Erasure) -> None:
        self._root, self._erasure, self._clock = writer.archive.root, erasure, writer.clock
        self._altered: dict[tuple[str, tuple[int, int]], Frame] = {}
        self.files = staging.Staging(writer)
        self.moved: list[dict[str, object]] = []
        """Entries for the frames that only lie elsewhere, since one before them changed size."""

    def blank(self, version: Version, listed: Sequence[Frame]) -> None:
        with (self._root / version.file).open("rb") as old:
            self.files.replace(version.file, self._blanked(old, version, listed))

    def _blanked(self, old: BinaryIO, version: Version, listed: Sequence[Frame]) -> Iterator[bytes]:
        """Damaged frames stay as they are. Bytes that no entry lists were not searched, and go.

        Zeros keep their room between the listed frames, for any that a mirror has yet to bring.
        """
        spans, shift, end = self._erasure.spans_in(version.file), 0, len(frames.header(version))
        yield frames.header(version)
        for frame in listed:
            for at in range(end, frame.at, frames.MOST_CONTENT):
                yield bytes(min(frames.MOST_CONTENT, frame.at - at))
            packed = frames.read_packed(old, frame).ljust(frame.stored, b"\0")
            now = frame._replace(at=frame.at + shift)
            if (clean := _clean(packed, frame, spans)) is not None:
                packed = frames.pack(clean, frame.offset)
                if not frames.unpacks_to(packed, clean):
                    raise ReprieveError("What was packed did not read back the same. Try again.")
                now = frames.describe(frames.Chunk.of(clean), packed, frame.offset, now.at)
                self._altered[version.file, frame.part] = now
            elif shift:
                self.moved.append(frame_entry(version, now, mended=True))
            yield packed
            shift, end = now.end - frame.end, frame.end

    def relist(self, machine: str, month: Path) -> None:
        """A damaged line goes too, since nobody can tell what it says. Its gap still shows."""
        old, lines, is_changed, end = month.read_bytes(), [], False, 0
        for found in ledger.read_month(month):
            if isinstance(found, ledger.LedgerEntry):
                line = self._line(machine, found.fields)
                is_changed |= bool(line) or _has_text(old[end : found.start])
                lines.append(line or old[found.start : found.end])
                end = found.end
        if is_changed or _has_text(old[end:]):
            content = b"".join(line + b"\n" for line in lines)
            self.files.replace(month.relative_to(self._root).as_posix(), [content])

    def _line(self, machine: str, entry: dict[str, Any]) -> bytes | None:
        """None if it stays as it is."""
        if not self._erasure.changes(machine, entry["n"], entry["n"]):
            return None
        if self._erasure.removes(machine, entry):
            return erasures.stand_in(entry)
        listed = read_frame_entry(entry)
        frame = listed and self._altered.get((listed[0].file, listed[1].part))
        return frame and erasures.relisted(entry, frame, order.next_clock(self._clock, 0))


def _clean(packed: bytes, frame: Frame, spans: Sequence[Span]) -> bytes | None:
    """The frame's content with filler, or None if it needs none or cannot be read."""
    touching = [span for span in spans if span.touches(frame)]
    if not touching or (content := frames.checked(packed, frame)) is None:
        return None
    clean = erasures.blanked(content, frame.offset, touching)
    return None if clean == content else clean


def _has_text(between: bytes) -> bool:
    return re.search(rb"[ -~]", between) is not None
