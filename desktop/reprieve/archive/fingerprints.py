"""Knowing an erased secret again, without keeping it.

Each spelling is kept as a salted hash. To find the few places worth hashing, all bytes are sorted
into eight classes by the salt, and the classes of eight of the secret's bytes are kept too.
"""

import hashlib
import hmac
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from reprieve.archive.erasures import Span

_HINT = 8
_ESCAPES = b'"\\/bfnrtu'
_MOST_BACKSLASHES = 16


class Finder(Protocol):
    @property
    def longest(self) -> int:
        """The most bytes that one occurrence can have."""

    def find(self, content: bytes) -> Iterable[tuple[int, int]]:
        """The start and the end of each occurrence."""


class _Spelling(NamedTuple):
    length: int
    hint_at: int
    hint: str
    digest: str


class Fingerprint(NamedTuple):
    salt: bytes
    spellings: Sequence[_Spelling]

    @classmethod
    def of(cls, spellings: Iterable[bytes]) -> "Fingerprint":
        made = cls(os.urandom(16), [])
        return made._replace(spellings=list(map(made._spelling, sorted(spellings))))

    @classmethod
    def read(cls, fields: Mapping[str, Any]) -> "Fingerprint":
        return cls(bytes.fromhex(fields["salt"]), list(map(_Spelling._make, fields["spellings"])))

    @property
    def fields(self) -> dict[str, object]:
        return {"salt": self.salt.hex(), "spellings": list(map(list, self.spellings))}

    @property
    def longest(self) -> int:
        return max(spelling.length for spelling in self.spellings)

    def find(self, content: bytes) -> Iterator[tuple[int, int]]:
        classes = self._classes(content)
        for length, hint_at, hint, digest in self.spellings:
            at = hint_at - 1
            while (at := classes.find(hint.encode(), at + 1)) >= 0:
                start = at - hint_at
                if self._digest(content[start : start + length]) == digest:
                    yield start, start + length

    def _spelling(self, secret: bytes) -> _Spelling:
        starts = range(max(1, len(secret) - _HINT + 1))
        # The most varied bytes, since a run of one would match all over a file.
        at = max(starts, key=lambda at: len(set(secret[at : at + _HINT])))
        hint = self._classes(secret[at : at + _HINT]).decode()
        return _Spelling(len(secret), at, hint, self._digest(secret))

    def _classes(self, content: bytes) -> bytes:
        shuffled = hashlib.shake_256(self.salt).digest(256)
        return content.translate(bytes(ord("0") + byte % 8 for byte in shuffled))

    def _digest(self, secret: bytes) -> str:
        return hmac.digest(self.salt, secret, "sha256").hex()


def reach(finders: Iterable[Finder]) -> int:
    """How far to look to each side of some bytes, to see every occurrence that touches them."""
    return max((finder.longest + _MOST_BACKSLASHES for finder in finders), default=0)


def spans_in(content: bytes, offset: int, finders: Iterable[Finder]) -> Iterator[Span]:
    """`content` lies at `offset` in its file."""
    for start, stop in (found for finder in finders for found in finder.find(content)):
        before = content[max(0, start - _MOST_BACKSLASHES) : start]
        # Filler in the second half of an escape would leave invalid JSON.
        if content[start] in _ESCAPES and (len(before) - len(before.rstrip(b"\\"))) % 2:
            start -= 1
        yield Span(offset + start, stop - start)


def windows(chunks: Iterable[bytes], overlap: int) -> Iterator[tuple[bytes, int]]:
    """A file's content in overlapping pieces, each with its offset."""
    window, offset = b"", 0
    for chunk in chunks:
        kept = window[max(0, len(window) - overlap) :]
        offset += len(window) - len(kept)
        yield (window := kept + chunk), offset


def search(chunks: Iterable[bytes], finders: Sequence[Finder]) -> Iterator[Span]:
    """Every occurrence in a file. One near the edge of a chunk may be given twice."""
    for window, offset in windows(chunks, reach(finders)):
        yield from spans_in(window, offset, finders)
