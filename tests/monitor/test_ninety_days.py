"""Three months of use, on a clock that the test moves, with the real client's cleanup."""

import os
import random
import shutil
import time

from reprieve import words
from reprieve.actions import rescue
from reprieve.monitor import notifications
from reprieve.monitor.health import Level, ReasonKind
from reprieve.monitor.loop import Monitor
from reprieve.monitor.upkeep import upkeep
from reprieve.system.progress import unwatched
from reprieve.workspace import perform
from tests.support.clock import Clock
from tests.support.waiting import wait_for

DAYS = 90
FULL_DISK, UNPLUGGED, AWAY = range(20, 23), range(40, 50), range(60, 69)


class Tray:
    """Each one is a restart. It shows every notice, and the user heeds every third."""

    def __init__(self, shown):
        self._shown, self.reports = shown, []
        self._monitor = Monitor(self._heed, unwatched)

    def run(self):
        """Two passes, of which the second sees what was done about the first."""
        self._monitor.start()
        try:
            wait_for(lambda: self.reports, "the first pass")
            self._monitor.look()
            wait_for(lambda: len(self.reports) > 1, "the second pass")
        finally:
            self._monitor.stop()

    def _heed(self, report):
        """On the monitor's own thread, so that no pass begins before it is done."""
        if notice := report.notice:
            self._shown.append(kind := notice.reason.kind)
            perform(lambda workspace: notifications.delivered(workspace, notice, time.time()))
            if kind is ReasonKind.EXPIRING and self._shown.count(kind) % 3 == 0:
                perform(rescue.rescue)
        if report.needs_upkeep:
            perform(upkeep)
        self.reports.append(report)


def sweep(claude, clock):
    """The client goes by the real clock, so the files' times are moved back for it."""

    def shift(seconds):
        for path in [path for path in claude.config.rglob("*") if not path.is_symlink()]:
            os.utime(path, (moment := path.stat().st_mtime + seconds, moment))

    ahead = clock() - Clock()()
    shift(-ahead)
    deleted = claude.sweep()
    shift(ahead)
    return deleted


def test_every_session_comes_back_exact_after_few_notices(
    claude, new_session, reprieve, clock, tmp_path, monkeypatch
):
    chance, written, shown, swept = random.Random(90), {}, [], set()
    drive, drawer, real_usage = tmp_path / "drive", tmp_path / "drawer", shutil.disk_usage
    reprieve("mirror", "add", "usb", drive, "--no-encrypt")
    for day in range(DAYS):
        clock.move(days=1)
        if day in AWAY:
            continue
        free = {"free": 0} if day in FULL_DISK else {}
        monkeypatch.setattr(shutil, "disk_usage", lambda p, f=free: real_usage(p)._replace(**f))
        if day == UNPLUGGED.start:
            drive.rename(drawer)
        elif day == UNPLUGGED.stop:
            drawer.rename(drive)
        # Before the tray starts: until `aged` has dated it, a file is months old by this clock.
        live = [session for session in written if session.path.exists()]
        for session in [new_session(claude.project), *chance.sample(live[-5:], min(1, len(live)))]:
            session.clock = time.time() - words.HOUR
            written[session] = session.say(f"Day {day}").aged(0).path.read_bytes()
        (tray := Tray(shown)).run()
        for report in tray.reports:
            assert (report.health.level is Level.DANGER) == (day in FULL_DISK), day
        if day in (45, 69, DAYS - 1):
            swept |= sweep(claude, clock)

    gone = [session for session in written if session.path in swept]
    assert len(gone) > 20
    for session in gone:
        reprieve("restore", session.id)
    assert {session: session.path.read_bytes() for session in written} == written
    assert {ReasonKind.ARCHIVE, ReasonKind.MIRROR, ReasonKind.EXPIRING} == set(shown)
    assert len(shown) <= 20

    monkeypatch.setenv("REPRIEVE_HOME", str(tmp_path / "new machine"))
    shutil.rmtree(claude.config)
    reprieve("mirror", "add", "usb", drive, "--no-encrypt")
    reprieve("mirror", "sync")
    assert {session: reprieve.cat(session.id) for session in written} == written
