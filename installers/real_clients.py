"""The copies of the clients that the tests run. They are never the user's own."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from installers.steps import CHECKOUT, SetupError, run, say


class RealClient(NamedTuple):
    name: str
    package: str
    version: str
    program: str
    """A glob pattern for its executable, relative to `node_modules`."""
    node: int = 0
    """The oldest Node.js that runs it, if it needs a newer one than the others."""

    @property
    def prefix(self) -> Path:
        """The folder for `npm install --prefix`."""
        return Path(os.environ.get("REPRIEVE_TEST_CLIENTS") or CHECKOUT / ".venv") / self.name

    def executable(self) -> Path | None:
        modules = self.prefix / "node_modules"
        about = modules / self.package / "package.json"
        if not about.exists() or json.loads(about.read_bytes())["version"] != self.version:
            return None
        # An old npm also brings the build for musl, whose name sorts later.
        return next((found.resolve() for found in sorted(modules.glob(self.program))), None)

    def ensure(self) -> None:
        """Install it if that can be done. The other tests are worth running without it."""
        if self.executable():
            return
        consequence = f"The tests that run the real {self.name} will be skipped."
        if not shutil.which("npm"):
            say(f"npm is not installed. {consequence}")
            return
        if node_version() < self.node:
            say(f"Node.js is older than {self.node}. {consequence}")
            return
        say(f"Installing {self.name} {self.version} in {self.prefix}, for the tests alone.")
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(self.prefix)]
        try:
            run(["npm", "install", *options, f"{self.package}@{self.version}"], advice=consequence)
        except SetupError as error:
            say(str(error))


CLAUDE = RealClient("claude", "@anthropic-ai/claude-code", "2.1.358", "@anthropic-ai/*-*-*/claude")
GEMINI = RealClient("gemini", "@google/gemini-cli", "0.72.0", ".bin/gemini")
CODEX = RealClient("codex", "@openai/codex", "0.177.3", "@openai/codex-*/vendor/*/bin/codex")
OPENCODE = RealClient("opencode", "opencode-ai", "1.19.5", "opencode-*/bin/opencode")
COPILOT = RealClient("copilot", "@github/copilot", "1.0.102", "@github/copilot-*/copilot")
QWEN = RealClient("qwen", "@qwen-code/qwen-code", "0.24.4", ".bin/qwen", node=22)
PI = RealClient("pi", "@earendil-works/pi-coding-agent", "1.10.0", ".bin/pi", node=22)


def node_version() -> int:
    """The major version of the Node.js on the PATH, or 0."""
    try:
        said = subprocess.run(["node", "--version"], capture_output=True, text=True).stdout
        return int(said.removeprefix("v").partition(".")[0])
    except (OSError, ValueError):
        return 0


def ensure() -> None:
    for client in (CLAUDE, GEMINI, CODEX, OPENCODE, COPILOT, QWEN, PI):
        client.ensure()
