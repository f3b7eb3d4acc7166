"""Passages made ready for the index: cut to size, packed together, and split into words."""

from collections.abc import Iterator
from typing import NamedTuple

import orjson
import zstandard

from reprieve.catalog.search.index import VOICES, Shelf, digest
from reprieve.catalog.search.tokens import indexed
from reprieve.conversation.model import Passage

# A longer passage is indexed in overlapping pieces, which keeps a snippet quick to make.
PIECE = 16_000
OVERLAP = 400
# Texts pack better together, but a snippet costs the opening of its whole block.
_FULL = {Shelf.CONVERSATION: 2**13, Shelf.WORK: 2**16}
_SHELVES = {voice: Shelf.of(voice) for voice in VOICES}


class Block(NamedTuple):
    """Passages of one session that are stored together. Each list has an item for each."""

    session: str
    shelf: Shelf
    digests: list[int]
    """The same wherever the session repeats a passage."""
    voices: list[int]
    times: list[float | None]
    words: list[bytes]
    packed: bytes = b""
    """Their messages' ids and their texts, as compressed JSON."""


class Packer:
    """Gathers the passages of one batch, each once."""

    def __init__(self) -> None:
        self.places: set[tuple[int, int]] = set()
        """The digest of each passage, with the key of each file that has it."""
        self.length = 0
        self._seen: set[int] = set()
        self._closed: list[Block] = []
        self._open: dict[Shelf, Block] = {}
        self._texts: dict[Shelf, list[tuple[int, str, str]]] = {shelf: [] for shelf in Shelf}
        self._room = dict(_FULL)
        self._compressor = zstandard.ZstdCompressor(level=1, write_checksum=True)

    def add(self, session: str, file: int, passage: Passage, origin: str) -> None:
        """`origin` tells it from the same text elsewhere in the session."""
        voice, whole, message, time = passage
        shelf = _SHELVES[voice]
        for text in _cut(whole) if len(whole) > PIECE else (whole,):
            same = digest(f"{session} {origin} {voice} {text}".encode())
            self.places.add((same, file))
            if same in self._seen:
                continue
            self._seen.add(same)
            block = self._open.get(shelf)
            if not block or block.session != session or self._room[shelf] < 0:
                self._close(shelf)
                block = self._open[shelf] = Block(session, shelf, [], [], [], [])
            block.digests.append(same)
            block.voices.append(VOICES.index(voice))
            block.times.append(time)
            block.words.append(indexed(text))
            self._texts[shelf].append((same, message, text))
            self._room[shelf] -= len(text)
            self.length += len(text)

    def blocks(self) -> list[Block]:
        for shelf in Shelf:
            self._close(shelf)
        return self._closed

    def _close(self, shelf: Shelf) -> None:
        if block := self._open.pop(shelf, None):
            packed = self._compressor.compress(orjson.dumps(self._texts[shelf]))
            self._closed.append(block._replace(packed=packed))
        self._texts[shelf], self._room[shelf] = [], _FULL[shelf]


def _cut(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > PIECE:
        end = _blank_before(text, start + PIECE)
        yield text[start:end]
        start = _blank_before(text, end - OVERLAP)
    yield text[start:]


def _blank_before(text: str, at: int) -> int:
    blank = max(text.rfind(blank, at - OVERLAP, at) for blank in " \n")
    return blank if blank > 0 else at
