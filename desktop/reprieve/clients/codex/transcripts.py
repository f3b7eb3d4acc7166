"""How Codex CLI's transcripts are read and copied."""

from collections.abc import Sequence

from reprieve.clients.codex import layout, summary
from reprieve.clients.codex.reading import CodexReader
from reprieve.clients.codex.writing import CodexDialect
from reprieve.clients.linear_copy import LinearCopier
from reprieve.conversation.records import Json

reader = CodexReader()
copier = LinearCopier(CodexDialect())
summarise = summary.summarise


def has_written(start: Sequence[Json]) -> bool:
    return bool(layout.locate(["transcript.jsonl"], start))
