"""Cuts a long part into chunks that are each quick to render and lay out."""

import re
from collections.abc import Iterator

from reprieve.conversation.model import Part, Style

# A chunk ends at a natural break once it has `ENOUGH` characters, and anywhere at `MOST`.
ENOUGH = 2_000
MOST = 6_000
_MOST_LINES = 80

_FENCE = re.compile(r" *(`{3,}(?=[^`]*$)|~{3,})")
_TABLE_RULE = re.compile(r" *\|[ :]*-[ :|-]*")


def chunks(part: Part) -> list[Part]:
    """A chunk that does not end with a line break is continued by the next on the same line."""
    if part.style is Style.IMAGE or (len(part.held) <= ENOUGH and not part.compressed):
        return [part]
    cut = _cut_markdown if part.style is Style.MARKDOWN else _cut_plain
    return [part.with_text(text) for text in cut(part.text)]


def _lines(text: str) -> Iterator[str]:
    """With their line breaks. A very long line comes in stretches, cut at a space if it has one."""
    start = 0
    while start < len(text):
        most = start + ENOUGH
        end = text.find("\n", start, most) + 1
        if not end:
            end = len(text) if len(text) <= most else text.rfind(" ", start, most) + 1 or most
        yield text[start:end]
        start = end


def _cut_plain(text: str) -> Iterator[str]:
    held: list[str] = []
    length = 0
    for line in _lines(text):
        if length + len(line) > MOST or len(held) == _MOST_LINES:
            yield "".join(held)
            held, length = [], 0
        held.append(line)
        length += len(line)
    yield "".join(held)


def _cut_markdown(text: str) -> Iterator[str]:
    """A code block or table that has to be cut is opened again in the next chunk."""
    held: list[str] = []
    length, fence, reopening, previous = 0, "", "", ""
    for line in _lines(text):
        between_blocks = not fence and previous == "\n" and not line[0].isspace()
        enough = length >= ENOUGH or len(held) >= _MOST_LINES // 2
        if (between_blocks and enough) or length + len(line) > MOST or len(held) == _MOST_LINES:
            yield "".join(held)
            held, length = [reopening], 0
        held.append(line)
        length += len(line)
        mark = _FENCE.match(line)
        if fence:
            if mark and mark[1].startswith(fence) and not line[mark.end() :].strip():
                fence = reopening = ""
        elif mark:
            fence, reopening = mark[1], line.strip() + "\n"
        elif line.isspace():
            reopening = ""
        elif not reopening and "|" in previous and _TABLE_RULE.fullmatch(line.rstrip()):
            reopening = previous + line
        previous = line
    yield "".join(held)
