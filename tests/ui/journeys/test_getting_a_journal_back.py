import pytest

from reprieve.capture import memory_watch
from tests.actions.test_memory import write
from tests.archive.handling import one_pass

MAY = "# May\n\nWe planted the **pear tree** by the wall, and talked until it was dark.\n"
JUNE = f"{MAY}\n# June\n\nIt has six leaves now. Marta says that it will take years to bear.\n"


@pytest.fixture
def journal(home, reprieve, monkeypatch):
    monkeypatch.setattr(memory_watch, "SETTLING", 0.2)
    path = write(home / "journal/garden.md", MAY)
    reprieve("memory", "add", path.parent)
    write(path, JUNE)
    one_pass()
    return path


def test_a_journal_that_lost_its_text_comes_back_in_one_step(start, journal):
    user = start()
    write(journal, "# July\n")
    user.sees("garden.md lost most of its text")
    user.press("Get it back")
    user.sees("garden.md is back")
    assert journal.read_text() == JUNE
    user.until(lambda: not user.controller.health.reasons)


def test_a_deleted_one_comes_back_from_the_tray(start, journal):
    journal.unlink()
    user = start()
    user.until(lambda: any("garden.md was deleted" in line for line in user.tray_menu()))
    user.tray("Get it back")
    user.until(journal.exists)


def test_or_it_was_meant(start, journal):
    journal.unlink()
    user = start()
    user.press("Dismiss")
    user.until(lambda: not user.controller.health.reasons)
    assert not journal.exists()


def test_an_earlier_version_is_read_and_restored(start, journal):
    user = start()
    user.press("Memory")
    user.choose("garden.md")
    user.sees("15 words added (underlined)")
    history = user.window.memory.history
    assert history.restore.isVisible()
    assert history.text.document().find("six leaves").charFormat().fontUnderline()
    user.choose("Version 1")
    user.until(lambda: "June" not in history.text.toPlainText())
    assert "We planted the pear tree" in history.text.toPlainText()
    user.press("Restore this version")
    user.sees("garden.md is back at version 1")
    assert journal.read_text() == MAY


def test_notes_that_are_not_archived_are_added_or_declined(start, new_session, home, reprieve):
    for name in ("CLAUDE.md", "profile.md", "journal/may.md"):
        write(home / "talk" / name)
    new_session(home / "talk").say("Hello")
    user = start()
    user.press("Memory")
    user.sees("These notes are not archived yet")
    user.press("Archive ~/talk/journal/")
    user.choose("may.md")
    user.press("Do not archive ~/talk/profile.md")
    user.until(user.window.memory.suggestions.isHidden)
    assert "profile.md" not in reprieve("memory", "list").stdout


def test_dismissing_the_loss_of_several_is_asked_about_first(start, journal):
    other = write(journal.with_name("travel.md"), MAY)
    one_pass()
    journal.unlink()
    other.unlink()
    user = start()
    user.sees("2 memory files were deleted")
    user.press("Dismiss")
    user.sees("can then only be restored one at a time")
    user.press("Cancel")
    user.press("Get them back")
    user.until(lambda: journal.exists() and other.exists())


def test_a_loss_that_is_not_archived_yet_can_be_restored_from_the_page(start, journal):
    write(journal, f"Rewritten. {JUNE}")  # The next rewrite comes too soon for a version.
    one_pass()
    user = start()
    write(journal, "# July\n")
    user.sees("garden.md lost most of its text")
    user.press("Memory")
    user.press("Restore this version")
    user.until(lambda: journal.read_text() == f"Rewritten. {JUNE}")
