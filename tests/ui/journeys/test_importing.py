import shutil

from reprieve.ui.dialogs.importing import ImportDialog
from tests.support.samples import CLEARED, transcript
from tests.support.sessions import FakeSession, write_json


def test_a_backup_is_previewed_imported_and_shown(start, samples, tmp_path):
    shutil.move(transcript(samples, CLEARED), tmp_path)
    other = FakeSession(tmp_path).say("From the old laptop")
    user = start()
    user.press("Safety")
    ImportDialog(user.controller, str(tmp_path), user.window).present()
    user.sees("1 lost session would return\n1 new session")
    assert len(user.controller.survey.lost) == 1
    user.press("Import")
    user.sees("1 lost session came back\n1 new session")
    user.press("Show them")
    user.until(user.table.isVisible)
    assert {session.id for session in user.table.selected()} == {CLEARED, other.id}

    ImportDialog(user.controller, str(tmp_path), user.window).present()
    user.sees("Nothing is new")
    assert not user.dialog().go.isVisible()
    user.press("Close")


def test_memory_files_alone_are_shown_on_their_page(start, tmp_path):
    write_json(tmp_path / "app/CLAUDE.md", "A rule")
    user = start()
    ImportDialog(user.controller, str(tmp_path), user.window).present()
    user.sees("1 memory file with new text")
    user.press("Import")
    user.press("Show them")
    user.until(user.window.memory.isVisible)


def test_an_erased_session_comes_back_only_if_that_is_ticked(
    start, new_session, reprieve, tmp_path
):
    session = new_session().say("Hello")
    shutil.copy(session.path, tmp_path)
    reprieve("erase", session.id, "--yes")
    user = start()
    ImportDialog(user.controller, str(tmp_path), user.window).present()
    user.sees("since you erased them")
    assert not user.dialog().go.isVisible()
    user.press("Bring back what I erased")
    user.sees("1 new session")
    user.press("Import")
    user.press("Show them")
    user.until(lambda: [each.id for each in user.table.selected()] == [session.id])
