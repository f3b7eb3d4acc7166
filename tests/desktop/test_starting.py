"""A first run, and a start at login."""

import pytest

from reprieve.system.folders import find_folders
from reprieve.workspace.state import State
from tests.archive.handling import snapshot
from tests.support.commands import PROGRAM
from tests.support.desktop import TRAYS
from tests.support.needs import need_programs
from tests.support.waiting import PATIENCE, wait_for


def test_skipping_the_welcome_changes_nothing_and_still_protects(
    desktop, new_session, reprieve, home
):
    session = new_session().say("Hello")
    before, screen = snapshot(home), desktop()
    tray = State(find_folders().state).tray
    tray.update(welcomed=False)
    process = screen.start(*PROGRAM, env={"XDG_CACHE_HOME": str(screen.folder)})
    screen.focus(screen.window("^Welcome to Reprieve$"))
    screen.press("Escape")
    wait_for(lambda: tray.get().welcomed, "the answer")
    wait_for(lambda: reprieve.session(session.id)["archived"], "the first pass")
    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert snapshot(home) == before


def test_no_notice_comes_until_the_welcome_is_closed(desktop, new_session, reprieve):
    session, screen = new_session().say("Old").aged(28), desktop()
    State(find_folders().state).tray.update(welcomed=False)
    screen.start(*PROGRAM)
    screen.focus(screen.window("^Welcome to Reprieve$"))
    # By the end of a second pass, the first would have had its notice.
    for text in ("One", "Two"):
        later = new_session().say(text)
        wait_for(lambda later=later: reprieve.session(later.id)["archived"], "a pass")
    assert reprieve.session(session.id)["archived"]
    assert screen.notifications.sent() == []
    screen.press("Escape")
    screen.notifications.wait_for("“Old” expires")


@pytest.mark.parametrize("tray", TRAYS)
def test_the_login_entry_starts_it_and_a_late_tray_gets_the_icon(
    tray, desktop, new_session, reprieve, home
):
    need_programs("gio")
    session, screen = new_session().say("Hello"), desktop(tray=None)
    reprieve("setup", "autostart")
    # The shell stays, so that what it launches ends with the desktop.
    launch = 'gio launch "$0" && exec sleep 600'
    screen.start("sh", "-c", launch, home / ".config/autostart/reprieve.desktop")
    wait_for(lambda: reprieve.session(session.id)["archived"], "the first pass")
    assert screen.windows("^Reprieve$") == []

    panel = TRAYS[tray](screen)

    def opens():
        panel.click()
        return screen.windows("^Reprieve$")

    wait_for(opens, "the window")
    if tray == "statusnotifier":
        watcher = "org.kde.StatusNotifierWatcher"
        question = watcher, "/StatusNotifierWatcher", "org.freedesktop.DBus.Properties.Get"
        items = f"string:{watcher}", "string:RegisteredStatusNotifierItems"
        wait_for(
            lambda: "StatusNotifierItem" in screen.ask_bus(*question, *items), "the new protocol"
        )
