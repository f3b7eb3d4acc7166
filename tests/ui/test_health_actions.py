"""Whatever health complains of can be dealt with by the mouse."""

import pytest
from PySide6.QtGui import QDesktopServices

from reprieve.monitor.health import Reason, ReasonKind
from reprieve.system.folders import find_folders
from reprieve.ui.child_process import ChildProcess
from reprieve.ui.controller import Controller
from reprieve.ui.health_actions import actions_for
from reprieve.workspace.state import State
from tests.archive.handling import root
from tests.support.damage import spoil
from tests.support.sessions import write_json
from tests.support.waiting import PATIENCE


@pytest.mark.parametrize("kind", ReasonKind)
def test_every_kind_of_reason_has_an_action(qapp, kind):
    assert actions_for(Controller(), Reason(kind, "", ""))


def broken(new_session, title):
    return spoil(new_session().say(title).say("More"), 1, "torn")


def test_sessions_that_would_resume_with_messages_missing_are_repaired(start, new_session):
    broken(new_session, "One")
    broken(new_session, "Two")
    user = start()
    user.sees("2 sessions would resume with messages missing")
    user.click("Repair", user.window.banner)
    user.sees("4 sessions safe")
    assert sorted(user.titles()) == ["One", "One (mended)", "Two", "Two (mended)"]


def test_or_that_is_dismissed(start, new_session):
    broken(new_session, "One")
    user = start()
    user.click("Dismiss", user.window.banner)
    user.sees("1 session safe")


def test_an_archive_with_no_record_is_checked(start, new_session, reprieve, monkeypatch):
    monkeypatch.setattr("reprieve.monitor.loop.is_check_due", lambda _: False)
    new_session().say("Hello")
    reprieve("archive")
    State(find_folders().state).archive.update(needs_check=True)
    user = start()
    user.click("Check the archive", user.window.banner)
    user.sees("1 session safe")


def test_only_the_job_that_failed_is_set_up_again(start, new_session, reprieve):
    new_session().say("Hello")
    state = State(find_folders().state)
    for job in ("autostart", "hooks"):
        reprieve("setup", job)
        state.job(job).update(problem="It broke.")
    user = start()
    user.sees("Start at login failed")
    user.click("Set up again", user.window.banner)
    user.sees("A hook failed")
    user.click("Open Safety", user.window.banner)
    assert user.window.safety.isVisible()


def test_an_invalid_retention_setting_is_opened(start, new_session, monkeypatch):
    config, opened = new_session().say("Hello").config, []
    file = write_json(config / "settings.json", {"cleanupPeriodDays": "long"})
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url))
    user = start()
    user.click("Open settings.json", user.window.banner)
    assert [url.toLocalFile() for url in opened] == [str(file)]


def test_the_last_words_of_a_child_process_name_no_command(qtbot, new_session, reprieve, tmp_path):
    new_session().say("Hello")
    reprieve("archive")
    root().rename(tmp_path / "away")
    child = ChildProcess(None)
    with qtbot.waitSignal(child.ended, timeout=PATIENCE * 1000) as ended:
        child.start("index")
    assert ended.args[0].endswith("choose “Start a new archive…”.")


def test_a_child_process_that_cannot_start_says_so(qtbot, monkeypatch, tmp_path):
    monkeypatch.setattr("reprieve.api.own_command", lambda: [str(tmp_path / "removed")])
    child = ChildProcess(None)
    with qtbot.waitSignal(child.ended, timeout=PATIENCE * 1000) as ended:
        child.start("index")
    assert "could not be started" in ended.args[0]


def test_the_mirrors_are_checked_from_the_menu(start, monkeypatch):
    user, started = start(), []
    monkeypatch.setattr(ChildProcess, "start", lambda _, *command: started.append(command))
    user.menu("Archive", "Check the mirrors")
    user.until(lambda: ("mirror", "sync", "--check") in started)
