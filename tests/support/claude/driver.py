"""The half of the rig that runs inside the sandbox: one job from stdin, its result to stdout.

It is the first process of its namespace, so whatever it starts ends with it.
"""

import json
import os
import re
import select
import subprocess
import sys
import termios
from pathlib import Path

from tests.support import sandbox
from tests.support.claude.mock_api import MockApi
from tests.support.waiting import PATIENCE, wait_for

KEY = "made-up-for-mock"
STREAMING = ("-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json")
CURSOR_RIGHT = re.compile(r"\x1b\[\d*[CG]")
ESCAPE = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|\(B|.)")


def run(client, api, arguments):
    done = subprocess.run(
        [client, *arguments], input="", capture_output=True, text=True, timeout=2 * PATIENCE
    )
    return {
        "status": done.returncode,
        "stdout": done.stdout,
        "stderr": done.stderr,
        "messages": api.conversations[-1] if api.conversations else [],
        "refusals": api.refusals,
    }


def sweep(client, api, marker):
    """A headless client sweeps some seconds after it starts, and then writes the marker."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    process = subprocess.Popen([client, *STREAMING], **pipes)
    wait_for(Path(marker).exists, "the client's cleanup")
    process.communicate(timeout=PATIENCE)


def picker(client, api):
    _answer_first_run_questions()
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (60, 140))
    subprocess.Popen([client, "--resume"], stdin=theirs, stdout=theirs, stderr=theirs)
    drawn = bytearray()

    def finished_screen():
        while any(select.select([ours], [], [], 1.5)):
            drawn.extend(os.read(ours, 65536))
        plain = ESCAPE.sub("", CURSOR_RIGHT.sub(" ", drawn.decode(errors="replace")))
        screen = " ".join(plain.replace("─", "").split())
        return "show all projects" in screen and screen

    return wait_for(finished_screen, "the picker")


def _answer_first_run_questions():
    path = Path(os.environ.get("CLAUDE_CONFIG_DIR", Path.home()), ".claude.json")
    state = json.loads(path.read_text()) if path.exists() else {}
    state["hasCompletedOnboarding"] = True
    state["customApiKeyResponses"] = {"approved": [KEY], "rejected": []}
    state.setdefault("projects", {}).setdefault(os.getcwd(), {})["hasTrustDialogAccepted"] = True
    path.write_text(json.dumps(state))


def main():
    job = json.load(sys.stdin)
    sandbox.set_up(**job["sandbox"])
    os.makedirs(job["cwd"], exist_ok=True)
    os.chdir(job["cwd"])
    api = MockApi(job["scripts"])
    os.environ.update(
        ANTHROPIC_API_KEY=KEY,
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{api.server_port}",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
        CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING="1",
        DISABLE_AUTOUPDATER="1",
    )
    action = {"run": run, "sweep": sweep, "picker": picker}[job["action"]]
    json.dump(action(job["client"], api, **job["options"]), sys.stdout)


if __name__ == "__main__":
    main()
