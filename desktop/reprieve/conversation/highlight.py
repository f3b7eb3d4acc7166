"""Code as HTML, with a few classes of token that a style sheet colours."""

import functools
import html
import re
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType

# Some lexers take quadratic time on a long line, which nobody reads for its colours.
_LONGEST_LINE = 500
_CLASSES = {
    Comment: "comment",
    Keyword: "keyword",
    Operator.Word: "keyword",
    String: "string",
    Number: "constant",
    Keyword.Constant: "constant",
    Name.Builtin: "constant",
    Name.Attribute: "constant",
    Name.Tag: "constant",
    Name.Function: "name",
    Name.Class: "name",
    Name.Decorator: "name",
    Generic.Heading: "name",
    Generic.Subheading: "name",
    Generic.Inserted: "added",
    Generic.Deleted: "removed",
}
# Qt reads U+FDD0, U+FDD1 and U+FFFC as the marks of its own frames and objects.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufdd0\ufdd1\ufffc]")
# Many languages claim these extensions.
_PREFERRED = {".h": "c", ".html": "html", ".js": "js", ".sql": "sql", ".xml": "xml", ".txt": ""}


class _Span(NamedTuple):
    name: str
    text: str


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def escape(text: str) -> str:
    return html.escape(printable(text).replace("\r\n", "\n"), quote=False)


def highlight(code: str, language: str) -> str:
    lexer = lexer_for(language)
    code = code.replace("\r\n", "\n")
    if lexer is None or max(map(len, code.split("\n"))) > _LONGEST_LINE:
        return escape(code)
    spans = []
    classed = (_Span(_class_of(kind), text) for kind, text in lexer.get_tokens(code + "\n"))
    for name, run in groupby(classed, attrgetter("name")):
        spans.append(_Span(name, "".join(span.text for span in run)))
    if "".join(text for _, text in spans) != code + "\n":  # Console lexers drop what they reject.
        return escape(code)
    spans[-1] = spans[-1]._replace(text=spans[-1].text[:-1])
    return "".join(
        f'<span class="{name}">{escape(text)}</span>' if name else escape(text)
        for name, text in spans
    )


def lexer_for(language: str) -> Lexer | None:
    """By a language's name or a file's extension. The first use of each compiles it."""
    alias = language_name(language)
    return _lexer(alias) if alias else None


def language_name(language: str) -> str:
    return _aliases().get(language.lower(), "")


@functools.cache
def _lexer(alias: str) -> Lexer:
    return lexers.get_lexer_by_name(alias, stripnl=False)


@functools.cache
def _aliases() -> dict[str, str]:
    """Asking Pygments for a name it lacks would search every installed package for plugins."""
    known: dict[str, str] = {}
    for _, aliases, patterns, _ in lexers.get_all_lexers(plugins=False):
        if aliases and aliases[0] != "raw":  # That one reads its input as Python literals.
            for name in (*aliases, *(pattern.removeprefix("*") for pattern in patterns)):
                known.setdefault(name, aliases[0])
    return known | _PREFERRED


@functools.cache
def _class_of(token: _TokenType) -> str:
    return _CLASSES.get(token) or (_class_of(token.parent) if token.parent else "")
