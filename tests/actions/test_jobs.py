"""The nightly job and the hooks."""

import json
import os
import plistlib
import subprocess
import sys
from functools import partial
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from reprieve.system import scheduler
from reprieve.workspace.state import State
from tests.archive.handling import own_folder
from tests.support.needs import need_programs, not_on_windows
from tests.support.schedulers import stand_in_for_schedulers
from tests.support.sessions import age
from tests.support.waiting import wait_for

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="sets up Linux's schedulers")
LAUNCHCTL = """#!/bin/sh
case $1 in
    bootstrap) mkdir "$0.loaded" ;;
    bootout) (sleep 0.3; rmdir "$0.loaded") >/dev/null 2>&1 & ;;
    print) test -e "$0.loaded" ;;
esac
"""
THEIRS = {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "SessionEnd": [{}]}


@pytest.fixture
def programs(tmp_path, monkeypatch):
    monkeypatch.setenv("REPRIEVE_HOME", str(tmp_path / 'a "b" 5% $c'))
    return partial(stand_in_for_schedulers, tmp_path, monkeypatch)


@on_linux
def test_the_systemd_units_are_valid_and_removable(programs, reprieve, home):
    need_programs("systemd-analyze")
    programs(systemd=True)
    for _ in range(2):
        assert "systemd" in reprieve("setup", "nightly").stdout
    units = sorted((home / ".config/systemd/user").iterdir())
    done = subprocess.run(["systemd-analyze", "--user", "verify", *units], capture_output=True)
    assert done.returncode == 0
    assert b"reprieve-nightly" not in done.stderr
    assert len(units) == 2
    assert "Persistent=true" in units[1].read_text()
    reprieve("setup", "nightly", "--remove")
    assert not any(unit.exists() for unit in units)


@on_linux
def test_the_cron_line_runs_once_a_day_and_leaves_the_others(programs, reprieve, new_session):
    table, session = programs(systemd=False), new_session().say("Hello")
    reprieve("keep", session.id)
    for _ in range(2):
        reprieve("setup", "nightly")
    mine, ours = table.read_text().splitlines()
    for days_left in (0, 20):
        session.aged(20)
        command = ours.split(" ", 5)[5].replace(r"\%", "%")
        subprocess.run(command, shell=True, check=True, env={"HOME": os.environ["HOME"]})
        assert round(age(session.path)) == days_left
    reprieve("setup", "nightly", "--remove")
    assert table.read_text() == f"{mine}\n"


@on_linux
def test_a_job_that_fails_or_does_not_run_shows_in_health(programs, reprieve, clock):
    programs(systemd=False)
    reprieve("setup", "nightly"), reprieve("run", "nightly")
    marker = own_folder("archive/FORMAT")
    away = marker.rename(marker.with_name("away"))
    reprieve("run", "nightly", status=1)
    away.rename(marker)
    assert "nightly job failed" in reprieve.reasons()
    reprieve("run", "nightly")
    assert reprieve.state() == "safe"
    clock.move(days=4)
    assert "has not run" in reprieve.reasons()


@not_on_windows("needs a shell script for launchctl")
def test_a_launchd_agent_that_runs_can_be_set_up_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(scheduler, "sys", SimpleNamespace(platform="darwin"))
    (tmp_path / "launchctl").write_text(LAUNCHCTL)
    (tmp_path / "launchctl").chmod(0o755)
    for _ in range(2):
        assert scheduler.install(["reprieve"]) == "a launchd agent"
    assert scheduler.remove() == ["the launchd agent"]
    assert not (tmp_path / "launchctl.loaded").exists()


def test_the_other_systems_get_the_command_whole():
    command = ["/My Apps/reprieve", "--home", "R&D <1>", "run"]
    assert plistlib.loads(scheduler.launch_agent(command))["ProgramArguments"] == command
    task = ElementTree.fromstring(scheduler.windows_task(command))
    assert task.findtext(".//{*}Arguments") == '--home "R&D <1>" run'


@pytest.mark.parametrize("before", [{"hooks": THEIRS, "model": "a"}, {"model": "a", "env": {}}, {}])
def test_hooks_come_and_go_without_touching_the_rest(before, reprieve, home):
    (file := home / ".claude/settings.json").parent.mkdir()
    file.write_text(original := json.dumps(before, indent=2))
    reprieve("setup", "hooks")
    once = file.read_text()
    reprieve("setup", "hooks")
    assert file.read_text() == once
    assert once.count("run hooks") == 3
    reprieve("setup", "hooks", "--remove")
    assert file.read_text() == original or json.loads(file.read_text()) == before == {}


@on_linux
def test_a_hook_says_nothing_and_captures(reprieve, new_session):
    session = new_session().say("Hello")
    reprieve("setup", "hooks")
    hooks = json.loads((session.config / "settings.json").read_text())["hooks"]
    line = hooks["PreCompact"][0]["hooks"][0]["command"]
    for command in (line.replace(sys.executable, "/uninstalled"), line):
        done = subprocess.run(command, shell=True, capture_output=True)
        assert done.returncode == 0
        assert done.stdout == b""
        assert done.stderr == b""
    wait_for(lambda: State(own_folder("state")).job("hooks").get().ran, "the hook")
    assert reprieve.cat(session.id) == session.path.read_bytes()
