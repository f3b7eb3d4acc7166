"""Proving by content what a source file shares with a version, and reading the rest."""

import os
from collections.abc import Iterator, Sequence
from typing import BinaryIO

from reprieve.archive import frames
from reprieve.archive.frames import Chunk
from reprieve.archive.versions import Frame
from reprieve.system.walk import Stamp

QUICK_ABOVE = 64 * 10**6


def starts_with(source: BinaryIO, listed: Sequence[Frame], *, quick: bool = False) -> bool:
    """Whether the frames are a prefix of the file. A quick look takes the first and last."""
    if quick and listed and listed[-1].stop > QUICK_ABOVE:
        listed = [listed[0], listed[-1]]
    return all(read_matching(source, frame) is not None for frame in listed)


def read_matching(source: BinaryIO, frame: Frame) -> bytes | None:
    """The frame's content, if the file has it in the same place."""
    source.seek(frame.offset)
    content = source.read(frame.length)
    return content if frames.digest(content) == frame.sha256 else None


def read_on(source: BinaryIO, stamp: Stamp, proved: Sequence[Frame], stop: int) -> Iterator[Chunk]:
    """What follows the frames that were proved at `stamp`, up to `stop`, a frame at a time.

    It ends early if the file is rewritten meanwhile, so that no version mixes two contents.
    """
    start = offset = proved[-1].stop if proved else 0
    given: list[str] = []
    while True:
        wanted = min(frames.MOST_CONTENT, stop - offset)
        source.seek(offset)
        content = source.read(wanted)
        if len(content) < wanted:
            return
        chunk = Chunk.of(content)
        given.append(chunk.sha256)
        if (now := Stamp.of(os.fstat(source.fileno()))) != stamp:
            stamp = now
            if not starts_with(source, proved, quick=True):
                return
            if given != list(_hashes(source, start, offset + wanted)):
                return
        yield chunk
        offset += wanted
        if offset >= stop:
            return


def _hashes(source: BinaryIO, start: int, stop: int) -> Iterator[str]:
    source.seek(start)
    for offset in range(start, max(stop, start + 1), frames.MOST_CONTENT):
        yield frames.digest(source.read(min(frames.MOST_CONTENT, stop - offset)))
