"""What counts as a word. The index, queries and highlights all go by this.

Text is folded here, so FTS5 needs only its `ascii` tokenizer, which is also its fastest.
"""

import functools
import re
import string
import unicodedata

# Scripts that put no spaces between words: Thai, Lao, Burmese, Khmer, kana, Han, Hangul (whose
# particles cling to their nouns) and emoji. Each character is a token, and a word is a phrase.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\U0001f300-\U0001faff\U00020000-\U0003ffff"
)
PAUSE = "\u00b7"
"""The token for punctuation in such a script, which keeps 東京 from being found in 関東、京都."""

_FOREIGN = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")  # With `+`, `re` scans several times slower.
# Accents, Hebrew and Arabic vowel points, variation selectors, soft hyphens and joiners.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\u1ab0-\u1aff"
    "\u1dc0-\u1dff\ufe00-\ufe0f\u00ad\u200c\u200d]"
)
# Unicode does not take these apart, though people type them without the stroke.
_STROKED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe"}
)
_UNSPACED = re.compile(f"([{UNSPACED}])")
_PAUSES = re.compile(f"(?<=[{UNSPACED}]) +(?=[{UNSPACED}])")
_TOKEN = re.compile(r"[0-9a-z\x80-\U0010ffff]+")

_SHAPES = bytes(
    ord("A" if c in string.ascii_uppercase else "a" if c.isalnum() or not c.isascii() else " ")
    for c in map(chr, range(256))
)
_FROM_A_HUMP = re.compile(rb"A(?:(?<=aA)|(?<=AA)(?=a))[aA]*")
HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LONGEST_NAME = 64  # Longer ones are base64 and the like, whose parts mean nothing.


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        if letter.isascii() or 0x1F300 <= code <= 0x1FAFF:
            folded = letter
        elif unicodedata.category(letter)[0] in "LNM" or _IGNORED.match(letter):
            bare = _IGNORED.sub("", unicodedata.normalize("NFKD", letter).casefold())
            folded = unicodedata.normalize("NFC", bare).translate(_STROKED)
            folded = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in folded)
            folded = folded.upper() if folded.isascii() and letter.isupper() else folded
        else:
            folded = " "
        self[code] = folded
        return folded


FOLDS = _Folds()
"""Each character without its accents. ASCII keeps its case, which shows the parts of a name."""


def fold(text: str) -> str:
    """The same as `text.translate(FOLDS)`, and much quicker on text that is mostly ASCII."""
    return text if text.isascii() else _FOREIGN.sub(lambda run: run[0].translate(FOLDS), text)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(_spaced(text).encode().lower().decode())


def parts(text: str) -> list[str]:
    """The tokens, with camelCase names taken apart."""
    return _TOKEN.findall(HUMP.sub(" ", _spaced(text)).encode().lower().decode())


def indexed(text: str) -> bytes:
    """What FTS5 is given: the text, then the parts of each camelCase name in it."""
    words = _spaced(text).encode()
    shapes = words.translate(_SHAPES)
    names = {
        words[shapes.rfind(b" ", 0, hump) + 1 : end]
        for hump, end in map(re.Match.span, _FROM_A_HUMP.finditer(shapes))
    }
    short = [name for name in names if len(name) <= _LONGEST_NAME]
    return f" {PAUSE} ".encode().join([words, *map(_apart, short)])


@functools.lru_cache(2**15)
def _apart(name: bytes) -> bytes:
    return HUMP.sub(" ", name.decode()).encode()


def _spaced(text: str) -> str:
    return text if text.isascii() else _FOREIGN.sub(lambda run: _spaced_run(run[0]), text)


@functools.lru_cache(2**10)
def _spaced_run(run: str) -> str:
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFC", run).translate(FOLDS))
    return " ".join(_UNSPACED.split(_PAUSES.sub(PAUSE, folded)))
