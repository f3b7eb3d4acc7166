"""Runs the other real clients against a mock API, in the same sandbox as Claude Code."""

import json
import os
import shutil
import uuid
from pathlib import Path

from installers import real_clients
from tests.support import samples, sandbox
from tests.support.needs import GET_CLIENTS, need_client, unavailable
from tests.support.sessions import write_json

TOOLS, LONG_LOG, COMPRESSED, OLD_FORMAT = "e0398cda", "618929d4", "345d421e", "afc75b3b"
"""How the ids of Gemini's samples begin."""
NAMED, LEGACY, SHELVED, SPAWNING = (f"01a2ae15-{n}" for n in ("4a05", "3fdb", "40bd", "4bd5"))
REWOUND, FORK = "01a2ae15-5214", "01a2ae15-5785"
"""How the ids of Codex's samples begin. The fork builds on both files of the rewound one."""

KEY = "made-up-for-mock"
_CODEX_SETTINGS = """
model = "gpt-5.5"
model_provider = "mock"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics.enabled = false
skills.bundled.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false }

[model_providers.mock]
name = "mock"
base_url = "http://127.0.0.1:8000/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"""


def unpack_samples(home):
    """What Gemini CLI 0.20 and 0.72, and Codex CLI 0.80 and 0.177, wrote against a mock.

    The clients' built-in prompts are replaced by filler.
    """
    samples.extract("gemini-codex.tar.xz", home)


class Rig:
    def __init__(self, real, home, visible, env):
        self._program, self.project = need_client(real), home / "project"
        if not shutil.which("node"):
            unavailable("needs node", GET_CLIENTS)
        self.project.mkdir(exist_ok=True)
        node = Path(shutil.which("node")).resolve().parent
        self._keep = [visible, real.prefix.resolve(), node.parent]  # With Node's libraries.
        self._env = {"HOME": home, "PATH": f"{node}:{os.defpath}", **env}

    def run(self, *arguments, replies=(), calls=(), cwd=None, check=True):
        job = {"command": [self._program, *arguments], "replies": replies, "calls": calls}
        job["cwd"] = cwd or self.project
        done = sandbox.drive("tests.support.others.driver", job, self._env, self._keep)
        if check and done["status"]:
            raise sandbox.ClientError(done["stderr"])
        return done


class Gemini(Rig):
    def __init__(self, home, visible):
        env = {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": "http://127.0.0.1:8000",
            "GEMINI_MODEL": "gemini-2.5-pro",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        super().__init__(real_clients.GEMINI, home, visible, env)
        self.root = home / ".gemini"
        self.configure()

    def configure(self, **retention):
        settings = {
            "general": {"enableAutoUpdate": False, "sessionRetention": retention},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        write_json(self.root / "settings.json", settings)

    def make(self, prompt, reply, shell="echo marmalade"):
        """Hold a new session, and return its id and its transcript."""
        id = str(uuid.uuid4())
        replies = [{"tool": "run_shell_command", "arguments": {"command": shell}}, {"text": reply}]
        self.run("--session-id", id, "--yolo", "--prompt", prompt, replies=replies)
        return id, next(self.root.glob(f"tmp/*/chats/session-*-{id[:8]}.jsonl"))

    def resume(self, id, **options):
        """Resume a session, and return what the model was sent, as JSON."""
        return self.run("--resume", id, "--prompt", "Carry on.", **options)["sent"]

    def sweep(self, **options):
        """Run the client's cleanup. It does not wait for that, so a slow reply holds it open."""
        id = str(uuid.uuid4())
        self.run("--session-id", id, "--prompt", "Hi", replies=[{"delay": 2}], **options)
        next(self.root.glob(f"tmp/*/chats/session-*-{id[:8]}.jsonl")).unlink()


class Codex(Rig):
    def __init__(self, home, visible):
        super().__init__(real_clients.CODEX, home, visible, {"MOCK_API_KEY": KEY})
        self.root = home / ".codex"
        self.root.mkdir(exist_ok=True)
        (self.root / "config.toml").write_text(_CODEX_SETTINGS)

    def make(self, prompt, reply):
        arguments = {"cmd": "echo marmalade", "login": False}
        replies = [{"tool": "exec_command", "arguments": arguments}, {"text": reply}]
        done = self.run("exec", "--json", "--skip-git-repo-check", prompt, replies=replies)
        first_event, _, _ = done["stdout"].partition("\n")
        id = json.loads(first_event)["thread_id"]
        return id, next(self.root.glob(f"sessions/*/*/*/*{id}.jsonl"))

    def resume(self, id, **options):
        command = "exec", "--skip-git-repo-check", "resume", id, "Carry on."
        return self.run(*command, **options)["sent"]

    def ask(self, method, **parameters):
        """Call a method of the server behind the client's own screens, and return its answer."""
        (answer,) = self.run("app-server", calls=[[method, parameters]])["answers"]
        return answer
