"""A version of a memory file as formatted text, with its changes marked."""

import os
import re
from typing import NamedTuple

from reprieve import words
from reprieve.actions.memory import MOST_COMPARED, MemoryFile, memory_text
from reprieve.conversation.changes import FIRST_CHANGE, marked
from reprieve.conversation.chunks import chunks
from reprieve.conversation.markup import to_html
from reprieve.conversation.model import Part, Style
from reprieve.workspace import Workspace

_FRONT_MATTER = re.compile(r"(?s)\A---\n(.*?\n)---\n")


class MemoryView(NamedTuple):
    html: str
    """Every tag is ours, as in a transcript."""
    summary: str
    """What the marks come to, and how to read them."""
    anchor: str = ""
    """The name of the first mark."""


def view_memory(
    workspace: Workspace, file: MemoryFile, number: int, against: int = 0, *, plain: bool = False
) -> MemoryView:
    """`against` is the version to compare with, if any. `plain` shows Markdown as it is written."""
    text = memory_text(workspace, file.stage(number))
    html = _html(file, text, plain)
    if not against:
        return MemoryView(html, "" if text.strip() else "This version is empty.")
    old = memory_text(workspace, file.stage(against))
    if max(old.count("\n"), text.count("\n")) > MOST_COMPARED:
        return MemoryView(html, f"Files of over {MOST_COMPARED:,} lines are not compared.")
    html, added, removed = marked(_html(file, old, plain), html)
    parts = [f"{words.count(added, 'word')} added (underlined)"] if added else []
    parts += [f"{words.count(removed, 'word')} removed (struck out)"] if removed else []
    if old == text:
        return MemoryView(html, f"The text is the same as in version {against}.")
    otherwise = "Only punctuation, spacing, formatting or a link differs"
    return MemoryView(html, f"{', '.join(parts) or otherwise}.", FIRST_CHANGE)


def _html(file: MemoryFile, text: str, plain: bool) -> str:
    text, extension = text.replace("\r\n", "\n"), os.path.splitext(file.path)[1].lower()
    if plain or extension not in (".md", ".markdown"):
        is_prose = extension in ("", ".md", ".markdown", ".txt", ".org")
        parts = [Part.of(Style.TEXT if is_prose else Style.OUTPUT, text)]
    elif fields := _FRONT_MATTER.match(text):  # Markdown would make a heading of it.
        parts = [
            Part.of(Style.OUTPUT, f"{fields[1]}\n"),
            Part.of(Style.MARKDOWN, text[fields.end() :]),
        ]
    else:
        parts = [Part.of(Style.MARKDOWN, text)]
    return "".join(to_html(chunk) for part in parts for chunk in chunks(part))
