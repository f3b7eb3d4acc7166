"""Reads JSON Lines so that damage costs only the damaged bytes."""

import codecs
import enum
import io
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import orjson

from reprieve.errors import ReprieveError

MAX_LINE = 128_000_000
GLANCE = 1 << 20

_CHUNK = 1 << 20
_KEYED_TEXT = re.compile(r'"(\w+)": *"([^"\\]*)"')
# Each failed search for a record may cost the length of its line.
_MAX_FALSE_STARTS = 64
_NUL_RUNS = re.compile(rb"\0+|[^\0]+")
_SURROGATES = re.compile(rb"(?i)\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))")
_OPENING = re.compile(r'\{\s*"')
_CLOSING = re.compile(r"\s*(?:\Z|(?=\{))")
_BEFORE_A_VALUE = ('":', '": ', '":[', '": [', "},", "}, ")
_DECODER = json.JSONDecoder(parse_int=str)  # Only finds where a record ends.


class Cause(enum.Enum):
    """Why some bytes are not a record. The values are shown to the user."""

    UNFINISHED = "an unfinished last line"
    TORN = "not a whole record"
    ZEROS = "only zeros"
    TOO_LONG = "a line too long to show"
    TOO_DEEP = "nested too deeply to show"


class Record(NamedTuple):
    """One JSON object. Reading can start again at its `end`."""

    offset: int
    length: int
    data: dict[str, Any]
    is_salvaged: bool = False
    """It shares its line with something else, so a stricter reader would lose it."""

    @property
    def end(self) -> int:
        return self.offset + self.length


class Damage(NamedTuple):
    """Bytes that hold no record. Those that are `UNFINISHED` may yet become one."""

    offset: int
    length: int
    cause: Cause

    @property
    def end(self) -> int:
        return self.offset + self.length


def read_records(
    stream: BinaryIO, *, start: int = 0, limit: int = MAX_LINE
) -> Iterator[Record | Damage]:
    """Everything from `start` on, in order. Only LF ends a line, and blank ones are skipped."""
    stream.seek(start)
    offset = start
    while line := stream.readline(_CHUNK):
        length = len(line)
        if not line.endswith(b"\n"):
            line, length = _finish_line(stream, line, limit)
        if length > limit:
            yield Damage(offset, length, Cause.TOO_LONG)
        elif line.isspace():
            pass
        elif (data := parse(line)) is not None:
            yield Record(offset, length, data)
        else:
            yield from _salvage(line, offset)
        offset += length


def is_unfinished(found: Record | Damage) -> bool:
    return isinstance(found, Damage) and found.cause is Cause.UNFINISHED


def first_records(stream: BinaryIO) -> list[dict[str, Any]]:
    """Enough to tell who wrote a file. Of one indented object, it gives each key's first text."""
    stream.seek(0)
    start = stream.read(GLANCE)
    if start.removeprefix(codecs.BOM_UTF8).split(b"\n", 1)[0].strip() == b"{":
        pairs = _KEYED_TEXT.findall(start.decode(errors="replace"))
        return [dict(pairs[::-1]) | {"is_one_object": True}]
    found = (item.data for item in read_records(io.BytesIO(start)) if isinstance(item, Record))
    return list(itertools.islice(found, 30))


def skip_bom(stream: BinaryIO) -> None:
    """Go to the start, but past a mark that an editor has put there."""
    stream.seek(0)
    if stream.read(len(codecs.BOM_UTF8)) != codecs.BOM_UTF8:
        stream.seek(0)


def record_at(stream: BinaryIO, offset: int, length: int) -> dict[str, Any]:
    """One that was read before."""
    stream.seek(offset)
    if (data := parse(stream.read(length))) is None:
        raise ReprieveError("The transcript changed while it was being read. Try again.")
    return data


def to_line(data: dict[str, Any]) -> bytes:
    try:
        return orjson.dumps(data, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        raise ReprieveError(
            "A record is nested over 250 levels deep, so it cannot be copied. "
            "A lean copy without tool calls leaves it out."
        ) from None


def parse(line: bytes) -> dict[str, Any] | None:
    """The object in these bytes. Half an emoji or a stray byte becomes U+FFFD."""
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        mended = _SURROGATES.sub(lambda found: rb"\ufffd" if found[1] else found[0], line)
        try:
            value = orjson.loads(mended.decode("utf-8-sig", "replace"))
        except orjson.JSONDecodeError:
            return None
    return value if isinstance(value, dict) else None


def parse_value(text: str | bytes) -> object:
    """Any JSON value, read as `parse` reads an object. None if it is invalid."""
    content = text.encode() if isinstance(text, str) else text
    return (parse(b'{"":%s}' % content) or {}).get("")


def _finish_line(stream: BinaryIO, chunk: bytes, limit: int) -> tuple[bytes, int]:
    """The line that begins with `chunk` and its length. One over the limit is only measured."""
    chunks, length = [chunk], len(chunk)
    while not chunk.endswith(b"\n") and (chunk := stream.readline(_CHUNK)):
        length += len(chunk)
        chunks.append(chunk)
        if length > limit:
            chunks.clear()
    return b"".join(chunks), length


def _salvage(line: bytes, offset: int) -> Iterator[Record | Damage]:
    """The whole records in a line that is not one, and the damage between them."""
    for run in _NUL_RUNS.finditer(line):
        at, piece = offset + run.start(), run[0]
        if piece.startswith(b"\0"):
            yield Damage(at, len(piece), Cause.ZEROS)
            continue
        done, cause = 0, Cause.TORN
        try:
            for start, end, data in _whole_records(piece):
                yield from _damage(piece[done:start], at + done, Cause.TORN)
                yield Record(at + start, end - start, data, is_salvaged=True)
                done = end
        except RecursionError:
            cause = Cause.TOO_DEEP
        if run.end() == len(line) and not line.endswith(b"\n"):
            cause = Cause.UNFINISHED
        yield from _damage(piece[done:], at + done, cause)


def _damage(piece: bytes, offset: int, cause: Cause) -> Iterator[Damage]:
    if piece.removeprefix(codecs.BOM_UTF8).strip():
        yield Damage(offset, len(piece), cause)


def _whole_records(piece: bytes) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Objects that stand on their own, as opposed to those inside a torn record."""
    text = piece.decode("latin-1")  # One character per byte, so that positions are offsets.
    position = false_starts = 0
    while false_starts < _MAX_FALSE_STARTS and (opening := _OPENING.search(text, position)):
        start = opening.start()
        try:
            _, position = _DECODER.raw_decode(text, start)
        except ValueError:
            position = start + 1
            false_starts += 1
            continue
        closing = _CLOSING.match(text, position)
        if closing and (data := parse(piece[start:position])):
            # A tear just after an inner object looks like a tear just before the next record.
            inner = text.endswith(_BEFORE_A_VALUE, 0, start)
            if not inner or ("timestamp" in data and closing.end() > position):
                yield start, closing.end(), data
