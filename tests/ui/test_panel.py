"""The header's buttons, the reading place, and printing."""

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit

from reprieve.ui.separate_window import open_windows
from reprieve.ui.viewer.column import Top
from reprieve.ui.window.panel import StartingPoint
from tests.archive.handling import one_pass
from tests.support.pdf import pages_of
from tests.support.sessions import MODEL, age
from tests.support.stand_in import StandIn
from tests.ui.user import LEFT, Key, Modifier


@pytest.fixture
def client(home, monkeypatch):
    """With a terminal that has no window."""
    (terminal := home / "terminal").write_text('#!/bin/sh\nshift\nexec "$@"\n')
    terminal.chmod(0o755)
    monkeypatch.setenv("TERMINAL", str(terminal))
    return StandIn(home, monkeypatch).install()


def offered(user):
    buttons = user.window.panel.header.findChildren(QAbstractButton)
    return {b.text() for b in buttons if b.isVisible()} - {"", "⋯", "Outline", "Find", "Show"}


def long_talk(session):
    for number in range(80):
        session.say(f"Question {number}.")
    return session


def read(user, session):
    user.select(session)
    user.until(user.window.panel.is_idle)
    return user.window.panel.viewer.page


def test_the_button_that_fits_is_shown_and_keep_shows_that_it_is_on(start, new_session):
    session = new_session().say("Old").aged(28)
    user = start()
    user.select(session)
    assert offered(user) == {"Continue", "Rescue"}
    user.menu("More actions", "Let it go")
    user.sees("Let go, 47 hours left in Claude Code", user.window.panel)
    assert offered(user) == {"Continue", "Keep"}
    user.press("Keep")
    user.sees("Kept in Claude Code", user.window.panel)
    assert offered(user) == {"Continue", "✓ Kept"}
    user.press("✓ Kept")
    user.until(lambda: offered(user) == {"Continue", "Keep"})


def test_the_header_leaves_the_text_its_room_whatever_the_title(start, new_session):
    session = new_session("/projects/" + "long" * 50).say("A very long title " * 20)
    user = start()
    user.window.resize(1024, 640)
    read(user, session)
    assert user.window.width() == 1024
    assert user.window.panel.header.height() < 80


def test_continue_leaves_an_intact_session_as_it_is(start, new_session, client, tmp_path):
    session = new_session(tmp_path).say("Live").aged(5)
    user = start()
    user.select(session)
    user.menu("More ways to continue", "Continue with the same model (Opus 4.5)")
    assert user.until(client.ran) == [str(tmp_path), "--resume", session.id, f"--model={MODEL}"]
    assert age(session.path) > 4


def test_a_double_click_continues_once(start, new_session, client):
    session, presses = new_session().say("Live"), []
    user = start()
    user.select(session)
    user.window.commands.carry_on.triggered.connect(lambda: presses.append(True))
    button, window = user.control("Continue"), user.window
    QTest.mouseDClick(window.windowHandle(), LEFT, pos=button.mapTo(window, button.rect().center()))
    user.until(client.ran)
    assert presses == [True]


def test_continue_first_says_that_the_project_is_gone(start, new_session, client):
    session = new_session("/projects/gone").say("Gone")
    one_pass()
    session.path.unlink()
    user = start()
    user.select(session)
    user.press("Continue")
    user.sees("/projects/gone, is no longer there", user.dialog())
    assert client.ran() == []
    user.press("Continue", user.dialog())
    assert session.id in user.until(client.ran)


def test_the_real_client_resumes_what_continue_restored(claude, start, client):
    transcript = claude.make("The heron flies at dawn")
    one_pass()
    transcript.unlink()
    user = start()
    user.choose("The heron")
    user.press("Continue")
    folder, option, id = user.until(client.ran)
    assert option == "--resume"
    assert "The heron flies at dawn" in claude.resume(id, cwd=folder).text


def test_a_version_is_picked_from_a_menu_that_shows_its_whole_name(start, new_session):
    session = new_session().say("One").say("Two")
    one_pass()
    session.path.unlink()
    session.leaf = None
    session.say("Another")
    one_pass()
    user = start()
    read(user, session)
    user.menu("Versions", "Version 2: 2 messages")
    user.until(lambda: user.reading() == "Another About Another")
    picker = user.control("Version 2")
    assert picker.width() >= picker.sizeHint().width()
    assert "Restore version 2" in offered(user)


def test_each_session_keeps_its_place_as_it_grows_and_a_search_does_not_move_it(
    start, new_session, monkeypatch
):
    monkeypatch.setattr("reprieve.ui.viewer.loader.SLICE", 0)
    first, second = long_talk(new_session()), long_talk(new_session())
    user = start()
    page = read(user, first)
    page.go(place := Top(101, 12))
    assert read(user, second).column.top == Top()
    first.say("More")
    assert read(user, first).column.top == place

    (shown,) = user.table.selected()
    user.window.panel.show_sessions([shown], StartingPoint(message=first.leaf))
    user.until(user.window.panel.is_idle)
    assert page.is_at_end()
    read(user, second)
    assert read(user, first).column.top == place


def test_a_window_of_its_own_confirms_its_own_export(start, new_session, tmp_path):
    session = new_session().say("Hello")
    user = start()
    user.select(session)
    user.key(Key.Key_Return)
    (window,) = user.until(lambda: open_windows)
    user.until(window.isActiveWindow)
    user.key(Key.Key_E, Modifier.ControlModifier)
    user.press("Export…")
    user.until(lambda: user.front().inherits("QFileDialog"))
    user.type(str(tmp_path / "hello.html"))
    user.key(Key.Key_Return)
    user.sees("Exported to", window)
    assert user.control("Open", within=window)


def test_printing_goes_through_the_systems_dialog(start, new_session, tmp_path):
    session = long_talk(new_session()).use("Bash", "some output", command="ls")
    user, file = start(), tmp_path / "printed.pdf"
    user.select(session)
    user.key(Key.Key_P, Modifier.ControlModifier)
    user.press("Print…")
    dialog = user.until(lambda: user.front().inherits("QPrintDialog") and user.front())
    printers = dialog.findChild(QComboBox, "printers")
    printers.setCurrentIndex(printers.findText("Print to File (PDF)"))
    dialog.findChild(QLineEdit, "filename").setText(str(file))
    user.press("Print")
    user.sees("Printed to")
    text = "".join(pages_of(file.read_bytes()))
    assert "About Question 79." in text
    assert "some output" not in text
