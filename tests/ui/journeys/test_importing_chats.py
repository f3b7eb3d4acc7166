import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDropEvent, QGuiApplication

from tests.support import exports
from tests.support.exports import GARDEN_FILES, LIVE, listed, written, zipped


def drop(user, paths):
    dropped = QMimeData()
    dropped.setUrls(list(map(QUrl.fromLocalFile, paths)))
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, *nothing))


@pytest.fixture
def opened(monkeypatch):
    links = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda link: links.append(link.toString()))
    return links


def test_from_claudes_manifest_to_reading_a_chat(start, opened, tmp_path):
    parts = {
        "conversations-000.zip": zipped({"conversations.json": listed(exports.claude_soup(), {})}),
        "projects-000.zip": zipped({"projects/1.json": exports.PROJECT}),
        "light_metadata-000.zip": zipped({"users.json": [exports.PRIVATE]}),
    }
    user = start()
    drop(user, written(tmp_path, {"manifest-1.json": exports.manifest(*parts)}))
    user.sees("only lists the parts of your export")
    user.press("Download conversations-000.zip")
    assert opened == ["https://claude.ai/x/conversations-000.zip"]
    user.press("Close")

    drop(user, written(tmp_path, parts))
    user.sees("1 new session\n2 memory files with new text")
    user.sees("conversation 2: it has no list of messages")
    user.sees("Never stored, since they are about the account")
    user.press("Import")
    user.press("Show them")
    user.until(lambda: "Here is your card." in user.reading())
    assert [text for _, text in LIVE[exports.claude_soup] if text not in user.reading()] == []
    assert user.titles() == ["Winter soup"]
    assert not user.window.commands.restore.isEnabled()
    assert not user.window.commands.keep.isEnabled()


def test_chatgpts_zip_or_its_bare_file_is_dropped(start, tmp_path):
    user, chat = start(), exports.gpt_garden()
    drop(user, [exports.export_of(tmp_path, chat, files=GARDEN_FILES)])
    user.sees("1 ChatGPT chat, 2 attached files")
    user.press("Import")
    user.press("Show them")
    user.until(lambda: "It is a heron." in user.reading())

    drop(user, written(tmp_path, {"renamed.json": listed(chat.say("Thanks", "Welcome."))}))
    user.sees("1 session would gain messages")
    user.press("Import")
    user.press("Show them")
    user.until(lambda: "Welcome." in user.reading())
    assert user.titles() == ["Garden birds"]

    user.menu("Session", "Copy for a web chat")
    user.press("Copy to the clipboard")
    user.sees("Paste it into a new chat")
    assert "## Assistant\n\nIt is a heron." in QGuiApplication.clipboard().text()
