"""With no tray and no notification daemon, everything works from the window."""

import json
import shutil
import sys
import threading

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QLabel

from reprieve.monitor import loop
from reprieve.ui.separate_window import open_windows
from tests.archive.handling import flip, one_pass, root, stored
from tests.support.sessions import age, lines

Key, CONTROL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_an_empty_home_waits_and_a_first_session_appears(start, new_session):
    user = start()
    user.sees("No sessions found yet")
    user.sees("No sessions yet")
    new_session().say("Hello")
    user.sees("1 session safe")
    assert user.titles() == ["Hello"]


def test_a_live_session_is_captured_and_followed(start, new_session, reprieve):
    session = new_session().say("One")
    user = start()
    user.select(session)
    session.say("Two")
    user.until(lambda: "About Two" in user.reading())
    user.until(lambda: reprieve.cat(session.id) == session.path.read_bytes())


def test_rescue_from_the_banner(start, new_session):
    session = new_session().say("Old").aged(28)
    user = start()
    user.sees("” expires ")
    user.click("Rescue", user.window.banner)
    user.sees("1 session safe")
    assert age(session.path) < 1


def test_restore_by_keyboard_and_copy_the_command(start, new_session):
    session = new_session().say("Gone")
    one_pass()
    session.path.unlink()
    user = start()
    user.key(Key.Key_Home)
    user.until(lambda: "About Gone" in user.reading())
    user.key(Key.Key_Return)
    user.click("Copy the command", user.dialog())
    assert QGuiApplication.clipboard().text() == f"claude --resume {session.id}"
    assert session.path.exists()


def test_opening_an_intact_session_reads_it(start, new_session):
    session = new_session().say("Live").aged(5)
    user = start()
    user.select(session)
    user.key(Key.Key_Return)
    (window,) = user.until(lambda: open_windows)
    user.until(lambda: window.panel.viewer.page.sheet.title == "Live")
    assert age(session.path) > 4


def test_sorting_filters_and_several_at_once(start, new_session, qtmodeltester):
    old, gone, young = (new_session().say(title) for title in ("B old", "C gone", "A young"))
    old.aged(28)
    one_pass()
    gone.path.unlink()
    user = start()
    qtmodeltester.check(user.table.rows)
    user.select(old, young)
    for order, wanted in (("Title", "ABC"), ("In reverse", "CBA"), ("Time left", "BAC")):
        user.menu("Sort by", order)
        assert "".join(title[0] for title in user.titles()) == wanted
    assert {session.id for session in user.table.selected()} == {old.id, young.id}
    user.key(Key.Key_2, CONTROL)
    assert user.titles() == ["B old"]
    user.key(Key.Key_3, CONTROL)
    assert user.titles() == ["C gone"]
    user.key(Key.Key_1, CONTROL)
    user.select(old, young)
    user.key(Key.Key_K, CONTROL)
    user.key(Key.Key_4, CONTROL)
    user.until(lambda: sorted(user.titles()) == ["A young", "B old"])


def test_titles_and_labels_stay_text(start, new_session, reprieve):
    session = new_session().say("Hello")
    user = start()
    user.select(session)
    user.window.commands.rename.trigger()
    user.dialog().text.setText("<b>R&D</b>")
    user.click("Rename", user.dialog())
    user.sees("<b>R&D</b>")
    user.window.commands.label.trigger()
    user.dialog().new.setText("Garden")
    user.click("Apply", user.dialog())
    user.until(lambda: reprieve.session(session.id)["labels"] == ["Garden"])
    labels = [label for label in user.window.findChildren(QLabel) if label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}
    assert any(line.startswith("<b>R&&D</b>") for line in user.tray_menu())


def test_raising_the_period(start, new_session):
    session = new_session().say("Old").aged(28)
    user = start()
    user.press("Expiring")
    user.press("Change…", user.window.browser)
    user.click("Keep them longer", user.dialog())
    user.sees("1 session safe")
    assert json.loads((session.config / "settings.json").read_text())["cleanupPeriodDays"] == 3650


def test_a_search_lands_on_the_message(start, new_session):
    session = new_session()
    for number in range(300):
        session.say(f"Question {number}", "A quince" if number == 150 else "")
    one_pass()
    shutil.rmtree(session.config)
    user = start()
    user.window.browser.search.summon()
    user.qtbot.keyClicks(user.window.focusWidget(), "quin")
    user.until(lambda: user.window.browser.results.rows.rows)
    user.key(Key.Key_Down)
    page = user.window.panel.viewer.page
    user.until(lambda: page.sheet.rows and user.window.panel.is_idle())
    near = page.sheet.rows[page.column.top.row :][:20]
    assert "A quince" in [row.piece.text for row in near if row.piece]


def test_the_activity_picture_filters_by_date(start, new_session):
    old = new_session()
    old.clock -= 20 * 86400
    old.say("Old")
    new_session().say("New")
    user = start()
    user.press("Dates")
    for key, wanted in ((Key.Key_Left, ["New"]), (Key.Key_Right, ["Old"])):
        user.qtbot.keyClick(user.window.browser.filters.timeline, key)
        assert user.titles() == wanted
        user.qtbot.keyClick(user.window.browser.filters.timeline, Key.Key_Escape)
    assert user.titles() == ["New", "Old"]


def test_a_dropped_file_opens(start, new_session):
    path = new_session().say("Dropped").path
    user, dropped = start(), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *nothing))
    (window,) = user.until(lambda: open_windows)
    user.until(lambda: window.viewer.page.sheet.title == "Dropped")


def test_export(start, new_session, tmp_path):
    session = new_session().say("Hello")
    user = start()
    user.select(session)
    user.window.commands.export.trigger()
    user.click("Export…", user.dialog())
    picker = user.dialog()
    picker.setDirectory(str(tmp_path))
    picker.accept()
    user.sees("Exported")
    assert "About Hello" in next(tmp_path.glob("*Hello*.html")).read_text("utf-8")


def test_damage_is_shown_and_repaired(start, new_session, reprieve):
    new_session().say("Hello")
    one_pass()
    flip(stored(), -20)
    reprieve("verify", status=1)
    user = start()
    user.click("Repair", user.window.banner)
    user.sees("1 session safe")


def test_pause_and_an_unplugged_archive(start, new_session, reprieve, tmp_path):
    session = new_session().say("One")
    user = start()
    user.tray_menu()["Pause archiving"].trigger()
    user.sees("Archiving is paused")
    root().rename(tmp_path / "away")
    session.say("Two")
    user.sees("The archive cannot be used")
    assert user.titles() == ["One"]
    (tmp_path / "away").rename(root())
    user.tray_menu()["Resume archiving"].trigger()
    user.sees("1 session safe")
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_a_fault_in_a_pass_reaches_health_and_the_log(start, monkeypatch, caplog):
    with monkeypatch.context() as patch:
        patch.setattr(loop, "full_pass", lambda *_, **__: 1 / 0)
        user = start()
        user.sees("fault of its own")
    assert "ZeroDivisionError" in caplog.text
    user.tray_menu()["Archive now"].trigger()
    user.sees("No sessions found yet")


def test_the_ui_thread_opens_none_of_the_users_files(start, new_session, home):
    session, touched = new_session().say("Hello").aged(28), {}

    def audit(event, arguments):
        is_ours = event in ("open", "os.scandir", "os.listdir", "sqlite3.connect")
        if is_ours and str(arguments[0]).startswith(str(home.parent)):
            touched[threading.current_thread()] = arguments[0]

    sys.addaudithook(audit)
    user = start()
    user.select(session)
    user.until(user.reading)
    user.click("Rescue", user.window.panel)
    user.sees("1 session safe")
    assert touched
    assert threading.main_thread() not in touched


def test_one_id_in_two_clients_is_selected_one_at_a_time(start, new_session, home):
    session = new_session().say("In Claude")
    rollout = home / f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{session.id}.jsonl"
    rollout.parent.mkdir(parents=True)
    user = start()
    rollout.write_bytes(
        lines(
            {"type": "session_meta", "payload": {"id": session.id, "cwd": "/projects/app"}},
            {"type": "event_msg", "payload": {"type": "user_message", "message": "In Codex"}},
        )
    )
    user.controller.archive_now()
    user.until(lambda: sorted(user.titles()) == ["In Claude", "In Codex"])
    for chosen in user.controller.survey.sessions:
        user.window.present([chosen])
        for order in ("Title", "In reverse"):
            user.menu("View", "Sort by", order)
            assert [each.title for each in user.table.selected()] == [chosen.title]
