"""Green is earned, and warnings do not nag."""

import time
from datetime import datetime

import pytest

from reprieve import words
from reprieve.actions import marks
from reprieve.monitor.health import ReasonKind
from reprieve.monitor.status import status
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import grow, one_pass, root
from tests.support.sessions import MODEL, lines
from tests.support.tray import notify


def test_safe_only_after_a_pass_that_is_recent(new_session, reprieve, clock):
    session = new_session().say("Hello")
    said = reprieve.json("status")
    assert said["state"] == "attention"
    assert said["sessions"] == 1
    assert said["unarchived"] == 1
    assert not root().exists()
    reprieve("archive")
    assert reprieve("status").stdout.startswith("Safe: 1 session safe, checked just now")
    session.say("More")
    assert "waiting" in reprieve.reasons()
    reprieve("archive")
    clock.move(days=2)
    assert "Last checked 2 days ago" in reprieve.reasons()


def test_near_the_cutoff_is_danger_until_archived(new_session, reprieve):
    new_session().say("Old").aged(25)
    assert reprieve.state() == "danger"
    reprieve("archive")
    assert reprieve.state() == "attention"
    assert reprieve.json("status")["expiring"] == 1
    reprieve("rescue")
    assert reprieve.state() == "safe"


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps_loses_nothing(days, new_session, reprieve, clock):
    session = new_session().say("One")
    reprieve("archive")
    clock.move(days=days)
    assert reprieve.state() != "safe"
    session.say("Two")
    reprieve("archive")
    clock.move(days=-days)
    session.say("Three")
    reprieve("archive")
    assert reprieve.cat(session.id) == session.path.read_bytes()
    assert reprieve.state() == "safe"
    assert reprieve.json("verify")["damaged"] == []


@pytest.mark.parametrize("padding", [0, 5000], ids=["shorter", "longer"])
def test_a_transcript_that_lost_messages_is_announced_once(padding, new_session, reprieve):
    session = new_session().say("One").say("Two")
    whole = session.path.read_bytes()
    one_pass()
    session.path.write_bytes(lines({"type": "custom-title", "customTitle": "x" * padding}))
    one_pass()
    assert reprieve.session(session.id)["lost_messages"] == 4
    assert reprieve.cat(session.id, "--version", 1) == whole
    assert [notify(), notify()] == [(ReasonKind.LOSS, 1), None]
    reprieve("dismiss", session.id)
    assert reprieve.state() == "safe"


def test_a_rewrite_that_keeps_every_message_is_no_loss(new_session, reprieve):
    session = new_session().say("One")
    one_pass()
    session.path.write_bytes(session.path.read_bytes().replace(b"\n", b"\r\n"))
    one_pass()
    assert reprieve.session(session.id)["versions"] == 2
    assert reprieve.state() == "safe"


def test_prompts_after_the_end_of_a_transcript_are_a_warning(new_session, reprieve):
    session = new_session().say("One")

    def typed(text):
        moment = int(time.time() * 1000)
        grow(
            "history.jsonl", lines({"display": text, "timestamp": moment, "sessionId": session.id})
        )
        one_pass()

    for text in ("/exit", "/clear", "Cancelled"):
        typed(text)
    assert reprieve.state() == "safe"
    typed("Still there?")
    assert "stopped saving" in reprieve.reasons()


def test_one_notice_a_batch_and_then_six_quiet_days(new_session, clock):
    for number in range(30):
        new_session().say(f"Old {number}").aged(25)
    new_session().say("Younger").aged(21)
    one_pass()
    assert notify() == (ReasonKind.EXPIRING, 30)
    for _ in range(5):
        clock.move(days=1.1)
        one_pass()
        assert notify() is None
    clock.move(days=0.6)
    one_pass()
    assert notify() == (ReasonKind.EXPIRING, 31)


def test_an_answer_is_remembered_and_clears_no_other_reason(new_session, reprieve, clock):
    new_session().say("Old").aged(25)
    one_pass()
    perform(lambda workspace: marks.leave_to_archive(workspace, survey(workspace).expiring))
    assert reprieve.state() == "safe"
    clock.move(days=7)
    one_pass()
    assert notify() is None
    new_session().say("Not archived").aged(26)
    assert notify() == (ReasonKind.UNPROTECTED, 1)


def test_danger_breaks_the_quiet_but_a_loose_cable_does_not_nag(new_session, clock, tmp_path):
    new_session().say("Old").aged(25)
    one_pass()
    heard = [notify()]
    for _ in range(3):
        root().rename(tmp_path / "away")
        heard.append(notify())
        (tmp_path / "away").rename(root())
        heard.append(notify())
        clock.move(minutes=5)
    assert [kind for kind, _ in filter(None, heard)] == [ReasonKind.EXPIRING, ReasonKind.ARCHIVE]


def test_dont_ask_keeps_the_comments_in_the_settings(new_session, reprieve):
    reprieve.configure("# Mine\nwarning_days = 10\n")
    new_session().say("Old").aged(21)
    one_pass()
    assert reprieve.state() == "attention"
    perform(lambda workspace: marks.ask_about_archived(workspace, False))
    assert reprieve.state() == "safe"
    assert notify() is None
    assert "# Mine" in perform(lambda workspace: workspace.folders.settings.read_text())


BOOKKEEPING = lines({"type": "summary", "summary": "Of another", "leafUuid": "elsewhere"})


@pytest.mark.parametrize("content", [b"", BOOKKEEPING], ids=["no bytes", "no messages"])
def test_an_empty_file_gets_no_countdown_and_raises_nothing(content, new_session, reprieve):
    session = new_session().append(content).aged(29)
    assert reprieve.state() != "danger"
    one_pass()
    assert reprieve.state() == "safe"
    assert reprieve.json("status")["expiring"] == 0
    assert reprieve.session(session.id)["expires_at"] is None
    assert notify() is None
    session.say("Now it matters").aged(29)
    assert reprieve.state() == "danger"


def test_a_new_file_with_no_bytes_is_not_waiting(new_session, reprieve):
    new_session().say("Hello")
    one_pass()
    new_session().append(b"").aged(1)
    assert reprieve.state() == "safe"


def test_a_file_that_was_emptied_keeps_its_countdown_and_its_alarm(new_session, reprieve):
    session = new_session().say("One")
    one_pass()
    session.path.write_bytes(b"")
    session.aged(29)
    assert "“One” lost messages" in reprieve.reasons()
    one_pass()
    assert notify() == (ReasonKind.LOSS, 1)
    assert reprieve.session(session.id)["expires_at"]


@pytest.mark.parametrize("place", ["transcript", "side file"])
def test_much_that_cannot_be_read_is_not_taken_for_empty(place, new_session, reprieve):
    session, unknown = new_session().append(b""), lines({"new-format": "word " * 2000})
    if place == "transcript":
        session.append(unknown)
    else:
        session.side_file("subagents/agent-1.jsonl", unknown)
    session.aged(29)
    assert reprieve.state() == "danger"


def test_a_warning_about_one_session_gives_its_name_and_the_day(new_session):
    new_session().say("The heron").aged(27)
    one_pass()
    day = f"{datetime.fromtimestamp(time.time() + 3 * words.DAY).astimezone():%A}"
    (reason,) = perform(status).health.reasons
    assert reason.headline == f"“The heron” expires on {day}"
    assert "It is safe in the archive" in reason.detail


@pytest.mark.parametrize(
    ("hours", "said"),
    [
        (-1, "at any time now"),
        (1, "today"),
        (3, "tomorrow"),
        (27, "on Wednesday"),
        (7 * 24, "on 10 March"),
    ],
)
def test_a_day_is_the_local_one(hours, said):
    monday_night = datetime(2025, 3, 3, 22).astimezone().timestamp()
    assert words.day_ahead(monday_night + hours * words.HOUR, monday_night) == said


def test_good_news_is_given_under_attention_only_while_it_is_true(new_session):
    new_session().say("Old").aged(25)
    young = new_session().say("Young")
    one_pass()
    assert perform(status).health.good_news == "All 2 of your sessions are archived"
    young.say("More")
    assert perform(status).health.good_news == ""


def test_news_of_a_retirement_does_not_follow_a_warning_at_once(new_session, reprieve, clock):
    soon = words.iso(time.time() + 10 * words.DAY)[:10]
    reprieve.configure(f'retirements = {{ "{MODEL}" = {soon} }}')
    new_session().say("Old").aged(25)
    one_pass()
    assert notify() == (ReasonKind.EXPIRING, 1)
    assert notify() is None
    clock.move(minutes=61)
    assert notify() == (ReasonKind.RETIRING, 1)
