"""Switching recall and the reminder on and off, in the clients' own settings."""

import json
import shutil
import subprocess
import sys
import tomllib

import pytest

from reprieve import api
from reprieve.actions import jobs
from tests.support.needs import GET_POWERSHELL, not_on_windows, unavailable
from tests.support.waiting import wait_for

THEIRS = {
    ".claude.json": '{\n  "numStartups": 3,\n  "mcpServers": {\n    "a": {"command": "a"}\n  }\n}',
    ".gemini/settings.json": '{\n  // Mine\n  "ui": {"theme": "x"}\n}\n',
    ".codex/config.toml": '# Mine\nmodel = "m"\n\n[mcp_servers.a]\ncommand = "a"\n# The end\n',
}


def saved(text, how):
    text = text.replace("\n", "\r\n") if how == "crlf" else text
    return text.encode("utf-8-sig" if how == "bom" else "utf-8")


@pytest.fixture
def clients(home):
    for folder in (".claude", ".gemini", ".codex"):
        (home / folder).mkdir()


@pytest.mark.parametrize("how", ["plain", "crlf", "bom"])
def test_recall_comes_and_goes_without_touching_the_rest(how, clients, home, reprieve):
    for name, text in THEIRS.items():
        (home / name).write_bytes(saved(text, how))
    assert "sent to its provider" in reprieve("setup", "recall").stdout
    once = {name: (home / name).read_bytes() for name in THEIRS}
    assert "Nothing had to change" in reprieve("setup", "recall").stdout
    assert once == {name: (home / name).read_bytes() for name in THEIRS}
    assert reprieve.json("recall")["clients"] == ["claude", "gemini", "codex"]
    servers = tomllib.loads(once[".codex/config.toml"].decode("utf-8-sig"))["mcp_servers"]
    assert servers.keys() == {"a", "reprieve"}
    reprieve("setup", "recall", "--remove")
    for name, text in THEIRS.items():
        assert (home / name).read_bytes() == saved(text, how)


def test_one_clients_broken_settings_stop_no_other(clients, home, reprieve):
    (broken := home / ".gemini/settings.json").write_text("{")
    assert "settings.json" in reprieve("setup", "recall", status=1).stderr
    assert reprieve.json("recall")["clients"] == ["claude", "codex"]
    reprieve("setup", "recall", "--remove")
    assert broken.read_text() == "{"


def test_a_server_of_the_users_with_our_name_stays(clients, home, reprieve):
    (file := home / ".claude.json").write_text('{"mcpServers": {"reprieve": {"command": "mine"}}}')
    before = file.read_text()
    assert "did not add" in reprieve("setup", "recall", "--client", "claude", status=1).stderr
    reprieve("setup", "recall", "--remove")
    assert file.read_text() == before


def test_after_an_upgrade_only_the_clients_that_had_it_get_the_new_program(
    clients, home, reprieve, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "own_command", lambda windowless: [str(home / "old/reprieve")])
        reprieve("setup", "recall", "--client", "claude")
        reprieve("setup", "reminder")
    api.perform(jobs.follow_program)
    entry = json.loads((home / ".claude.json").read_text())["mcpServers"]["reprieve"]
    assert entry["command"] == sys.executable
    assert "old" not in (home / ".claude/settings.json").read_text().replace(str(home.parent), "")
    assert reprieve.json("recall")["clients"] == ["claude"]


def test_the_reminder_needs_recall_and_goes_with_it(clients, home, reprieve):
    assert "setup recall" in reprieve("setup", "reminder", status=1).stderr
    for job in ("hooks", "recall", "reminder"):
        reprieve("setup", job)
    assert reprieve.json("recall")["reminder"]
    reprieve("setup", "recall", "--remove")
    settings = (home / ".claude/settings.json").read_text()
    assert "run reminder" not in settings
    assert "run hooks" in settings


def remind(session, shell=("sh", "-c")):
    (group,) = json.loads((session.config / "settings.json").read_text())["hooks"]["SessionStart"]
    assert group["matcher"] == "compact"
    event = json.dumps({"session_id": session.id}).encode()
    done = subprocess.run([*shell, group["hooks"][0]["command"]], input=event, capture_output=True)
    assert done.returncode == 0
    return done.stdout.decode()


@pytest.fixture
def starred(new_session, reprieve):
    session, stars = new_session(), []
    for number in range(60):
        stars.append(session.say(f"Prompt {number}", f"Starred {number}. {'字 ' * 900}").leaf)
    reprieve("archive")
    for message in stars:
        api.perform(lambda w, m=message: api.star(w, api.find_session(w, session.id), m, True))
    reprieve("setup", "recall")
    reprieve("setup", "reminder")
    return session


@not_on_windows("needs sh")
def test_the_reminder_fits_and_says_nothing_of_a_closed_project(starred, reprieve):
    told = remind(starred)
    assert len(told) < 10_000
    assert f"claude:{starred.id}" in told
    assert "The user starred 60 messages" in told
    assert "> Starred 59." in told
    reprieve("recall", "--close", starred.project)
    assert remind(starred) == ""


@pytest.fixture
def powershell():
    """Claude Code uses that on Windows, unless it finds Git Bash."""
    if not (program := shutil.which("pwsh")):
        unavailable("needs PowerShell", GET_POWERSHELL)
    return program, "-NoProfile", "-Command"


@pytest.mark.slow
def test_the_same_line_runs_in_powershell(powershell, starred):
    assert "> Starred 59." in remind(starred, powershell)


def test_so_does_the_hook_that_archives(powershell, new_session, reprieve):
    session = new_session().say("Hello")
    reprieve("setup", "hooks")
    (group,) = json.loads((session.config / "settings.json").read_text())["hooks"]["SessionEnd"]
    line = group["hooks"][0]["command"]
    assert subprocess.run([*powershell, line], input=b"", capture_output=True).returncode == 0
    wait_for(lambda: reprieve.session(session.id)["archived"], "the hook")
