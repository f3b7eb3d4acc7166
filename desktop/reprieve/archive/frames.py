"""The bytes of a stored file: a header that zstd skips, then independent frames."""

import hashlib
import struct
import threading
import zlib
from typing import BinaryIO, NamedTuple

import zstandard

from reprieve.archive.checksum import parse_checked, with_checksum
from reprieve.archive.versions import Frame, Version

MOST_CONTENT = 4 * 2**20
MOST_STORED = MOST_CONTENT + 2**16

_SKIPPABLE = struct.Struct("<II")
_SKIPPABLE_MAGIC = 0x184D2A50
_LONGEST_HEADER = 2**20
_LARGE = 2**18
_LONGEST_FRAME_HEADER = 18
_RUN_LENGTH_BLOCK = 1


class Chunk(NamedTuple):
    """The content of one frame."""

    content: bytes
    sha256: str

    @classmethod
    def of(cls, content: bytes) -> "Chunk":
        return cls(content, digest(content))


class _Codecs(threading.local):
    """A zstd context is costly to make and cannot be shared between threads."""

    def __init__(self) -> None:
        self.for_small = zstandard.ZstdCompressor(level=3, write_checksum=True)
        # What a live session adds is too short to pack well, and short enough to try harder.
        self.for_growth = zstandard.ZstdCompressor(level=9, write_checksum=True)
        # Transcripts repeat themselves from afar, so the fastest search does nearly as well as
        # level 3 once it can see the whole frame.
        far = zstandard.ZstdCompressionParameters.from_level(
            1, window_log=22, hash_log=16, write_checksum=True, write_content_size=True
        )
        self.for_large = zstandard.ZstdCompressor(compression_params=far)
        self.decompressor = zstandard.ZstdDecompressor()
        self.scratch = bytearray()


_codecs = _Codecs()


def release() -> None:
    """Free this thread's contexts, which grow to many megabytes."""
    vars(_codecs).update(vars(_Codecs()))


def header(version: Version) -> bytes:
    label = with_checksum({"reprieve": 1, **version.identity})
    return _SKIPPABLE.pack(_SKIPPABLE_MAGIC, len(label)) + label


def read_header(stream: BinaryIO, file: str) -> Version | None:
    """The version that a stored file says it is. Leaves the stream at the first frame."""
    stream.seek(0)
    magic, length = _SKIPPABLE.unpack(stream.read(_SKIPPABLE.size).ljust(_SKIPPABLE.size))
    if magic != _SKIPPABLE_MAGIC or length > _LONGEST_HEADER:
        return None
    label = stream.read(length)
    fields = parse_checked(label) if len(label) == length else None
    return Version.identified(file, fields) if fields else None


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def pack(content: bytes, offset: int = 0) -> bytes:
    if len(content) > _LARGE:
        return _codecs.for_large.compress(content)
    return (_codecs.for_growth if offset else _codecs.for_small).compress(content)


def unpacks_to(packed: bytes, content: bytes) -> bool:
    """Into a buffer that is used again, since fresh memory costs as much as the unpacking."""
    if len(_codecs.scratch) <= len(content):
        _codecs.scratch = bytearray(len(content) + 1)
    reader = _codecs.decompressor.stream_reader(packed, read_size=len(packed))
    try:
        length = reader.readinto(_codecs.scratch)
    except zstandard.ZstdError:
        return False
    return length == len(content) and _codecs.scratch.startswith(content)


def unpack(packed: bytes) -> bytes | None:
    """The content of one whole frame, or None if it is damaged."""
    try:
        # Checked first, since a damaged size would be allocated as it stands.
        size = zstandard.frame_content_size(packed)
        if not 0 <= size <= MOST_CONTENT:
            return None
        if size == 0:  # The one-call form does not read an empty frame to its end.
            reader = _codecs.decompressor.decompressobj()
            return b"" if not reader.decompress(packed) and reader.eof else None
        return _codecs.decompressor.decompress(packed, allow_extra_data=False)
    except zstandard.ZstdError:
        return None


def describe(chunk: Chunk, packed: bytes, offset: int, at: int) -> Frame:
    return Frame(offset, len(chunk.content), chunk.sha256, at, len(packed), zlib.crc32(packed))


def read_packed(stream: BinaryIO, frame: Frame) -> bytes:
    stream.seek(frame.at)
    return stream.read(min(frame.stored, MOST_STORED))


def checked(packed: bytes, frame: Frame) -> bytes | None:
    """The content, if it is what the ledger says."""
    content = unpack(packed)
    return content if content is not None and digest(content) == frame.sha256 else None


def find_frame(stream: BinaryIO, at: int, offset: int) -> Frame | None:
    """The valid frame that starts at `at`, found without the ledger's help."""
    stream.seek(at)
    start = stream.read(_LONGEST_FRAME_HEADER)
    if not start.startswith(zstandard.FRAME_HEADER):
        return None
    try:
        length = zstandard.frame_header_size(start)
    except zstandard.ZstdError:
        return None
    is_last = False
    while not is_last:  # RFC 8878, 3.1.1.2: each block opens with its type and size.
        stream.seek(at + length)
        opening = stream.read(3)
        block = int.from_bytes(opening, "little")
        if len(opening) < 3 or not block or length > MOST_STORED:
            return None
        is_last = bool(block & 1)
        length += 3 + (1 if block >> 1 & 3 == _RUN_LENGTH_BLOCK else block >> 3)
    stream.seek(at)
    packed = stream.read(length + 4)  # The checksum follows the last block.
    content = unpack(packed)
    return None if content is None else describe(Chunk.of(content), packed, offset, at)
