"""The programs that write sessions. Each is made of the parts in `parts`."""

from reprieve.clients import (
    chatgpt,
    claude,
    claude_ai,
    claude_desktop,
    codex,
    copilot,
    gemini,
    opencode,
    pi,
    qwen,
)
from reprieve.clients.parts import Client

CLIENTS: dict[str, Client] = {
    client.key: client
    for client in [
        claude.CLIENT,
        gemini.CLIENT,
        codex.CLIENT,
        opencode.CLIENT,
        copilot.CLIENT,
        qwen.CLIENT,
        pi.CLIENT,
        claude_desktop.CLIENT,
        claude_ai.CLIENT,
        chatgpt.CLIENT,
    ]
}
