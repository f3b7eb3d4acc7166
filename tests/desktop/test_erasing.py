"""An erase while the real tray runs: nothing raises an alarm, and the icon ends as it began."""

import pytest

from tests.archive.handling import own_folder
from tests.erase.prompts import ask
from tests.support.commands import PROGRAM
from tests.support.desktop.session import WIDTH
from tests.support.traces import left_of
from tests.support.waiting import PATIENCE, wait_for


def icon(screen):
    x, y = screen.tray.wait_for_icon()
    pixels, starts = screen.pixels(), (3 * (row * WIDTH + x - 11) for row in range(y - 11, y + 11))
    return [pixels[start : start + 3 * 22] for start in starts]


def by_the_window(screen, reprieve, session):
    screen.tray.click()
    screen.focus(screen.window("^Reprieve$"))

    def offered():
        screen.press("End", "Home", "Menu", "Up", "Up", "Return")
        return screen.windows("^Erase$")

    screen.focus(first := wait_for(offered, "the dialog")[0])
    dialog = wait_for(lambda: [w for w in screen.windows("^Erase$") if w.height > 300], "more")[0]
    assert dialog.id == first.id
    bottom = dialog.y + dialog.height
    screen.click(dialog.x + 30, bottom - 67)
    screen.press("Return", "KP_Enter")
    assert reprieve.cat(session.id) == session.path.read_bytes()
    screen.click(dialog.x + dialog.width - 155, bottom - 32)


def by_a_command(screen, reprieve, session):
    reprieve("erase", session.id, "--yes")


@pytest.mark.parametrize("erase", [by_the_window, by_a_command])
def test_the_tray_stays_calm(erase, desktop, new_session, reprieve):
    otter = ask(new_session(), "The otter").aged(1)
    heron = ask(new_session(), "The heron").say("More")
    screen = desktop()
    process = screen.start(*PROGRAM, "--background")
    wait_for(
        lambda: reprieve.state() == "safe" and own_folder("cache/search.sqlite").exists(), "a pass"
    )
    safe = icon(screen)
    erase(screen, reprieve, heron)
    wait_for(lambda: not heron.path.exists(), "the erase")
    otter.say("Later")
    wait_for(lambda: reprieve.cat(otter.id) == otter.path.read_bytes(), "the next pass")
    wait_for(lambda: icon(screen) == safe, "the safe icon")
    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert reprieve.state() == "safe"
    assert [event["text"] for event in reprieve.json("activity") if "rase" in event["text"]] == [
        "Erased 1 session."
    ]
    assert not any(event["failed"] for event in reprieve.json("activity"))
    assert screen.notifications.sent() == []
    assert not own_folder("state/reprieve.log").exists()
    assert left_of("heron") == []
