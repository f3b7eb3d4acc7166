"""Writes a whole transcript out, with what came before compaction and its subagents."""

import enum
from collections.abc import Iterator

from reprieve.conversation.export.document import Document
from reprieve.conversation.export.html import write_html
from reprieve.conversation.export.json import write_json
from reprieve.conversation.export.markdown import write_markdown


class Format(enum.StrEnum):
    """The values are the file extensions."""

    MARKDOWN = "md"
    HTML = "html"
    JSON = "json"
    PDF = "pdf"
    """It takes Qt to draw one, so the front end does that."""


_WRITERS = {Format.MARKDOWN: write_markdown, Format.HTML: write_html, Format.JSON: write_json}
TEXT_FORMATS = tuple(_WRITERS)


def write_text(document: Document, format: Format) -> Iterator[str]:
    """The text in small stretches, to be written as UTF-8."""
    return _WRITERS[format](document)
