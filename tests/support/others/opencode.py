"""The real OpenCode. Reprieve runs it too, and finds on its PATH a script that leads here."""

import json
import os
import shlex
import sys
from pathlib import Path

from installers import real_clients
from tests.support import sandbox
from tests.support.others import KEY, Rig
from tests.support.others.completions import MODEL, URL

_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": URL, "apiKey": KEY},
    "models": {MODEL: {"modalities": {"input": ["text", "image"], "output": ["text"]}}},
}
_SETTINGS = {
    "provider": {"mock": _PROVIDER},
    "model": f"mock/{MODEL}",
    "enabled_providers": ["mock"],
}
_OFF = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")


class OpenCode(Rig):
    shell = "bash"

    def __init__(self, home, visible, **variables):
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in _OFF}
        env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(_SETTINGS), "OPENCODE_PURE": "1"}
        super().__init__(real_clients.OPENCODE, home, visible, env | variables)
        self.root, self._visible = home / ".local/share/opencode", visible

    def put_on_path(self, patch, folder):
        start = shlex.join([sys.executable, "-m", __name__, str(self._visible)])
        script = f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(sandbox.CHECKOUT))} exec {start} "$@"\n'
        (folder / "opencode").write_text(script)
        (folder / "opencode").chmod(0o755)
        patch.setenv("PATH", str(folder), prepend=os.pathsep)

    def make(self, prompt, reply):
        """Hold a new session with one tool call, and return its id and its database."""
        arguments = {"command": "echo marmalade", "description": "Say it"}
        replies = [{"tool": self.shell, "arguments": arguments}, {"text": reply}]
        done = self.run("run", "--format", "json", *prompt.split(), replies=replies)
        return json.loads(done["stdout"].partition("\n")[0])["sessionID"], self.root / "opencode.db"

    def resume(self, id, prompt="Carry on.", *flags, **options):
        """Resume a session, and return what the model was sent, as JSON."""
        which = ["--session", id] if id else ["--continue"]
        return self.run("run", *prompt.split(), *which, *flags, **options)["sent"]


def main(visible, *arguments):
    passed = {
        name: os.environ[name] for name in ("OPENCODE_DB", "XDG_DATA_HOME") if name in os.environ
    }
    done = OpenCode(Path.home(), Path(visible), **passed).run(
        *arguments, cwd=Path.cwd(), check=False
    )
    print(done["stdout"], done["stderr"])
    sys.exit(done["status"])


if __name__ == "__main__":
    main(*sys.argv[1:])
