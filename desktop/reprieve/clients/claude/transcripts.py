"""How Claude Code's transcripts are read and copied."""

from collections.abc import Sequence
from typing import BinaryIO

from reprieve.clients.claude import history, layout
from reprieve.clients.claude.copier import ClaudeCopier
from reprieve.clients.claude.reader import ClaudeReader
from reprieve.clients.claude.summary import ClaudeSummary
from reprieve.clients.types import Summary
from reprieve.conversation.records import Json

reader = ClaudeReader()
copier = ClaudeCopier()


def summarise(stream: BinaryIO, path: str, earlier: Summary) -> Summary:
    if path == "history.jsonl" or path.endswith(layout.INDEX):
        return history.summarise(stream, path, earlier)
    return ClaudeSummary(path, earlier).read(stream)


def has_written(start: Sequence[Json]) -> bool:
    return bool(layout.locate(["transcript.jsonl"], start))
