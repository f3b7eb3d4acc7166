"""What every format exports. Side files are read one at a time, as they are reached."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from reprieve.conversation.labels import opening_words, title_of
from reprieve.conversation.model import Entry, Kind, Transcript
from reprieve.conversation.outputs import with_whole_outputs
from reprieve.conversation.reader import Reader
from reprieve.conversation.redact import redact as redact_text
from reprieve.conversation.redact import redact_entry
from reprieve.conversation.source import SideFiles, SideTranscript
from reprieve.conversation.transcript import read_transcript

MAX_DEPTH = 16


@dataclass(frozen=True)
class Document:
    """The only way for a format to reach the text, so that none can miss redaction."""

    _transcript: Transcript
    _side: SideFiles
    _reader: Reader
    _redact: bool
    _depth: int = 0
    _written: set[str] = field(default_factory=set)

    @property
    def title(self) -> str:
        title = self._transcript.title
        return title_of(redact_text(title) if self._redact else title)

    @property
    def assistant(self) -> str:
        return self._transcript.assistant

    def entries(self) -> Iterator[Entry]:
        for entry in self._transcript.entries:
            # One that another subagent started has been given under that call.
            is_given = not entry.origins and entry.subagent in self._written
            if entry.kind is not Kind.BOOKKEEPING and not is_given:
                yield self._masked(with_whole_outputs(entry, self._side))

    def outline(self) -> Iterator[tuple[str, str]]:
        """The key and opening words of each prompt."""
        for entry in self._transcript.entries:
            if entry.kind is Kind.USER and not entry.branch:
                yield entry.key, opening_words(self._masked(entry))

    def subagent(self, entry: Entry) -> "Document | None":
        """Given once, however many calls name it, which also ends any loop."""
        if not entry.subagent or entry.subagent in self._written or self._depth == MAX_DEPTH:
            return None
        self._written.add(entry.subagent)
        transcript = read_transcript(
            SideTranscript(self._side.source, entry.subagent), self._reader
        )
        return replace(self, _transcript=transcript, _depth=self._depth + 1)

    def _masked(self, entry: Entry) -> Entry:
        return redact_entry(entry) if self._redact else entry
