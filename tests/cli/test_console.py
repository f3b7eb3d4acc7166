"""Users' text cannot drive a terminal, and a pipe gets it unchanged."""

import contextlib
import os
import subprocess

import pytest

from tests.archive.handling import one_pass
from tests.support.commands import PROGRAM
from tests.support.needs import not_on_windows

CODES = "\x1b]0;owned\x07 \x9b2J"


def on_a_terminal(*arguments):
    ours, theirs = os.openpty()
    with subprocess.Popen([*PROGRAM, *arguments], stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        printed = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with an error.
            while chunk := os.read(ours, 2**16):
                printed += chunk
    os.close(ours)
    assert process.returncode == 0, printed
    return printed.decode()


@not_on_windows("it has no pseudo-terminals")
@pytest.mark.parametrize(
    "command",
    [
        "export ID",
        "export ID --format html",
        "export ID --json",
        "cat ID",
        "list --json",
        "search owned",
        "memory diff CLAUDE.md",
    ],
)
def test_a_terminal_gets_no_control_codes(command, new_session):
    session = new_session().say(f"Hello {CODES}").use("Bash", CODES, command=CODES)
    session.append(f"torn {CODES}\n".encode())
    for text in ("Before", CODES):
        (session.config / "CLAUDE.md").write_text(text, "utf-8")
        one_pass()
    printed = on_a_terminal(*command.replace("ID", session.id).split())
    assert "owned" in printed
    assert [code for code in ("\x1b]", "\x07", "\x9b") if code in printed] == []


def test_a_pipe_gets_the_exact_bytes(new_session, reprieve):
    session = new_session().say("Hello").append(CODES.encode() + b"\xff\r\n")
    one_pass()
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_spaces_of_other_scripts_are_printed_as_they_are(new_session, reprieve):
    session = new_session().say("Hello")
    for text in ("Before", "東京\u3000京都\xa0!"):
        (session.config / "CLAUDE.md").write_text(text, "utf-8")
        one_pass()
    assert "+東京\u3000京都\xa0!" in reprieve("memory", "diff", "CLAUDE.md").stdout
