"""Retirement dates, and pinning a model."""

import time
from datetime import UTC, datetime

import pytest

from reprieve import words
from reprieve.monitor import notifications
from reprieve.monitor.health import assess
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import one_pass
from tests.support.sessions import MODEL


def retire_in(reprieve, days):
    day = datetime.fromtimestamp(time.time() + days * words.DAY, UTC).astimezone().date()
    reprieve.configure(f'[retirements]\n"{MODEL}" = {day}')


def announce(workspace):
    found = survey(workspace)
    if notice := notifications.next_notice(workspace, assess(workspace, found), found):
        notifications.delivered(workspace, notice, found.time)
    return notice


@pytest.mark.parametrize(
    ("model", "day"),
    [
        ("claude-3-opus-20240229", "2026-01-05"),
        ("claude-3-5-sonnet-20240620", "2025-10-28"),
        ("claude-3-5-sonnet-20241022", "2025-10-28"),
        ("claude-3-haiku-20240307", "2026-04-20"),
        ("claude-opus-4-1-20250805", "2026-08-05"),
        ("claude-sonnet-4-5-20250929", "2026-11-30"),
    ],
)
def test_the_date_comes_from_the_table(model, day, new_session, reprieve):
    session = new_session().say("Hi")
    assert reprieve.session(session.id)["model_retires_on"] is None
    session.write("assistant", message={"model": model})
    assert reprieve.session(session.id)["model_retires_on"] == day


def test_one_notice_comes_ahead_of_the_date(new_session, reprieve):
    new_session().say("Hi")
    one_pass()
    retire_in(reprieve, 31)
    assert perform(announce) is None
    retire_in(reprieve, 30)
    assert "Opus 4.5 retires on" in perform(announce).reason.headline
    assert (perform(announce), reprieve.state()) == (None, "safe")


def test_a_model_is_pinned_only_while_it_lasts(new_session, reprieve):
    session = new_session().say("Hi")
    one_pass()
    retire_in(reprieve, 1)
    assert MODEL in reprieve.json("restore", session.id, "--pin")["resume_command"]
    retire_in(reprieve, 0)
    assert "another model" in reprieve("restore", session.id, "--pin", status=1).stderr
    assert "another model" in reprieve("restore", session.id).stderr
