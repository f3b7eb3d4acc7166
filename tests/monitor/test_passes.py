"""A pass over the files that changed ends as a pass over everything would."""

import os
import random
import time

import pytest

from reprieve.capture.run import capture
from reprieve.capture.scan import Scan
from reprieve.monitor.health import Level, assess
from reprieve.monitor.passes import full_pass, quick_pass
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import archived, grow, one_pass, put
from tests.support.sessions import comparable, lines


def look_at_all():
    return perform(lambda w: full_pass(w, Scan(w), captures=True, background=True))


def look_at(last, *paths):
    return perform(lambda w: quick_pass(w, last, [os.path.realpath(path) for path in paths]))


def assert_same(found, expected):
    for name in ("sessions", "lost", "by_deadline", "flagged"):
        ours, theirs = (list(map(comparable, getattr(s, name))) for s in (found, expected))
        assert ours == theirs, name
    assert found.models == expected.models
    assert found.waiting == expected.waiting


@pytest.mark.parametrize("seed", range(3))
def test_quick_passes_agree_with_a_survey(seed, samples, other_samples, new_session):
    chance, sessions = random.Random(seed), [new_session().say("One").aged(28) for _ in range(3)]

    def say():
        return chance.choice(sessions).say("More").path

    def begin():
        sessions.append(new_session(chance.choice(["/projects/app", "/other"])).say("New"))
        return sessions[-1].path

    def cut():
        path = chance.choice(sessions).path
        path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:1]))
        return path

    def use_a_tool():
        return chance.choice(sessions).side_file("tool-results/a.txt", chance.randbytes(9))

    def type_a_prompt():
        id = chance.choice([*(session.id for session in sessions), "never-saved"])
        now = int(time.time() * 1000)
        entry = {"display": "Hello", "timestamp": now, "project": "/projects/app", "sessionId": id}
        return grow("history.jsonl", lines(entry))

    last, quick = look_at_all(), 0
    for _ in range(25):
        path = chance.choice([say, say, begin, cut, use_a_tool, type_a_prompt])()
        done = look_at(last, path)
        last, quick = done or look_at_all(), quick + bool(done)
        assert_same(last.survey, perform(lambda w: survey(w, tray_running=True)))
    assert quick > 15


def test_a_quick_pass_looks_at_no_other_session(new_session, reprieve, monkeypatch):
    busy, other = new_session().say("One"), new_session().say("Two")
    last, looked_at, stat = look_at_all(), [], os.stat
    busy.say("More")
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda p, **k: looked_at.append(str(p)) or stat(p, **k))
        assert look_at(last, busy.path)
    assert [path for path in looked_at if other.id in path] == []
    assert reprieve.cat(busy.id) == busy.path.read_bytes()


def test_a_quick_pass_takes_the_memory_of_the_project_too(new_session, tmp_path):
    session = new_session(tmp_path).say("One")
    last = look_at_all()
    (tmp_path / "CLAUDE.md").write_text("Remember this")
    assert look_at(last, session.say("More").path)
    assert [b"Remember this"] in archived().values()


def test_a_deletion_or_a_setting_takes_a_full_pass(new_session):
    session = new_session().say("One")
    assert look_at(look_at_all(), put("settings.json", b"{}")) is None
    last = look_at_all()
    session.path.unlink()
    assert look_at(last, session.path) is None


def test_what_a_command_wrote_takes_a_full_pass(new_session, reprieve):
    busy, other = new_session().say("One"), new_session().say("Two")
    last = look_at_all()
    reprieve("title", other.id, "Mine")
    assert look_at(last, busy.say("More").path) is None


def test_an_old_session_that_is_resumed_during_a_pass_is_no_danger(new_session):
    session = new_session().say("One").aged(27)
    one_pass()

    def a_pass(workspace):
        scan = Scan(workspace)
        session.say("Back after four weeks")
        one_pass()  # As a hook would, or this pass itself.
        capture(workspace, scan, background=True)
        return assess(workspace, survey(workspace, scan, tray_running=True), tray_running=True)

    assert perform(a_pass).level is Level.SAFE
