"""Memory files: what is captured, their history, and checkpoints."""

import os
from pathlib import Path

import pytest

from reprieve.actions import own_memory
from tests.archive.handling import one_pass
from tests.support.needs import need_links
from tests.support.resuming import spoken
from tests.support.sessions import backdate


def write(path, text="text"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


@pytest.fixture
def archived(reprieve, home):
    def names():
        one_pass()
        listed = reprieve.json("memory", "list")
        return {Path(file["path"]).relative_to(home).as_posix() for file in listed}

    return names


@pytest.fixture
def notes(home):
    path = write(home / ".claude/CLAUDE.md", "Be brief.\n")
    backdate(path, 3)
    one_pass()
    return path


def test_what_is_captured(new_session, home, archived):
    new_session(home / "work/app").say("Hello")
    wanted = """.claude/CLAUDE.md .claude/rules/a.md .claude/agents/a.md .claude/skills/a/run.py
        .claude/commands/a.md .claude/agent-memory/a/b.md .claude/projects/a/memory/MEMORY.md
        work/CLAUDE.md work/app/CLAUDE.local.md work/app/.claude/rules/a.md
        work/app/.claude/agent-memory-local/a/b.md profile.md work/app/docs/deeper.md"""
    unwanted = """.claude/skills/a/.git/config .claude/skills/a/node_modules/a.js .ssh/id_rsa
        .claude/skills/a/.env work/app/.claude/settings.local.json work/app/main.py
        work/quoted.md"""
    for name in f"{wanted} {unwanted} work/app/CLAUDE.md".split():
        write(home / name)
    imports = "\ufeff@~/profile.md, @~/.ssh/id_rsa\r\n`@../quoted.md` @.claude/settings.local.json"
    write(home / "work/app/CLAUDE.md", imports)
    write(home / "profile.md", "See @work/app/docs/deeper.md and @profile.md")
    assert archived() == {*wanted.split(), "work/app/CLAUDE.md"}


def test_a_folder_of_ones_own_is_followed_into_a_vault(reprieve, home, archived):
    need_links()
    for name in ("journal/day.txt", "journal/server.pem", "journal/.git/HEAD", "vault/old.txt"):
        write(home / name)
    (home / "journal/earlier").symlink_to(home / "vault")
    assert reprieve.json("memory", "add", home / "journal")["files"] == 2
    assert archived() == {"journal/day.txt", "journal/earlier/old.txt"}
    (home / "journal").rename(home / "unplugged")
    assert "2 memory files were deleted" in reprieve.reasons()
    reprieve("memory", "add", home / "journal", "--remove")
    assert (reprieve.state(), len(archived())) == ("safe", 2)


def test_what_cannot_be_added(reprieve, home, monkeypatch):
    for path in (home, home / "absent", write(home / ".ssh/config"), write(home / ".claude.json")):
        reprieve("memory", "add", path, status=1)
    monkeypatch.setattr(own_memory, "HUGE", 3)
    assert "--yes" in reprieve("memory", "add", write(home / "big/a").parent, status=1).stderr
    assert reprieve.json("memory", "add", home / "big", "--yes")["files"] == 1


def test_growth_and_rewrites_are_versions(notes, reprieve):
    for text in ("Be brief.\nBe kind.\n", "Ramble.\nBe kind.\n"):
        write(notes, text)
        one_pass()
    assert [v["bytes"] for v in reprieve.json("memory", "history", notes)] == [10, 19, 17]
    assert reprieve.json("memory", "diff", "CLAUDE.md")["lines"][3:5] == ["-Be brief.", "+Ramble."]
    assert reprieve.json("memory", "diff", notes, 1, 2)["lines"][-1] == "+Be kind."
    assert "no version 4" in reprieve("memory", "diff", notes, 4, status=1).stderr


def test_a_restore_archives_what_it_replaces_and_goes_through_a_link(notes, reprieve, home):
    need_links()
    notes.unlink()
    notes.symlink_to(target := write(home / "vault/notes.md", "Never archived"))
    reprieve("memory", "restore", notes, "--version", 1)
    assert (notes.is_symlink(), target.read_text()) == (True, "Be brief.\n")
    reprieve("memory", "restore", notes, "--version", 2, "--to", home / "other.md")
    assert (home / "other.md").read_text() == "Never archived"
    reprieve("memory", "restore", notes, "--version", 1, "--to", home / "other.md", status=1)


def test_a_file_that_is_no_longer_captured_is_not_overwritten(reprieve, home):
    reprieve("memory", "add", path := write(home / "profile.md", "Old"))
    reprieve("memory", "add", path, "--remove")
    write(path, "New")
    assert "would be lost" in reprieve("memory", "restore", path, status=1).stderr
    path.unlink()
    reprieve("memory", "restore", path)
    assert path.read_text() == "Old"


def test_memory_as_it_was_at_a_session(notes, new_session, reprieve, home):
    session = new_session().say("Yesterday")
    write(notes, "Today")
    write(home / ".claude/rules/new.md")
    one_pass()
    (then,) = reprieve.json("memory", "list", "--at", session.id)
    assert (then["version"], then["versions"]) == (1, 2)


def test_a_checkpoint_brings_back_files_and_the_conversation(notes, new_session, reprieve, home):
    gone, kept = (write(home / f".claude/rules/{name}.md") for name in ("gone", "kept"))
    one_pass()
    gone.unlink()
    session = new_session().say("Before", "Yes")
    reprieve("memory", "checkpoint", "Good day", session.id)
    assert "already" in reprieve("memory", "checkpoint", "good day", session.id, status=1).stderr
    session.say("After")
    write(notes, "Be brief.\nAnd wrong.")
    kept.unlink()
    newer = write(home / ".claude/rules/newer.md")

    preview = reprieve.json("memory", "restore", "--checkpoint", "good day")
    assert (preview["files"], preview["newer"]) == ([str(notes), str(kept)], [str(newer)])
    assert not kept.exists()
    done = reprieve.json("memory", "restore", "--checkpoint", "good day", "--yes")
    assert spoken(Path(done["path"])) == ["Before", "Yes"]
    assert (notes.read_text(), sorted(os.listdir(kept.parent))) == (
        "Be brief.\n",
        ["kept.md", "newer.md"],
    )


def test_a_file_that_is_no_longer_captured_is_no_part_of_a_checkpoint(reprieve, home, new_session):
    reprieve("memory", "add", path := write(home / "profile.md"))
    reprieve("memory", "checkpoint", "Then", new_session().say("Hello").id)
    reprieve("memory", "add", path, "--remove")
    assert "(no longer archived)" in reprieve("memory", "list").stdout
    assert reprieve.json("memory", "restore", "--checkpoint", "Then")["files"] == []


def test_a_diff_ends_with_what_the_file_holds_now(notes, reprieve):
    assert "only one version" in reprieve("memory", "diff", notes, status=1).stderr
    write(notes, "Edited")
    assert reprieve.json("memory", "diff", notes)["lines"][-1] == "+Edited"
