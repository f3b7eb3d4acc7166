"""ChatGPT: chats from its data export. It has no folder, and nothing goes back into it."""

from reprieve.clients import parts
from reprieve.clients.chatgpt.export import EXPORT, SERVICE
from reprieve.clients.chats.layout import layout_of


def _transcripts() -> "parts.Transcripts":
    from reprieve.clients.chatgpt import reader

    return reader.TRANSCRIPTS


CLIENT = parts.Client(
    key=SERVICE,
    name=SERVICE,
    title="ChatGPT",
    layout=layout_of(SERVICE),
    load_transcripts=_transcripts,
    export=EXPORT,
)
