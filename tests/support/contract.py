"""For each client, a session that the real program wrote, and what is known of it."""

import json
from collections.abc import Callable
from typing import NamedTuple

from reprieve.clients import CLIENTS
from tests.support import opencode_rows, others, samples
from tests.support.others import completions
from tests.support.sessions import lines, write_json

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
        written = (file := self.transcript()).read_bytes().splitlines(keepends=True)
        cut = next(at for at, line in enumerate(written) if self.said[1].encode() in line)
        file.write_bytes(b"".join(written[:cut]))

        def write():
            with file.open("ab") as stream:
                stream.writelines(written[cut:])

        return write

    def add_to_prompt(self, text):
        prompt, file = self.said[0].encode(), self.transcript()
        file.write_bytes(file.read_bytes().replace(prompt, prompt + b" " + text.encode()))

    def note_typed(self, id, text):
        """Add a prompt to the client's list of them, as it would. Returns that file, if any."""
        logged = {"sessionId": id, "type": "user", "message": text}
        shown = {"display": text, "pastedContents": {}, "sessionId": id}
        name, entry = {
            "claude": ("history.jsonl", shown),
            "gemini": ("tmp/typed/logs.json", logged),
            "codex": ("history.jsonl", {"session_id": id, "ts": 1, "text": text}),
            "opencode": ("../../state/opencode/prompt-history.jsonl", {"input": text, "parts": []}),
            "copilot": ("command-history-state.json", text),
            "qwen": ("tmp/0123/logs.json", logged),
        }.get(self.client, ("", None))
        if not name:
            return None
        (file := self.root() / name).parent.mkdir(parents=True, exist_ok=True)
        before = file.read_bytes() if file.exists() else b""
        if name.endswith(".jsonl"):
            file.write_bytes(before + lines(entry))
        elif self.client == "copilot":
            earlier = json.loads(before)["commandHistory"] if before else []
            write_json(file, {"commandHistory": [entry, *earlier]})
        else:
            write_json(file, [*json.loads(before or "[]"), entry])
        return file


class InADatabase(Sample):
    def add_to_prompt(self, text):
        opencode_rows.change("part", self.said[0], f"{self.said[0]} {text}")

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
