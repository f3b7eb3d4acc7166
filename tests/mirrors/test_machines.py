"""A second machine, a new one, and a clone."""

import json
import shutil
from pathlib import Path

import pytest

from reprieve.actions.sync.send import Send
from reprieve.clients.claude.layout import folder_name
from reprieve.mirrors import bundles
from tests.archive.handling import noise, snapshot
from tests.mirrors.machines import git
from tests.support import exports
from tests.support.resuming import spoken


def test_a_new_machine_gets_everything(machine, target, monkeypatch):
    monkeypatch.setattr(bundles, "FULL", 5000)
    old = machine(*target)
    session = old.session_in().append(b"")
    old.sync()
    session.say("The heron").side_file("tool-results/big.txt", noise(9000))
    (old.home / ".claude/CLAUDE.md").write_text("Be brief.")
    old.sync()
    old("title", session.say("Flies at dawn").id, "Mine")
    old.sync()
    assert old.sync()["sent"] == 0

    new = machine(*target)
    new.sync()
    assert new.session(session.id)["title"] == "Mine"
    assert new.json("search", "dawn")[0]["id"] == session.id
    restored = Path(new.json("restore", session.id)["path"])
    assert restored.is_relative_to(new.home)
    assert snapshot(restored.parent) == snapshot(session.path.parent)
    new("archive")
    assert "CLAUDE.md" not in new.reasons(), "another machine's file is no loss here"
    new("memory", "restore", "CLAUDE.md")
    assert (new.home / ".claude/CLAUDE.md").read_text() == "Be brief."
    assert new.json("verify")["damaged"] == []
    assert (new.state(), new.reasons()) == ("safe", "")
    (name,) = (claim.parent.name for claim in old.archive.glob("*/HOST"))
    assert snapshot(new.archive / name / "files") == snapshot(old.archive / name / "files")


def test_a_session_continued_on_both_keeps_both(machine, target):
    one, two = machine(*target), machine(*target)
    here = one.session_in().say("Shared")
    one.sync(), two.sync(), two("restore", here.id)
    there = two.session_in(id=here.id)
    there.leaf = here.leaf
    here.say("On one"), there.say("On two")
    one.sync(), two.sync(), one.sync()
    for each in (one, two):
        assert each.versions(here.id) == {here.path.read_bytes(), there.path.read_bytes()}
        assert each.state() == "safe"
        assert "more elsewhere" in each("list").stdout
    joined = spoken(Path(one.json("restore", here.id, "--join")["path"]))
    assert {"Shared", "On one", "On two"} <= set(joined)


def test_the_same_path_on_two_machines_does_not_echo(machine, drive, tmp_path):
    shared, machines = tmp_path / "same/.claude", [machine(drive), machine(drive)]
    shared.mkdir(parents=True)
    captured = []
    for number, each in [*enumerate(machines)] * 3:
        settings = each.root / "reprieve/settings.toml"
        if not settings.read_text().startswith("sources"):
            settings.write_text(
                f"sources.claude = [{json.dumps(str(shared))}]\n{settings.read_text()}"
            )
        (shared / "history.jsonl").write_text(f"Machine {number}")
        captured.append(each.json("archive")["files"])
        each.sync()
    assert captured == [1, 1, 0, 0, 0, 0]


def test_two_machines_that_push_at_once_both_succeed(machine, remote, monkeypatch):
    one, two = machine(remote, "--git"), machine(remote, "--git")
    ids = {each.session_in().say("Hello").id for each in (one, two)}
    send = Send.run

    def overtaken(sending):
        monkeypatch.setattr(Send, "run", send)
        two.sync()
        one.enter()
        send(sending)

    monkeypatch.setattr(Send, "run", overtaken)
    one.sync()
    (third := machine(remote, "--git")).sync()
    assert {session["id"] for session in third.json("list")} == ids
    changes = git("-C", remote, "log", "--format=", "--name-status", "reprieve-mirror")
    assert {line[0] for line in changes.split("\n") if line} == {"A"}


def test_a_later_mirror_gets_the_history_of_a_machine_that_is_gone(machine, drive, tmp_path, key):
    gone = machine(drive)
    session = gone.session_in().say("Long ago")
    gone.sync()
    heir = machine(drive)
    heir.sync()
    shutil.rmtree(drive)
    heir("mirror", "add", "later", tmp_path / "later", "--key-file", key)
    first, later = heir.json("mirror", "sync", status=1)
    assert first["problems"]
    assert later["problems"] == []
    (last := machine(tmp_path / "later")).sync()
    assert last.cat(session.id) == session.path.read_bytes()


@pytest.mark.parametrize("keeps_identity", [False, True])
def test_a_clone_and_its_original_lose_nothing(keeps_identity, machine, drive):
    original = machine(drive)
    sessions = [original.session_in().say("Before")]
    original.sync()
    clone = machine(clone_of=original, identity=original.identity if keeps_identity else None)
    for each in (original, clone):
        sessions.append(each.session_in().say("After"))
        each("archive")
    for each in (original, clone, original, clone, third := machine(drive)):
        each.sync()
    for each in (original, clone, third):
        assert all(s.path.read_bytes() in each.versions(s.id) for s in sessions)
        assert each.json("verify")["damaged"] == []
        assert each.sync()["sent"] == 0
    writers = [
        {c.parent.name for c in each.archive.glob("*/HOST") if each.identity in c.read_text()}
        for each in (original, clone)
    ]
    assert writers[0].isdisjoint(writers[1])


def test_an_archive_put_back_from_an_old_backup_catches_up(machine, drive, tmp_path):
    only = machine(drive)
    session = only.session_in().say("Early")
    only.sync()
    shutil.copytree(only.root / "reprieve", tmp_path / "backup")
    whole = session.say("Late").path.read_bytes()
    only.sync()
    session.path.unlink()
    shutil.rmtree(only.root / "reprieve")
    (tmp_path / "backup").rename(only.root / "reprieve")
    only.sync()
    assert only.cat(session.id) == whole
    assert only.state() == "safe"


def test_projects_are_mapped_from_windows_and_from_the_old_home(machine, drive):
    old = machine(drive)
    windows, homely = (old.session_in(p).say("Hi") for p in (r"C:\Code\App", old.home / "app"))
    old.sync()
    new = machine()
    for name in ("src/App", "app"):
        (new.home / name).mkdir(parents=True)
    mapping = "--moved", r"c:\code", new.home / "src"
    new("mirror", "add", "main", drive, "--key-file", drive.with_name("key.txt"), *mapping)
    new.sync()
    for session, name in ((windows, "src/App"), (homely, "app")):
        path = Path(new.json("restore", session.id)["path"])
        assert path.parent.name == folder_name(str(new.home / name))


def test_a_project_that_is_left_out_leaves_no_trace(machine, drive, tmp_path, key):
    work = machine(drive, "--leave-out", secret := tmp_path / "employer")
    secret.mkdir()
    (secret / "CLAUDE.md").write_text("Rules")
    hidden, shown = work.session_in(secret / "app").say("Plans"), work.session_in().say("Garden")
    (secret / "app").mkdir()
    hidden.side_file("file-history/{id}/a@v1")
    for name in ("history.jsonl", "paste-cache/a.txt", "CLAUDE.md"):
        (work.home / ".claude" / name).parent.mkdir(exist_ok=True)
        (work.home / ".claude" / name).write_text("{}")
    (hidden.path.parent / "memory").mkdir()
    (hidden.path.parent / "memory/MEMORY.md").write_text("Notes")
    work("archive"), work("title", hidden.id, "employer")
    work.sync()

    other = machine(drive)
    other.sync()
    stored = other.everything_stored()
    assert not any(word.encode() in stored for word in ("employer", hidden.id, "history", "paste"))
    assert [session["id"] for session in other.json("list")] == [shown.id]
    assert len(other.json("memory", "list")) == 1
    assert other.json("verify")["damaged"] == []

    # Bare numbers that were passed on to a full mirror are made good by the machine that can.
    for each in (other, work):
        each("mirror", "add", "full", tmp_path / "full", "--key-file", key)
        each.sync("full")
    other.sync("full")
    assert other.cat(hidden.id) == hidden.path.read_bytes()
    other.sync("main")
    (stranger := machine(drive)).sync()
    assert b"employer" not in stranger.everything_stored()


def test_a_project_is_left_out_under_its_name_on_another_machine(machine, drive, key, tmp_path):
    old = machine(drive)
    places = r"C:\Work\App", old.home / "private/app", "/projects/app"
    *_, public = [old.session_in(place).say("Hi") for place in places]
    old.sync()
    new = machine()
    new("mirror", "add", "main", drive, "--key-file", key, "--moved", r"C:\Work", new.home / "work")
    new.sync()
    leaving = "--leave-out", new.home / "work/app", "--leave-out", new.home / "private"
    new("mirror", "add", "other", tmp_path / "other", "--key-file", key, *leaving)
    new.sync("other")
    (last := machine(tmp_path / "other")).sync()
    assert [session["id"] for session in last.json("list")] == [public.id]


def test_where_one_machine_restored_a_session_does_not_move_it_on_another(machine, drive):
    one, two = machine(drive), machine(drive)
    session = one.session_in().say("Hi")
    one.sync(), two.sync(), two("restore", session.id, "--project", two.home)
    two.sync(), one.sync()
    assert one.session(session.id)["project"] == session.project


def test_a_mirror_that_leaves_a_project_out_is_still_sent_web_chats(machine, drive, tmp_path):
    one, chat = machine(drive, "--leave-out", "/projects/other"), exports.claude_soup()
    one("import", exports.export_of(tmp_path, chat))
    one.sync()
    (new := machine(drive)).sync()
    assert new.cat(chat.id) == one.cat(chat.id)
