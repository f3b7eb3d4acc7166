"""For each client, a session that the real program wrote, and what is known of it."""

from collections.abc import Callable
from typing import NamedTuple

from reprieve.clients import CLIENTS
from tests.support import opencode_rows, others, samples
from tests.support.others import completions

_JARS = ("Count the jars in the pantry.", "twelve")
_GREETING = ("Create a greeting script.", "Writing it now.")


class Sample(NamedTuple):
    client: str
    unpack: Callable
    start: str
    """How its id begins."""
    said: tuple[str, str]
    """Words of a prompt, and of a later reply."""
    secrets: str
    """Files in the client's folder that hold keys."""
    variable: str
    """It names the client's folder, or the one above."""

    def root(self):
        return CLIENTS[self.client].layout.roots()[0]

    def transcript(self):
        files = (file for file in self.root().rglob("*.jsonl") if "subagents" not in file.parts)
        (found,) = (file for file in files if self.start in file.name + file.parent.name)
        return found

    def hold_back(self):
        """Take the end of the session away. What is returned writes it again, as a client would."""
        lines = (file := self.transcript()).read_bytes().splitlines(keepends=True)
        cut = next(at for at, line in enumerate(lines) if self.said[1].encode() in line)
        file.write_bytes(b"".join(lines[:cut]))

        def write():
            with file.open("ab") as stream:
                stream.writelines(lines[cut:])

        return write


class InADatabase(Sample):
    def hold_back(self):
        opencode_rows.change("part", self.said[1], "a dozen")
        return lambda: opencode_rows.change("part", "a dozen", self.said[1])


SAMPLES = [
    Sample(
        "claude",
        samples.unpack,
        samples.FULL[:8],
        ("Fix the greeting", "Found the typo."),
        ".credentials.json settings.json",
        "CLAUDE_CONFIG_DIR",
    ),
    Sample(
        "gemini",
        others.unpack_samples,
        others.TOOLS,
        _GREETING,
        "oauth_creds.json settings.json .env",
        "GEMINI_CLI_HOME",
    ),
    Sample(
        "codex",
        others.unpack_samples,
        others.NAMED,
        _GREETING,
        "auth.json config.toml",
        "CODEX_HOME",
    ),
    InADatabase(
        "opencode",
        completions.unpack_samples,
        opencode_rows.ID,
        _JARS,
        "auth.json mcp-auth.json",
        "XDG_DATA_HOME",
    ),
    Sample(
        "copilot",
        completions.unpack_samples,
        "e6dbc9af",
        _JARS,
        "config.json mcp-config.json",
        "COPILOT_HOME",
    ),
    Sample(
        "qwen",
        completions.unpack_samples,
        "27c54a1b",
        _JARS,
        "oauth_creds.json settings.json .env mcp-oauth-tokens-v2.json",
        "QWEN_HOME",
    ),
    Sample(
        "pi",
        completions.unpack_samples,
        "3d250e1e",
        _JARS,
        "auth.json mcp.json models.json",
        "PI_CODING_AGENT_DIR",
    ),
]
