"""Where a session's entries lie in a history file, so that they can be blanked where they are.

Every client names the session in a field of the entry. Spaces in the entry's place leave valid
JSON, so the file keeps its length, and a client can go on appending to it meanwhile.
"""

import re
from collections.abc import Callable, Iterator

from reprieve.archive.erasures import ENTRY, Span

_SESSION = re.compile(rb'"(?:session_?[iI][dD]|id)" ?: ?"([^"\\]+)"')
_STRING_OR_BRACKET = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"|[{}\[\]]')
_COMMA = re.compile(rb"\s*,")


def entries_of(content: bytes, path: str, is_wanted: Callable[[str], bool]) -> list[Span]:
    """`is_wanted` is given sessions' ids."""
    ids = {id for id in set(_SESSION.findall(content)) if is_wanted(id.decode(errors="replace"))}
    if not ids:
        return []
    fields = [found.start() for found in _SESSION.finditer(content) if found[1] in ids]
    places = _lines(content, fields) if path.endswith(".jsonl") else _members(content, fields)
    return [Span(start, stop - start, ENTRY) for start, stop in places]


def _lines(content: bytes, fields: list[int]) -> list[tuple[int, int]]:
    """Each with one line break, so that no empty line is left between the others."""
    starts = sorted({content.rfind(b"\n", 0, at) + 1 for at in fields})
    lines = [(start, content.find(b"\n", start) + 1 or len(content)) for start in starts]
    tail = len(content)
    for start, stop in reversed(lines):
        tail = start if stop == tail else tail
    if not (tail and content.endswith(b"\n")):
        return lines
    # The last ones take the break before them, so that the file still ends with one.
    return [(start - 1, stop - 1) if start >= tail else (start, stop) for start, stop in lines]


def _members(content: bytes, fields: list[int]) -> Iterator[tuple[int, int]]:
    """The objects in a list that have one of these fields, each with one comma."""
    objects, end = list(_objects(content, set(fields))), 0
    for start, stop in reversed(objects):
        comma = _COMMA.match(content, stop)
        if comma and comma.end() != end:
            yield start, comma.end()
        else:  # It is the list's last, or is now.
            before = content.rfind(b",", 0, start)
            is_first = before < 0 or content[before + 1 : start].strip()
            end = before + 1
            yield start if is_first else before, stop


def _objects(content: bytes, fields: set[int]) -> Iterator[tuple[int, int]]:
    opened: list[int] = []
    wanted: set[int] = set()
    for token in _STRING_OR_BRACKET.finditer(content):
        if token[0] in (b"{", b"["):
            opened.append(token.start())
        elif token[0] in (b"}", b"]"):
            if opened and (start := opened.pop()) in wanted:
                yield start, token.end()
        elif token.start() in fields and opened:
            wanted.add(opened[-1])
    yield from ((start, len(content)) for start in wanted.intersection(opened))  # It was cut.
