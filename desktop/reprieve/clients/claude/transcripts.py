"""How Claude Code's transcripts are read and copied."""

from collections.abc import Sequence

from reprieve.clients.claude import layout, summary
from reprieve.clients.claude.copier import ClaudeCopier
from reprieve.clients.claude.reader import ClaudeReader
from reprieve.conversation.records import Json

reader = ClaudeReader()
copier = ClaudeCopier()
summarise = summary.summarise


def has_written(start: Sequence[Json]) -> bool:
    return bool(layout.locate(["transcript.jsonl"], start))
