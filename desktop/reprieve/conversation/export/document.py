"""What every format exports. Side files are read one at a time, as they are reached."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from reprieve.conversation.captions import opening_words, title_of, with_sight_marks
from reprieve.conversation.model import NOT_CONVERSATION, Entry, Kind, Transcript
from reprieve.conversation.outputs import with_whole_outputs
from reprieve.conversation.reader import Reader
from reprieve.conversation.redact import redact as redact_text
from reprieve.conversation.redact import redact_entry
from reprieve.conversation.source import SideFiles, SideTranscript, Source
from reprieve.conversation.transcript import read_transcript
from reprieve.system.progress import Progress, unwatched

MAX_DEPTH = 16
_BETWEEN_REPORTS = 20


@dataclass(frozen=True)
class Document:
    """The only way for a format to reach the text, so that none can miss redaction."""

    _transcript: Transcript
    _side: SideFiles
    _reader: Reader
    _redact: bool
    is_conversation_only: bool
    _progress: Progress
    _depth: int = 0
    _written: set[str] = field(default_factory=set)

    @classmethod
    def read(
        cls,
        source: Source,
        reader: Reader,
        *,
        redact: bool = False,
        conversation_only: bool = False,
        progress: Progress = unwatched,
    ) -> Self:
        transcript = read_transcript(source, reader)
        return cls(transcript, SideFiles(source), reader, redact, conversation_only, progress)

    @property
    def note(self) -> str:
        """For under the title, so that a reader knows what is not there."""
        left_out = "Conversation only: tool calls, thinking and notices are left out."
        return left_out if self.is_conversation_only else ""

    @property
    def title(self) -> str:
        title = self._transcript.title
        return title_of(redact_text(title) if self._redact else title)

    @property
    def assistant(self) -> str:
        return self._transcript.assistant

    def entries(self) -> Iterator[Entry]:
        entries = self._transcript.entries
        hidden = NOT_CONVERSATION if self.is_conversation_only else {Kind.BOOKKEEPING}
        for done, entry in enumerate(with_sight_marks(entries)):
            if not done % _BETWEEN_REPORTS and not self._depth:
                self._progress("Exporting", min(done, len(entries)), len(entries))
            # One that another subagent started has been given under that call.
            is_given = not entry.origins and entry.subagent in self._written
            if entry.kind not in hidden and not is_given:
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
