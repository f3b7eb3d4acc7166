"""Carrying on after a crash: valid frames are adopted, and torn bytes set aside."""

import mmap
import os
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

import zstandard

from reprieve.archive import frames
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version, frame_entry
from reprieve.archive.writer import ArchiveWriter
from reprieve.system import disk


class Surplus(NamedTuple):
    """What a stored file holds besides the frames that the ledger lists."""

    version: Version | None
    unlisted: list[Frame]
    torn_at: int | None = None
    """Where bytes begin that hold no valid frame and run to the end."""
    stranded: bool = False
    """Whether valid frames lie past damage, so that their place in the content is unknown."""


def examine(
    archive: Archive, file: str, version: Version | None, listed: Sequence[Frame]
) -> Surplus:
    with (archive.root / file).open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        if listed and frames.checked(frames.read_packed(stream, listed[-1]), listed[-1]) is None:
            # Without this foothold, what looks like a torn end may be part of a valid frame.
            size = min(size, listed[-1].end)
        version = version or frames.read_header(stream, file)
        unlisted, end = _walk(stream, version, listed, size) if version else ([], 0)
        if _holds_a_frame(stream, end, size):
            return Surplus(version, unlisted, stranded=True)
    if not listed and not unlisted:
        return Surplus(version, [], torn_at=0)
    return Surplus(version, unlisted, torn_at=end if end < size else None)


def recover(
    writer: ArchiveWriter, file: str, version: Version | None, listed: Sequence[Frame]
) -> list[dict[str, object]]:
    """Tidy a stored file, and return the entries that it lacks."""
    path = writer.archive.root / file
    # After a failed sync, memory can show frames that the disk never got.
    disk.sync_file(path)
    disk.drop_cache(path)
    surplus = examine(writer.archive, file, version, listed)
    # Another machine's tail may be a copy that is still on its way.
    if surplus.torn_at is not None and file.startswith(writer.machine):
        writer.cut(path, surplus.torn_at)
        if not surplus.torn_at:
            path.unlink()
    if not surplus.version or not surplus.unlisted:
        return []
    writer.sync_name(path)
    return [frame_entry(surplus.version, frame, adopted=True) for frame in surplus.unlisted]


def frames_in(stream: BinaryIO, version: Version) -> list[Frame]:
    """A stored file's frames up to any damage, found without the ledger's help."""
    found, _end = _walk(stream, version, [], stream.seek(0, os.SEEK_END))
    return found


def _walk(
    stream: BinaryIO, version: Version, listed: Sequence[Frame], size: int
) -> tuple[list[Frame], int]:
    """The frames before, between and after the listed ones, and where the last of all ends."""
    unlisted, at, offset = [], len(frames.header(version)), 0
    for known in [*listed, None]:
        while at < (known.at if known else size):
            if not (frame := frames.find_frame(stream, at, offset)):
                break
            unlisted.append(frame)
            at, offset = frame.end, offset + frame.length
        if known:
            at, offset = known.end, known.stop
    return unlisted, at


def _holds_a_frame(stream: BinaryIO, start: int, size: int) -> bool:
    if start >= size:
        return False
    with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as stored:
        at = stored.find(zstandard.FRAME_HEADER, start)
        while at >= 0 and not frames.find_frame(stream, at, 0):
            at = stored.find(zstandard.FRAME_HEADER, at + 1)
    return at >= 0
