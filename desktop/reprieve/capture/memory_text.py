"""How much of a memory file's text a later state of it still has."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

LARGEST_READ = 2 * 10**6
# Short, so that scripts without spaces have words too.
_WORD = re.compile(r"\w{1,12}")
_FEW_WORDS = 20
_FEW_BYTES = 120


class Content(NamedTuple):
    length: int
    words: list[str] | None = None
    """None if it is too large, is no text or cannot be read. Then only its length counts."""

    @classmethod
    def of(cls, whole: bytes) -> "Content":
        if b"\0" in whole and whole.strip(b"\0"):  # A crash can leave a file of zeros.
            return cls(len(whole))
        return cls(len(whole), _WORD.findall(whole.decode(errors="replace").casefold()))

    @property
    def is_blank(self) -> bool:
        return not self.length or self.words == []


def is_halved(before: int, after: int) -> bool:
    """Whether a file of that many bytes lost most of them, and more than a line or two."""
    return after < before / 2 and before - after >= _FEW_BYTES


def lost_most(before: Content, after: Content) -> bool:
    """Pairs of words are compared, so that neither new line breaks nor a new order count."""
    if before.is_blank or after.is_blank:
        return not before.is_blank
    if before.words is None or after.words is None:
        return is_halved(before.length, after.length)
    had, has = (Counter(itertools.pairwise(words)) for words in (before.words, after.words))
    lost = (had - has).total()
    return lost > had.total() / 2 and lost >= _FEW_WORDS
