"""The welcome: good news, one step that protects, and no notice until it is closed."""

import json

import pytest
from PySide6.QtWidgets import QLabel

from reprieve.system import autostart
from tests.archive.handling import root
from tests.support.samples import CLEARED, transcript
from tests.support.sessions import write_json
from tests.ui.user import Key

pytestmark = pytest.mark.usefixtures("crontab", "notices")


def said(user):
    return " ".join(w.text() for w in user.dialog().findChildren(QLabel) if w.isVisible())


def period(session):
    return json.loads((session.config / "settings.json").read_text())["cleanupPeriodDays"]


def test_one_step_protects(start_first_run, new_session, crontab, notices):
    old = new_session().say("Old").aged(28)
    new_session().say("New")
    user = start_first_run()
    user.sees("All 2 of your sessions are archived")
    user.sees("1 could have been gone within a week")
    user.control("Have Claude Code keep sessions for 10 years")
    assert not autostart.is_installed()

    user.press("Protect my sessions")
    user.sees("Protection is on")
    assert autostart.is_installed()
    assert "run nightly" in crontab.read_text()
    assert period(old) == 3650
    user.control("Add a mirror…")

    user.until(lambda: not user.controller.health.reasons)
    user.press("Show my sessions")
    user.until(lambda: user.window and sorted(user.titles()) == ["New", "Old"])
    user.sees("2 sessions safe")
    assert notices == []


def test_notices_and_amber_wait_until_the_welcome_is_closed(start_first_run, new_session, notices):
    old = new_session().say("Old").aged(28)
    user = start_first_run()
    user.sees("Your session is archived")
    assert user.controller.report.notice
    assert notices == []
    assert user.app.tray.state == "working"
    user.press("Not now")
    user.until(lambda: notices)
    assert notices[0].title.startswith("“Old” expires")
    user.until(lambda: user.app.tray.state == "attention")
    assert not autostart.is_installed()
    assert not (old.config / "settings.json").exists()


def test_a_step_can_be_left_out(start_first_run, new_session, crontab):
    session = new_session().say("Hello")
    user = start_first_run()
    user.press("Archive and check each night")
    user.press("Protect my sessions")
    user.sees("What is still off can be switched on later")
    assert period(session) == 3650
    assert "nightly" not in crontab.read_text()


def test_a_step_that_fails_says_so_and_the_others_are_done(start_first_run, new_session, tmp_path):
    session = new_session().say("Hello")
    working = (tmp_path / "crontab").read_text()
    (tmp_path / "crontab").write_text("#!/bin/sh\necho refused >&2; exit 1\n")
    user = start_first_run()
    user.press("Protect my sessions")
    user.sees("This could not be switched on")
    assert "Protection is on" not in said(user)
    assert not user.control("Archive and check each night").isChecked()
    assert autostart.is_installed()
    assert period(session) == 3650

    (tmp_path / "crontab").write_text(working)
    user.press("Archive and check each night")
    user.press("Protect my sessions")
    user.sees("Protection is on")


def test_a_projects_shorter_period_is_named_and_left(start_first_run, new_session, tmp_path):
    file = write_json(tmp_path / "app/.claude/settings.json", {"cleanupPeriodDays": 14})
    new_session(tmp_path / "app").say("Hello")
    user = start_first_run()
    user.press("Protect my sessions")
    user.sees("Some may still go after 14 days")
    assert json.loads(file.read_text()) == {"cleanupPeriodDays": 14}


def test_with_nothing_found_it_counts_nothing_and_waits(start_first_run, new_session):
    user = start_first_run()
    user.sees("Reprieve is ready")
    assert "0" not in said(user)
    user.press("More you can do")
    user.control("Import…")
    new_session().say("Hello")
    user.sees("Your session is archived")


def test_it_tells_of_what_was_lost_already(start_first_run, samples):
    transcript(samples, CLEARED).unlink()
    start_first_run().sees("1 older session had been deleted already")


def test_it_gives_no_good_news_that_is_untrue(start_first_run, new_session, reprieve, tmp_path):
    new_session().say("Hello")
    reprieve("archive")
    root().rename(tmp_path / "away")
    user = start_first_run()
    user.sees("The archive cannot be used")
    assert "is archived" not in said(user)
    user.press("Open Reprieve")
    user.control("Start a new archive…")


def test_return_is_the_recommended_step(start_first_run, new_session):
    new_session().say("Hello")
    user = start_first_run()
    user.control("Protect my sessions")
    user.key(Key.Key_Return)
    user.sees("Protection is on")
