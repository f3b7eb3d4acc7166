"""A text to erase, in every spelling that JSON can give it, and whether it is safe to erase."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from reprieve.archive.erasures import TEXT, Span
from reprieve.archive.fingerprints import Fingerprint, reach, spans_in, windows
from reprieve.errors import ReprieveError

SHORTEST, LONGEST = 8, 10_000
MOST_PLACES = 10_000
_MOST_FILES_WITH_WORDS, _MOST_WORDS_IN_A_FILE = 10, 100

# A tool's input is JSON within JSON, and its output may quote a transcript.
_DEPTHS = (3, 2, 1, 0)
_LETTERS = {"\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t"}
_LONGEST_SPELLING = 24
# A tool shows a private key with a number before each line, so that the whole is nowhere.
_LINE_OF_A_KEY = re.compile(r"^\s*([A-Za-z0-9+/=]{40,})\s*$", re.MULTILINE)
_ESCAPED_LETTER = re.compile(rb"\\u00(?:3\d|[46][^0]|[57][\dAa])")
_UP_TO_AN_ELLIPSIS = re.compile(r"(.+?)(?:…|\\u2026)".encode())

_CONTEXT = 300
_FIELDS = (
    rb"type|subtype|role|kind|cwd|model|version|timestamp|stop_reason|signature|"
    rb"id|uuid|\w*[a-z](?:Id|ID|Uuid)|(?:session|call|tool_use|turn|thread)_id"
)
_IN_A_FIELD = re.compile(rb'(?<!\\)"(?:(?:%s)": ?"[^"]*|: ?-?[\d.]*)\Z' % _FIELDS)
_IN_A_NAME = re.compile(rb'[^"\\]*" ?:')
_QUOTE = re.compile(rb'(?<!\\)(?:\\\\)*"')


class Secret:
    """It can `find` itself. Nothing of it is ever written down, but its `fingerprint`."""

    def __init__(self, texts: Collection[str]) -> None:
        lines = {line for text in texts for line in _LINE_OF_A_KEY.findall(text)}
        self.texts = sorted({*texts, *lines}, key=len, reverse=True)
        self.longest = _LONGEST_SPELLING * len(self.texts[0])
        self._anchors = [_anchor(text) for text in self.texts]
        spellings = (_pattern(text, depth) for text in self.texts for depth in _DEPTHS)
        self._pattern = re.compile(b"|".join(dict.fromkeys(spellings)))
        self._cut = _cut_short(self.texts[0])
        self._seen: set[bytes] = set()
        self._places: Counter[str] = Counter()
        self._total = 0

    @classmethod
    def given(cls, typed: str) -> "Secret":
        """As it was typed, pasted or piped, with whatever line ending."""
        text = typed.removeprefix("\ufeff").replace("\r\n", "\n").strip()
        if len(text) < SHORTEST or len(set(text) - {TEXT}) < 3:
            raise ReprieveError(
                "That text is too short or too plain to be erased safely: it could be part of "
                f"anything. Give at least {SHORTEST} characters, or erase the whole session."
            )
        if len(text) > LONGEST:
            raise ReprieveError(
                f"That text has over {LONGEST:,} characters. Give only the secret in it, "
                "or erase the whole session."
            )
        return cls([text])

    @classmethod
    def spelled(cls, spellings: Iterable[bytes]) -> "Secret | None":
        """The secret that these bytes of transcripts spell, if they could be one."""
        texts = {spelling.decode(errors="replace") for spelling in spellings}
        for _ in _DEPTHS:
            for text in list(texts):
                with contextlib.suppress(ValueError):
                    texts.add(json.loads(f'"{text}"').encode(errors="replace").decode())
        fit = [text for text in texts if SHORTEST <= len(text) <= LONGEST]
        return cls(fit) if fit and sum(map(len, fit)) <= 10 * LONGEST else None

    @property
    def starts(self) -> list[str]:
        """What to look for in a title, which may have cut it short."""
        return [" ".join(text.split())[:SHORTEST] for text in self.texts]

    @property
    def fingerprint(self) -> Fingerprint:
        """Of the usual spellings, and those that a search has met."""
        usual = set(self.texts)
        for _ in range(2):
            usual |= {json.dumps(t, ensure_ascii=a)[1:-1] for t in usual for a in (False, True)}
        return Fingerprint.of(self._seen | {text.encode() for text in usual})

    def find(self, content: bytes) -> Iterator[tuple[int, int]]:
        # The pattern is slow, and hardly any program escapes a letter or a digit.
        is_near = any(anchor in content for anchor in self._anchors)
        if is_near or _ESCAPED_LETTER.search(content):
            yield from (found.span() for found in self._pattern.finditer(content))
        whole, at = self.texts[0].encode(), -1
        while (at := content.find(self._cut, at + 1)) >= 0:
            cut = _UP_TO_AN_ELLIPSIS.match(content, at, at + len(whole) + len(rb"\u2026") - 1)
            if cut and whole.startswith(cut[1]) and cut[1] != whole:
                yield cut.span()

    def search(self, chunks: Iterable[bytes], path: str) -> set[Span]:
        """Its places in a file. Raises if erasing them all would wreck transcripts."""
        found: set[Span] = set()
        is_json = re.search(r"\.jsonl?\b", path, re.IGNORECASE)
        for window, offset in windows(chunks, reach([self]) + _CONTEXT):
            for span in spans_in(window, offset, [self]):
                start, stop = span.offset - offset, span.stop - offset
                if is_json and _is_structure(window, start, stop):
                    raise _refusal("is part of how transcripts are built, or names a folder")
                self._seen.add(window[start:stop])
                found.add(span)
                if self._total + len(found) > MOST_PLACES:
                    raise _refusal(f"is in over {MOST_PLACES:,} places")
        self._count(path, len(found))
        return found

    def _count(self, path: str, places: int) -> None:
        self._total += places
        self._places |= Counter({path: places})
        is_common = len(self._places) > _MOST_FILES_WITH_WORDS or places > _MOST_WORDS_IN_A_FILE
        if is_common and not re.search(r"\d|[a-z][A-Z].*[a-z][A-Z]", self.texts[0]):
            raise _refusal("is too common to be a secret")


def _refusal(why: str) -> ReprieveError:
    return ReprieveError(
        f"That text {why}, so erasing it would wreck them. Nothing was erased. "
        "Give the secret alone, or erase the whole session."
    )


def _is_structure(window: bytes, start: int, stop: int) -> bool:
    """Whether these bytes of JSON are more than a part of some text that was said or shown."""
    before = window[max(0, start - _CONTEXT) : start]
    return bool(
        _QUOTE.search(window[start:stop])
        or _IN_A_FIELD.search(before)
        or _IN_A_NAME.match(window, stop, stop + _CONTEXT)
    )


def _cut_short(text: str) -> bytes:
    """The least of it that tells something, in a title that ends there. A key's kind does not."""
    kind = re.match(r".{0,14}[-_]", text)
    return text[: max(6, (kind.end() if kind else 0) + 3)].encode()


def _anchor(text: str) -> bytes:
    return max(re.findall(rb"[A-Za-z0-9]*", text.encode()), key=len, default=b"")


def _pattern(text: str, depth: int) -> bytes:
    return b"".join(
        b"(?:%s)?%s" % (_character("\r", depth), _character(c, depth))
        if c == "\n"
        else _character(c, depth)
        for c in text
    )


def _character(character: str, depth: int) -> bytes:
    """As JSON writes it that many times over."""
    units = character.encode("utf-16-be").hex(" ", 2).split()
    escaped = b"".join(rb"\\{1,4}u(?i:%s)" % unit.encode() for unit in units)
    plain = re.escape(character.encode())
    if character in '"\\':
        plain = rb"\\{%d}%s" % (2**depth - 1, plain)
    elif character == "/":
        plain = rb"\\{0,7}/"
    elif character in _LETTERS and depth:
        plain = rb"\\{%d}%s" % (2 ** (depth - 1), _LETTERS[character].encode())
    return b"(?:%s|%s)" % (plain, escaped)
