"""Each of the doctor's checks passes on a sound system, and fails when its subject is broken."""

import sys
from unittest import mock

import pytest

from reprieve.monitor.doctor import sample
from reprieve.monitor.doctor.results import Probe
from reprieve.monitor.doctor.scratch import Scratch
from reprieve.system.folders import find_folders
from reprieve.workspace.state import State
from tests.archive.handling import snapshot
from tests.support.needs import is_wine, only_on_linux
from tests.support.schedulers import stand_in_for_schedulers


@pytest.fixture
def doctor(reprieve):
    """Makes only these checks. Returns each as its verdict and its text."""

    def doctor(*wanted, status):
        skips = [f"--skip={probe}" for probe in Probe if probe not in wanted]
        results = reprieve.json("doctor", *skips, status=status)
        return {result["check"]: f"{result['verdict']}: {result['text']}" for result in results}

    return doctor


def test_the_whole_loop_runs_and_touches_nothing_of_the_users(
    doctor, home, new_session, monkeypatch
):
    new_session().say("Mine")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    before = snapshot(home)
    # Wine has no PowerShell, and watches no subfolder that was there before.
    lacking = {Probe.HOOK, Probe.WATCH} if is_wine() else set()
    wanted = set(Probe) - {Probe.KEYRING, Probe.NOTICE} - lacking
    said = doctor(*wanted, status=0)
    assert {check for check, text in said.items() if text.startswith("passed")} == wanted
    assert snapshot(home) == before
    assert not find_folders().archive.exists()
    assert not list(find_folders().cache.glob("doctor*"))


def test_a_system_that_tells_of_no_change_fails(doctor, monkeypatch):
    monkeypatch.setattr(sample.Watcher, "on_any_event", lambda self, event: None)
    monkeypatch.setattr(sample, "_EVENT_PATIENCE", 0.1)
    assert "five minutes" in doctor("watch", status=1)["watch"]


def test_a_failed_capture_gives_its_cause_and_skips_only_what_needs_it(doctor, monkeypatch):
    broken = [sys.executable, "-c", "raise SystemExit('Error: The disk is full.')"]
    monkeypatch.setattr("reprieve.monitor.doctor.scratch.own_command", lambda: broken)
    said = doctor("capture", "restore", "jobs", status=1)
    assert said["capture"] == "failed: The disk is full."
    assert said["restore"].startswith("skipped")
    assert said["jobs"].startswith("passed")


@pytest.mark.parametrize(
    ("check", "command"),
    [("capture", "archive"), ("read", "cat"), ("restore", "restore"), ("index", "search")],
)
def test_a_command_that_only_claims_success_fails(doctor, monkeypatch, check, command):
    real = Scratch.reprieve
    monkeypatch.setattr(
        Scratch, "reprieve", lambda self, *given: b"" if command in given else real(self, *given)
    )
    assert "“reprieve diagnostics”" in doctor("capture", check, status=1)[check]


@only_on_linux("Its shell is replaced")
def test_a_hook_that_archives_nothing_fails(doctor, monkeypatch):
    real = Scratch.run
    monkeypatch.setattr(Scratch, "run", lambda self, c: b"" if c[0] == "sh" else real(self, c))
    monkeypatch.setattr(sample, "PATIENCE", 0)
    assert "archived nothing" in doctor("capture", "hook", status=1)["hook"]


def test_a_lock_that_does_not_hold_fails(doctor, monkeypatch):
    monkeypatch.setattr(sample, "locks", mock.MagicMock())
    assert "Locks do not hold" in doctor("capture", "lock", status=1)["lock"]


def test_with_no_keyring_it_says_who_needs_one(doctor):
    assert "Only mirrors need it" in doctor("keyring", status=1)["keyring"]


@only_on_linux("It would change this computer's own schedule")
def test_jobs_that_were_taken_out_or_cannot_start_are_named(
    doctor, reprieve, home, tmp_path, monkeypatch
):
    table = stand_in_for_schedulers(tmp_path, monkeypatch)
    (home / ".claude").mkdir()
    for job in ("autostart", "nightly", "hooks"):
        reprieve("setup", job)
    assert doctor("jobs", status=0)["jobs"].endswith("start at login, the nightly job, a hook.")

    table.write_text("")
    (home / ".claude" / "settings.json").write_text("{}")
    State(find_folders().state).job("autostart").update(program=str(table))
    said = doctor("jobs", status=1)["jobs"]
    assert "Start at login cannot start" in said
    assert "The nightly job was taken out. Run “reprieve setup nightly” again." in said
    assert "A hook was taken out" in said
