"""What scripts rely on."""

import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from reprieve.cli import commands
from tests.support.commands import PROGRAM
from tests.support.samples import FULL

CHECKOUT = Path(__file__).parents[2]

# Released names. Fields may be added, and none may go.
FIELDS = {
    "archive": "files bytes problems",
    "status": "state reasons sessions unarchived expiring checked_at archive",
    "list": "id client title project live archived expires_at versions models last_activity "
    "bytes kept labels lost_messages stranded_messages model_retires_on copy_of",
    f"lean {FULL}": "id path resume_command notes bytes_before bytes_after tokens_before "
    "tokens_after memory left_out",
    "memory list": "path live versions version time bytes",
    "memory history MEMORY.md": "version time bytes",
    f"memory checkpoint Name {FULL}": "name id message time",
    f"rescue {FULL}": "rescued problems",
    f"keep {FULL}": "id kept",
    f"restore {FULL}": "id path resume_command notes",
    "retention": "client folder days scope file problems",
    "verify": "damaged repaired files bytes problems",
    "setup hooks": "job installed",
    "run nightly": "problems",
    "index": "files bytes problems",
    "search the": "id snippet message ranges speaker time version subagent client title project",
}


@pytest.mark.parametrize("command", FIELDS)
def test_json_fields(command, samples, reprieve):
    reprieve("archive")
    value = reprieve.json(*command.split())
    assert set(FIELDS[command].split()) <= set(value[0] if isinstance(value, list) else value)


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
    assert (done.returncode, "no display" in done.stderr) == (1, True)


def test_json_fields_of_mirrors(reprieve, tmp_path):
    released = {
        ("add", "a", tmp_path / "a", "--key-file", tmp_path / "key"): "name encrypted key_is_new",
        ("sync",): "name sent fetched problems",
        ("list",): "name target git encrypted leave_out synced_at waiting_bytes stale problem",
        ("key", "a"): "key public_key",
        ("remove", "a"): "name",
    }
    for command, fields in released.items():
        value = reprieve.json("mirror", *command)
        assert set(fields.split()) <= set(value[0] if isinstance(value, list) else value)
