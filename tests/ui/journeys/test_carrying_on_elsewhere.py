import pytest
from PySide6.QtGui import QGuiApplication

from tests.sessions.test_retirements import retire_in


@pytest.fixture
def talk(new_session, home):
    (project := home / "shop").mkdir()
    (project / "CLAUDE.md").write_text("Label each jar.")
    (home / ".codex").mkdir()
    return new_session(project).say("Count the jars", "Two jars.")


def test_it_goes_to_another_client_with_its_memory_and_leads_back(start, talk, home):
    user = start()
    user.choose("Count the jars")
    user.menu("Session", "Continue in…")
    user.sees("AGENTS.md")
    user.pick("Continue in", "Gemini CLI")
    user.sees("GEMINI.md")
    user.sees("Keeps all 2 messages.")
    user.press("Bring the memory file along")
    user.press("Carry it over")
    user.sees("The copy is ready for Gemini CLI")
    assert (home / "shop/GEMINI.md").read_text() == "Label each jar."
    user.press("Close")
    user.sees("From Claude Code: “Count the jars”")
    user.until(lambda: "Two jars." in user.reading())
    user.menu("Session", "Show the original")
    user.until(lambda: [session.id for session in user.window.commands.sessions] == [talk.id])


def test_it_is_copied_for_a_web_chat(start, talk):
    user = start()
    user.choose("Count the jars")
    user.menu("Session", "Copy for a web chat")
    user.press("Copy to the clipboard")
    user.sees("Paste it into a new chat")
    assert "## Assistant\n\nTwo jars." in QGuiApplication.clipboard().text()


def test_the_notice_about_a_retiring_model_offers_it(start, talk, notices, reprieve, home):
    reprieve("archive")
    retire_in(reprieve, 10)
    user = start()
    user.until(lambda: notices)[0].buttons["Continue in…"]()
    user.press("Carry it over")
    user.sees("The copy is ready for Codex CLI")
    assert not (home / "shop/AGENTS.md").exists()
