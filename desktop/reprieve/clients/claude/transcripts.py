"""The parts that read and write transcripts."""

from reprieve.clients.claude import facts, history, reader, writer
from reprieve.clients.transcripts import Transcripts

TRANSCRIPTS = Transcripts(
    reader.ClaudeReader(), facts.ClaudeFacts, writer.ClaudeWriter(), history.summariser_of
)
