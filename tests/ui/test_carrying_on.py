"""Lean copies, repair and memory, from the window."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QMenu

from tests.archive.handling import one_pass
from tests.support.damage import spoil
from tests.support.resuming import spoken
from tests.support.sessions import MODEL, backdate


def copy_of(session):
    return next(
        (path for path in session.path.parent.glob("*.jsonl") if path != session.path), None
    )


def choose_for_message(user, words, choice):
    user.until(lambda: words in user.reading())
    page = user.window.panel.viewer.page
    entry = next(row.entry for row in page.sheet.rows if row.piece and row.piece.text == words)
    page.menu_wanted.emit(entry, QPoint())
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text().startswith(choice)).trigger()
    menu.close()


def test_a_lean_copy_is_previewed_then_made(start, new_session, reprieve):
    reprieve.configure(f'retirements."{MODEL}" = 2999-01-01')
    session = new_session().say("Hello", "Hi").use("Bash", "x" * 9999, command="ls")
    user = start()
    user.select(session)
    user.sees("Opus 4.5 retires on 1 Jan 2999")
    user.menu("More actions", "Lean copy…")
    dialog = user.dialog()
    user.sees("1 tool call, with", dialog)
    before, after = dialog.context.values
    assert after < before / 5
    assert copy_of(session) is None
    user.click("Make the copy", dialog)
    user.until(lambda: "Hello (lean)" in user.titles())
    user.click("Use the same model (Opus 4.5)", user.dialog())
    user.click("Copy the command")
    assert QApplication.clipboard().text().endswith(f"{copy_of(session).stem} '--model={MODEL}'")


def test_a_message_is_starred_and_continued_from(start, new_session):
    session = new_session().say("One", "First").say("Two", "Second")
    user = start()
    user.select(session)
    choose_for_message(user, "Second", "Star")
    user.until(lambda: user.window.panel.viewer.page.stars == {session.leaf})
    choose_for_message(user, "First", "Continue from here")
    user.click("Make the copy", user.dialog())
    assert spoken(user.until(lambda: copy_of(session))) == ["One", "First"]


def test_a_broken_session_says_so_and_is_repaired(start, new_session):
    session = spoil(new_session().say("One").say("Two"), 1, "torn")
    user = start()
    user.select(session)
    user.sees("would resume only the last 2 of 3 messages")
    user.click("Repair")
    user.sees("Closed 1 break", user.dialog())


def test_memory_as_it_was_is_shown_and_restored(start, new_session, home):
    session, notes = new_session().say("Yesterday"), home / ".claude/CLAUDE.md"
    notes.write_text("<b>Old</b>")
    backdate(notes, 3)
    one_pass()
    notes.write_text("New")
    user = start()
    text = user.window.memory.history.text.toPlainText
    user.click("Memory")
    user.until(lambda: text().split() == ["<b>Old</b>", "New"])
    user.select(session)
    user.window.commands.memory.trigger()
    user.until(lambda: text() == "<b>Old</b>")
    user.click("Restore this version")
    user.until(lambda: notes.read_text() == "<b>Old</b>")


def test_a_memory_file_loads_nothing_and_can_be_saved_as_a_copy(start, new_session, home):
    new_session().say("Hello")
    written = f'<img src="{home}/a.png"> ![a](file://{home}/a.png) [b](javascript:b)'
    (home / ".claude/CLAUDE.md").write_text(written)
    user = start()
    user.click("Memory")
    text = user.window.memory.history.text
    user.until(lambda: text.toPlainText() == written)
    user.click("Save a copy…")
    picker = user.dialog()
    picker.accept()
    user.sees("Saved as")
    assert (home / "CLAUDE (version 1).md").read_text() == written


def test_a_checkpoint_puts_back_only_the_ticked_files(start, new_session, home):
    session, rules = new_session().say("Hello"), home / ".claude/rules"
    rules.mkdir()
    files = [rules / "a.md", rules / "b.md"]
    for file in files:
        file.write_text("Old")
    user = start()
    user.select(session)
    user.window.commands.checkpoint.trigger()
    user.dialog().name.setText("Good")
    user.click("Make the checkpoint", user.dialog())
    user.until(lambda: user.controller.survey.sessions[0].marks)
    for file in files:
        file.write_text("New")
    menu = user.window.memory.findChildren(QMenu)[-1]
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    ticks = user.dialog().files
    ticks.item(0).setCheckState(ticks.item(0).checkState().Unchecked)
    user.click("Go back", user.dialog())
    user.until(lambda: copy_of(session))
    assert [file.read_text() for file in files] == ["New", "Old"]
