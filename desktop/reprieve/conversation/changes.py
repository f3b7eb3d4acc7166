"""Marking what changed between two texts, in the HTML that `markup` made of them.

Comparing what is shown, and not its Markdown, means that a mark can never break the formatting.
"""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

FIRST_CHANGE = "first-change"
"""The name of the anchor there."""

_LINE_END = re.compile(r"(?<=<br>)(?!\n)|(?<=</p>)(?!\n)|(?<=\n)")
# A script without spaces is compared by the character.
_TOKEN = re.compile(r"<[^>]*>|&#?\w+;|[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+|\s+|.")
_TAG = re.compile(r"<(/?)(\w+)")
_TEXT = re.compile(r"(?:^|(?<=>))[^<>]*[^<>\s][^<>]*")
_ALIKE = 0.5
_MOST_TOKENS = 3000  # The time to compare grows with the square.


class Marked(NamedTuple):
    html: str
    added: int
    """In words."""
    removed: int


def marked(old: str, new: str) -> Marked:
    before, after, marker = _LINE_END.split(old), _LINE_END.split(new), _Marker()
    parts = []
    for is_same, gone, come in _runs(before, after, has_common_lines=True):
        parts.append("".join(come) if is_same else marker.lines("".join(gone), "".join(come)))
    return Marked("".join(parts), marker.words["inserted"], marker.words["deleted"])


class _Marker:
    def __init__(self) -> None:
        self.words = Counter[str]()
        self._anchor = f'<a name="{FIRST_CHANGE}"></a>'

    def lines(self, old: str, new: str) -> str:
        before, after = _TOKEN.findall(old), _TOKEN.findall(new)
        if old and new and max(len(before), len(after)) <= _MOST_TOKENS:
            runs = list(_runs(before, after))
            same = sum(_count(come) for is_same, _, come in runs if is_same)
            is_cell = "<td" in old and "<tr" not in old  # One more would push its row apart.
            if is_cell or same >= _ALIKE * min(_count(before), _count(after)):
                return "".join(
                    "".join(come) if is_same else self._replaced(gone, come, " ")
                    for is_same, gone, come in runs
                )
        return self._replaced(before, after, "<br>")

    def _replaced(self, gone: Sequence[str], come: Sequence[str], gap: str) -> str:
        """What is gone keeps its tags only if they open and close in it."""
        if not _is_balanced(gone) or ("<td>" in gone and "<tr>" not in gone):
            texts = "".join(" " if token.startswith("<") else token for token in gone).strip()
            gone = _TOKEN.findall(texts + gap) if texts else []
        is_touching = gone and come and gone[-1].isalnum() and come[0].isalnum()
        between = " " if is_touching else ""
        return self._mark("deleted", gone) + between + self._mark("inserted", come)

    def _mark(self, name: str, tokens: Sequence[str]) -> str:
        def span(text: re.Match[str]) -> str:
            anchor, self._anchor = self._anchor, ""
            return f'{anchor}<span class="{name}">{text[0]}</span>'

        self.words[name] += _count(tokens)
        return _TEXT.sub(span, "".join(tokens))


def _runs(
    before: Sequence[str], after: Sequence[str], *, has_common_lines: bool = False
) -> Iterator[tuple[bool, Sequence[str], Sequence[str]]]:
    """Stretches that are the same, and stretches that were replaced."""
    matcher = difflib.SequenceMatcher(str.isspace, before, after, autojunk=has_common_lines)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        yield kind == "equal", before[old_start:old_end], after[new_start:new_end]


def _count(tokens: Sequence[str]) -> int:
    return sum(token[0].isalnum() for token in tokens)


def _is_balanced(tokens: Sequence[str]) -> bool:
    open_tags = Counter[str]()
    for tag in filter(None, map(_TAG.match, tokens)):
        closes, name = tag.groups()
        if name not in ("br", "hr"):
            open_tags[name] += -1 if closes else 1
    return not any(open_tags.values())
