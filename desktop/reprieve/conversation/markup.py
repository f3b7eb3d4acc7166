"""A part as HTML that both Qt and browsers show.

Every tag is ours. The transcript's own HTML is shown as text, its images are never fetched,
and its links are kept only if they lead to the web or to mail.
"""

import functools
import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from reprieve.conversation.captions import badges
from reprieve.conversation.highlight import escape, highlight, printable
from reprieve.conversation.model import Entry, Part, Style
from reprieve.words import one_line

_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}
_WIDE_TABLE = re.compile(r"(?:\|[ \t:]*-+[ \t:]*){20}")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_MAX_NESTING = 20
_BOX_END = "</td></tr></table>"
_DEEPEST_BOX = 3  # Each table inside another multiplies the time that Qt takes to lay it out.


def is_safe_link(url: str) -> bool:
    return bool(_LINK.match(url))


def to_html(part: Part) -> str:
    """For a chunk of any part but an image."""
    if part.style is Style.MARKDOWN:
        return _from_markdown(printable(part.text))
    text = part.text.removesuffix("\n")
    if part.style is Style.DIFF:
        return "".join(
            f'<p class="line {_DIFF_CLASSES.get(line[:1], "")}">{escape(line) or " "}</p>'
            for line in text.replace("\r", "").split("\n")
        )
    body = highlight(text, part.language) if part.style is Style.CODE else escape(text)
    return f'<p class="{part.style}">{_with_breaks(body)}</p>'


def line_html(entry: Entry, gist: str) -> str:
    """An entry's folded line, with as much of its gist as there is room for."""
    spans = [("label", one_line(entry.title, 60)), ("gist", gist), *badges(entry)]
    return " ".join(f'<span class="{name}">{escape(text)}</span>' for name, text in spans if text)


def _from_markdown(text: str) -> str:
    """Past the limits on tables and nesting, the text is shown as it was written."""
    if not _WIDE_TABLE.search(text):
        parser = _markdown()
        tokens = parser.parse(text)
        # At its limit the parser drops what lies deeper.
        is_shallow = all(token.level < _MAX_NESTING - 1 for token in tokens)
        if is_shallow and not _has_spare_cells(tokens, text):
            return str(parser.renderer.render(tokens, parser.options, {})).rstrip()
    return to_html(Part.of(Style.TEXT, text))


def _has_spare_cells(tokens: Sequence[Token], text: str) -> bool:
    """The parser drops the cells of a row that its header lacks, as after a `|` in code."""
    lines, room = _LINE_BREAK.split(text), 0
    for token in tokens:
        if token.type in ("thead_open", "tr_open") and token.map:
            row = lines[token.map[0]].lstrip("> \t").rstrip()
            cells = len(_CELL_BORDER.findall(row.removeprefix("|").removesuffix("|")))
            if token.type == "thead_open":
                room = cells
            elif cells > room:
                return True
    return False


def _with_breaks(html: str) -> str:
    """Qt would start a paragraph, with its margins, at each bare line break."""
    return html.replace("\n", "<br>")


class _Renderer(RendererHTML):
    def fence(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        token = tokens[idx]
        info = token.info.split()
        language = next(iter(info), "")
        # More than a language's name may be a file's name, or the first words of the block.
        caption = f'<p class="remark">{escape(token.info)}</p>' if len(info) > 1 else ""
        code = _with_breaks(highlight(token.content.removesuffix("\n"), language))
        return f'{_box_start("listing")}{caption}<p class="code">{code}</p>{_BOX_END}'

    def code_block(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return self.fence(tokens, idx)

    def blockquote_open(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return _box_start("quote") if tokens[idx].level < _DEEPEST_BOX else "<div>"

    def blockquote_close(self, tokens: Sequence[Token], idx: int, *_: Any) -> str:
        return _BOX_END if tokens[idx].level < _DEEPEST_BOX else "</div>"

    def table_open(self, *_: Any) -> str:
        return '<table class="grid" cellspacing="0">'


def _box_start(name: str) -> str:
    """A table is the only thing that Qt can pad."""
    return f'<table class="box" width="100%" cellspacing="0" role="none"><tr><td class="{name}">'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return is_safe_link(url)


@functools.cache
def _markdown() -> MarkdownIt:
    # Link definitions are off because they vanish from the text.
    parser = _Markdown(
        "js-default", {"breaks": True, "maxNesting": _MAX_NESTING}, renderer_cls=_Renderer
    )
    return parser.disable(["image", "reference"])
