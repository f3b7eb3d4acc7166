"""Writes a whole transcript out, with what came before compaction and its subagents."""

import enum
from collections.abc import Iterator

from reprieve.conversation.export.document import Document
from reprieve.conversation.export.html import write_html
from reprieve.conversation.export.json import write_json
from reprieve.conversation.export.markdown import write_markdown
from reprieve.conversation.reader import Reader
from reprieve.conversation.source import SideFiles, Source
from reprieve.conversation.transcript import read_transcript


class Format(enum.StrEnum):
    """The values are the file extensions."""

    MARKDOWN = "md"
    HTML = "html"
    JSON = "json"


_WRITERS = {Format.MARKDOWN: write_markdown, Format.HTML: write_html, Format.JSON: write_json}


def export(source: Source, reader: Reader, format: Format, redact: bool = False) -> Iterator[str]:
    """The text in small stretches, to be written as UTF-8."""
    document = Document(read_transcript(source, reader), SideFiles(source), reader, redact)
    yield from _WRITERS[format](document)
