"""Writes a whole transcript out, with what came before compaction and its subagents."""

import enum
from collections.abc import Iterator

from reprieve.conversation.export.document import read_document
from reprieve.conversation.export.html import write_html
from reprieve.conversation.export.json import write_json
from reprieve.conversation.export.markdown import write_markdown
from reprieve.conversation.reader import Reader
from reprieve.conversation.source import Source


class Format(enum.StrEnum):
    """The values are the file extensions."""

    MARKDOWN = "md"
    HTML = "html"
    JSON = "json"


_WRITERS = {Format.MARKDOWN: write_markdown, Format.HTML: write_html, Format.JSON: write_json}


def export(source: Source, reader: Reader, format: Format, redact: bool = False) -> Iterator[str]:
    """The text in small stretches, to be written as UTF-8."""
    yield from _WRITERS[format](read_document(source, reader, redact=redact))
