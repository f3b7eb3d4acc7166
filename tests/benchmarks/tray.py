"""How soon the running tray captures, what it costs while idle, and how soon its window opens.

Run `python -m tests.benchmarks.tray HOME [--only CASE]`. It needs the tests' virtual desktop.
"""

import contextlib
import json
import multiprocessing
import statistics
import time
from collections import defaultdict
from functools import partial

import psutil

from reprieve.monitor.schedule import PERIOD
from tests.benchmarks import measuring
from tests.benchmarks.measuring import MB, reprieve, reprieve_home, size_of
from tests.support.commands import PROGRAM, skip_welcome
from tests.support.desktop import Desktop
from tests.support.sessions import FakeSession
from tests.support.waiting import wait_for


def _wait_until_idle(process):
    while process.cpu_percent(5) > 1 or process.children():
        pass


@contextlib.contextmanager
def running_tray():
    skip_welcome()
    with contextlib.ExitStack() as stack:
        screen = Desktop(stack)
        process = psutil.Process(screen.start(*PROGRAM).pid)
        screen.tray.wait_for_icon()
        _wait_until_idle(process)
        assert not json.loads(reprieve("status", "--json").output)["unarchived"]
        yield screen, process


def _ledger_size():
    return sum(map(size_of, reprieve_home().glob("archive/*/ledger")))


def _delay(session, *, is_busy):
    before, began = _ledger_size(), time.perf_counter()
    session.say("One more thing")
    while _ledger_size() == before:
        time.sleep(0.1)
        if is_busy:
            session.say("And another")
    return time.perf_counter() - began


def _delays(report, home):
    session = FakeSession(home / ".claude")
    for name, is_busy, limit in (("once it is quiet", False, 5), ("while it is busy", True, 15)):
        delays = []
        for _ in range(3):
            delays.append(_delay(session, is_busy=is_busy))
            time.sleep(6)
        report.limit(f"Append to capture, {name}, worst of 3", max(delays), limit, " s")


def _idle(report, process):
    seconds = PERIOD + 30  # So that a periodic pass is counted.
    before = sum(process.cpu_times()[:4])
    time.sleep(seconds)
    share = (sum(process.cpu_times()[:4]) - before) / seconds
    report.limit("Idle after a later start, share of a core", share * 100, 0.2, "%")
    report.limit("  resident memory", process.memory_info().rss / MB, 100, " MB")


def _open_window(report, screen):
    times = []
    for _ in range(3):
        began = time.perf_counter()
        screen.tray.click()
        clicked = time.perf_counter()
        window = screen.window("^Reprieve$")
        # Finding the icon is the rig's time. The click itself is the last 0.1 s of it.
        times.append(time.perf_counter() - max(began, clicked - 0.1))
        screen.focus(window)
        screen.press("ctrl+w")
        time.sleep(3)
    report.note("Opening the window, median of 3", f"{statistics.median(times):.2f} s")
    report.limit("  the first time", times[0], 1, " s")


def _note_own_memory(report, process):
    """The rest is code, which the system can drop and read again."""
    memory = process.memory_info()
    report.note(
        "    of which is not backed by files", f"{(memory.rss - memory.shared) / MB:.0f} MB"
    )


def first_day(report, options):
    """The first archive, then two notices, then the window opened and closed.

    Nothing else may run this copy of Qt, or its pages stay in memory for that other program.
    """

    def resident():
        _wait_until_idle(process)
        return process.memory_info().rss / MB

    def with_window(*keys):
        screen.tray.click()
        screen.focus(screen.window("^Reprieve$"))
        for key in keys:
            screen.press(key)
        while_open = resident()
        screen.press("ctrl+w")
        wait_for(lambda: not screen.windows("^Reprieve$"), "the window to close")
        return while_open

    with measuring.scratch_home(options.home) as home:
        session = FakeSession(home / ".claude").say("Old").aged(28)
        with running_tray() as (screen, process):
            wait_for(screen.notifications.sent, "the first notice")
            session.path.write_bytes(b"")
            screen.notifications.wait_for("lost messages")
            notices = len(screen.notifications.sent())
            report.limit(
                f"Idle after the first archive and {notices} notices", resident(), 100, " MB"
            )
            report.note("  with the window open", f"{with_window():.0f} MB")
            report.limit("  once it is closed", resident(), 100, " MB")
            _note_own_memory(report, process)
            session.say("Again")
            time.sleep(PERIOD + 30)
            report.limit("  after a capture and a periodic pass", resident(), 100, " MB")
            with_window("Home", "Down")
            report.note("  after a session was read there too", f"{resident():.0f} MB")
            _open_window(report, screen)


def whole_home(report, options):
    with measuring.scratch_home(options.home) as home:
        time.sleep(3)  # A file that has only just been written is read again in a later pass.
        reprieve("archive")
        reprieve("index")
        with running_tray() as (screen, process):
            _idle(report, process)
            _delays(report, home)
            _open_window(report, screen)


def ten_homes(report, options):
    with measuring.scratch_home(options.home) as home:
        measuring.make_tenfold(home)
        with running_tray() as (screen, process):
            report.note("Ten times the home", f"{size_of(home) / MB:.0f} MB")
            report.limit("  resident memory", process.memory_info().rss / MB, 250, " MB")
            _open_window(report, screen)


def steady_writes(report, options):
    """Half an hour of three busy sessions, a new one each minute, and a rewritten memory file."""
    with measuring.scratch_home(options.home) as home, running_tray() as (_, process):
        sessions, samples = [FakeSession(home / ".claude") for _ in range(2)], []
        for second in range(30 * 60):
            if not second % 60:
                sessions.append(FakeSession(home / ".claude"))
                (home / ".claude/CLAUDE.md").write_text(f"As of {second}")
            sessions[-1 - second % 3].say(f"Second {second}", "word " * 400)
            samples.append(
                (process.memory_info().rss / MB, process.num_threads(), process.num_fds())
            )
            time.sleep(1)
        early, late = (zip(*part, strict=True) for part in (samples[120:420], samples[-300:]))
        for name, first, last in zip(("MB", "threads", "open files"), early, late, strict=True):
            first, last = statistics.median(first), statistics.median(last)
            report.note(
                f"Steady writes, {name}", f"{first:.0f} in minutes 2 to 7, {last:.0f} in the last 5"
            )
            report.limit("  growth", last / first, 1.05)
        time.sleep(15)
        assert all(reprieve("cat", s.id).output == s.path.read_bytes() for s in sessions)


def long_list(report, options):
    """Ten thousand small sessions in two hundred projects, in a window that is off screen."""
    with measuring.scratch_home() as home:
        for number in range(10_000):
            session = FakeSession(home / ".claude", f"/projects/number{number % 200}")
            session.clock -= number * 3000
            session.say(f"Talk {number}").aged(number % 30)
        reprieve("archive")
        reprieve("index")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            times = pool.apply(_use_the_list)
    for name, taken in times.items():
        limit = 1000 if name == "opening the window" else 100
        report.limit(f"10,000 sessions, {name}", statistics.median(taken), limit, " ms")


def _use_the_list():
    from PySide6.QtCore import QEventLoop, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from reprieve.ui.app import App

    qInstallMessageHandler(lambda *_: None)
    application, app, loop, times = QApplication([]), App(), QEventLoop(), defaultdict(list)
    app.controller.reported.connect(loop.quit)
    app.start(background=True)
    loop.exec()

    def measure(name, act):
        began = time.thread_time()
        act()
        application.processEvents()
        times[name].append((time.thread_time() - began) * 1000)

    measure("opening the window", app.show_window)
    browser, lines = app.window.browser, app.window.pages.tabs
    bar = browser.table.verticalScrollBar()
    for order in browser.filters.sort.menu().actions()[:7]:
        measure("another order", order.trigger)
        measure(
            "a page further down", partial(bar.triggerAction, bar.SliderAction.SliderPageStepAdd)
        )
        measure("news of a capture", browser.take_survey)
        lines["Expiring"].click()
        measure("another category", lines["All"].click)
        measure("opening the projects", browser.filters.project.click)
        application.activePopupWidget().close()
        measure("opening the dates", browser.filters.dates.click)
        browser.filters.dates.click()
    app.stop()
    return times


if __name__ == "__main__":
    measuring.main(
        __doc__,
        {
            "first-day": first_day,
            "home": whole_home,
            "tenfold": ten_homes,
            "list": long_list,
            "steady": steady_writes,
        },
    )
