"""Erasing in the window: what stands in its way, and all that must follow it."""

import threading

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from reprieve import api
from reprieve.actions.erase import live, run
from reprieve.ui import icons
from reprieve.ui.child_process import ChildProcess
from reprieve.ui.erase import asking
from reprieve.ui.separate_window import open_windows
from reprieve.ui.viewer.raw_window import RawWindow
from tests.erase.prompts import ask
from tests.mirrors.conftest import drive, key, machine  # noqa: F401
from tests.support.commands import skip_welcome
from tests.support.traces import KEY, left_of, traces
from tests.support.waiting import PATIENCE
from tests.ui.erasing import CORE, SURE, confirm, erase_and_close, select_row, settle
from tests.ui.user import LEFT, Key, Modifier


@pytest.fixture
def heron(new_session):
    ask(new_session(), "The otter")
    return ask(new_session(), "The heron")


@pytest.fixture
def half_way(monkeypatch):
    """An erase waits after the archive has changed, until `go_on` is set."""
    reached, finish = threading.Event(), run.finish
    reached.go_on = threading.Event()

    def waiting(workspace):
        reached.set()
        reached.go_on.wait(PATIENCE)
        return finish(workspace)

    monkeypatch.setattr(run, "finish", waiting)
    yield reached
    reached.go_on.set()


def offer(user, *sessions):
    user.select(*sessions)
    user.menu("Session", "Erase…")
    user.sees("This would erase")
    return user.dialog()


def test_no_double_click_or_run_of_keys_confirms(start, heron):
    user = start()
    dialog = offer(user, heron)
    for control in (dialog.erase, dialog.sure, dialog.erase):
        # As a window system sends it: a click, and then the double click.
        QTest.mouseClick(control, LEFT, pos=control.rect().topLeft() + QPoint(8, 8))
        QTest.mouseDClick(control, LEFT, pos=control.rect().topLeft() + QPoint(8, 8))
        QTest.mouseRelease(control, LEFT, pos=control.rect().topLeft() + QPoint(8, 8))
    for key_ in (Key.Key_Return, Key.Key_Enter, Key.Key_Space) * 3:
        user.key(key_)
    user.press("Cancel")
    offer(user, heron)
    QApplication.processEvents()
    user.key(Key.Key_Space)
    assert not QApplication.activeModalWidget()
    assert not user.controller.eraser.is_outdated
    assert heron.path.exists()


def test_several_go_together_and_a_lost_one_too(start, new_session, heron):
    lost = ask(new_session(), "The wren")
    lost.path.unlink()
    user = start()
    user.press("Lost")
    offer(user, lost)
    erase_and_close(user, "Erased 1 session")
    user.press("All")
    offer(user, *user.table.rows.sessions)
    erase_and_close(user, "Erased 2 sessions")
    assert [word for word in ("wren", "heron", "The otter") if left_of(word)] == []


def test_a_session_in_use_is_refused_until_it_is_closed(start, heron, monkeypatch):
    busy = [True]
    monkeypatch.setattr(live, "in_use_now", lambda sessions: sessions if busy else [])
    user = start()
    dialog = offer(user, heron)
    user.sees("Quit it there first")
    assert not dialog.erase.isVisible()
    busy.clear()
    user.press("Check again")
    user.press(SURE)
    busy.append(True)
    user.press("Erase")
    user.sees("Nothing was erased. Claude Code has “The heron” open")
    user.press("Close")
    user.until(lambda: "About The heron" in user.reading())


def test_half_way_it_cannot_be_left_and_raises_no_alarm(start, heron, half_way, notices):
    user, quits, states = start(), [], set()
    user.app.done.connect(lambda: quits.append(True))
    user.controller.changed.connect(lambda: states.add(icons.state_of(user.controller)))
    dialog = offer(user, heron)
    confirm(user)
    user.until(half_way.is_set)
    QApplication.processEvents()  # A report from before may still be on its way.
    before = user.controller.report
    user.controller.archive_now()
    user.key(Key.Key_Escape)
    dialog.close()
    user.controller.quit_wanted.emit()
    user.qtbot.wait(1000)
    assert user.controller.report is before
    assert dialog.isVisible()
    assert (user.controller.headline, quits) == ("Erasing", [])
    half_way.go_on.set()
    user.sees("Erased 1 session", dialog)
    settle(user)
    user.sees("Nothing will be archived until you start Reprieve again")
    assert (states, notices) == ({"working", "safe"}, [])


def test_stopping_waits_for_it(start, heron, half_way, monkeypatch):
    user = start()
    offer(user, heron)
    confirm(user)
    user.until(half_way.is_set)
    threading.Timer(0.2, half_way.go_on.set).start()
    with monkeypatch.context() as patch:  # The monitor's own last pass would finish it too.
        patch.setattr(api.Monitor, "stop", lambda _: None)
        patch.setattr(ChildProcess, "stop", lambda _: None)
        user.controller.stop()
    assert left_of("heron") == []
    user.controller.reported.connect(user.controller.upkeep.consider)


def test_a_fault_lets_the_dialog_close(start, heron, monkeypatch, qtbot):
    monkeypatch.setattr(run, "commit", lambda *_: 1 / 0)
    user = start()
    offer(user, heron)
    with qtbot.captureExceptions() as raised:
        confirm(user)
        user.sees("a fault of its own")
    user.press("Close")
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    settle(user)


def test_what_cannot_be_finished_is_said_and_tried_again(start, heron, monkeypatch, notices):
    def refuse(file):
        raise PermissionError(13, "Permission denied")

    user = start()
    offer(user, heron)
    with monkeypatch.context() as patch:
        patch.setattr(live, "delete", refuse)
        confirm(user)
        user.sees("Erased, but not everywhere yet")
        user.sees("could not be cleared: Permission denied", user.dialog())
        assert "was deleted too" not in user.dialog().summary.findChild(QLabel).text()
        user.press("Close")
        (notice,) = user.until(lambda: notices)
    assert notice.title == "An erase is not finished"
    notice.buttons["Try again"]()
    user.sees("1 session safe")
    assert left_of("heron") == []


def test_text_that_is_stored_otherwise_than_it_looks_is_said_to_be_missed(start, new_session):
    marked = new_session().say("The safe", "It is **Tr0ub**4dor77")
    user = start()
    user.select(marked)
    user.menu_of(select_row(user, "4dor77"), "Erase the selected text…")
    user.sees("That text was not found")
    user.sees("Select only the secret itself")
    user.press("Close")
    new_session().say("Plain", "It is Tr0ub4dor77")
    user.menu_of(select_row(user, "4dor77"), "Erase the selected text…")
    user.sees("It was not found in this session, and would stay there")


def test_a_pasted_private_key_keeps_its_lines(start, new_session):
    lines = [f"{n}{CORE}{CORE[::-1]}" for n in range(2)]
    new_session().say("Title", "\n".join(lines))
    user = start()
    user.press("Safety")
    user.press("Erase a secret…")
    QApplication.clipboard().setText("\r\n".join(lines))
    user.key(Key.Key_V, Modifier.ControlModifier)
    user.press("Look for it")
    erase_and_close(user, "Erased a secret")
    assert left_of(CORE) == []


def test_a_window_of_its_own_closes_once_the_outcome_is_read(start, heron):
    user = start()
    user.select(heron)
    for _ in range(2):
        user.window.commands.read.trigger()
    window, _ = open_windows
    window.panel.header._commands.erase.trigger()
    confirm(user)
    user.sees("Erased 1 session")
    settle(user)
    assert [each.windowTitle() for each in open_windows] == ["Erased"]
    user.press("Close")
    user.until(lambda: not open_windows)


def test_the_window_follows_an_erase_by_another_process(start, new_session, reprieve):
    session = new_session().say("The safe", f"Marmalade: {KEY}")
    (session.config / "CLAUDE.md").write_text(f"Sowed {KEY}.")
    user = start()
    user.type("marmalade", into="Search")
    user.choose(f"Marmalade: {KEY}")
    user.until(lambda: KEY in user.reading())
    user.window._open_file(session.path)
    (file_window,) = open_windows
    viewer = user.window.panel.viewer
    viewer.page.raw_wanted.emit(viewer.page.sheet.rows[-1].entry)
    user.until(lambda: viewer.findChildren(RawWindow))
    reprieve("erase", "--text", "--yes", stdin=KEY)
    user.until(lambda: not any(each.isVisible() for each in viewer.findChildren(RawWindow)))
    rows = lambda: [row.piece.text for row in file_window.viewer.page.sheet.rows if row.piece]  # noqa: E731
    user.until(lambda: "Marmalade: xxxx" in "".join(rows()))
    file_window.close()
    user.choose("Marmalade: xxxx", user.window)
    user.until(lambda: "Marmalade: xxxx" in user.reading())
    user.press("Memory")
    user.until(lambda: "Sowed xxxx" in user.control("Text").toPlainText())


@pytest.mark.parametrize("entry", ["Export…", "Lean copy…", "Rename…", "Details…"])
def test_a_dialog_about_a_session_closes_when_that_is_erased(start, heron, reprieve, entry):
    user = start()
    user.select(heron)
    user.menu("Session", entry)
    user.dialog().finished.connect((closed := []).append)
    reprieve("erase", heron.id, "--yes")
    user.controller.look()
    user.until(lambda: user.titles() == ["The otter"])
    assert closed


def test_search_says_that_it_is_incomplete_until_it_is_built_again(start, heron, monkeypatch):
    user = start()
    browser, notes = user.window.browser, []
    user.type("otter", into="Search")
    user.choose("About The otter")
    monkeypatch.setattr("reprieve.ui.indexer._SMALL", 0)
    user.app.indexer._child.start("index")
    user.app.indexer.advanced.connect(lambda: notes.append(browser.index_note.text()))
    asking.erase_sessions(user.controller, user.window, user.controller.survey.by_id[heron.id])
    erase_and_close(user, "Erased 1 session")
    user.choose("About The otter")
    user.until(browser.index_note.isHidden)
    assert notes[:-1]
    assert all(note.startswith("Preparing search") for note in notes[:-1])
    assert left_of("heron") == []


def test_with_no_window_the_index_is_built_again_at_once(start, heron, reprieve):
    user = start()
    user.until(lambda: user.app.indexer.is_idle() and not api.perform(api.unindexed_bytes))
    user.window.close()
    reprieve("erase", heron.id, "--yes")
    user.until(lambda: user.controller.report.erases and not api.perform(api.unindexed_bytes))


class TestAnotherComputersErase:
    @pytest.fixture
    def user(self, start, machine, drive, notices, monkeypatch):  # noqa: F811
        """Two erases wait. Syncs run in this process, which alone can be a second computer."""
        there, here = machine(drive), machine(drive)
        sessions = [ask(there.session_in(), title) for title in ("The heron", "The wren")]
        there.sync()
        here.sync()
        for session in sessions:
            there("erase", session.id, "--yes")
        there.sync()
        here.sync()
        skip_welcome()
        started = []
        monkeypatch.setattr(ChildProcess, "start", lambda _, *command: started.append(command))
        user = start()
        user.started, user.computer = started, here
        return user

    def test_one_is_accepted_and_one_declined(self, user, notices, drive, key):  # noqa: F811
        (notice,) = user.until(lambda: notices)
        assert notice.title == "Another computer erased something"
        notice.buttons["Review…"]()
        user.sees("erased 1 session. This computer can do the same")
        user.key(Key.Key_Return)
        user.press("Not now")
        assert len(user.titles()) == 2
        user.press("Review…")
        user.sees("1 more erase to review")
        confirm(user, "Accept and erase")
        user.sees("Erased 1 session")
        assert user.started.count(("mirror", "sync")) == 1
        user.press("Review the next…")
        user.press("Decline")
        user.sees("Declined")
        assert user.started.count(("mirror", "sync")) == 2
        user.press("Close")
        user.until(lambda: not user.controller.health.reasons)
        assert user.titles() == ["The wren"]
        user.computer.sync()
        assert left_of("heron") == traces("heron", drive, key=key) == []
