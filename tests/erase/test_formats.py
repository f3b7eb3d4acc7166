"""An erase raises the formats, so that no earlier release undoes it."""

import pytest

from reprieve.actions import move
from tests.archive import plain_reader
from tests.archive.handling import archived, root, snapshot
from tests.support import samples
from tests.support.traces import KEY, traces


@pytest.mark.slow
def test_the_first_release_works_until_an_erase_and_then_refuses(machine, drive, first_release):
    one, old = machine(drive, "--no-encrypt"), machine()
    one.session_in().say(KEY)
    one.sync()
    one("erase", "--text", stdin=KEY)
    first_release("verify")
    old.enter()
    first_release("mirror", "add", "main", drive, "--no-encrypt")
    first_release("mirror", "sync")

    one("erase", "--text", "--yes", stdin=KEY)
    before = one.everything_stored()
    for command in (["archive"], ["verify", "--repair"], ["mirror", "sync"]):
        assert "Install a newer Reprieve" in first_release(*command, status=1).stderr
    assert one.everything_stored() == before
    assert (drive / "FORMAT").read_text() == "reprieve-mirror 1\n"
    one.sync()
    old.enter()
    assert "Install a newer Reprieve" in first_release("mirror", "sync", status=1).stderr
    assert traces(KEY, drive) == []


def test_the_first_release_s_archive_can_be_erased_from(reprieve, tmp_path):
    samples.extract("format-1.tar.xz", tmp_path)
    (tmp_path / "archive").rename(root())
    before, (session,) = archived(), reprieve.json("list")
    reprieve("erase", session["id"], "--yes")
    assert archived() == {path: had for path, had in before.items() if session["id"] not in path}
    assert plain_reader.marks(root()) == {}
    assert reprieve.json("verify")["damaged"] == []


def test_the_frozen_archive_of_format_2_opens_whole_and_keeps_its_erasures(reprieve, own, tmp_path):
    samples.extract("format-2.tar.xz", tmp_path)
    (tmp_path / "archive").rename(root())
    wanted = {path: [content] for path, content in snapshot(tmp_path / "after").items()}
    assert archived() == wanted
    assert reprieve.json("verify")["damaged"] == []
    assert [session["title"] for session in reprieve.json("list")] == ["Frozen"]
    assert traces(KEY, tmp_path / "before")
    assert reprieve.json("import", tmp_path / "before")["files"] == 0
    assert traces(KEY, own) == []


def test_a_move_leaves_behind_what_was_erased_meanwhile(
    new_session, reprieve, tmp_path, monkeypatch
):
    session, copy = new_session().say(KEY), move._copy
    kept = new_session().say("Kept")
    reprieve("archive")
    left = len(move._listing(root()))

    def overtaken(source, target):
        nonlocal left
        copy(source, target)
        if not (left := left - 1):
            reprieve("erase", session.id, "--yes")

    monkeypatch.setattr(move, "_copy", overtaken)
    reprieve("move", tmp_path / "new")
    assert traces(KEY, tmp_path / "new") == []
    assert "old copy" in reprieve("erase", kept.id).stdout
    assert reprieve.json("verify")["damaged"] == []
