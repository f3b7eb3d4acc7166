"""Finds words in a transcript, including what is folded or out of sight."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from reprieve import api
from reprieve.api import Entry, Style
from reprieve.ui.viewer.rows import Address, RowRole, rows_of

MAX_MATCHES = 10_000
MAX_QUERY = 200

_ACCENTS = "[\u0300-\u036f]"


class TextMatch(NamedTuple):
    address: Address
    ordinal: int  # Among the matches in its row.


def pattern_for(terms: Iterable[str]) -> re.Pattern[str] | None:
    """Matches any of the terms, whatever their case, accents and line breaks."""
    phrases = (term[:MAX_QUERY].split() for term in sorted(terms, key=len, reverse=True))
    choices = [r"\s+".join("".join(map(_letter, word)) for word in words) for words in phrases]
    return re.compile("|".join(filter(None, choices)), re.IGNORECASE) if any(choices) else None


def matches_in(entry: Entry, pattern: re.Pattern[str]) -> Iterator[TextMatch]:
    texts = (part.text for part in entry.parts if part.style is not Style.IMAGE)
    if not any(map(pattern.search, chain((f"{entry.title} {entry.detail}",), texts))):
        return
    for row in rows_of(entry, unfolded=True):
        if row.piece and row.piece.style is not Style.IMAGE:
            text = row.piece.text
        elif row.role is RowRole.LINE:
            text = f"{entry.title} {api.gist(entry) if entry.detail else ''}"
        else:
            continue
        for ordinal, _ in enumerate(pattern.finditer(text)):
            yield TextMatch(row.address, ordinal)


def _letter(letter: str) -> str:
    base = unicodedata.normalize("NFD", letter)[0].lower()
    if variants := _variants().get(base):
        return f"[{base}{variants}]{_ACCENTS}*+"
    return re.escape(letter)


@functools.cache
def _variants() -> dict[str, str]:
    """The accented forms of each Latin, Greek and Cyrillic letter."""
    variants: dict[str, str] = defaultdict(str)
    for letter in map(chr, chain(range(0xC0, 0x500), range(0x1E00, 0x2000))):
        base = unicodedata.normalize("NFD", letter)[0]
        if base != letter and base.isalpha() and letter.islower():
            variants[base] += letter
    return variants
