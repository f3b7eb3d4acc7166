"""Mirrors, hooks and what is not archived, from the window."""

import os

from reprieve.mirrors.keys import Key


def test_a_mirror_is_added_synced_and_removed(start, new_session, home, tmp_path):
    new_session().say("Hello")
    user = start()
    user.click("Safety")
    user.click("Add a folder…")
    dialog = user.dialog()
    dialog.target.setText(str(tmp_path / "absent/drive"))
    dialog.keeping.setCurrentText("In a key file")
    user.click("Add the mirror", dialog)
    user.sees("Connect its drive", dialog)
    dialog.target.setText(str(tmp_path / "drive"))
    user.click("Add the mirror", dialog)
    saving = user.until(lambda: hasattr(user.dialog(), "saved") and user.dialog())
    assert saving.text.text() == Key.read(home / "reprieve-key.txt").secret
    saving.reject()
    assert saving.isVisible()
    saving.saved.setChecked(True)
    user.click("Done", saving)
    user.sees("Synced just now. Nothing is waiting.")
    assert list(tmp_path.glob("drive/*/*.tar.age"))
    user.click("Remove…")
    user.click("Remove", user.dialog())
    user.until(lambda: not user.controller.report.mirrors)


def test_the_tray_syncs_unasked(start, new_session, reprieve, tmp_path):
    new_session().say("Hello")
    reprieve("mirror", "add", "main", tmp_path / "drive", "--no-encrypt")
    start().until(lambda: list(tmp_path.glob("drive/*/*.tar")))


def test_hooks_are_switched_on_and_off(start, new_session):
    settings = new_session().say("Hello").config / "settings.json"
    user = start()
    for wanted in (True, False):
        user.window.safety.switches["hooks"].click()
        user.until(lambda wanted=wanted: bool(user.controller.report.jobs) == wanted)
        assert ("SessionEnd" in settings.read_text()) == wanted


def test_what_is_passed_over_is_listed_with_its_reason(start, new_session):
    skills = new_session().say("Hello").config / "skills"
    user = start()
    user.click("Safety")
    user.sees("Nothing among your sessions and memory files is passed over")
    skills.mkdir()
    os.mkfifo(skills / "<b>pipe.md")
    user.controller.archive_now()
    user.sees("passes over 1 place")
    reason, place = user.window.safety.passed_over.text.toPlainText().splitlines()
    assert reason == "It is a device, a pipe or a socket."
    assert place.strip() == "~/.claude/skills/<b>pipe.md"
