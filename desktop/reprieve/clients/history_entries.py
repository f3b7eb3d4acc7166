"""Where a session's entries lie in a history file, so that they can be blanked where they are.

Every client names the session in a field of the entry. Spaces in the entry's place leave valid
JSON, so the file keeps its length, and a client can go on appending to it meanwhile.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from reprieve.archive.erasures import ENTRY, Span
from reprieve.conversation.lines import parse

_SESSION = re.compile(rb'"(?:session_?[iI][dD]|id)" ?: ?"([^"\\\n\0]+)"')
_STRING_OR_BRACE = re.compile(rb'"[^"\\\n\0]*(?:\\.[^"\\\n\0]*)*"|[{}"\0]')
_OPENING = re.compile(rb'\{\s*"')
_COMMA = re.compile(rb"\s*,")
_BREAK = re.compile(rb"[ \r]*\n")

_Place = tuple[int, int]


def entries_of(content: bytes, path: str, is_wanted: Callable[[str], bool]) -> list[Span]:
    """`is_wanted` is given sessions' ids. The file is valid after each span, in this order."""
    ids = {id for id in set(_SESSION.findall(content)) if is_wanted(id.decode(errors="replace"))}
    if not ids:
        return []
    is_lines = path.endswith(".jsonl")
    fields = (found.start() for found in _SESSION.finditer(content) if found[1] in ids)
    objects = sorted({_entry_at(content, field, is_lines) for field in fields})
    places = _with_breaks(content, objects) if is_lines else _with_commas(content, objects)
    return [Span(start, stop - start, ENTRY) for start, stop in places]


def _entry_at(content: bytes, field: int, is_lines: bool) -> _Place:
    """The object that has this field. If it is damaged, what lies between its whole neighbours."""
    low = content.rfind(b"\n", 0, field) + 1 if is_lines else 0
    start = field
    while (at := content.rfind(b"{", low, start)) >= 0:
        start, stop = at, _end_of_object(content, at)
        if stop > field:
            return start, stop
        if stop and _SESSION.search(content, start, stop):
            low = stop
            break
    high = (content.find(b"\n", field) + 1 if is_lines else 0) or len(content)
    for opening in _OPENING.finditer(content, field, high):
        if _SESSION.search(content, opening.start(), _end_of_object(content, opening.start())):
            return low, opening.start()
    return low, high


def _end_of_object(content: bytes, start: int) -> int:
    """0 unless a whole object starts there."""
    depth = 0
    for token in (
        _STRING_OR_BRACE.finditer(content, start) if _OPENING.match(content, start) else ()
    ):
        depth += {b"{": 1, b"}": -1}.get(token[0], 0)
        if not depth or token[0] in (b'"', b"\0"):
            return token.end() if parse(content[start : token.end()]) else 0
    return 0


def _with_breaks(content: bytes, objects: Sequence[_Place]) -> list[_Place]:
    """Each with one line break, so that no empty line is left between the others."""
    lines, tail = [], len(content)
    for start, stop in reversed(objects):
        before = content[content.rfind(b"\n", 0, start) + 1 : start]
        if not before.strip() and (end := _BREAK.match(content, stop)):
            start, stop = start - len(before), end.end()
            tail = start if stop == tail else tail
        lines.append((start, stop))
    # The last ones take the break before them, so that the file still ends with one.
    return [(a - 1, b - 1) if 0 < tail <= a else (a, b) for a, b in reversed(lines)]


def _with_commas(content: bytes, objects: Sequence[_Place]) -> Iterator[_Place]:
    """Each with one comma, the last first."""
    end = 0
    for start, stop in reversed(objects):
        comma = _COMMA.match(content, stop)
        if comma and comma.end() != end:
            yield start, comma.end()
        else:  # It is the list's last, or is now.
            before = content.rfind(b",", 0, start)
            is_first = before < 0 or content[before + 1 : start].strip()
            end = before + 1
            yield start if is_first else before, stop
