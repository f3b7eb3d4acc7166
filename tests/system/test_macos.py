"""Where macOS differs, with its rules switched on here."""

import os
import plistlib
import sys
import threading
from types import SimpleNamespace
from unittest import mock

import pytest

from reprieve.capture.memory_fate import place_of
from reprieve.capture.scan import walk_memory
from reprieve.capture.sources import LiveFile
from reprieve.system import autostart, consent, paths, scheduler
from reprieve.system.walk import Walk
from reprieve.workspace import perform
from tests.support.sessions import write_json


@pytest.mark.parametrize("module", [autostart, scheduler])
def test_a_job_may_download_evicted_files(module):
    assert plistlib.loads(module.launch_agent(["reprieve"]))["MaterializeDatalessFiles"] is True


@pytest.mark.parametrize("spelling", ["CAF\u00c9", "cafe\u0301"])
def test_a_guard_knows_a_folder_by_any_spelling(spelling):
    inside, folder = os.path.join(spelling, "notes"), "Caf\u00e9"
    with mock.patch.object(sys, "platform", "darwin"):
        assert paths.is_within(inside, folder)
    with mock.patch.object(sys, "platform", "linux"):
        assert not paths.is_within(inside, folder)


@pytest.mark.skipif(sys.platform == "win32", reason="it asks a Unix file system")
def test_an_app_in_a_temporary_place_sets_up_no_job(reprieve, tmp_path, monkeypatch):
    (program := tmp_path / "AppTranslocation/Reprieve.app/reprieve").parent.mkdir(parents=True)
    program.touch()
    reprieve("archive")
    with mock.patch.multiple(
        sys, platform="darwin", frozen=True, executable=str(program), create=True
    ):
        assert "drag it to Applications" in reprieve("setup", "autostart", status=1).stderr
        assert not autostart.is_installed()


class Question:
    """Stands for the system's question about Documents."""

    def __init__(self, folder):
        self.answered, self.is_allowed, self._folder = threading.Event(), True, str(folder)
        self._listdir = os.listdir

    def listdir(self, folder):
        if folder == self._folder and not (self.answered.wait() and self.is_allowed):
            raise PermissionError
        return self._listdir(folder)

    def answer(self, is_allowed):
        self.is_allowed = is_allowed
        self.answered.set()
        for thread in consent._questions.values():
            thread.join()


@pytest.fixture
def project(home):
    (folder := home / "Documents/app").mkdir(parents=True)
    (folder / "CLAUDE.md").write_text("Be brief.")
    write_json(folder / ".claude/settings.json", {"cleanupPeriodDays": 20})
    return folder


@pytest.fixture
def ask(project, monkeypatch):
    """Call it to have the system ask from now on."""
    question = Question(project.parent)

    def ask():
        monkeypatch.setattr(consent, "GUARDED", ["Documents"])
        monkeypatch.setattr(consent, "_PATIENCE", 0)
        monkeypatch.setattr(consent, "_questions", {})
        monkeypatch.setattr(os, "listdir", question.listdir)
        return question

    yield ask
    question.answered.set()


def test_sessions_are_archived_while_the_system_asks(ask, project, new_session, reprieve):
    session, question = new_session(project).say("Hello"), ask()
    reprieve("archive")
    assert reprieve.cat(session.id) == session.path.read_bytes()
    assert reprieve.state() == "attention"
    assert "Files and Folders" in reprieve.reasons()
    assert reprieve.json("memory", "list") == []
    question.answer(True)
    reprieve("archive")
    assert reprieve.state() == "safe"
    assert len(reprieve.json("memory", "list")) == 1
    assert reprieve.json("retention")[0]["days"] == 20


def test_a_refusal_is_neither_danger_nor_a_deleted_file(ask, project, new_session, reprieve):
    new_session(project).say("Hello")
    reprieve("archive")
    ask().answer(False)
    (project / "CLAUDE.md").unlink()  # Nothing there can be seen.
    reprieve("archive")
    (reason,) = reprieve.json("status")["reasons"]
    assert "macOS has not let Reprieve read" in reason
    assert reprieve.state() == "attention"


def test_sessions_in_geminis_sandbox_expire_by_its_usual_settings(home, reprieve):
    (sandbox := home / ".cache" / ".gemini").mkdir(parents=True)
    reprieve.configure(f"[sources]\ngemini = ['{sandbox}']")
    (settings := home / ".gemini" / "settings.json").parent.mkdir()
    settings.write_text('{"general": {"sessionRetention": {"enabled": true, "maxAge": "7d"}}}')
    periods = {period["folder"]: period["days"] for period in reprieve.json("retention")}
    assert periods[str(sandbox)] == 7


def test_a_secret_is_known_by_any_spelling(home):
    (folder := home / "skills").mkdir()
    for name in ("OAuth_Creds.json", "SKILL.md"):
        (folder / name).write_text("made up")
    with mock.patch.object(sys, "platform", "darwin"):
        tree = Walk(home, ["skills"], ["oauth_creds.json"], [], lambda path: False).run()
    assert list(tree.by_path) == ["skills/SKILL.md"]


def test_a_memory_file_may_lie_in_an_added_folder_by_another_spelling(home, reprieve):
    (file := home / "notes" / "CLAUDE.md").parent.mkdir()
    file.write_text("Rules")
    reprieve.configure(f"memory = ['{home / 'Notes'}']")
    ((source, tree),) = walk_memory([str(file)], []).items()
    (found,) = tree.files

    def place(workspace):
        with mock.patch.object(paths, "sys", SimpleNamespace(platform="darwin")):
            return place_of(workspace, LiveFile(source, found))

    assert perform(place).added == str(home / "Notes")
