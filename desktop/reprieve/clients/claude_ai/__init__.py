"""claude.ai: chats from its data export. It has no folder, and nothing goes back into it."""

from reprieve.clients import parts
from reprieve.clients.chats.layout import MEMORY, layout_of
from reprieve.clients.claude_ai.export import EXPORT, SERVICE


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.claude_ai import reader

    return reader.TRANSCRIPTS


CLIENT = parts.Client(
    key=SERVICE,
    name=SERVICE,
    title="claude.ai",
    layout=layout_of(SERVICE),
    load_transcripts=_transcripts,
    memory=MEMORY,
    export=EXPORT,
)
