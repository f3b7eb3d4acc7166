"""Attention for a memory file that is deleted or loses most of its text, and for no other."""

import os
import shutil

import pytest

from reprieve.capture.memory_fate import _History
from reprieve.monitor.health import ReasonKind, assess
from reprieve.monitor.notifications import delivered, next_notice
from reprieve.system.folders import find_folders
from reprieve.workspace import perform
from reprieve.workspace.state import MemoryRecord, State
from tests.actions.test_memory import write
from tests.archive.handling import one_pass
from tests.monitor.test_passes import look_at, look_at_all
from tests.support.needs import need_links


def days(count, start=0):
    return "".join(
        f"Day {n:03}: walked to place{n} and met friend{n}.\n" for n in range(start, count)
    )


def save(path, text):
    write(path, text)
    one_pass()


@pytest.fixture
def journal(home, reprieve):
    path = write(home / "notes/journal/2026.md", days(100))
    reprieve("memory", "add", path.parent)
    return path


def get_back(reprieve):
    reprieve("memory", "restore", "--lost")
    assert reprieve.reasons() == ""


@pytest.mark.parametrize("has_passed", [False, True])
def test_a_deleted_file_is_named_and_comes_back(journal, reprieve, has_passed):
    journal.unlink()
    if has_passed:
        one_pass()
    assert reprieve.state() == "attention"
    assert "2026.md was deleted" in reprieve("status").stdout
    get_back(reprieve)
    assert journal.read_text() == days(100)


@pytest.mark.parametrize(
    "left", ["", "\n", "\0" * 9000, days(30), days(300, 200)], ids=lambda text: repr(text[:9])
)
def test_a_file_that_loses_most_of_its_text(journal, reprieve, left):
    save(journal, left)
    assert "2026.md lost most of its text" in reprieve.reasons()
    get_back(reprieve)
    assert journal.read_text() == days(100)
    reprieve("memory", "restore", journal, "--version", 2)
    assert journal.read_text() == left
    assert reprieve.reasons() == "", "going back on purpose is no loss"


@pytest.mark.parametrize(
    "text",
    [
        days(60),
        days(140, 40),
        days(100).replace("\n", "\r\n"),
        days(100).replace(" and", "\nand").upper(),
        "".join(reversed(days(100).splitlines(keepends=True))),
    ],
    ids=["trimmed", "rolled on", "CRLF", "rewrapped", "reordered"],
)
def test_ordinary_edits_raise_nothing(journal, reprieve, text):
    save(journal, text)
    assert reprieve.reasons() == ""


def test_a_script_without_spaces(journal, reprieve):
    def entries(start):
        return "".join(
            f"今日は{chr(0x4E00 + n) * 9}に行きました{n}。" for n in range(start, start + 60)
        )

    save(diary := journal.with_name("diary.md"), entries(0))
    save(diary, entries(10))
    assert reprieve.reasons() == ""
    save(diary, entries(100))
    assert "diary.md lost most" in reprieve.reasons()


def test_a_short_note_may_be_rewritten_but_not_emptied(journal, reprieve):
    save(note := journal.with_name("mood.md"), "Quite tired today, after the trip")
    save(note, "Fine")
    assert reprieve.reasons() == ""
    save(note, "")
    assert "mood.md lost most" in reprieve.reasons()


@pytest.mark.parametrize(
    ("steps", "full"),
    [
        ([60, 35], 100),
        ([80, 64, 52, 42], 100),
        ([98, 0], 98),
        ([120, 10, 15], 120),
        ([80, 84, 0], 84),
        ([10, None], 100),
        ([60, None], 60),
    ],
)
def test_the_last_full_version_comes_back(journal, reprieve, steps, full):
    for count in steps:
        journal.unlink() if count is None else save(journal, days(count))
    reprieve("memory", "restore", journal)
    assert journal.read_text() == days(full)


def test_cuts_weeks_apart_do_not_add_up(journal, reprieve, clock):
    save(journal, days(60))
    clock.move(days=20)
    save(journal, days(35))
    assert "lost most" not in reprieve.reasons()


def test_a_loss_lasts_until_it_is_answered(journal, reprieve, clock):
    save(journal, days(60))
    save(journal, days(35))
    clock.move(days=20)
    save(journal, days(35) + days(240, 200))
    shutil.rmtree(find_folders().cache)
    assert "lost most" in reprieve.reasons()
    save(journal, days(100))
    assert "lost most" not in reprieve.reasons()


def test_what_the_tray_held_back_is_the_last_full_version(journal, reprieve):
    for text in (days(100).replace("Day", "day"), "Top\n" + days(110), "Gone"):
        write(journal, text)
        one_pass(background=True)
    get_back(reprieve)
    assert journal.read_text() == "Top\n" + days(110)


def test_a_dismissal_holds_until_the_next_loss(journal, reprieve):
    save(journal, days(40))
    assert reprieve.json("dismiss", "2026.md")["files"] == [str(journal)]
    save(journal, days(41))
    assert reprieve.reasons() == ""
    journal.unlink()
    assert "was deleted" in reprieve.reasons()
    reprieve("dismiss", journal)
    one_pass()
    assert reprieve.reasons() == ""
    reprieve("dismiss", journal, status=1)


def test_a_deleted_folder_is_one_loss(journal, reprieve):
    for name in "abcd":
        save(journal.with_name(f"{name}.md"), name)
    shutil.rmtree(journal.parent)
    (reason,) = reprieve.json("status")["reasons"]
    assert reason.startswith("5 memory files were deleted")
    assert "2026.md, a.md, b.md and 2 more, from " in reason
    get_back(reprieve)
    assert len(os.listdir(journal.parent)) == 5
    shutil.rmtree(journal.parent)
    reprieve("dismiss", "journal")
    one_pass()
    assert reprieve.reasons() == ""


def test_a_folder_that_is_away_is_only_out_of_reach(journal, reprieve, home):
    (home / "notes").rename(home / "away")
    one_pass()
    (reason,) = reprieve.json("status")["reasons"]
    assert reason.startswith("1 place out of reach")
    (home / "away/journal/2026.md").write_text("")
    (home / "away").rename(home / "notes")
    assert "lost most" in reprieve.reasons(), "the watch goes on"


def test_an_empty_mount_point_is_no_deletion(home, reprieve, monkeypatch):
    mounted, is_mount = {str(home / "drive")}, os.path.ismount
    monkeypatch.setattr(os.path, "ismount", lambda path: str(path) in mounted or is_mount(path))
    reprieve("memory", "add", path := write(home / "drive/profile.md", days(9)))
    mounted.clear()
    path.unlink()
    (reason,) = reprieve.json("status")["reasons"]
    assert reason.startswith("1 place out of reach")


def test_a_link_that_leads_nowhere_is_no_deletion(journal, reprieve, home):
    need_links()
    journal.with_name("old").symlink_to(write(home / "vault/2020.md", days(9)).parent)
    one_pass()
    (home / "vault").rename(home / "away")
    assert "deleted" not in reprieve.reasons()


def test_instructions_go_with_their_project(new_session, home, reprieve):
    for project in ("cleared", "kept"):
        new_session(home / project).say("Hello")
        write(home / project / ".claude/rules/a.md", days(9))
        save(home / project / "CLAUDE.md", days(9))
    shutil.rmtree(home / "cleared")
    assert reprieve.reasons() == ""
    shutil.rmtree(home / "kept/.claude")
    (home / "kept/CLAUDE.md").unlink()
    assert "2 memory files were deleted" in reprieve.reasons()
    get_back(reprieve)


def test_a_renamed_file_is_no_loss_unless_it_is_thrown_away(journal, reprieve):
    renamed = journal.rename(journal.with_name("This year.md"))
    assert "deleted" not in reprieve.reasons()
    one_pass()
    one_pass()
    assert reprieve.reasons() == ""
    (journal.parent / ".trash").mkdir()
    renamed.rename(journal.parent / ".trash/2026.md")
    assert "This year.md was deleted" in reprieve.reasons()


def test_editors_scratch_files_and_empty_files_come_and_go(journal, reprieve):
    names = [".2026.md.swp", "2026.md~", "2026.md.tmp.12.34", "~$a.docx", ".obsidian/panes.json"]
    files = [write(journal.parent / name, days(9)) for name in names]
    save(empty := journal.with_name("4913"), "")
    for file in [*files, empty]:
        file.unlink()
    assert reprieve.reasons() == ""


def test_a_file_that_is_no_longer_archived_raises_nothing(journal, reprieve):
    reprieve("memory", "add", journal.parent, "--remove")
    journal.write_text("")
    assert reprieve.reasons() == ""
    journal.unlink()
    assert reprieve.reasons() == ""


def test_what_was_gone_before_any_watch_raises_nothing(journal, reprieve):
    """As after an upgrade, and for the files that a mirror or a backup brought."""
    save(cut := journal.with_name("cut.md"), days(50))
    save(cut, "")
    journal.unlink()
    State(find_folders().state).memory.set(MemoryRecord())
    one_pass()
    assert reprieve.reasons() == ""


def told(done):
    def ask(workspace):
        health = assess(workspace, done.survey, tray_running=True)
        if notice := next_notice(workspace, health, done.survey):
            delivered(workspace, notice, done.survey.time)
        return health.reason(ReasonKind.MEMORY), notice

    return perform(ask)


def test_a_pass_in_the_middle_of_a_save_tells_nothing(journal, clock):
    journal.rename(backup := journal.with_name("2026.md~"))
    assert told(look_at_all()) == (None, None)
    write(journal, days(101))
    backup.unlink()
    clock.move(minutes=1)
    assert told(look_at_all()) == (None, None)


def test_the_tray_gives_one_notice(journal, clock):
    look_at_all()
    write(journal, "")
    look_at_all()
    clock.move(minutes=1)
    _, notice = told(look_at_all())
    assert notice.reason.headline == "2026.md lost most of its text"
    reason, notice = told(look_at_all())
    assert reason
    assert not notice


def test_a_quick_pass_notices_and_reads_no_other_history(home, new_session, reprieve, monkeypatch):
    session = new_session(home / "app").say("Hello")
    instructions, profile = write(home / "app/CLAUDE.md", days(9)), write(home / "me.md", days(9))
    rule = write(home / ".claude/rules/a.md", days(9))
    reprieve("memory", "add", profile)
    last, read, begin = look_at_all(), [], _History.__init__
    monkeypatch.setattr(
        _History, "__init__", lambda h, w, key: read.append(key) or begin(h, w, key)
    )
    last = look_at(last, session.say("More").path)
    assert read == []
    for file in (instructions, profile, rule):
        write(file, "")
        last = look_at(last, rule if file is rule else session.say("More").path)
        assert str(file) in [loss.path for loss in last.survey.memory_losses]
    assert len(read) == 3
