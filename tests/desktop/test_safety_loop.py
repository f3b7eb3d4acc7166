"""The tray as its own process, on a real desktop."""

import subprocess

import pytest

from tests.archive.handling import own_folder
from tests.support.commands import PROGRAM
from tests.support.desktop.journeys import double_click_first_row, files_of, grow_old
from tests.support.sessions import age
from tests.support.waiting import PATIENCE, wait_for

DESKTOPS = [("xembed", "dunst"), ("statusnotifier", "xfce")]


def test_warn_rescue_delete_restore_and_resume(claude, desktop, reprieve):
    warned = claude.make("The heron flies at dawn", side_files=True)
    deleted = claude.make("The otter swims at dusk", side_files=True)
    grow_old(claude, warned, 31)
    screen = desktop(tray="statusnotifier", notifications="xfce")
    screen.start(*PROGRAM)

    assert "safe in the archive" in screen.notifications.wait_for("expires at any time now").body
    screen.notifications.click_button("Rescue")
    wait_for(lambda: age(warned) < 1 and reprieve.state() == "safe", "the rescue")

    rescued, whole = files_of(claude, warned), files_of(claude, deleted)
    assert {"tool-results", "subagents", "file-history"} <= set("/".join(whole).split("/"))
    grow_old(claude, deleted, 31)
    claude.sweep()
    assert files_of(claude, warned) == rescued
    assert files_of(claude, deleted) == {}

    # Only now, so that the window opens on the sessions as the cleanup left them.
    wait_for(lambda: reprieve.state() == "safe", "a pass")
    screen.tray.click()
    screen.focus(screen.window("^Reprieve$"))
    screen.press("F5", "ctrl+3")
    double_click_first_row(screen, deleted.exists)
    screen.window("^Session restored$")
    claude.sweep()
    assert files_of(claude, deleted) == whole
    sent = claude.resume(deleted.stem).text
    assert sent.index("The otter swims at dusk") < sent.index("All done.")
    assert len(screen.notifications.sent()) == 1
    assert not own_folder("state/reprieve.log").exists()


@pytest.mark.parametrize(("tray", "daemon"), DESKTOPS)
def test_an_answer_and_the_quiet_last_across_a_restart(
    tray, daemon, desktop, new_session, reprieve
):
    session = new_session().say("Old").aged(28)
    screen = desktop(tray=tray, notifications=daemon)
    process = screen.start(*PROGRAM)
    screen.notifications.wait_for("“Old” expires")
    screen.tray.open_menu()
    # Past four lines to the other choices, and there to “Let it go”.
    screen.press(*["Down"] * 5, "Right", "Down", "Return")
    wait_for(lambda: reprieve.state() == "safe", "the answer")
    assert age(session.path) > 27
    menu = screen.tray.open_menu()
    screen.click(menu.x + 40, menu.y + menu.height - 14)
    screen.focus(screen.window("^Quit Reprieve"))
    screen.press("Return")
    assert process.wait(PATIENCE) == 0

    session.path.write_bytes(b"")
    session.aged(28)
    screen.start(*PROGRAM)
    screen.notifications.wait_for("lost messages")
    assert len(screen.notifications.sent()) == 2


@pytest.mark.parametrize(("tray", "daemon"), DESKTOPS)
def test_a_notice_leads_to_a_longer_period(tray, daemon, desktop, new_session, reprieve):
    session = new_session().say("Old").aged(28)
    screen = desktop(tray=tray, notifications=daemon)
    screen.start(*PROGRAM)
    screen.notifications.click_button("Change the 30 days…")
    screen.focus(screen.window("^Keep sessions longer$"))
    screen.press("Return")
    wait_for(lambda: reprieve.state() == "safe", "the longer period")
    assert age(session.path) > 27


def test_a_click_on_a_notice_selects_its_session(desktop, new_session):
    session = new_session().say("The heron").aged(28)
    new_session().say("The otter")
    screen = desktop()
    screen.start(*PROGRAM)
    screen.notifications.wait_for("“The heron” expires")
    screen.notifications.click_body()
    screen.focus(screen.window("^Reprieve$"))

    def opened():
        screen.press("ctrl+Return")
        return screen.windows("^The heron$")

    wait_for(opened, f"the window of {session.id}")


def test_a_title_in_a_notification_stays_text(desktop, new_session, reprieve):
    session = new_session().say("<b>R&D</b>")
    reprieve("archive")
    reprieve("title", session.id, "<b>R&D</b>")
    session.path.write_bytes(b"")
    screen = desktop()
    screen.start(*PROGRAM)
    assert "&lt;b&gt;R&amp;D&lt;/b&gt;" in screen.notifications.wait_for("lost messages").body
    screen.notifications.click_body()
    screen.window("^Reprieve$")


def test_a_second_start_shows_the_window_of_the_first(desktop):
    screen = desktop()
    first = screen.start(*PROGRAM)
    screen.tray.wait_for_icon()
    assert screen.windows("^Reprieve$") == []
    assert screen.start(*PROGRAM, stderr=subprocess.DEVNULL).wait(PATIENCE) == 0
    screen.window("^Reprieve$")
    assert first.poll() is None


def test_with_no_tray_or_daemon_the_window_does_it_all(desktop, new_session, reprieve):
    session = new_session().say("Old").aged(28)
    screen = desktop(tray=None, notifications=None)
    process = screen.start(*PROGRAM)
    screen.focus(screen.window("^Reprieve$"))

    def rescued():
        screen.press("ctrl+a", "ctrl+r")
        return age(session.path) < 1

    wait_for(rescued, "the rescue")
    session.say("Last words")
    screen.press("ctrl+q")
    screen.focus(screen.window("^Quit Reprieve"))
    screen.press("Return")
    assert process.wait(PATIENCE) == 0
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_open_shows_a_session_or_a_file(desktop, new_session):
    session = new_session().say("The heron")
    screen = desktop(tray=None, notifications=None)
    for wanted, title in ((session.id[:8], "^The heron$"), (session.path, session.path.name)):
        process = screen.start(*PROGRAM, "open", wanted)
        screen.focus(screen.window(title))
        screen.press("ctrl+w")
        assert process.wait(PATIENCE) == 0
