"""The part of a client that reads and writes transcripts. It is loaded on first use."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from reprieve.clients.summary import Facts, SummaryBuilder
from reprieve.clients.types import Summarise, Summary
from reprieve.conversation.copies.copier import Copier, Writer
from reprieve.conversation.reader import Reader


class Transcripts(NamedTuple):
    reader: Reader
    facts: type[Facts] = Facts
    writer: Writer | None = None
    other_files: Callable[[str], Summarise | None] = lambda path: None
    """How to summarise the file at a path, if it is no transcript: a history file, say."""

    @property
    def copier(self) -> Copier | None:
        return Copier(self.reader, self.writer) if self.writer else None

    def begin_summary(self, path: str, earlier: Summary) -> SummaryBuilder | None:
        """None for a file that is no transcript."""
        if self.other_files(path):
            return None
        return SummaryBuilder(self.reader, self.facts(path, earlier))

    def summarise(self, stream: BinaryIO, path: str, earlier: Summary) -> Summary:
        """Read on from a summary of the file's start."""
        if summarise := self.other_files(path):
            return summarise(stream, path, earlier)
        return SummaryBuilder(self.reader, self.facts(path, earlier)).read(stream)
