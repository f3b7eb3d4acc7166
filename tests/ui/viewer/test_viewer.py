import base64
import json
import threading
import weakref

import pytest
import zstandard
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtGui import QColor, QContextMenuEvent, QDesktopServices, QPalette, QTextDocument
from PySide6.QtWidgets import QApplication, QMenu

from reprieve.clients.claude.reader import ClaudeReader
from reprieve.conversation.loose import LooseFile
from reprieve.ui import appearance
from reprieve.ui.viewer import Viewer
from reprieve.ui.viewer.column import Top
from reprieve.ui.viewer.raw_window import RawWindow
from reprieve.ui.viewer.text import Text
from tests.clients.claude.reader.script import PNG, Script, image
from tests.support.samples import FULL, transcript

pytestmark = pytest.mark.qt_log_ignore("This plugin does not support", extend=True)

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class User:
    """Works a viewer with the mouse and keyboard, and reports what is in sight."""

    def __init__(self, qtbot, viewer):
        self.qtbot, self.viewer, self.page = qtbot, viewer, viewer.page

    def open(self, source, **options):
        self.viewer.show_transcript(source, ClaudeReader(), **options)
        self.wait()

    def wait(self, until=None):
        self.qtbot.waitUntil(until or self.viewer.is_idle)
        self.page.repaint()

    def sees(self):
        return "\n".join(block.text.toPlainText() for _, _, block in self.page.column.in_sight())

    def point(self, words):
        """The start of the first row in sight that has these words."""
        y, block = next(
            (y, block)
            for _, y, block in self.page.column.in_sight()
            if words in block.text.toPlainText()
        )
        return QPoint(self.page.left_edge() + 1, y + 6) + block.corner.toPoint()

    def click(self, words):
        self.qtbot.mouseClick(self.page.viewport(), LEFT, pos=self.point(words))
        self.wait()

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.qtbot.keyClick(QApplication.focusWidget(), key, modifier)
        self.wait()

    def choose(self, words, item):
        point = self.point(words)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
        QApplication.sendEvent(self.page.viewport(), event)
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        next(action for action in menu.actions() if action.text() == item).trigger()
        menu.close()
        self.wait()

    def find(self, query, tally):
        self.press(Key.Key_F, CTRL)
        self.viewer.find_bar.field.setText(query)
        self.wait(lambda: self.viewer.find_bar.tally.text() == tally and self.viewer.is_idle())

    def colours(self):
        shot = self.page.viewport().grab().toImage()
        points = ((x, y) for x in range(0, shot.width(), 3) for y in range(0, shot.height(), 3))
        return {shot.pixelColor(x, y).name() for x, y in points}


@pytest.fixture
def user(qtbot, monkeypatch):
    monkeypatch.setattr("reprieve.ui.viewer.open_transcript.POLL_MS", 30)
    viewer = Viewer()
    qtbot.addWidget(viewer, before_close_func=Viewer.clear)
    viewer.resize(560, 600)
    with qtbot.waitActive(viewer):
        viewer.show()
    return User(qtbot, viewer)


@pytest.fixture
def full(samples):
    return LooseFile(transcript(samples, FULL))


def chat(turns):
    script = Script()
    for number in range(turns):
        script.user(f"Question {number}.", uuid=f"q{number}")
        script.assistant(f"Answer **{number}**.")
    return script


def message_with(source, words):
    line = next(
        line
        for line in source.path.read_text("utf-8").split("\n")
        if words in line and '"uuid"' in line
    )
    return json.loads(line)["uuid"]


def test_a_call_is_one_line_until_it_is_clicked(user, full):
    user.open(full)
    assert "app.py\nlogo.png" not in user.sees()
    user.click("List files")
    assert "app.py\nlogo.png\nnotes.txt" in user.sees()
    user.click("List files")
    assert "app.py\nlogo.png" not in user.sees()


def test_the_switches_hide_and_show_without_losing_the_place(user):
    script = chat(40)
    script.call("t", "Bash", {"command": "make"})
    script.add("file-history-snapshot")
    script.content += chat(90).content
    user.open(script, message="q39")
    top = user.page.sheet.rows[user.page.column.top.row].address
    assert "make" in user.sees()
    assert "file-history-snapshot" not in user.sees()
    user.viewer.toolbar.every_record.trigger()
    user.wait()
    assert "file-history-snapshot" in user.sees()
    user.press(Key.Key_T, CTRL)
    assert "make" not in user.sees()
    assert user.page.sheet.rows[user.page.column.top.row].address == top


def test_it_lands_inside_a_side_file_even_when_calls_are_hidden(user, full):
    user.viewer.toolbar.conversation_only.trigger()
    user.open(full, message=message_with(full, "Output too large"), highlight=["8765"])
    assert "8764\n8765\n8766" in user.sees()
    assert user.page.column.theme.current_match.name() in user.colours()


def test_it_lands_in_a_rewound_branch(user, full):
    user.open(full, message=message_with(full, "Mock reply number 15"))
    assert "Mock reply number 15" in user.sees()
    assert "on a side branch" in user.sees()


def test_it_lands_far_down_a_transcript_that_is_read_in_slices(user, monkeypatch):
    monkeypatch.setattr("reprieve.ui.viewer.loader.SLICE", 0)
    user.open(chat(100), message="q70")
    assert user.sees().split("\n")[1] == "Question 70."


def test_a_subagent_opens_from_its_call_and_back_returns_there(user, full):
    user.open(full, message=message_with(full, "Async agent launched"))
    before = user.sees()
    user.click("Open the subagent")
    assert "There are two notes." in user.sees()
    user.viewer.toolbar.back.trigger()
    user.wait()
    assert user.sees() == before
    assert not user.viewer.toolbar.back.isVisible()


def test_it_can_start_in_a_subagent(user, full):
    user.open(full, subagent=next(n for n in full.side_names() if n.endswith(".jsonl")))
    assert "There are two notes." in user.sees()
    user.viewer.toolbar.back.trigger()
    user.wait()
    assert "Fix the greeting" in user.sees()


def test_it_follows_growth_only_from_the_end(user):
    script = chat(30)
    user.open(script)
    rows = len(user.page.sheet.rows)
    script.user("Unseen")
    user.wait(lambda: len(user.page.sheet.rows) > rows)
    assert user.page.column.top == Top()
    user.press(Key.Key_End)
    script.assistant("\n\n".join(["Filler"] * 30 + ["The latest"]))
    user.wait(lambda: "The latest" in user.sees() and user.page.is_at_end())


def test_a_file_that_shrinks_is_read_afresh(user):
    script = chat(3)
    user.open(script)
    script.content.clear()
    script.user("Begun again")
    user.wait(lambda: "Begun again" in user.sees())
    assert "Question" not in user.sees()


def test_a_missing_file_is_reported_until_it_appears(user, tmp_path):
    source = LooseFile(tmp_path / "a.jsonl")
    user.open(source)
    assert "cannot be read" in user.viewer.status.text()
    source.path.write_bytes(chat(1).content)
    user.wait(lambda: "Question 0" in user.sees())
    assert user.viewer.status.isHidden()


def test_what_comes_before_a_damaged_frame_is_shown(user, tmp_path):
    source = LooseFile(tmp_path / "a.jsonl.zst")
    source.path.write_bytes(zstandard.compress(bytes(chat(1).content)) + b"not a frame")
    user.open(source)
    assert "Answer 0" in user.sees()
    assert "Reading stopped early" in user.viewer.status.text()


def test_the_scrollbar_spans_the_whole_transcript(user):
    user.open(chat(2000))
    bar = user.page.verticalScrollBar()
    bar.setValue(bar.maximum() // 2)
    assert "Question 999." in user.sees()
    bar.setValue(bar.maximum())
    assert "Answer 1999." in user.sees()
    user.press(Key.Key_PageUp)
    assert "Answer 1999." not in user.sees()
    assert bar.value() < bar.maximum()


def test_the_outline_appears_when_there_is_room_and_follows_the_page(user):
    user.open(chat(50))
    outline = user.viewer.outline
    assert outline.isHidden()
    user.viewer.resize(1000, 600)
    user.wait(outline.isVisible)
    outline.setCurrentIndex(outline.model().index(21))
    assert user.sees().split("\n")[1] == "Question 20."
    user.press(Key.Key_Down, CTRL)
    assert outline.currentIndex().data() == "Question 21."


def test_the_outline_is_grouped_by_day_and_the_keys_step_over_the_days(user):
    script = Script()
    for day, prompt in ((1, "## A **bold** plan"), (1, "Use `make`"), (3, "Later")):
        script.user(prompt, timestamp=f"2026-03-0{day}T12:00:00Z")
        script.assistant("Long.\n\n" * 40)
    user.viewer.toolbar.outline.trigger()
    user.open(script)
    outline, model = user.viewer.outline, user.viewer.outline.model()
    lines = [model.index(line).data() for line in range(model.rowCount())]
    assert lines == ["Sun 1 Mar 2026", "A bold plan", "Use make", "Tue 3 Mar 2026", "Later"]
    assert outline.currentIndex().data() == "A bold plan"
    for _ in range(2):
        user.qtbot.keyClick(outline, Key.Key_Down)
    assert user.sees().split("\n")[1] == "Later"
    user.page.scroll_by(-50)
    assert outline.currentIndex().data() == "Use make"


def test_a_forgotten_stretch_is_marked_once(user):
    script = chat(2)
    script.compact("## The **summary**")
    user.open(script)
    assert user.sees().lower().count("no longer seen by the model") == 1
    user.viewer.resize(300, 600)
    assert "4 messages, up to 1 Mar 2026" in user.sees()
    assert user.page.column.block(0).text.idealWidth() <= user.page.column.width


def test_a_folded_line_shows_no_markdown(user):
    script = Script()
    script.assistant([{"type": "thinking", "thinking": "# Plan\n- read `a.py`\n- *then* fix"}])
    user.open(script)
    assert "Plan read a.py then fix" in user.sees()


def test_find_steps_through_folded_and_distant_matches_ignoring_accents(user):
    script = chat(30)
    script.call("t", "Bash", {"command": "make"})
    script.result("t", "🙂 one CAFÉ")
    script.user("🙂🙂 another cafe\u0301")
    user.open(script)
    user.find("café", "1 of 2")
    assert "one CAFÉ" in user.sees()
    user.press(Key.Key_Return)
    assert user.viewer.find_bar.tally.text() == "2 of 2"
    text = user.page.column.block(user.page.sheet.place(user.page.match.address)).text
    assert [text.between(*span) for span in text.matches(user.page.pattern)] == ["cafe\u0301"]
    user.find("(no such [thing", "No matches")
    user.press(Key.Key_Escape)
    assert user.page.pattern is None
    assert user.page.hasFocus()


def test_a_selection_spans_messages_and_copies_as_text_or_markdown(user, qtbot):
    user.open(chat(3))
    viewport, end = user.page.viewport(), user.point("Question 1") + QPoint(400, 0)
    qtbot.mousePress(viewport, LEFT, pos=user.point("Answer 0"))
    qtbot.mouseMove(viewport, end)
    qtbot.mouseRelease(viewport, LEFT, pos=end)
    user.press(Key.Key_C, CTRL)
    lines = QApplication.clipboard().text().split("\n")
    assert (lines[0], lines[-1]) == ("Answer 0.", "Question 1.")
    user.press(Key.Key_C, CTRL | SHIFT)
    assert "\n\nAnswer **0**.\n\n## You" in QApplication.clipboard().text()


def test_an_unbroken_word_is_shown_in_pieces_and_copied_whole(user):
    script = Script()
    script.user("x" * 200_000)
    user.open(script)
    assert len(user.sees()) < 20_000
    user.press(Key.Key_A, CTRL)
    user.press(Key.Key_C, CTRL)
    assert QApplication.clipboard().text().endswith("\n" + "x" * 200_000)


def test_the_keyboard_alone_unfolds_a_call(user):
    script = Script()
    script.call("t", "Bash", {"command": "make", "description": "Build"})
    user.open(script)
    for key in (Key.Key_J, Key.Key_J, Key.Key_Return):
        user.press(key)
    assert "make" in user.sees()


def test_any_record_can_be_seen_raw(user):
    user.open(chat(1))
    user.choose("Question 0", "Show raw record")
    assert '"uuid": "q0"' in user.viewer.findChild(RawWindow).page.sheet.rows[1].piece.text


def test_damage_opens_to_its_bytes(user):
    script = chat(1)
    script.content += b"torn \xff\n"
    user.open(script)
    user.click("7 B skipped")
    assert user.viewer.findChild(RawWindow).page.sheet.rows[1].piece.text == "torn \\xff\n"


def test_an_embedded_image_is_painted_and_a_disguised_one_is_not(user):
    svg = base64.b64encode(b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    script = Script()
    script.user([image(), image(svg.decode())])
    user.open(script)
    user.wait(lambda: "An image that cannot be shown" in user.sees())
    assert "#2080c0" in user.colours()


def test_no_file_is_loaded_even_if_a_tag_got_through(user, tmp_path):
    path = tmp_path / "a.png"
    path.write_bytes(base64.b64decode(PNG))
    text = Text(f'<img src="{path}">', user.page.column.theme, 100)
    assert text.resource(QTextDocument.ResourceType.ImageResource, QUrl(str(path))).isNull()


def test_only_a_click_on_a_web_link_opens_anything(user, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    script = Script()
    script.assistant("[local](file:///etc/passwd)")
    script.assistant("[web](https://example.org/)")
    user.open(script)
    user.click("local")
    user.click("web")
    assert opened == [QUrl("https://example.org/")]


def test_it_follows_the_palette_and_the_text_size_in_place(user):
    user.open(chat(50), message="q20")
    user.viewer.setPalette(QPalette(QColor("#202020")))
    assert user.page.column.theme.paper.lightness() < 60
    assert user.page.column.theme.paper.name() in user.colours()
    before = user.sees()
    appearance.current().choose_size(150)
    assert len(user.sees()) < len(before)
    assert before.startswith(user.sees())


def test_the_disk_is_never_touched_from_the_ui_thread(user, full):
    threads = set()

    class Watched:
        def __getattr__(self, name):
            threads.add(threading.current_thread())
            return getattr(full, name)

    user.open(Watched(), message=message_with(full, "Output too large"))
    user.choose("Print many lines", "Show raw record")
    assert threads
    assert threading.main_thread() not in threads


def test_clear_lets_go_of_the_transcript_and_its_thread(user):
    script, threads = chat(3), set(threading.enumerate())
    user.open(script)
    source, sheet = weakref.ref(script), weakref.ref(user.page.sheet)
    del script
    user.viewer.clear()
    user.wait(lambda: not source() and not sheet())
    user.wait(lambda: set(threading.enumerate()) <= threads)
    assert user.sees() == ""


def test_a_transcript_that_was_replaced_never_reaches_the_page(user, qtbot):
    titles, other, page = set(), Script(), user.viewer.page
    other.user("Another")
    page.scrolled.connect(lambda: titles.add(page.sheet.title))
    user.viewer.show_transcript(chat(500), ClaudeReader())
    user.open(other)
    assert titles - {"", "Untitled session"} == {"Another"}
