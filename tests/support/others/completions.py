"""The real clients that speak Chat Completions."""

import shutil
import ssl
import uuid

from installers import real_clients
from tests.support import samples
from tests.support.needs import need_client, unavailable
from tests.support.others import KEY, Rig
from tests.support.sessions import write_json

URL, MODEL = "http://127.0.0.1:8000/v1", "mock-1"
PROJECT = "/tmp/demo/pantry"
"""Of the samples."""


def unpack_samples(home):
    """What the pinned releases wrote against a mock. Their built-in prompts are now filler."""
    samples.extract("more-clients.tar.xz", home)


class _Completing(Rig):
    shell = "bash"

    def make(self, prompt, reply, **options):
        """Hold a new session with one tool call, and return its id and its transcript."""
        arguments = {"command": "echo marmalade", "description": "Say it"}
        replies = [{"tool": self.shell, "arguments": arguments}, {"text": reply}]
        return self.begin(prompt, replies=replies, **options)

    def begin(self, prompt, *flags, **options):
        id = str(uuid.uuid4())
        self.run(*self.flags, *flags, "--session-id", id, "-p", prompt, **options)
        return id, next(self.root.glob(self.transcripts.format(id)))

    def resume(self, id, prompt="Carry on.", **options):
        """Resume a session, and return what the model was sent, as JSON."""
        return self.run(*self.flags, *self.resuming(id), "-p", prompt, **options)["sent"]


class Copilot(_Completing):
    flags, transcripts = ["--allow-all-tools"], "session-state/{}/events.jsonl"

    def __init__(self, home, visible):
        need_client(real_clients.COPILOT)
        # It does not start without certificates, and the sandbox has an empty /etc.
        if not (certificates := ssl.get_default_verify_paths().cafile):
            unavailable("needs the system's certificates", "install ca-certificates")
        env = {
            "SSL_CERT_FILE": shutil.copyfile(certificates, visible / "certificates.pem"),
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": URL,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": MODEL,
            "COPILOT_AUTO_UPDATE": "false",
            "XDG_CACHE_HOME": visible / "copilot-cache",  # It unpacks 235 MB of itself there.
        }
        super().__init__(real_clients.COPILOT, home, visible, env)
        self.root = home / ".copilot"

    def resuming(self, id):
        return [f"--resume={id}"] if id else ["--continue"]


class Qwen(_Completing):
    flags, transcripts = ["--auth-type", "openai", "--yolo"], "projects/*/chats/{}.jsonl"
    shell = "run_shell_command"

    def __init__(self, home, visible):
        env = {
            "OPENAI_API_KEY": KEY,
            "OPENAI_BASE_URL": URL,
            "OPENAI_MODEL": MODEL,
            "QWEN_USAGE_STATISTICS_ENABLED": "false",
        }
        super().__init__(real_clients.QWEN, home, visible, env)
        self.root = home / ".qwen"

    def resuming(self, id):
        return ["--resume", id] if id else ["--continue"]


class Pi(_Completing):
    flags, transcripts = ["--provider", "mock", "--model", MODEL], "sessions/*/*_{}.jsonl"

    def __init__(self, home, visible):
        super().__init__(real_clients.PI, home, visible, {"PI_OFFLINE": "1"})
        self.root = home / ".pi/agent"

    def run(self, *arguments, **options):
        provider = {"baseUrl": URL, "api": "openai-completions", "apiKey": KEY}
        models = [{"id": MODEL, "input": ["text", "image"]}]
        write_json(
            self.root / "models.json", {"providers": {"mock": provider | {"models": models}}}
        )
        return super().run(*arguments, **options)

    def resuming(self, id):
        return ["--session", id] if id else ["--continue"]
