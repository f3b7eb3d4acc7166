"""For notes and issue trackers. Whatever shows it finds no HTML and no image to fetch."""

import functools
import re
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt

from reprieve.conversation.captions import Turns, about_turn, gist
from reprieve.conversation.export.document import Document
from reprieve.conversation.highlight import language_name
from reprieve.conversation.images import UNREADABLE, data_url
from reprieve.conversation.model import MARKERS, SPEECH, Entry, Part, Style
from reprieve.words import one_line

# Longer Markdown is fenced without being parsed.
_MAX_CHECKED = 200_000
_SPECIAL = re.compile(r"[\\`*\[\]<>&~|$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_SYNTAX = re.compile(r"^(?:[ \t+=-]|\d+[.)])|\r", re.MULTILINE)
_CODE_OR_TAG = re.compile(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|\\.|(<(?!https?://)|!(?=\[))")
_LINE_BREAK = re.compile(r"\r\n?|\n")
_FETCHED = {"html_block", "html_inline", "image"}


def write_markdown(document: Document) -> Iterator[str]:
    yield f"# {_literal(document.title)}\n\n"
    if document.note:
        yield f"*{document.note}*\n\n"
    yield from _body(document)


def as_markdown(entries: Iterable[Entry], assistant: str) -> str:
    """Some entries, for the clipboard."""
    turns = Turns(assistant)
    return "".join(_entry(entry, turns) for entry in entries).rstrip() + "\n"


def _body(document: Document) -> Iterator[str]:
    turns = Turns(document.assistant)
    for entry in document.entries():
        yield _entry(entry, turns)
        if subagent := document.subagent(entry):
            yield "> **Subagent**\n>\n"
            yield from map(_quoted, _body(subagent))
            yield "\n"


def _entry(entry: Entry, turns: Turns) -> str:
    blocks = []
    if name := turns.heading(entry):
        blocks.append(" · ".join(filter(None, (f"## {_literal(name)}", about_turn(entry)))))
    if entry.kind in MARKERS:
        blocks.append("---")
    if entry.kind in SPEECH:
        blocks += (_speech(part, turns.assistant) for part in entry.parts)
    else:
        title = _literal(one_line(entry.title)) + (" (failed)" if entry.failed else "")
        said = _literal(gist(entry)) if entry.detail or entry.kind in MARKERS else ""
        aside = [f"**{title}** {said}".rstrip(), *map(_part, entry.parts)]
        blocks.append(_quoted("\n\n".join(aside) + "\n").removesuffix("\n"))
    return "\n\n".join(blocks) + "\n\n"


def _speech(part: Part, assistant: str) -> str:
    """A quoted export has headings that would pass for a change of speaker."""
    heading = rf"(?m)^ {{0,3}}## +(?:You|{re.escape(assistant)}) *(?:·|$)"
    if part.style is Style.MARKDOWN and re.search(heading, part.text):
        return _fenced(part.text, "markdown")
    return _part(part)


def _part(part: Part) -> str:
    text = part.text
    match part.style:
        case Style.MARKDOWN:
            return _harmless(text.strip("\n"))
        case Style.IMAGE:
            return f"![Image]({url})" if (url := data_url(part)) else f"*{UNREADABLE}*"
        case Style.REMARK:
            return f"*{_literal(one_line(text))}*"
        case Style.TEXT if not _SPECIAL.search(text) and not _BLOCK_SYNTAX.search(text):
            return re.sub(r"(?<=.)\n(?=.)", "  \n", text)
        case Style.DIFF:
            return _fenced(text, "diff")
    return _fenced(text, language_name(part.language))


def _literal(line: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", line)


def _quoted(text: str) -> str:
    return "".join(f"> {line}\n" if line else ">\n" for line in _LINE_BREAK.split(text)[:-1])


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max((len(run) + 1 for run in re.findall("```+", text)), default=3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _harmless(markdown: str) -> str:
    """The model's own Markdown, with tags such as `List<T>` escaped, or else fenced whole."""
    if not re.search(r"<|!\[|```|~~~|\]:", markdown):
        return markdown
    if len(markdown) <= _MAX_CHECKED:
        escaped = _escape_tags(markdown)
        if _keeps_to_itself(escaped):
            return escaped
    return _fenced(markdown, "markdown")


def _escape_tags(markdown: str) -> str:
    lines = _LINE_BREAK.split(markdown)
    prose = (t.map for t in _parser(html=False).parse(markdown) if t.type == "inline" and t.map)
    for number in {number for start, end in prose for number in range(start, end)}:
        lines[number] = _CODE_OR_TAG.sub(_escape_tag, lines[number])
    return "\n".join(lines)


def _escape_tag(found: re.Match[str]) -> str:
    return f"\\{found[2]}" if found[2] else found[0]


def _keeps_to_itself(markdown: str) -> bool:
    """Whether it fetches nothing, defines no link, and leaves no fence open over what follows."""
    found: dict[str, object] = {}
    tokens = _parser(html=True).parse(markdown + "\n\n---", found)
    kinds = {inner.type for token in tokens for inner in (token, *(token.children or ()))}
    return tokens[-1].type == "hr" and not kinds & _FETCHED and not found.get("references")


@functools.cache
def _parser(*, html: bool) -> MarkdownIt:
    return MarkdownIt("js-default", {"html": html})
