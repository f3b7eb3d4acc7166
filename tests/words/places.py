"""The text of the viewer and of each export format, sorted by whose name it is under."""

import itertools
import re
from html.parser import HTMLParser
from typing import NamedTuple

from tests.support.pdf import pages_of
from tests.words import product
from tests.words.said import Role

ASSISTANTS = ("Claude", "Gemini", "Codex", "OpenCode", "Copilot", "Qwen", "Pi")
_NOT_TEXT = ("image", "remark")
_BETWEEN = {"span": "", "code": " "}
"""What stands for a tag that ends no line. Colouring may cut a word in two."""
_HEADING = re.compile(r"## (.+?)(?: · .*)?")


class Shown(NamedTuple):
    role: Role | None
    """None for all that is not under the name of the user or the assistant, or is folded there."""
    text: str


def _role(kind, name):
    if kind == "user":
        return Role.USER if name == "You" else None
    return {"assistant": Role.ASSISTANT, "command": Role.COMMAND}.get(kind)


def in_viewer(session_id):
    for _, group in itertools.groupby(product.viewer_rows(session_id), lambda row: id(row.entry)):
        rows = list(group)
        entry = rows[0].entry
        pieces = [row.piece for row in rows if row.piece and row.piece.style != "image"]
        text = "\n".join(_drawn(piece) for piece in pieces if piece.style != "remark")
        yield from _entry(entry.kind, entry.title, entry.detail, text)
        yield from (Shown(None, piece.text) for piece in pieces if piece.style == "remark")


def _drawn(piece):
    """Markdown is the one style whose drawing can take words away."""
    if piece.style != "markdown":
        return piece.text
    page = _Page()
    page.feed(product.viewer_html(piece))
    return "".join(text for _, texts in page.blocks for text in texts)


def in_json(document):
    for entry in entries(document):
        text = "\n".join(part["text"] for part in entry["parts"] if part["style"] not in _NOT_TEXT)
        yield from _entry(entry["kind"], entry["title"], entry["detail"], text)


def entries(document):
    for entry in document["entries"]:
        yield entry
        if "subagent" in entry:
            yield from entries(entry["subagent"])


def _entry(kind, title, detail, text):
    if kind in ("user", "assistant"):
        yield Shown(_role(kind, title), text)
    else:
        yield Shown(_role(kind, title), f"{title} {detail}\n{text}")


def in_markdown(text, document):
    """A reply may have headings and quotes too, so `document` tells which ones are Reprieve's."""
    names = {entry["title"] for entry in entries(document) if entry["kind"] == "user"}
    kinds = {_unescaped(entry["title"]): entry["kind"] for entry in entries(document)}
    kinds |= dict.fromkeys(["No longer seen by the model", "The model still sees"], "marker")
    _title, *lines = re.sub(r"!\[Image\]\(data:[^)]*\)", "", text).split("\n")
    yield from _markdown_turns(lines, names | {"You", *ASSISTANTS}, kinds)


def _markdown_turns(lines, names, kinds):
    role, spoken = None, []
    for is_quoted, group in itertools.groupby(lines, lambda line: line.startswith(">")):
        block = list(group)
        label = re.match(r"> \*\*(.*?)(?: \(failed\))?\*\*", block[0])
        inner = [line[2:] for line in block]
        if is_quoted and label and label[1] == "Subagent" and inner[1:2] == [""] and inner[2:]:
            yield from _markdown_turns(inner[1:], names, kinds)
        elif is_quoted and label and _unescaped(label[1]) in kinds:
            is_command = role is Role.USER and kinds[_unescaped(label[1])] == "command"
            yield Shown(Role.COMMAND if is_command else None, "\n".join(inner))
        else:
            for line in block:
                if (heading := _HEADING.fullmatch(line)) and heading[1] in names:
                    yield Shown(role, "\n".join(spoken))
                    kind = "assistant" if heading[1] in ASSISTANTS else "user"
                    role, spoken = _role(kind, heading[1]), []
                else:
                    spoken.append(line)
    yield Shown(role, "\n".join(spoken))


def _unescaped(title):
    return " ".join(title.replace("\\", "").split())


def in_pdf(content, document):
    """As poppler reads it. All that follows a heading is under that name, calls included."""
    names = {entry["title"] for entry in entries(document) if entry["kind"] == "user"}
    names = "|".join(map(re.escape, names | {"You", *ASSISTANTS}))
    heading = re.compile(rf"({names})(?:\s*\d+ \w+ \d+, \d\d:\d\d.*|\s*on a side branch)?")
    role = None
    for line in "".join(pages_of(content)).split("\n"):
        if found := heading.fullmatch(line):
            role = _role("assistant" if found[1] in ASSISTANTS else "user", found[1])
        yield Shown(role, line)


def in_html(text):
    page = _Page()
    page.feed(text.partition("</h1>")[2])
    return [Shown(role, "".join(texts)) for role, texts in page.blocks]


class _Page(HTMLParser):
    """Reads as a person would: a list has its numbers, and a link leads to its address."""

    def __init__(self):
        super().__init__()
        self.blocks = [(None, [])]
        self._name = ""
        self._is_in_heading = False
        self._numbers = []
        self._link = ""

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        match attributes.get("class", "").split():
            case ["speaker", *_]:
                self._is_in_heading = True
                self.blocks.append((None, []))
            case ["speech", *_]:
                kind = "assistant" if self._name in ASSISTANTS else "user"
                self.blocks.append((_role(kind, self._name), []))
            case ["fold", *_]:
                self.blocks.append((Role.COMMAND if self._name == "You" else None, []))
        if tag in ("ol", "ul"):
            first = int(attributes.get("start", 1))
            self._numbers.append(itertools.count(first) if tag == "ol" else itertools.repeat(""))
        elif tag == "li":
            self.handle_data(f" {next(self._numbers[-1])}")
        elif tag == "a":
            self._link = f"{attributes.get('href', '')} {attributes.get('title', '')}"
        self.handle_data(_BETWEEN.get(tag, "\n"))

    def handle_endtag(self, tag):
        if tag in ("ol", "ul"):
            self._numbers.pop()
        elif tag == "a":
            self.handle_data(f" {self._link}")
        self.handle_data(_BETWEEN.get(tag, "\n"))

    def handle_data(self, data):
        if self._is_in_heading and data.strip():
            self._name, self._is_in_heading = data.strip(), False
        _, texts = self.blocks[-1]
        texts.append(data)
