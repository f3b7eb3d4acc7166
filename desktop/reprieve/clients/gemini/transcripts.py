"""The parts that read and write transcripts."""

from reprieve.clients.gemini import facts, history, reader, writer
from reprieve.clients.transcripts import Transcripts

TRANSCRIPTS = Transcripts(
    reader.GeminiReader(), facts.GeminiFacts, writer.GeminiWriter(), history.summariser_of
)
