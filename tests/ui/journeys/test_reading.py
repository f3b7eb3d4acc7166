"""Reading: the outline, Find, the place kept for next time, and a copy on paper."""

from PySide6.QtGui import QDesktopServices

from tests.support.pdf import pages_of
from tests.ui.user import Key


def top_words(user):
    page = user.window.panel.viewer.page
    rows = page.sheet.rows[page.column.top.row :]
    return next((row.piece.text for row in rows if row.piece), "")


def test_a_long_talk_is_read_and_opens_there_after_a_restart(start, new_session):
    session = new_session()
    for number in range(60):
        session.say(f"Question {number}.", "A quince" if number == 50 else "")
    user = start()
    user.choose("Question 0.")
    user.until(user.reading)
    user.press("Find")
    user.type("quince", into="Find in this session")
    user.sees("1 of 1")
    user.press("Done")
    user.press("Outline")
    user.choose("Question 30.", user.window.panel)
    user.until(lambda: top_words(user) == "Question 30.")
    user.restart()
    user.choose("Question 0.")
    user.until(lambda: top_words(user) == "Question 30.")


def test_the_conversation_alone_becomes_a_pdf_that_opens(start, new_session, tmp_path, monkeypatch):
    opened, file = [], tmp_path / "talk.pdf"
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    new_session().say("The garden").use("Bash", "some output", command="ls")
    user = start()
    user.choose("The garden")
    user.menu("What to show", "Conversation only")
    user.menu("More actions", "Export…")
    user.press("A PDF, to keep or to print")
    user.press("Export…")
    user.until(lambda: user.front().inherits("QFileDialog"))
    user.type(str(file))
    user.key(Key.Key_Return)
    user.press("Open")
    assert [url.toLocalFile() for url in opened] == [str(file)]
    (page,) = pages_of(file.read_bytes())
    assert "About The garden" in page
    assert "some output" not in page
