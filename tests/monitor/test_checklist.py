"""Each tick of the checklist is earned, and goes when what it says stops being true."""

import queue
import shutil
import time

import pytest

from reprieve import api
from reprieve.actions.jobs import CYCLE
from reprieve.api import ChecklistItem, Cure, Standing
from reprieve.system.folders import find_folders
from reprieve.workspace.state import State
from tests.support.needs import only_on_linux
from tests.support.sessions import write_json
from tests.support.waiting import PATIENCE


def check(item):
    """As a window that only looks would show it."""
    reports = queue.SimpleQueue()
    monitor = api.Monitor(reports.put, lambda *_: None, captures=False)
    monitor.start()
    report = reports.get(timeout=PATIENCE)
    monitor.stop()
    return api.checklist(report, report.health, time.time())[item]


@pytest.fixture
def session(new_session, reprieve):
    made = new_session().say("Hello")
    reprieve("archive")
    return made


def test_with_nothing_found_nothing_is_ticked(reprieve):
    reprieve("archive")
    assert [each for each in ChecklistItem if check(each).standing is Standing.DONE] == []
    assert check(ChecklistItem.CHECKED).cure is None


def test_archived_is_ticked_only_while_nothing_waits(session, new_session, clock):
    assert check(ChecklistItem.ARCHIVED).standing is Standing.DONE
    new_session().say("Not archived")
    clock.move(minutes=5)
    assert check(ChecklistItem.ARCHIVED).cure.kind is api.ReasonKind.WAITING


def test_damage_takes_both_ticks_away(session, reprieve):
    reprieve("verify")
    next(find_folders().archive.rglob("*.jsonl*.zst")).write_bytes(b"")
    assert check(ChecklistItem.ARCHIVED).standing is Standing.DANGER
    assert check(ChecklistItem.CHECKED).standing is Standing.DANGER


def test_a_missing_archive_leaves_no_tick_that_speaks_of_it(session, reprieve, other_disk):
    reprieve("mirror", "add", "main", other_disk, "--no-encrypt")
    reprieve("mirror", "sync")
    reprieve("verify")
    shutil.rmtree(find_folders().archive)
    for item in (ChecklistItem.ARCHIVED, ChecklistItem.CHECKED, ChecklistItem.COPIED):
        assert check(item).standing is not Standing.DONE


@pytest.mark.parametrize("days", [36, -1], ids=["old", "in the future"])
def test_a_full_check_holds_for_five_weeks(session, reprieve, clock, days):
    assert check(ChecklistItem.CHECKED).verdict == "None yet"
    reprieve("verify")
    assert check(ChecklistItem.CHECKED).standing is Standing.DONE
    clock.move(days=days)
    assert check(ChecklistItem.CHECKED).standing is Standing.TO_DO


def test_daily_shares_are_a_full_check_once_they_have_covered_all(session, clock):
    for days in (0, 1, CYCLE - 3):
        clock.move(days=days)
        api.perform(api.upkeep)
    assert check(ChecklistItem.CHECKED).verdict == "None yet"
    clock.move(days=1)
    api.perform(api.upkeep)
    assert check(ChecklistItem.CHECKED).standing is Standing.DONE


def test_a_mirror_on_the_archives_disk_is_no_copy_elsewhere(session, reprieve, tmp_path):
    reprieve("mirror", "add", "near", tmp_path / "near", "--no-encrypt")
    reprieve("mirror", "sync")
    found = check(ChecklistItem.COPIED)
    assert found.standing is Standing.TO_DO
    assert "“near” is on the same disk" in found.detail


def test_a_copy_elsewhere_is_ticked_only_while_it_is_whole(session, reprieve, other_disk):
    reprieve("mirror", "add", "far", other_disk / "far", "--no-encrypt")
    assert check(ChecklistItem.COPIED).standing is Standing.PENDING
    reprieve("mirror", "sync")
    assert check(ChecklistItem.COPIED).standing is Standing.DONE
    session.say("More")
    reprieve("archive")
    assert check(ChecklistItem.COPIED).cure is Cure.SYNC
    shutil.rmtree(other_disk / "far")
    reprieve("mirror", "sync", status=1)
    assert check(ChecklistItem.COPIED).standing is Standing.ATTENTION


def test_a_mirror_that_is_not_all_fetched_has_no_tick(session, reprieve, other_disk):
    reprieve("mirror", "add", "far", other_disk, "--no-encrypt")
    reprieve("mirror", "sync")
    State(find_folders().state).mirror(str(other_disk)).update(is_ahead=True)
    assert check(ChecklistItem.COPIED).standing is Standing.ATTENTION


def test_moving_the_archive_to_the_mirrors_disk_takes_the_tick_away(session, reprieve, other_disk):
    reprieve("mirror", "add", "far", other_disk / "far", "--no-encrypt")
    reprieve("mirror", "sync")
    api.perform(api.upkeep)
    reprieve("move", other_disk / "archive")
    assert check(ChecklistItem.COPIED).standing is Standing.PENDING
    api.perform(api.upkeep)
    assert check(ChecklistItem.COPIED).cure is Cure.ADD_MIRROR


@only_on_linux("the entry is that of Linux's desktops")
@pytest.mark.parametrize("line", ["Hidden=true", "X-GNOME-Autostart-enabled=false"])
def test_start_at_login_loses_its_tick_when_the_desktop_turns_it_off(reprieve, home, line):
    reprieve("setup", "autostart")
    assert check(ChecklistItem.AT_LOGIN).standing is Standing.DONE
    (entry,) = home.parent.rglob("reprieve.desktop")
    entry.write_text(f"{entry.read_text()}{line}\n")
    assert check(ChecklistItem.AT_LOGIN).cure is Cure.START_AT_LOGIN


@only_on_linux("elsewhere it would set up the real login")
def test_start_at_login_has_no_tick_once_the_program_has_gone(reprieve, tmp_path):
    reprieve("setup", "autostart")
    State(find_folders().state).job("autostart").update(program=str(tmp_path / "gone"))
    assert check(ChecklistItem.AT_LOGIN).standing is Standing.ATTENTION


def test_the_shortest_period_decides_whether_sessions_are_kept_longer(new_session, tmp_path):
    config = new_session(str(tmp_path)).say("Hello").config
    assert check(ChecklistItem.KEPT_LONGER).standing is Standing.TO_DO
    write_json(config / "settings.json", {"cleanupPeriodDays": 3650})
    assert check(ChecklistItem.KEPT_LONGER).standing is Standing.DONE
    write_json(tmp_path / ".claude/settings.json", {"cleanupPeriodDays": 7})
    assert "after 7 days" in check(ChecklistItem.KEPT_LONGER).detail
    assert check(ChecklistItem.KEPT_LONGER).standing is Standing.TO_DO


def test_a_period_that_an_organisation_set_is_offered_no_cure(session, home):
    write_json(home.parent / "managed/managed-settings.json", {"cleanupPeriodDays": 14})
    found = check(ChecklistItem.KEPT_LONGER)
    assert found.standing is Standing.TO_DO
    assert found.cure is None
