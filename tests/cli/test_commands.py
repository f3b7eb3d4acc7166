"""What scripts rely on."""

import json
import subprocess
import sys
from datetime import datetime

import pytest

from reprieve.cli import commands
from tests.archive.handling import one_pass, put
from tests.support.commands import PROGRAM
from tests.support.samples import FULL
from tests.support.sessions import lines


def test_times_have_an_offset(samples, reprieve):
    assert datetime.fromisoformat(reprieve.session(FULL)["expires_at"]).tzinfo


@pytest.mark.parametrize("command", commands.list_commands(None))
def test_each_command_has_help_and_refuses_wrong_usage(command, reprieve):
    assert "Usage" in reprieve(command, "--help").stdout
    assert reprieve(command, "--nonsense", status=2).stdout == ""


@pytest.mark.parametrize("command", ["archive", "status", "list", "rescue", "retention", "verify"])
def test_an_empty_home_is_no_error(command, reprieve, home):
    assert reprieve.json(command) is not None
    assert list(home.iterdir()) == []


def test_an_id_must_fit_one_session(new_session, reprieve):
    for ending in "12":
        new_session(id=f"abcd0000-0000-4000-8000-00000000000{ending}").say("Hello")
    assert "fits 2 sessions" in reprieve("cat", "abcd", status=1).stderr
    assert "No session" in reprieve("cat", "", status=1).stderr


def test_a_title_cannot_drive_the_terminal(new_session, reprieve):
    new_session().say("\x1b]0;owned\x07 \ud83d half")
    assert "owned" in (shown := reprieve("list").stdout)
    assert "\x1b" not in shown


def test_titles_and_labels(new_session, reprieve):
    session, _ = new_session().say("Hello"), new_session().say("Other")
    assert reprieve.json("title", session.id, " Mine ")["title"] == "Mine"
    assert reprieve.json("title", session.id, "")["title"] == "Hello"
    assert len(reprieve.json("label", session.id, "Work", "work", "Ideas")["labels"]) == 2
    assert [found["id"] for found in reprieve.json("list", "--label", "WORK")] == [session.id]
    assert reprieve.json("label", session.id, "WORK", "--remove")["labels"] == ["Ideas"]


def test_commands_load_no_qt(samples):
    command = [sys.executable, "-X", "importtime", "-m", "reprieve", "archive", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["files"]
    assert "click" in done.stderr
    assert "PySide6" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="others always have a display")
def test_the_tray_says_when_there_is_no_display(monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    done = subprocess.run(PROGRAM, capture_output=True, text=True)
    assert done.returncode == 1
    assert "no display" in done.stderr


@pytest.mark.parametrize(
    "command",
    [
        "cat ID",
        "dismiss ID",
        "export ID",
        "keep ID",
        "label ID Work",
        "lean ID --dry-run",
        "memory checkpoint Today ID",
        "memory list --at ID",
        "rescue ID",
        "restore ID",
        "search Hello --session ID",
        "title ID Mine",
    ],
)
def test_the_client_tells_apart_two_sessions_of_one_id(command, new_session, reprieve, home):
    session = new_session().say("Hello")
    start = {"type": "session_meta", "payload": {"id": session.id, "cwd": "/projects/app"}}
    prompt = {"type": "event_msg", "payload": {"type": "user_message", "message": "Other"}}
    rollout = f".codex/sessions/2026/03/11/rollout-2026-03-11T10-00-00-{session.id}.jsonl"
    put(home / rollout, lines(start, prompt))
    one_pass()
    (listed,) = (row for row in reprieve("list").stdout.splitlines() if "Hello" in row)
    refused = reprieve(*command.replace("ID", session.id).split(), status=1)
    assert "fits 2 sessions" in refused.stderr
    assert "Other" not in reprieve(*command.replace("ID", listed.split()[0]).split()).stdout
