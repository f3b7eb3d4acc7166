"""Uses an installed Reprieve on invented sessions, to find what packaging left out.

    python3 -m installers.smoke [--display] PROGRAM...

It works in a scratch home, and sets up nothing outside it.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from installers.steps import SetupError, say

_PATIENCE = 120
_INHERITED = ("PATH", "SYSTEMROOT", "COMPUTERNAME", "USERNAME", "TMPDIR", "DISPLAY", "XAUTHORITY")
_REPLY = "The heron flies.\n\n```python\nimport heron\n```"
# More than WORTH_SPREADING, so that worker processes are started.
_LONG_REPLIES = ["heron " * 20_000] * 900


class Trial:
    def __init__(self, program: Sequence[str], home: Path, *, display: bool = False) -> None:
        self.program, self.home = program, home
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
        self.env |= {"LANG": "C.UTF-8", "TEMP": str(home), "REPRIEVE_HOME": str(home / "reprieve")}
        self.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={home / 'no-bus'}"
        if not display:
            self.env["QT_QPA_PLATFORM"] = "offscreen"
        if not display and sys.platform == "win32":  # There, Qt offscreen finds no fonts by itself.
            usual = os.path.join(os.environ["SYSTEMROOT"], "Fonts")
            self.env["QT_QPA_FONTDIR"] = os.environ.get("QT_QPA_FONTDIR", usual)

    def attempt(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        command = [*self.program, *arguments]
        return subprocess.run(
            command, cwd=self.home, env=self.env, input=b"", capture_output=True, timeout=_PATIENCE
        )

    def run(self, *arguments: str) -> bytes:
        done = self.attempt(*arguments)
        expect(not done.returncode, f"{' '.join(arguments)}: {os.fsdecode(done.stderr)}")
        return done.stdout

    @contextlib.contextmanager
    def showing(self, *arguments: str) -> Iterator[None]:
        """Start a window, which must outlive the block by some seconds. Its faults are logged."""
        with subprocess.Popen([*self.program, *arguments], cwd=self.home, env=self.env) as process:
            try:
                yield
                time.sleep(4)
                expect(process.poll() is None, f"A window ended with {process.returncode}.")
            finally:
                process.terminate()

    def new_session(self, replies: Sequence[str] = (_REPLY,)) -> Path:
        file = self.home / ".claude" / "projects" / "-demo" / f"{uuid.uuid4()}.jsonl"
        file.parent.mkdir(parents=True, exist_ok=True)
        common = {"sessionId": file.stem, "cwd": str(self.home), "entrypoint": "cli"}
        parent, lines = None, []
        for reply in replies:
            for role, text in (("user", "What flies?"), ("assistant", reply)):
                message = {"role": role, "content": [{"type": "text", "text": text}]}
                chain = {"parentUuid": parent, "uuid": (parent := str(uuid.uuid4()))}
                record = {"type": role, "message": message, "timestamp": "2026-01-01T12:00:00Z"}
                lines.append(json.dumps(chain | record | common, separators=(",", ":")) + "\n")
        file.write_bytes("".join(lines).encode())
        return file

    def await_capture(self) -> Path:
        """Writes a session, which a running tray must archive."""
        file = self.new_session()
        wait_for(lambda: self.attempt("cat", file.stem).stdout, "the tray to archive a session")
        return file


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise SetupError(f"The check failed. {complaint}")


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        expect(time.monotonic() < deadline, f"Gave up waiting for {what}.")
        time.sleep(0.3)


def commands(trial: Trial) -> None:
    file = trial.new_session()
    id, content = file.stem, file.read_bytes()
    trial.run("--help")  # It imports every command.
    trial.run("archive")
    expect(trial.run("cat", id) == content, "cat gave other bytes.")
    expect(id.encode() in trial.run("search", "heron", "--json"), "Search found nothing.")
    page = trial.run("export", id, "--format", "html")
    expect(b'<span class="keyword">import' in page, "Code is not highlighted.")
    # It loads Qt's support for printing too.
    expect(trial.run("export", id, "--format", "pdf").startswith(b"%PDF"), "No PDF was made.")
    file.unlink()
    trial.run("restore", id)
    expect(file.read_bytes() == content, "restore gave other bytes.")
    expect(b"needs no repair" in trial.attempt("repair", id).stderr, "repair found a fault.")

    said = [{"uuid": "1", "sender": "human", "text": "What wades?"}]
    (trial.home / "chats.json").write_text(json.dumps([{"uuid": "c", "chat_messages": said}]))
    trial.run("import", "chats.json")  # It needs ijson's compiled parser.
    expect(b"What wades?" in trial.run("export", "claude-ai:c"), "A chat was not imported.")

    (trial.home / "notes.md").write_text("A note")
    for line in (
        *("status", "list", "lost", "rescue", "retention", "index", "verify", "import .claude"),
        *(f"keep {id}", f"title {id} Heron", f"label {id} bird", f"dismiss {id}", f"lean {id}"),
        *(f"lean {id} --to codex", f"lean {id} --to web"),
        *("memory add notes.md --yes", "memory list", "run nightly"),
        *("setup hooks", "setup hooks --remove", "activity", "diagnostics", "move moved"),
    ):
        trial.run(*line.split())


def mirrors(trial: Trial) -> None:
    trial.new_session()
    (trial.home / "drive").mkdir()
    subprocess.run(["git", "init", "-q", "--bare", "git"], cwd=trial.home, check=True)
    trial.run("archive")
    for name, *kind in (("drive",), ("git", "--git")):
        trial.run("mirror", "add", name, str(trial.home / name), *kind, "--key-file", "key")
    sent = [mirror["sent"] for mirror in json.loads(trial.run("mirror", "sync", "--json"))]
    expect(len(sent) == 2 and all(sent), f"The mirrors were sent {sent} bytes.")


def workers(trial: Trial) -> None:
    trial.new_session(_LONG_REPLIES)
    trial.run("archive")
    (session,) = json.loads(trial.run("list", "--json"))
    expect(session["title"] == "What flies?", "A long session was not read.")


def doctor(trial: Trial, skip: Sequence[str] = ("keyring", "notice")) -> None:
    """A scratch home has no keyring, and nobody is there to press a notice's button."""
    done = trial.attempt("doctor", *(f"--skip={check}" for check in skip))
    expect(not done.returncode, os.fsdecode(done.stdout + done.stderr))


def windows(trial: Trial) -> None:
    with trial.showing():
        file = trial.await_capture()
    with trial.showing("open", file.stem):
        pass


PARTS = (commands, mirrors, workers, doctor, windows)


def check(
    program: Sequence[str],
    parts: Sequence[Callable[[Trial], None]] = PARTS,
    *,
    display: bool = False,
) -> None:
    for part in parts:
        say(f"Checking {part.__name__}")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            part(Trial(program, Path(home).resolve(), display=display))
            log = Path(home, "reprieve", "state", "reprieve.log")
            logged = log.read_text("utf-8") if log.exists() else ""
            expect("Traceback" not in logged, logged)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Use an installed Reprieve.")
    parser.add_argument("--display", action="store_true", help="draw on the screen")
    parser.add_argument("program", nargs=argparse.REMAINDER, help="with an absolute path")
    given = parser.parse_args()
    try:
        check(given.program, display=given.display)
    except SetupError as error:
        sys.exit(str(error))
