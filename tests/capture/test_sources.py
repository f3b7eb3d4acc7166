"""What is captured, what never is, and what happens when a source or the archive misbehaves."""

import json
import os
import shutil
import subprocess

import pytest

from reprieve.archive import frames, prefix
from reprieve.system.command import quote_posix
from tests.archive.handling import (
    archived,
    entries,
    grow,
    noise,
    one_pass,
    own_folder,
    put,
    root,
    snapshot,
    unprivileged,
)
from tests.support.commands import PROGRAM
from tests.support.needs import need_links, need_namespaces
from tests.support.sessions import FakeSession

ORPHAN = "11111111-1111-4111-8111-111111111111"


def test_everything_on_the_list_and_nothing_else(home):
    wanted = [
        f"projects/p/{ORPHAN}/tool-results/orphaned.txt",
        f"file-history/{ORPHAN}/a@v1",
        f"tasks/{ORPHAN}/1.json",
        "projects/p/memory/MEMORY.md",
        "projects/p/unknown.bin",
        "plans/a.md",
        "paste-cache/a.txt",
        "history.jsonl",
        "CLAUDE.md",
    ]
    never = [".credentials.json", "settings.json", "sessions/1.key", "shell-snapshots/a.sh"]
    for path in wanted + never:
        put(path, path.encode())
    before = {path: path.stat().st_mtime_ns for path in home.rglob("*")}
    one_pass()
    assert archived() == {path: [path.encode()] for path in wanted}
    assert {path: path.stat().st_mtime_ns for path in home.rglob("*")} == before


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_all_that_is_kept_is_private(samples, reprieve):
    for command in ("archive", "index", "verify"):
        reprieve(command)
    modes = {(p.is_dir(), p.stat().st_mode & 0o777) for p in own_folder("").rglob("*")}
    assert modes == {(True, 0o700), (False, 0o600)}


def test_only_new_bytes_are_stored(reprieve):
    put("plans/a.md", noise(10_000))
    reprieve("archive")
    grow("plans/a.md", b"more")
    assert reprieve.json("archive")["bytes"] == 4
    assert reprieve.json("archive")["files"] == 0


def test_a_deep_pass_sees_through_an_unchanged_stamp(monkeypatch):
    monkeypatch.setattr(prefix.Stamp, "text", "same")
    monkeypatch.setattr(prefix.Stamp, "changed_within", lambda *_: False)
    put("plans/a.md", b"one")
    one_pass()
    put("plans/a.md", b"two")
    assert (one_pass().files, one_pass(deep=True).files) == (0, 1)


def test_a_folder_named_in_a_shell_is_remembered(tmp_path, reprieve, monkeypatch):
    named, listed = (FakeSession(tmp_path / name).say("Hello") for name in ("named", "listed"))
    reprieve.configure(f"[sources]\nclaude = [{json.dumps(str(listed.config))}]")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(named.config))
    reprieve("archive")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    named.say("More")
    assert reprieve.json("archive")["files"] == 1
    listed.path.unlink()
    assert "CLAUDE_CONFIG_DIR" in reprieve.json("restore", listed.id)["resume_command"]
    assert listed.path.exists()


@pytest.mark.parametrize("depth", range(4), ids=["file", "project", "projects", "root"])
def test_links_are_followed_and_may_be_out_of_reach(depth, new_session, reprieve, tmp_path):
    need_links()
    session = new_session().say("Hello")
    link = [session.path, *session.path.parents][depth]
    link.symlink_to(vault := link.rename(tmp_path / "vault"))
    reprieve("archive")
    assert reprieve.cat(session.id) == session.path.read_bytes()
    vault.rename(tmp_path / "unplugged")
    reprieve("archive")
    assert "out of reach" in reprieve.reasons()
    (tmp_path / "unplugged").rename(vault)
    assert (reprieve.json("archive")["files"], reprieve.state()) == (0, "safe")


def test_no_link_makes_a_loop_or_reaches_a_secret(home):
    need_links()
    folder = put("projects/p/a.md", b"a").parent
    (home / ".ssh").mkdir()
    (home / ".ssh/id").write_bytes(b"key")
    one_pass()
    targets = [folder, folder.parent, home, root(), home / ".ssh", folder / "0"]
    targets += [put(".credentials.json", b"token"), put("shell-snapshots/a.sh", b"token").parent]
    for number, target in enumerate(targets):
        (folder / str(number)).symlink_to(target)
    one_pass()
    assert list(archived()) == ["projects/p/a.md"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_an_unreadable_file_stops_no_other(reprieve):
    locked = put("plans/locked.md", b"locked")
    put("plans/open.md", b"open")
    os.mkfifo(locked.with_name("pipe"))
    locked.chmod(0)
    done = unprivileged("archive")
    assert (done.returncode, "locked.md cannot be read" in done.stderr) == (1, True)
    assert (list(archived()), reprieve.state()) == (["plans/open.md"], "danger")
    locked.chmod(0o600)
    reprieve("archive")
    assert reprieve.state() == "safe"


@pytest.mark.parametrize("change", ["rewrite", "truncate", "grow", "delete"])
def test_a_file_that_changes_while_it_is_read_is_never_mixed(change, monkeypatch):
    monkeypatch.setattr(frames, "MOST_CONTENT", 100)
    old, pack = noise(450), frames.pack
    new = {"rewrite": noise(450, 1), "truncate": old[:150], "grow": old + b"!"}.get(change, old)
    file = put("plans/a.md", old)

    def meddle(content, offset):
        if offset == 100 and file.exists() and file.read_bytes() == old:
            file.unlink() if change == "delete" else file.write_bytes(new)
        return pack(content, offset)

    monkeypatch.setattr(frames, "pack", meddle)
    assert not one_pass().failures
    one_pass()
    *earlier, last = archived()["plans/a.md"]
    assert last == new
    assert all(old.startswith(version) for version in earlier)


def test_an_unplugged_archive_is_not_an_empty_one(new_session, reprieve, tmp_path):
    session = new_session().say("One")
    reprieve("archive")
    away = root().rename(tmp_path / "away")
    root().mkdir()
    session.say("Two")
    assert "missing" in reprieve("archive", status=1).stderr
    assert (snapshot(root()), reprieve.state()) == ({}, "danger")
    root().rmdir()
    away.rename(root())
    reprieve("archive")
    assert (reprieve.cat(session.id), reprieve.state()) == (session.path.read_bytes(), "safe")


def test_a_disk_that_is_really_full(tmp_path):
    put("plans/small.md", b"small")
    put("plans/large.md", noise(3 * 10**6))
    script = """
        reprieve() { %s "$@"; }
        mount -t tmpfs -o size=2m tmpfs "$REPRIEVE_HOME"
        reprieve archive || reprieve status
        mount -o remount,size=20m "$REPRIEVE_HOME"
        reprieve archive && reprieve verify && reprieve status
    """ % " ".join(map(quote_posix, PROGRAM))  # noqa: UP031
    done = subprocess.run([*need_namespaces(), "sh", "-c", script], capture_output=True, text=True)
    full, _, later = done.stdout.partition("Checked 2 files (3.0 MB): all is sound")
    assert "Danger" in full
    assert "is full" in done.stderr
    assert "Safe" in later


@pytest.mark.parametrize("content", [None, b"", b"not a database" * 999])
def test_the_catalog_rebuilds_itself(content, samples, reprieve):
    reprieve("archive")
    reprieve("title", "8286", "Mine")
    shutil.rmtree(samples)
    before, catalog = reprieve.json("list"), own_folder("cache/catalog.sqlite")
    catalog.unlink() if content is None else catalog.write_bytes(content)
    count = len(entries())
    assert reprieve.json("list") == before
    assert len(entries()) == count
