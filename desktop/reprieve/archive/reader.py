"""Reading a version back. Every byte is checked before it is handed on."""

import bisect
import contextlib
import io
import os
import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO

from reprieve import advice
from reprieve.archive import frames
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.conversation.streams import Seekable
from reprieve.errors import DamageError, explain

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_LOST_ENTRY = "the ledger has lost an entry"


def contents(archive: Archive, version: Version, listed: Sequence[Frame]) -> Iterator[bytes]:
    """The version from its start, a frame at a time, up to its first damage."""
    offset = 0
    for frame in listed:
        if frame.offset != offset:
            raise _damage(archive, version, offset, _LOST_ENTRY)
        yield read_frame(archive, version, frame)
        offset += frame.length


def sound_start(archive: Archive, version: Version, listed: Sequence[Frame]) -> Iterator[Frame]:
    """The frames that come before any damage."""
    with contextlib.suppress(DamageError):
        for frame, _ in zip(listed, contents(archive, version, listed), strict=True):
            yield frame


def open_version(
    archive: Archive, version: Version, listed: Sequence[Frame], *, past_damage: bool = False
) -> BinaryIO:
    """`past_damage` gives lines of zeros in place of what is lost, so the rest can be read."""
    kind = _Patched if past_damage else _Content
    return io.BufferedReader(kind(archive, version, listed), 2**16)


def read_frame(archive: Archive, version: Version, frame: Frame, *, quick: bool = False) -> bytes:
    """`quick` is for a search. It spares the hash where the checksums are right."""
    try:
        with open(f"{archive.root}/{version.file}", "rb", buffering=0) as stream:
            packed = frames.read_packed(stream, frame)
        is_sound = quick and zlib.crc32(packed) == frame.crc32
        content = frames.unpack(packed) if is_sound else frames.checked(packed, frame)
    except OSError as error:
        archive.check()
        raise _damage(archive, version, frame.offset, explain(error).lower()) from error
    if content is None:
        raise _damage(archive, version, frame.offset, "its stored bytes have changed")
    return content


def _damage(archive: Archive, version: Version, offset: int, cause: str) -> DamageError:
    """All damage that reading meets is recorded here, whatever the caller makes of the error."""
    archive.note_damage(version.file)
    return DamageError(
        f"The archived copy of {version.path} cannot be read from byte {offset:,}: {cause}. "
        f"{advice.REPAIR}"
    )


class _Content(Seekable):
    """Random access. It keeps one frame in memory and no file open."""

    def __init__(self, archive: Archive, version: Version, listed: Sequence[Frame]) -> None:
        self._archive, self._version, self._listed = archive, version, listed
        self._length = listed[-1].stop if listed else 0
        self._position = self._start = 0
        self._content = memoryview(b"")

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        starts = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._length}
        self._position = starts[whence] + offset
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self._position >= self._length:
            return 0
        if not 0 <= self._position - self._start < len(self._content):
            self._load()
        target = memoryview(buffer)
        piece = self._content[self._position - self._start :][: len(target)]
        target[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def _load(self) -> None:
        index = bisect.bisect_right(self._listed, self._position, key=lambda frame: frame.offset)
        frame = self._listed[index - 1]
        if not frame.offset <= self._position < frame.stop:
            raise _damage(self._archive, self._version, self._position, _LOST_ENTRY)
        self._content = memoryview(read_frame(self._archive, self._version, frame))
        self._start = frame.offset


class _Patched(_Content):
    def _load(self) -> None:
        try:
            super()._load()
        except DamageError:
            later = (frame.offset for frame in self._listed if frame.offset > self._position)
            length = min(next(later, self._length) - self._position, frames.MOST_CONTENT)
            self._start, self._content = self._position, memoryview(bytes(length - 1) + b"\n")
