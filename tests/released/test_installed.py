"""The settings, jobs and hooks that the release left on a computer keep working."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.released.interface import RELEASED
from tests.support.commands import skip_welcome
from tests.support.needs import not_on_windows, only_on_linux
from tests.support.sessions import write_json
from tests.support.waiting import PATIENCE, wait_for

INSTALLED = RELEASED["installed"]
CRONTAB = 'if [ "$1" = -l ]; then cat "$0.table"; else cat > "$0.table"; fi'
on_linux = only_on_linux("these are Linux's files")


def filled_in(text):
    return text.format(python=sys.executable, data=os.environ["REPRIEVE_HOME"])


def start(job):
    """As a scheduler does, with only the command line to say where the archive is."""
    environment = {name: value for name, value in os.environ.items() if name != "REPRIEVE_HOME"}
    return subprocess.Popen(map(filled_in, shlex.split(RELEASED["jobs"][job])), env=environment)


def test_every_setting_is_still_known(reprieve, new_session, home):
    work = new_session("/projects/work").say("At work")
    work.config.rename(home / "work")
    new_session(home / "confidential").say("Private")
    (home / "journal").mkdir()
    (home / "journal" / "today.md").write_text("Dear diary")
    reprieve.configure(RELEASED["settings"])
    assert "settings.toml" not in reprieve("archive").stderr

    assert reprieve.json("status")["archive"] == str(home / "archive")
    assert [found["id"] for found in reprieve.json("list") if found["archived"]] == [work.id]
    assert reprieve.session(work.id)["model_retires_on"] == "2099-01-31"
    assert "today.md" in reprieve("memory", "list").stdout
    assert [mirror["name"] for mirror in reprieve.json("mirror", "list")] == ["usb"]

    reprieve.configure(f"unknown = 1\n{RELEASED['settings']}")
    assert "settings.toml" in reprieve("archive").stderr


@pytest.mark.parametrize("job", ["nightly", "hooks"])
def test_the_command_of_a_job_archives(job, reprieve, new_session):
    session = new_session().say("Hello")
    assert start(job).wait(PATIENCE) == 0
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_the_command_of_the_login_entry_starts_the_tray(reprieve, new_session):
    session = new_session().say("Hello")
    skip_welcome()
    with start("autostart") as tray:
        try:
            wait_for(lambda: reprieve.session(session.id)["archived"], "the first pass")
            assert tray.poll() is None
        finally:
            tray.kill()


@not_on_windows("the path of Python is quoted otherwise there")
def test_released_hooks_are_recognised_as_ours(reprieve, home):
    group = {"hooks": [{"type": "command", "command": filled_in(INSTALLED["hook"])}]}
    hooks = {event: [group] for event in INSTALLED["hook_events"]}
    file = write_json(home / ".claude/settings.json", {"hooks": hooks})
    reprieve("setup", "hooks")
    groups = json.loads(file.read_text())["hooks"]
    assert {event: len(groups[event]) for event in hooks} == dict.fromkeys(hooks, 1)

    write_json(file, {"hooks": hooks})
    reprieve("setup", "hooks", "--remove")
    assert "reprieve" not in file.read_text()


@on_linux
@pytest.mark.parametrize("job", ["autostart", "nightly"])
def test_released_files_are_removed_with_their_job(job, reprieve, home, crontab):
    files = [home / name for name in INSTALLED[f"{job}_files"]]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    reprieve("setup", job, "--remove")
    assert [file for file in files if file.exists()] == []


@on_linux
def test_the_released_cron_line_is_removed_with_its_job(reprieve, crontab):
    crontab.write_text(f"0 0 * * * mine\n{filled_in(INSTALLED['cron_line'])}\n")
    reprieve("setup", "nightly", "--remove")
    assert crontab.read_text() == "0 0 * * * mine\n"


@pytest.fixture
def crontab(tmp_path, monkeypatch):
    """The table of a stand-in, since the real programs would change this computer's schedule."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for name, script in {"systemctl": "exit 1", "crontab": CRONTAB}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    (table := tmp_path / "crontab.table").touch()
    return table
