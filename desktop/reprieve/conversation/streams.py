"""Compressed and pieced-together transcripts, as plain seekable streams."""

import bisect
import contextlib
import io
import itertools
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, BinaryIO

import zstandard

from reprieve.errors import DamageError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Opener = Callable[[], BinaryIO]


def is_packed(name: str) -> bool:
    return name.lower().endswith(".zst")


def unpacked(stream: BinaryIO, name: str) -> BinaryIO:
    """Closing the result closes the stream."""
    return io.BufferedReader(_Decompressed(stream, name), 2**16) if is_packed(name) else stream


def joined(starts: Sequence[tuple[Opener, int]], rest: Opener) -> BinaryIO:
    """Each of the `starts` up to the length that comes with it, and then all of the `rest`."""
    return io.BufferedReader(_Joined(starts, rest), 2**16) if starts else rest()


class Seekable(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class _Decompressed(Seekable):
    """Seeks backwards by starting again, so that no plain copy is kept anywhere."""

    def __init__(self, packed: BinaryIO, name: str) -> None:
        self._packed, self._name = packed, name
        self._restart()

    def _restart(self) -> None:
        self._packed.seek(0)
        self._reader = zstandard.ZstdDecompressor().stream_reader(
            self._packed, read_across_frames=True, closefd=False
        )

    def readinto(self, buffer: "WriteableBuffer") -> int:
        try:
            return int(self._reader.readinto1(buffer))
        except zstandard.ZstdError as error:
            raise DamageError(
                f"{self._name} cannot be read past byte {self._reader.tell():,}: "
                "its compressed data is damaged. Try another copy."
            ) from error

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            self._skip_to(sys.maxsize)
        if whence != io.SEEK_SET:
            offset += self._reader.tell()
        if offset < self._reader.tell():
            self._restart()
        self._skip_to(offset)
        return self._reader.tell()

    def _skip_to(self, offset: int) -> None:
        while (left := offset - self._reader.tell()) and self.read(min(left, 1 << 20)):
            pass

    def close(self) -> None:
        self._packed.close()
        super().close()


class _Joined(Seekable):
    def __init__(self, starts: Sequence[tuple[Opener, int]], rest: Opener) -> None:
        self._stack = contextlib.ExitStack()
        self._openers = [*(opener for opener, _ in starts), rest]
        self._bounds = [0, *itertools.accumulate(length for _, length in starts), sys.maxsize]
        self._streams: dict[int, BinaryIO] = {}
        self._position = 0

    def _stream(self, part: int) -> BinaryIO:
        if part not in self._streams:
            self._streams[part] = self._stack.enter_context(self._openers[part]())
        return self._streams[part]

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target, part = memoryview(buffer), bisect.bisect_right(self._bounds, self._position) - 1
        wanted = min(len(target), self._bounds[part + 1] - self._position)
        self._stream(part).seek(self._position - self._bounds[part])
        content = self._stream(part).read(wanted)
        if not content and part + 1 < len(self._openers):  # It is shorter than was claimed.
            self._bounds[part + 1 : -1] = [
                bound - self._bounds[part + 1] + self._position
                for bound in self._bounds[part + 1 : -1]
            ]
            return self.readinto(buffer)
        target[: len(content)] = content
        self._position += len(content)
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._bounds[-2] + self._stream(len(self._openers) - 1).seek(0, whence)
        self._position = self._position + offset if whence == io.SEEK_CUR else offset
        return self._position

    def close(self) -> None:
        self._stack.close()
        super().close()
