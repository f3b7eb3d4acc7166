"""A warning that sessions expire, answered in the notice, the window or the tray's menu."""

import pytest

from tests.archive.handling import root
from tests.support.sessions import age


@pytest.fixture
def heron(new_session, notices):
    new_session().say("The otter")
    return new_session().say("The heron").aged(27)


def test_a_click_selects_the_session_and_the_banner_rescues_it(start, heron, notices):
    user = start()
    (notice,) = user.until(lambda: notices)
    assert notice.title.startswith("“The heron” expires on ")
    assert list(notice.buttons) == ["Rescue", "Change the 30 days…", "Show"]
    notice.click()
    user.until(lambda: "About The heron" in user.reading())
    user.press("Rescue", user.window.banner)
    user.sees("2 sessions safe")
    assert age(heron.path) < 1


def test_the_notice_offers_the_lasting_cure(start, heron, notices):
    user = start()
    user.until(lambda: notices)[0].buttons["Change the 30 days…"]()
    user.sees("Claude Code deletes sessions after 30 days")
    user.type("400", into="Days to keep sessions")
    user.press("Keep them longer")
    user.sees("2 sessions safe")
    assert '"cleanupPeriodDays": 400' in (heron.config / "settings.json").read_text()
    assert age(heron.path) > 26


def test_it_can_be_let_go(start, heron):
    user = start()
    user.menu("Other choices", "Let it go (it stays in the archive")
    user.sees("2 sessions safe")
    assert age(heron.path) > 26


def test_an_amber_menu_says_that_all_is_archived_and_rescues(start, heron):
    user = start()
    headline, news, *_ = user.tray_menu()
    assert headline.startswith("“The heron” expires")
    assert news == "All 2 of your sessions are archived"
    user.tray("Rescue (a fresh period for “The heron”)")
    user.sees("2 sessions safe")
    # A pass that began before the rescue already counts the warning as answered.
    user.until(lambda: not any(line.startswith("Rescue") for line in user.tray_menu()))
    assert age(heron.path) < 1


def test_the_menu_shows_when_keep_is_on(start, heron):
    user = start()
    user.tray("Other choices", "Keep (renew it for good)")
    user.until(lambda: "✓ Kept for good: “The heron”" in user.tray_menu())
    user.tray("✓ Kept for good")
    user.until(lambda: user.titles() == ["The heron"])


def test_a_lesser_warning_unfolds_and_is_answered(start, heron, new_session, reprieve):
    emptied = new_session().say("The wren")
    reprieve("archive")
    emptied.path.write_bytes(b"")
    user = start()
    user.sees("“The wren” lost messages")
    user.press("1 more warning")
    user.press("Rescue", user.window.banner)
    user.until(lambda: age(heron.path) < 1)


def test_an_archive_that_is_gone_for_good_is_begun_anew(start, heron, reprieve, tmp_path):
    reprieve("archive")
    root().rename(tmp_path / "away")
    user = start()
    user.sees("If it is gone for good, choose “Start a new archive…”")
    assert not any("are archived" in line for line in user.tray_menu())
    user.press("Start a new archive…")
    user.press("Start a new archive")
    user.until(lambda: user.controller.health.is_all_archived)
    assert reprieve.cat(heron.id) == heron.path.read_bytes()


def test_quitting_says_that_archiving_stops_and_offers_the_night(start, heron, crontab):
    user, quits = start(), []
    user.app.done.connect(lambda: quits.append(True))
    user.tray("Quit")
    user.sees("Nothing will be archived until you start Reprieve again")
    user.press("Cancel")
    assert quits == []
    user.tray("Quit")
    user.press("Archive each night, and quit")
    user.until(lambda: quits)
    assert "run nightly" in crontab.read_text()

    user.until(lambda: user.controller.report.jobs)
    user.tray("Quit")
    assert len(quits) == 2
