"""Steps of the way from a warning to a restore, with the real Claude Code."""

import itertools
import time

from tests.archive.handling import snapshot
from tests.support.sessions import backdate
from tests.support.waiting import wait_for


def files_of(claude, transcript):
    found = snapshot(claude.config).items()
    return {name: content for name, content in found if transcript.stem in name and content}


def grow_old(claude, transcript, days):
    for path in claude.config.rglob("*"):
        if transcript.stem in str(path):
            backdate(path, days)


def double_click_first_row(screen, until):
    """The row is found by trying each height in turn, since the list fills in its own time."""
    window = screen.window("^Reprieve$")
    heights = itertools.cycle(range(window.y + 120, window.y + 220, 15))

    def try_next():
        screen.click(window.x + 320, next(heights), times=2)
        time.sleep(0.5)  # Or the next clicks would count as part of these.
        return until()

    wait_for(try_next, "the first row")
