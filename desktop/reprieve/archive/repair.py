"""Repairing a stored file from other copies of its content."""

import contextlib
import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from reprieve.archive import frames, recovery
from reprieve.archive.versions import Frame, Version, frame_entry
from reprieve.archive.writer import ArchiveWriter
from reprieve.system import disk

Donor = Callable[[Frame], bytes | None]
"""Finds content with the frame's hash."""


def repair_file(
    writer: ArchiveWriter, version: Version, listed: Sequence[Frame], donor: Donor
) -> None:
    """Write the file anew, having set the damaged bytes aside. What no donor has stays as it is."""
    path = writer.archive.root / version.file
    if found := _already_moved(path, version, listed):
        writer.sync_name(path)
        writer.record([frame_entry(version, frame, mended=True) for frame in found])
        listed = sorted({frame.part: frame for frame in [*listed, *found]}.values())
    if _is_hopeless(path, listed, donor):
        return
    disk.make_folder(path.parent, below=writer.archive.root)
    moved: list[Frame] = []

    def chunks() -> Iterator[bytes]:
        with _open(path) as old:
            opening = frames.header(version)
            if old.read(len(opening)) not in (opening, b""):
                writer.set_aside(path, 0, len(opening))
            yield opening
            at = old_at = len(opening)
            for frame in listed:
                yield from _copy(old, old_at, frame.at)
                at += frame.at - old_at
                packed, now = repaired(old, frame)
                if (now := now._replace(at=at)) != frame:
                    moved.append(now)
                yield packed
                at, old_at = now.end, frame.end
            yield from _copy(old, old_at, old.seek(0, io.SEEK_END))

    def repaired(old: BinaryIO, frame: Frame) -> tuple[bytes, Frame]:
        packed = _read(old, frame, donor)
        content = frames.checked(packed, frame)
        if content is not None and zlib.crc32(packed) == frame.crc32:
            return packed, frame
        if content is None and (content := donor(frame)) is None:
            return packed.ljust(frame.stored, b"\0"), frame
        if packed:
            writer.set_aside(path, frame.at, frame.end)
        # Another release of zstd may pack it to another size, which moves what follows.
        packed = frames.pack(content, frame.offset)
        return packed, frames.describe(frames.Chunk.of(content), packed, frame.offset, frame.at)

    writer.archive.check_room(listed[-1].end)
    disk.replace_file(path, chunks())
    writer.sync_name(path)
    writer.record([frame_entry(version, frame, mended=True) for frame in moved])


def _already_moved(path: Path, version: Version, listed: Sequence[Frame]) -> list[Frame]:
    """The frames that a repair moved, if it was cut off before it could say so."""
    with _open(path) as old, contextlib.suppress(OSError):
        found = recovery.frames_in(old, version)
        if [(f.part, f.sha256) for f in found] == [(f.part, f.sha256) for f in listed]:
            pairs = zip(found, listed, strict=True)
            return [new for new, was in pairs if (new.at, new.stored) != (was.at, was.stored)]
    return []


def _read(old: BinaryIO, frame: Frame, donor: Donor) -> bytes:
    """A bad sector counts as lost bytes, but only if they can be had elsewhere."""
    try:
        return frames.read_packed(old, frame)
    except OSError:
        if donor(frame) is None:
            raise
        return b""


def _is_hopeless(path: Path, listed: Sequence[Frame], donor: Donor) -> bool:
    """Whether frames are lost, and none of them can be had."""
    with _open(path) as old:
        lost = [f for f in listed if frames.checked(_read(old, f, donor), f) is None]
    return bool(lost) and all(donor(frame) is None for frame in lost)


def _open(path: Path) -> BinaryIO:
    return path.open("rb") if path.exists() else io.BytesIO()


def _copy(old: BinaryIO, start: int, stop: int) -> Iterator[bytes]:
    for at in range(start, stop, frames.MOST_CONTENT):
        wanted = min(frames.MOST_CONTENT, stop - at)
        old.seek(at)
        yield old.read(wanted).ljust(wanted, b"\0")
