import itertools
import json

import pytest

from tests.support.carrying import entries, speech
from tests.support.sessions import lines, write_json

ID = "0b5f1c1e-6a2d-4f0e-8d53-7c1d2e3f4a5b"
NAME = f"2026-01-05T10-00-00-000Z_{ID}.jsonl"
HEADER = {"type": "session", "version": 3, "id": ID, "cwd": "/srv/shop"}


def said(role, text, **fields):
    message = {"role": role, "content": [{"type": "text", "text": text}]}
    return {"type": "message", "message": message, **fields}


def chained(*records):
    """Each follows the one before, unless it names its parent. Ids count from 1."""
    for number, record in enumerate(records):
        yield {"id": str(number + 1), "parentId": str(number) if number else None} | record


@pytest.fixture
def place(home):
    def write(*records, folder=home / ".pi/agent/sessions/--srv-shop--"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / NAME).write_bytes(lines(HEADER, *chained(*records)))
        return folder / NAME

    return write


def test_a_branch_is_shown_and_found_but_not_copied(place, reprieve):
    left = said("user", "Try the red one"), said("assistant", "Red it is")
    summary = {"type": "branch_summary", "summary": "Red was tried", "parentId": "2"}
    place(said("user", "Pick"), said("assistant", "Which?"), *left, summary, said("user", "Blue"))
    reprieve("archive")
    live = [
        ("user", "Pick"),
        ("assistant", "Which?"),
        ("notice", "Red was tried"),
        ("user", "Blue"),
    ]
    assert entries(reprieve, ID) == live
    assert "Red it is" in reprieve("export", ID).stdout
    assert reprieve.json("search", '"red it is"')
    assert entries(reprieve, reprieve.json("lean", ID)["id"]) == live
    assert not reprieve.session(ID)["stranded_messages"]


def test_a_compaction_forgets_all_before_what_it_kept(place, reprieve):
    compaction = {"type": "compaction", "summary": "In short", "firstKeptEntryId": "3"}
    turns = [said(role, f"{role} {n} " * 99) for n in "12" for role in ("user", "assistant")]
    place(*turns, compaction)
    exported = json.loads(reprieve("export", ID, "--format", "json").stdout)["entries"]
    spoken = (entry for entry in exported if entry["kind"] in ("user", "assistant"))
    assert [bool(entry.get("forgotten")) for entry in spoken] == [True, True, False, False]
    copy = reprieve.json("lean", ID, "--max-tokens", 700)["id"]
    assert ("compaction", "In short") in entries(reprieve, copy)


def test_what_the_client_adds_to_a_prompt_is_not_the_users(place, reprieve):
    skill = '<skill name="bake" location="/s">\nKnead well\n</skill>\n\nA loaf, please'
    shell = {"role": "bashExecution", "command": "ls oven", "output": "tray"}
    extension = {"type": "custom_message", "customType": "timer", "content": "Ding"}
    later = {"type": "whisper", "words": "From a later release"}
    place(said("user", skill), {"type": "message", "message": shell}, extension, later)
    assert entries(reprieve, ID) == [
        ("notice", "Knead well"),
        ("user", "A loaf, please"),
        ("command", "ls oven"),
        ("command", "tray"),
        ("notice", "Ding"),
        ("notice", "From a later release"),
    ]
    assert entries(reprieve, reprieve.json("lean", ID)["id"]) == entries(reprieve, ID)[:4]


def test_a_broken_chain_is_told_of_and_mended(place, reprieve):
    roles = itertools.cycle(["user", "assistant"])
    turns = [said(next(roles), f"Message {n}") for n in range(5)]
    path = place(*turns[:2])
    reprieve("archive")
    place(*turns[:2], turns[2] | {"parentId": "gone"}, *turns[3:])
    reprieve("archive")
    assert reprieve.session(ID)["stranded_messages"] == 2
    copy = reprieve.json("repair", ID)["id"]
    assert not reprieve.session(copy)["stranded_messages"]
    assert speech(reprieve, copy) == speech(reprieve, path)


@pytest.mark.parametrize("by", ["variable", "setting"])
def test_a_folder_for_sessions_alone(place, reprieve, home, monkeypatch, by):
    path = place(said("user", "Hello there"), folder=home / "talks")
    write_json(home / "talks/unrelated.jsonl", {})
    if by == "variable":
        monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(path.parent))
    else:
        write_json(home / ".pi/agent/settings.json", {"sessionDir": "~/talks"})
    assert reprieve.json("archive")["files"] == 1
    path.unlink()
    assert "--session-dir" in reprieve.json("restore", ID)["resume_command"]
    assert path.exists()


def test_a_project_follows_the_home_folder(place, reprieve, home, tmp_path, monkeypatch):
    """The client's folder lies two levels below the home."""
    monkeypatch.setitem(HEADER, "cwd", str(home / "shop"))
    place(said("user", "Hello there"))
    reprieve("archive")
    (project := tmp_path / "new" / "shop").mkdir(parents=True)
    home.rename(tmp_path / "old")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(project.parent))
    reprieve("restore", ID)
    assert reprieve.session(ID)["project"] == str(project)
