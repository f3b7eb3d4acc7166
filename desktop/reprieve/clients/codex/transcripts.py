"""The parts that read and write transcripts."""

from reprieve.clients.codex import facts, history, reader, writer
from reprieve.clients.transcripts import Transcripts

TRANSCRIPTS = Transcripts(
    reader.CodexReader(), facts.CodexFacts, writer.CodexWriter(), history.summariser_of
)
