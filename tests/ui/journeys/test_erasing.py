"""Taking back a session, a project, a memory file or a secret."""

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from reprieve import api
from tests.erase.prompts import ask
from tests.support.traces import KEY, left_of, traces
from tests.ui.erasing import CORE, SURE, confirm, double_click_on, erase_and_close
from tests.ui.user import Key


@pytest.fixture
def otter(new_session):
    """It must stay."""
    return ask(new_session(), "The otter")


def test_a_session_goes_only_by_the_box_and_the_button(start, new_session, otter, reprieve):
    heron = ask(new_session(), "The heron")
    user = start()
    user.choose("The heron")
    user.until(lambda: "About The heron" in user.reading())
    user.menu_of(user.table, "Erase…")
    user.sees("The copy in Claude Code is deleted too")
    user.key(Key.Key_Return)
    user.press(SURE)
    for key in (Key.Key_Return, Key.Key_Enter):
        user.key(key)
    user.dialog().erase.setFocus()
    user.key(Key.Key_Return)
    assert not user.controller.eraser.is_outdated
    user.key(Key.Key_Escape)
    user.until(lambda: not QApplication.activeModalWidget())
    assert reprieve.cat(heron.id) == heron.path.read_bytes()

    user.menu("More actions", "Erase…")
    erase_and_close(user, "Erased 1 session")
    assert user.titles() == ["The otter"]
    assert user.reading() == ""
    user.sees("1 session safe")
    assert left_of("heron") == left_of(heron.id) == []
    assert reprieve.cat(otter.id) == otter.path.read_bytes()


def test_copies_go_only_if_their_box_is_ticked(start, new_session, otter, reprieve):
    heron = new_session().say("The heron").say("More")
    reprieve("lean", heron.id)
    user = start()
    user.select(heron)
    user.menu("Session", "Erase…")
    user.sees("These copies say much the same, and stay")
    user.press(SURE)
    user.press("Erase the copies too")
    user.sees("This would erase 2 sessions")
    assert not user.dialog().erase.isEnabled()
    erase_and_close(user, "Erased 2 sessions")
    assert user.titles() == ["The otter"]
    assert left_of("heron") == []


def test_a_project_goes_as_it_was_shown(start, new_session, otter):
    for title in ("The heron", "The herons"):
        new_session("/projects/birds").say(title)
    user = start()
    user.press("Project")
    user.take("birds")
    user.press("Project")
    user.press("Erase “birds”…")
    user.sees("This would erase 2 sessions")
    late = new_session("/projects/birds").say("The wren")
    erase_and_close(user, "Erased 2 sessions")
    assert user.titles() == ["The wren"]
    assert late.path.exists()
    assert left_of("heron") == []


def test_selected_text_is_erased_and_the_page_is_read_again(start, new_session):
    session = new_session().say("The safe", "Tr0ub4dor77 opens it")
    user = start()
    user.choose("The safe")
    user.menu_of(double_click_on(user, "Tr0ub4dor77"), "Erase the selected text…")
    user.sees("This would erase a secret")
    erase_and_close(user, "Revoke the key or change the password")
    user.until(lambda: "xxxxxxxxxxx opens it" in user.reading())
    assert left_of("Tr0ub4dor77") == []
    assert b"xxxxxxxxxxx opens it" in session.path.read_bytes()


@pytest.mark.parametrize(
    ("secret", "query", "entry"),
    [
        (KEY, "api03", "Erase the key sk-ant-••"),
        ("blue-Tr0ub4dor-77", "tr0ub4dor", "Erase the matched"),
    ],
)
def test_what_a_search_found_is_erased_whole(start, new_session, secret, query, entry):
    new_session().say("The safe", f"Marmalade: {secret}, of course.")
    user = start()
    user.type(query, into="Search")
    user.choose("Claude: ")
    user.menu_of(user.window.browser.results, entry)
    erase_and_close(user, "Erased a secret")
    assert user.window.browser.search.query == ""
    assert left_of(secret[-9:]) == left_of(query) == []
    user.type("marmalade", into="Search")
    user.choose(f"Marmalade: {'x' * len(secret)}, of")


def test_a_memory_file_is_erased(start, otter):
    (memory := otter.config / "CLAUDE.md").write_text("Sowed quince.")
    user = start()
    user.press("Memory")
    user.press("Erase…")
    user.sees("This would erase 1 memory file")
    erase_and_close(user, "Erased 1 memory file")
    user.sees("No memory files yet")
    assert not memory.exists()
    assert left_of("quince") == []


def test_a_typed_secret_stays_hidden_and_its_mirror_is_cleaned(
    start, new_session, reprieve, tmp_path
):
    ask(new_session(), f"Use {KEY}")
    reprieve("mirror", "add", "Drive", drive := tmp_path / "drive", "--no-encrypt")
    reprieve("mirror", "sync")
    user = start()
    user.controller.pause(True)  # Or the tray would sync by itself.
    user.press("Safety")
    user.press("Erase a secret…")
    user.type(KEY, into="The secret")
    assert CORE not in user.control("The secret").displayText()
    user.key(Key.Key_Return)
    user.sees("The next sync takes it out of the mirror “Drive”")
    user.key(Key.Key_Return)
    dialog = user.dialog()
    said = [label.text() for label in dialog.findChildren(QLabel)]
    assert CORE[:6] not in "".join([*said, user.control("Sessions and files").toPlainText()])
    confirm(user)
    user.sees("not taken out of the mirror “Drive” yet")
    assert traces(CORE, drive)
    user.press("Sync now")
    user.sees("It is out of the mirrors too")
    assert left_of(CORE) == traces(CORE, drive) == []


def test_a_listed_secret_is_erased_and_leaves_the_list(start, new_session):
    new_session().say("The safe", f"Take {KEY}.")
    user = start()
    user.press("Safety")
    for text in ("1 likely secret", "Anthropic key sk-ant-••••••••5Ys0", "In “The safe”"):
        user.sees(text)
    user.press("Erase…")
    erase_and_close(user, "Erased a secret")
    user.sees("Nothing in the archive looks like a key")
    assert left_of(CORE) == []


def test_an_unencrypted_mirror_mentions_them(start, new_session):
    new_session().say("The safe", f"Take {KEY}.")
    user = start()
    user.press("Safety")
    user.press("Add a folder…")
    user.pick("Encryption key", "Do not encrypt")
    user.sees("The archive holds 1 likely secret", user.dialog())


@pytest.mark.parametrize("answer", ["Erase again…", "Archive it again"])
def test_an_erased_session_that_is_back_is_answered(start, new_session, reprieve, notices, answer):
    heron = new_session().say("The heron")
    content = heron.path.read_bytes()
    reprieve("erase", heron.id, "--yes")
    heron.path.write_bytes(content)
    user = start()
    (notice,) = user.until(lambda: notices)
    assert list(notice.buttons) == ["Erase again…", "Archive it again"]
    user.press(answer)
    if answer == "Erase again…":
        erase_and_close(user, "Erased 1 session")
        assert left_of("heron") == []
    else:
        user.sees("1 session safe")
        assert reprieve.cat(heron.id) == content
    assert user.controller.health.level is api.Level.SAFE
