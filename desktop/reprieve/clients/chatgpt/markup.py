"""ChatGPT's own marks in a reply, as the Markdown that they stand for."""

import re

from reprieve.conversation.lines import parse_value
from reprieve.conversation.records import Json, blocks, strings, text_at

# A widget's kind and its arguments, between characters of the private-use area.
_WIDGET = re.compile("\ue200([^\ue200-\ue202]*)\ue202?([^\ue200\ue201]*)\ue201")
_CITED_SPAN = re.compile("[\ue203\ue204\ue206]")
_WRITING = re.compile(r"(?m)^:::writing\{(.*)\}[ \t]*$")
_END_OF_WRITING = re.compile(r"(?m)^:::[ \t]*$")
_SUBJECT = re.compile(r'\b(?:subject|title)="([^"]+)"')
_REFERENCE = re.compile(r"turn\d+\w*|L\d+(?:-L\d+)?")


def as_markdown(text: str, metadata: Json) -> str:
    shown = {
        text_at(each, "matched_text"): text_at(each, "alt")
        for each in blocks(metadata.get("content_references"))
    }
    text = _WIDGET.sub(lambda found: shown.get(found[0]) or _words_of(*found.groups()), text)
    text, writings = _WRITING.subn(_heading, _CITED_SPAN.sub("", text))
    return _END_OF_WRITING.sub("", text, writings) if writings else text


def _words_of(kind: str, arguments: str) -> str:
    """A reference to a search result says nothing without that result."""
    if kind == "entity" and (names := list(strings(parse_value(arguments)))[1:2]):
        return names[0]
    return " ".join(part for part in arguments.split("\ue202") if not _REFERENCE.fullmatch(part))


def _heading(opening: re.Match[str]) -> str:
    return f"**{found[1]}**\n" if (found := _SUBJECT.search(opening[1])) else ""
