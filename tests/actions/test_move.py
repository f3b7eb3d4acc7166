"""`move` takes everything along, and can always be tried again."""

import shutil

import pytest

from reprieve.actions.move import move_archive
from reprieve.system import disk
from reprieve.system.folders import find_folders
from reprieve.workspace import Workspace, perform
from tests.archive.faults import Disk
from tests.archive.handling import put, snapshot, stored, unprivileged
from tests.support.needs import not_on_windows
from tests.support.sessions import FakeSession, write_json


def test_the_archive_moves_whole_and_the_old_one_stays(reprieve, new_session, tmp_path):
    session = new_session().say("Hello")
    reprieve("title", session.id, "Mine")
    reprieve("archive")
    whole, before = session.path.read_bytes(), snapshot(old := find_folders().archive)
    session.path.unlink()
    write_json(tmp_path / "other.json", "The folder is not empty")
    assert reprieve.json("move", tmp_path)["archive"] == str(tmp_path / "Reprieve archive")
    assert snapshot(old) == before
    assert "already an archive" in reprieve("move", old, status=1).stderr
    shutil.rmtree(old)
    reprieve("archive")
    reprieve("verify")
    assert reprieve.cat(session.id) == whole
    assert reprieve.session(session.id)["title"] == "Mine"
    assert reprieve.state() == "safe"


def test_a_file_named_like_one_of_the_archives_own_moves_too(reprieve, tmp_path):
    put("agents/writer.md", b"You write short stories.")
    assert reprieve.json("archive")["files"] == 1
    reprieve("move", tmp_path)
    assert reprieve.json("verify")["damaged"] == []


def test_what_is_captured_during_a_move_comes_along(reprieve, new_session, tmp_path):
    session = new_session().say("Before")
    reprieve("archive")

    def meanwhile(doing, done, total):
        session.say("During")
        reprieve("archive")

    perform(lambda workspace: move_archive(workspace, str(tmp_path)), meanwhile)
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_a_copy_that_reads_back_wrong_is_not_used(reprieve, new_session, tmp_path, monkeypatch):
    new_session().say("Hello")
    reprieve("archive")
    with monkeypatch.context() as patch:
        patch.setattr(disk, "drop_cache", lambda path: path.write_bytes(b"rot"))
        assert "did not read back" in reprieve("move", tmp_path, status=1).stderr
    assert not find_folders().settings.exists()
    assert not (tmp_path / "FORMAT").exists()
    assert reprieve.json("move", tmp_path)["archive"] == str(tmp_path)
    reprieve("verify")


def test_an_import_that_a_move_overtakes_says_so(reprieve, tmp_path, monkeypatch):
    reprieve("archive")
    session = FakeSession(tmp_path / "backup").say("From a backup")
    writing, moves = Workspace.writing, [tmp_path / "new"]

    def overtaken(workspace):
        if moves:
            target = moves.pop()
            perform(lambda other: move_archive(other, str(target)))
        return writing(workspace)

    monkeypatch.setattr(Workspace, "writing", overtaken)
    assert "was moved" in reprieve("import", tmp_path / "backup", status=1).stderr
    assert reprieve.json("import", tmp_path / "backup")["added"] == [session.id]
    shutil.rmtree(find_folders().archive)
    assert reprieve.cat(session.id) == session.path.read_bytes()


def test_a_move_that_could_not_change_the_settings_can_be_tried_again(
    reprieve, new_session, tmp_path
):
    new_session().say("Before")
    reprieve("archive")
    reprieve.configure("not TOML")
    assert "Nothing was changed" in reprieve("move", tmp_path, status=1).stderr
    reprieve.configure("")
    later = new_session().say("Between the attempts")
    reprieve("archive")
    reprieve("move", tmp_path)
    shutil.rmtree(find_folders().archive)
    assert reprieve.cat(later.id) == later.path.read_bytes()
    reprieve("verify")


@not_on_windows("Windows has no such modes")
def test_a_folder_that_cannot_be_read_is_not_left_behind_in_silence(
    reprieve, new_session, tmp_path
):
    new_session().say("Hello")
    reprieve("archive")
    (folder := stored().parent).chmod(0)
    done = unprivileged("move", tmp_path)
    folder.chmod(0o700)
    assert done.returncode == 1
    assert "Permission denied" in done.stderr
    assert not find_folders().settings.exists()


@pytest.mark.parametrize("at", range(-8, 0))
def test_a_move_that_is_killed_near_its_end_can_be_finished(at, reprieve, new_session, home):
    session = new_session().say("Hello")
    reprieve("archive")
    everything = find_folders().data.parent
    reprieve("move", home / "first")
    with Disk(everything).in_use() as rehearsal:
        reprieve("move", home / "second")
    with Disk(everything, "death", len(rehearsal.steps) + at).in_use():
        reprieve("move", home / "third")
    reprieve.attempt("move", home / "third")
    for old in ("first", "second"):
        shutil.rmtree(home / old)
    assert reprieve.cat(session.id) == session.path.read_bytes()
    reprieve("verify")


@pytest.mark.parametrize("has_key", [True, False], ids=["with its key", "without its key"])
def test_a_mirror_is_not_fetched_or_sent_again_after_a_move(
    has_key, reprieve, new_session, tmp_path
):
    new_session().say("Hello")
    reprieve("mirror", "add", "usb", tmp_path / "drive", "--key-file", key := tmp_path / "key")
    reprieve("mirror", "sync")
    if not has_key:
        key.unlink()
    reprieve("move", tmp_path / "new")
    (synced,) = reprieve.json("mirror", "sync", status=0 if has_key else 1)
    assert synced["fetched"] == 0
    assert synced["sent"] == 0
