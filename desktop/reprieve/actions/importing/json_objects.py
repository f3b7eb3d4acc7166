"""The objects of a JSON list of any length, one at a time. Damage costs only its own object.

ijson tells where each object ends, but does not give its values. It stops for good at the first
fault, and half an emoji, which chats do hold, is one to it or changes the letter after.
"""

import codecs
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple

from ijson import JSONError, sendable_list
from ijson.backends import yajl2_c

from reprieve import words
from reprieve.conversation.lines import MAX_LINE, parse
from reprieve.conversation.records import Json

LARGEST = MAX_LINE
DEEPEST = 250
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep"

_CHUNK = 2**16
_MOST_AHEAD = 2**24
_OPEN, _CLOSE = ("start_map", None), ("end_map", None)
# The end of an object that may be the outermost, since neither a key nor a brace follows it.
_END = re.compile(rb'\}(?!\s*(?:\}|,\s*"[\w-]+"\s*:))')
_TO_A_BRACE = re.compile(rb"[^}]*+\}")
_REST_OF_TEXT = re.compile(rb'(?s)(?:[^"\\]++|\\.)*+"')
_FIRST_KEY = re.compile(rb'\{\s*"\w*')
_NEXT = re.compile(rb',\s*(?=\{\s*")')
_PUNCTUATION = b"[], \t\r\n"
# It keeps the structure, and leaves no string at fault. With no "d" there is no half of an emoji.
_HARMLESS = bytes(byte if 32 <= byte < 128 else 32 for byte in range(256))
_HARMLESS = _HARMLESS.translate(bytes.maketrans(b"dD", b"aa"))
_DAMAGED = "it is damaged"


class Broken(NamedTuple):
    start: bytes
    """Its first bytes."""
    cause: str


def objects(
    stream: BinaryIO, sign: re.Pattern[bytes], advance: Callable[[int], object] = int
) -> Iterator[Json | Broken]:
    """The file may also be a single object. `advance` is told how many more bytes were read.

    After damage, it goes on at the next object whose text holds the `sign`.
    """
    text, is_lost = _JsonText(stream, advance), False
    is_open = text.held.lstrip().startswith(b"[")
    opening = found[0] if (found := _FIRST_KEY.search(text.held)) else b""
    while True:
        between = text.take_gap()
        if between.strip(_PUNCTUATION) and not is_lost:
            yield Broken(b"", _DAMAGED)
        if not text.held:
            if is_open and not is_lost and not between.rstrip().endswith(b"]"):
                yield Broken(b"", "the file is cut short there")
            return
        length, cause = text.measure()
        data = None if cause else parse(bytes(text.held[:length]))
        # A damaged piece of an object may reach as far as the sign of the next.
        is_alike = data is not None or text.held.startswith(opening)
        if not is_lost or (is_alike and sign.search(text.held, 0, length)):
            yield Broken(bytes(text.held[:_CHUNK]), cause or _DAMAGED) if data is None else data
            is_lost = bool(cause)
        text.drop(length, is_damaged=bool(cause))


class _JsonText:
    """What has been read of a file, and not yet used."""

    def __init__(self, stream: BinaryIO, advance: Callable[[int], object]) -> None:
        self._stream, self._advance = stream, advance
        self.held = bytearray(stream.read(_CHUNK).removeprefix(codecs.BOM_UTF8))
        # How much may still be looked at again, which keeps the time linear.
        self._spare = 100 * _CHUNK

    def take_gap(self) -> bytes:
        """The end of what lies before the next object."""
        gap = b""
        while (at := self.held.find(b"{")) < 0:
            gap = (gap + self.held).strip()[-_CHUNK:]
            self.held.clear()
            if not self._read_on():
                return gap
        gap += self.held[:at]
        del self.held[:at]
        return gap

    def measure(self) -> tuple[int, str]:
        """The length of the first object, or else how far it was followed and what is wrong."""
        events, at, depth = sendable_list(), 0, 0
        parser = yajl2_c.basic_parse_coro(events)
        is_in_text = False
        while True:
            # The parser would begin a long text anew for each piece of it.
            end = self._end_of(_REST_OF_TEXT, at) if is_in_text else at
            while len(self.held) < end + _CHUNK and self._read_on():
                pass
            found = _END.search(self.held, end, end + _CHUNK)
            end = found.end() if found else self._end_of(_TO_A_BRACE, end + _CHUNK)
            if end == at:
                return at, "it is damaged, or the file is cut short there"
            piece, at = self.held[at:end].translate(_HARMLESS), end
            try:
                parser.send(bytes(piece))
            except (JSONError, ArithmeticError, ValueError):
                return at, _DAMAGED
            depth += events.count(_OPEN) - events.count(_CLOSE)
            is_in_text = not events
            events.clear()
            if not depth:
                return at, ""
            if at > LARGEST:
                return at, f"it is damaged, or larger than the limit of {words.size(LARGEST)}"
            if depth > DEEPEST:
                return at, TOO_DEEP

    def drop(self, length: int, *, is_damaged: bool) -> None:
        """An object that lacks its end has run into the next ones, so they are looked for in it."""
        if is_damaged and self._spare > 0 and (found := _NEXT.search(self.held, 1, length)):
            self._spare -= length
            length = found.end()
        del self.held[:length]

    def _end_of(self, pattern: re.Pattern[bytes], at: int) -> int:
        """Where a match from there ends. With none, as far as the file and the limit go."""
        while not (found := pattern.match(self.held, at)):
            if len(self.held) > LARGEST or not self._read_on(len(self.held) - at):
                return len(self.held)
        return found.end()

    def _read_on(self, length: int = 0) -> bool:
        self.held += (chunk := self._stream.read(max(_CHUNK, min(length, _MOST_AHEAD))))
        self._spare += 8 * len(chunk)
        self._advance(len(chunk))
        return bool(chunk)
