"""Erasing sessions, projects and memory files on one computer."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import uuid

import pytest

from reprieve import api
from reprieve.actions.erase import live
from reprieve.catalog.search import index
from reprieve.errors import DamageError
from reprieve.workspace import perform
from tests.archive import plain_reader
from tests.archive.handling import entries, flip, forget, one_pass, put, root, snapshot, stored
from tests.erase.prompts import ask
from tests.support import others
from tests.support.needs import need_links
from tests.support.samples import CLEARED, FORK, FULL
from tests.support.sessions import backdate, lines, write_json
from tests.support.traces import traces

WORD = "quinceblossom"


@pytest.fixture
def two(new_session, reprieve):
    """One session to erase, with all that a session can have, and one to keep."""
    gone, kept = new_session(), new_session()
    for turn in range(3):
        ask(gone, f"{WORD} {turn}")
        ask(kept, f"marmalade {turn}")
        reprieve("archive")
    ask(gone, "[Pasted text #1]", **{"1": {"contentHash": "0123abcd"}})
    put("paste-cache/0123abcd.txt", f"pasted {WORD}".encode())
    for name in ("tool-results/a.txt", "file-history/{id}/b@v1", "todos/{id}-agent.json"):
        gone.side_file(name, f"side {WORD}".encode())
        kept.side_file(name, b"side marmalade")
    reprieve("archive")
    gone.path.write_bytes(gone.path.read_bytes().partition(b"\n")[2])
    reprieve("archive")
    reprieve("title", gone.id, f"Titled {WORD}")
    reprieve("label", gone.id, WORD)
    reprieve("label", kept.id, "jam")
    reprieve("keep", gone.id)
    reprieve("rescue", gone.id)
    assert reprieve.json("search", WORD)
    return gone, kept


def test_a_session_leaves_no_trace_and_takes_nothing_else(two, reprieve, own, home):
    gone, kept = two
    before, others_files = reprieve.session(kept.id), traces("marmalade", home)
    assert {path.name for path in traces(WORD, own)} >= {"search.sqlite", "catalog.sqlite"}
    done = reprieve.json("erase", gone.id[:8], "--yes")
    assert done["erased"]
    assert done["versions"] == 6
    assert done["history_entries"] == 4
    assert traces(WORD, own, home) == traces(gone.id, own, home) == []
    assert traces("marmalade", home) == others_files
    assert reprieve.json("list") == [before]
    assert reprieve.cat(kept.id) == kept.path.read_bytes()
    assert reprieve.json("lost") == []
    assert reprieve.json("search", "marmalade")
    assert reprieve.json("verify")["damaged"] == []
    assert reprieve.json("archive")["files"] == 0
    assert reprieve.state() == "safe"
    assert traces(WORD, own, home) == []


def test_the_ledger_says_when_but_not_what(two, reprieve):
    hashes = {e["sha256"] for e in entries("frame") if two[0].id in e["path"]}
    hashes |= {e["sha256"] for e in entries("frame") if e["path"] == "history.jsonl"}
    reprieve("erase", two[0].id, "--yes")
    (erase,) = entries("erase")
    assert erase["time"]
    assert [sha for sha in hashes if traces(sha, root().parent)] == []
    assert "Erased 1 session." in reprieve("activity").stdout


def test_the_prompt_history_stays_valid_and_goes_on_growing(two, reprieve, home):
    gone, kept = two
    reprieve("erase", gone.id, "--yes")
    ask(kept, "afterwards")
    reprieve("archive")
    history = (home / ".claude/history.jsonl").read_bytes()
    typed = [json.loads(line)["display"] for line in history.splitlines()]
    assert typed == ["marmalade 0", "marmalade 1", "marmalade 2", "afterwards"]
    assert plain_reader.versions(root())["history.jsonl"] == [history]


@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_a_preview_changes_nothing(two, as_json, reprieve, home):
    before = snapshot(root()), snapshot(home)
    shown = reprieve("erase", two[0].id, *as_json).stdout
    assert f"{two[0].id}.jsonl" in shown
    assert (snapshot(root()), snapshot(home)) == before
    if as_json:
        done = reprieve.json("erase", two[0].id, "--yes")
        assert json.loads(shown) == done | {"erased": False}


def test_a_wrong_id_stops_the_whole_erase(two, reprieve):
    assert "No session" in reprieve("erase", two[0].id, "nonesuch", "--yes", status=1).stderr
    assert len(reprieve.json("list")) == 2


@pytest.mark.parametrize("blank", ["", " "])
@pytest.mark.parametrize("option", [[], ["--project"], ["--memory"]])
def test_an_empty_name_names_nothing(two, option, blank, reprieve, home, monkeypatch):
    monkeypatch.chdir(home)
    put("CLAUDE.md", b"Rules")
    reprieve("archive")
    reprieve("erase", *option, blank, "--yes", status=1)
    assert (root() / "FORMAT").read_text() == "reprieve-archive 1\n"


def test_a_held_state_and_what_a_repair_set_aside_go_too(new_session, reprieve, own):
    gone, kept = new_session().say(WORD * 3), new_session().say("marmalade")
    reprieve("archive")
    for session in (gone, kept):
        flip(stored(session.id), -1)
    reprieve("verify", "--repair")
    for turn in range(2):
        gone.path.unlink()
        gone.say(f"{WORD} {turn}")
        one_pass(background=True)
    assert traces(WORD, own / "state/held")
    assert reprieve.json("erase", gone.id, "--yes")["set_aside"] == 1
    assert traces(WORD, own) == []
    assert [kept.id in path.name for path in root().glob("*/aside/*")] == [True]


def test_a_damaged_or_missing_file_can_be_erased_and_the_alarm_ends(two, reprieve):
    stored(f"{two[0].id}.jsonl").unlink()
    reprieve("verify", status=1)
    reprieve("erase", two[0].id, "--yes")
    assert reprieve.state() == "safe"


def test_a_damaged_ledger_line_that_holds_a_title_goes(two, reprieve, own):
    (month,) = root().glob("*/ledger/*")
    month.write_bytes(month.read_bytes().replace(b"Titled", b"Tilted"))
    reprieve("verify", "--repair")
    reprieve("erase", two[0].id, "--yes")
    assert traces(WORD, own) == []
    assert reprieve.json("verify")["damaged"] == []


def test_a_lost_session_s_prompts_can_be_erased(new_session, reprieve, own, home):
    ask(lost := new_session(), WORD).path.unlink()
    reprieve("archive")
    reprieve("erase", lost.id, "--yes")
    assert traces(WORD, own, home) == reprieve.json("lost") == []


def test_a_session_that_was_never_archived_can_be_erased(new_session, reprieve, own, home):
    session = ask(new_session(), WORD)
    reprieve("list")
    reprieve("erase", session.id, "--yes")
    assert traces(WORD, own, home) == []


def test_a_paste_or_a_plan_that_another_session_has_too_stays(two, reprieve, home):
    gone, kept = two
    ask(kept, "[Pasted text #1]", **{"1": {"contentHash": "0123abcd"}})
    for session, plans in ((gone, ["own", "shared"]), (kept, ["shared"])):
        for plan in plans:
            session.write("user", {"type": "text", "text": "Plan"}, slug=plan)
            put(f"plans/{plan}.md", b"A plan")
    reprieve("archive")
    reprieve("erase", gone.id, "--yes")
    for files in (plain_reader.versions(root()), snapshot(home / ".claude")):
        loose = {path for path in files if path.startswith(("plans", "paste"))}
        assert loose == {"paste-cache/0123abcd.txt", "plans/shared.md"}


def test_a_stray_link_is_not_followed(new_session, reprieve, tmp_path):
    session = new_session().say("Hello")
    (notes := tmp_path / "notes").mkdir()
    (notes / "mine.md").write_text("Mine")
    session.side_file("tool-results/a.txt").with_name("notes").symlink_to(notes)
    reprieve("archive")
    reprieve("erase", session.id, "--yes")
    assert (notes / "mine.md").read_text() == "Mine"


def test_copies_are_named_and_go_only_if_asked(samples, reprieve):
    lean = reprieve.json("lean", FULL)["id"]
    second = reprieve.json("lean", lean)["id"]
    assert {copy["id"] for copy in reprieve.json("erase", FULL)["copies"]} == {FORK, lean, second}
    assert [copy["id"] for copy in reprieve.json("erase", lean)["copies"]] == [second]
    assert reprieve.json("erase", FORK)["copies"] == []
    assert "--copies" in reprieve("erase", FULL).stdout
    reprieve("erase", FULL, "--copies", "--yes")
    assert [session["id"] for session in reprieve.json("list")] == [CLEARED]


def test_a_session_that_begins_the_same_is_named_but_never_taken_for_a_copy(new_session, reprieve):
    original = new_session().say("Hello")
    fork = new_session().append(original.path.read_bytes()).say("Another way")
    done = reprieve.json("erase", fork.id, "--copies", "--yes")
    assert [session["id"] for session in done["alike"]] == [original.id]
    assert original.path.exists()


def test_activity_keeps_what_it_said_of_other_sessions(two, reprieve, own):
    reprieve("rescue", two[1].id)
    reprieve("title", two[0].id, "")
    reprieve("erase", two[0].id, "--yes")
    assert traces(WORD, own) == []
    assert "marmalade" in reprieve("activity").stdout


@pytest.mark.usefixtures("other_samples")
def test_a_session_that_a_fork_builds_on_goes_only_with_the_fork(reprieve):
    reprieve("archive")
    named = {s["id"]: reprieve.json("erase", s["id"]) for s in reprieve.json("list")}
    (parent,) = (id for id, plan in named.items() if plan["problems"])
    (fork,) = (copy["id"] for copy in named[parent]["copies"])
    assert fork.startswith(others.FORK)
    assert "would lose it" in reprieve("erase", parent, "--yes", status=1).stderr
    reprieve("erase", parent, "--copies", "--yes")
    assert {parent, fork}.isdisjoint(s["id"] for s in reprieve.json("list"))


@pytest.mark.usefixtures("other_samples", "samples")
def test_each_real_session_goes_whole_and_leaves_the_others_exact(reprieve, own, home):
    reprieve("archive")
    left = {session["id"]: reprieve.cat(session["id"]) for session in reprieve.json("list")}
    while left:
        done = reprieve.json("erase", max(left), "--copies", "--yes")
        for session in done["sessions"]:
            del left[session["id"]]
        assert {s["id"]: reprieve.cat(s["id"]) for s in reprieve.json("list")} == left
    assert reprieve.json("lost") == []
    assert [
        path for path in plain_reader.versions(root()) if "chats" in path or "rollout" in path
    ] == []
    for listed in home.glob(".gemini/tmp/*/logs.json"):
        assert json.loads(listed.read_bytes()) == []
    assert reprieve.state() == "safe"


class TestWhileTheClientIsAtWork:
    def refused(self, reprieve, session):
        assert "Quit it there first" in reprieve("erase", session.id).stdout
        assert "Quit it there first" in reprieve("erase", session.id, "--yes", status=1).stderr
        assert session.path.exists()

    def test_its_own_note_says_so_only_while_it_runs(self, two, reprieve, home):
        with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as client:
            note = {"pid": client.pid, "sessionId": two[0].id}
            write_json(home / f".claude/sessions/{client.pid}.json", note)
            self.refused(reprieve, two[0])
            client.communicate(b"\n")
        reprieve("erase", two[0].id, "--yes")

    def test_a_note_from_before_a_restart_does_not_count(self, two, reprieve, home):
        note = {"pid": os.getpid(), "sessionId": two[0].id}
        backdate(write_json(home / ".claude/sessions/1.json", note), 1)
        reprieve("erase", two[0].id, "--yes")

    @pytest.mark.skipif(sys.platform == "win32", reason="Windows is not asked for open files")
    def test_it_has_the_file_open(self, two, reprieve):
        with two[0].path.open("ab") as held:
            command = [sys.executable, "-c", "input()"]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=held) as client:
                self.refused(reprieve, two[0])
                client.communicate(b"\n")

    def test_it_goes_on_writing(self, two, reprieve, monkeypatch):
        monkeypatch.setattr(live.time, "sleep", lambda seconds: two[0].say("More"))
        self.refused(reprieve, two[0])


class TestItStaysGone:
    def test_files_that_come_back_are_named_and_not_archived(
        self, two, reprieve, own, home, tmp_path
    ):
        shutil.copytree(home / ".claude", tmp_path / "backup")
        reprieve("erase", two[0].id, "--yes")
        shutil.copytree(tmp_path / "backup", home / ".claude", dirs_exist_ok=True)
        forget("cache", "state")
        for command in (["archive"], ["verify", "--repair"], ["index"]):
            reprieve(*command)
        assert "An erased session is in its client again" in reprieve.reasons()
        assert traces(WORD, own) == []
        reprieve("erase", two[0].id, "--yes")
        assert reprieve.state() == "safe"
        assert traces(WORD, own, home) == []

    def test_it_is_archived_again_if_the_user_asks(self, two, reprieve):
        gone = two[0]
        reprieve("erase", gone.id, "--yes")
        gone.say("A new start")
        assert "all of the id" in reprieve("erase", "--allow", gone.id[:8], status=1).stderr
        reprieve("erase", "--allow", gone.id)
        reprieve("archive")
        assert reprieve.cat(gone.id) == gone.path.read_bytes()
        assert reprieve.state() == "safe"

    def test_losing_the_format_file_does_not_lower_it(self, two, reprieve):
        reprieve("erase", two[0].id, "--yes")
        (root() / "FORMAT").unlink()
        reprieve("archive", "--start-new")
        assert (root() / "FORMAT").read_text() == "reprieve-archive 2\n"

    def test_caches_that_a_tray_has_open_keep_nothing_in_logs_or_free_pages(
        self, request, reprieve, own, monkeypatch
    ):
        def as_on_other_systems(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.execute("PRAGMA secure_delete = OFF")
            return connection

        def erase(workspace):
            gone, _ = request.getfixturevalue("two")
            reprieve("erase", gone.id, "--yes")
            return traces(WORD, own) + traces(gone.id, own)

        connect = sqlite3.connect
        monkeypatch.setattr(sqlite3, "connect", as_on_other_systems)
        with index.opened(own / "cache"):
            assert perform(erase) == []
        assert reprieve.json("search", "marmalade")

    def test_a_look_that_began_before_stores_nothing_and_raises_no_alarm(self, two, reprieve, own):
        def overtaken(workspace):
            session = api.find_session(workspace, two[0].id)
            chunks = api.archived_bytes(workspace, session, None)
            reprieve("erase", two[0].id, "--yes")
            with pytest.raises(DamageError):
                list(chunks)

        perform(overtaken)
        assert reprieve.state() == "safe"

    def test_a_file_that_cannot_be_deleted_shows_until_it_is(
        self, two, reprieve, own, home, monkeypatch
    ):
        def refuse(file):
            raise PermissionError(13, "Permission denied")

        with monkeypatch.context() as patch:
            patch.setattr(live, "delete", refuse)
            assert "Permission denied" in reprieve("erase", two[0].id, "--yes", status=1).stderr
            two[1].say("Archiving goes on")
            reprieve("archive")
            assert "An erase is not finished" in reprieve.reasons()
            assert reprieve.cat(two[1].id) == two[1].path.read_bytes()
            assert traces(WORD, own) == []
        reprieve("archive")
        assert (reprieve.state(), traces(WORD, home)) == ("safe", [])


class TestMemoryAndProjects:
    @pytest.fixture
    def project(self, new_session, reprieve, tmp_path):
        (folder := tmp_path / "app").mkdir()
        session = ask(new_session(folder), WORD)
        ask(new_session(folder), WORD)
        ask(new_session(folder / "inner"), "marmalade")
        (folder / "inner").mkdir()
        (folder / "inner/CLAUDE.md").write_text("Its own rules")
        (folder / "CLAUDE.md").write_text(f"Rules of {WORD}")
        put(f"projects/{session.path.parent.name}/memory/MEMORY.md", f"Notes on {WORD}".encode())
        put("CLAUDE.md", b"Rules for all")
        reprieve("archive")
        return folder

    def test_a_project_goes_with_its_memory_but_the_user_s_files_stay(
        self, project, reprieve, own, home
    ):
        done = reprieve.json("erase", "--project", project, "--yes")
        assert (len(done["sessions"]), len(done["memory_files"])) == (2, 2)
        assert done["files_to_edit"] == [str(project / "CLAUDE.md")]
        (project / "CLAUDE.md").write_text(f"More rules of {WORD}")
        reprieve("archive")
        assert traces(WORD, own, home) == []
        assert [session["title"] for session in reprieve.json("list")] == ["marmalade"]
        assert len(reprieve.json("memory", "list")) == 2
        assert reprieve.state() == "safe"

    def test_the_user_s_own_file_is_archived_again_once_it_is_added(self, project, reprieve):
        reprieve("erase", "--memory", project / "CLAUDE.md", "--yes")
        assert "You erased it" in reprieve("status").stdout
        reprieve("memory", "add", project / "CLAUDE.md")
        reprieve("archive")
        assert len(reprieve.json("memory", "list")) == 4

    def test_a_new_file_in_an_erased_one_s_place_is_archived(self, project, reprieve, home):
        reprieve("erase", "--memory", home / ".claude/CLAUDE.md", "--yes")
        assert not (home / ".claude/CLAUDE.md").exists()
        assert reprieve.state() == "safe"
        put("CLAUDE.md", b"New rules")
        reprieve("archive")
        assert plain_reader.versions(root())["CLAUDE.md"] == [b"New rules"]


@pytest.mark.usefixtures("other_samples")
def test_a_session_that_only_says_the_same_word_is_no_copy(reprieve, home):
    """Codex CLI's messages have no ids, and are known by their words."""
    folder = next(home.glob(".codex/sessions/*/*/*"))
    ids = [str(uuid.uuid4()) for _ in range(3)]
    for id, prompts in zip(ids, (["Hi", "Go on"], ["Go on"], ["Hi"]), strict=True):
        records = [{"type": "session_meta", "payload": {"id": id, "cwd": "/projects/app"}}]
        for prompt in prompts:
            for role, kind, text in (("user", "input", prompt), ("assistant", "output", id)):
                content = [{"type": f"{kind}_text", "text": text}]
                message = {"type": "message", "role": role, "content": content}
                records.append({"type": "response_item", "payload": message})
        (folder / f"rollout-2026-01-01T00-00-00-{id}.jsonl").write_bytes(lines(*records))
    shown = reprieve.json("erase", ids[0], "--copies")
    assert [session["id"] for session in shown["sessions"] + shown["alike"]] == ids[:1]


def test_a_restored_copy_that_was_erased_does_not_lend_its_id_to_the_next(new_session, reprieve):
    session = new_session().say("First")
    reprieve("archive")
    session.path.unlink()
    session.say("Second")
    reprieve("archive")
    erased = reprieve.json("restore", session.id, "--version", 1)["id"]
    reprieve("erase", erased, "--yes")
    again = reprieve.json("restore", session.id, "--version", 1)["id"]
    assert reprieve.session(again)["archived"]


def test_a_second_erase_does_not_forget_what_the_first_covered(two, reprieve, own, home, tmp_path):
    gone, content = two[0], two[0].path.read_bytes()
    backup = shutil.copytree(home, tmp_path / "backup")
    reprieve("erase", gone.id, "--yes")
    gone.path.write_bytes(content)
    reprieve("erase", gone.id, "--yes")
    reprieve("import", backup)
    assert traces(WORD, own) == []


def test_a_file_manager_s_notes_do_not_keep_a_folder_s_name(two, reprieve, own):
    for folder in [path for path in root().glob("*/files/**") if path.is_dir()]:
        (folder / ".DS_Store").write_text(" ".join(os.listdir(folder)))
    reprieve("erase", two[0].id, "--yes")
    assert traces(two[0].id, own) == list(root().rglob(f"*{two[0].id}*")) == []


def test_the_archive_in_use_is_never_called_an_old_copy(two, reprieve, tmp_path):
    need_links()
    old = root()
    reprieve("move", tmp_path / "moved")
    shutil.rmtree(old)
    old.symlink_to(tmp_path / "moved")
    assert "old copy" not in reprieve("erase", two[0].id).stdout


def test_what_is_said_before_a_failed_deletion_is_tried_again_stays(
    new_session, reprieve, monkeypatch
):
    def refuse(file):
        raise PermissionError(13, "It is in use")

    session = new_session().say("Hello")
    with monkeypatch.context() as patch:
        patch.setattr(live, "delete", refuse)
        reprieve("erase", session.id, "--yes", status=1)
    session.say("New work")
    reprieve("archive")
    assert b"New work" in session.path.read_bytes()
    assert "in its client again" in reprieve.reasons()


def test_another_session_s_subagent_of_the_same_name_stays(new_session, reprieve):
    sessions, files = [new_session(project).say("Hello") for project in ("/a", "/b")], []
    for session in sessions:
        files.append(session.path.with_name("agent-a1b2c3d.jsonl"))
        files[-1].write_bytes(lines(session.record("user", "Look") | {"isSidechain": True}))
    reprieve("archive")
    reprieve("erase", sessions[0].id, "--yes")
    assert [file.exists() for file in files] == [False, True]


def test_a_copy_in_another_client_is_named_too(new_session, reprieve, own, home):
    session = new_session().say(WORD)
    carried = reprieve.json("lean", session.id, "--to", "codex")["id"]
    assert [copy["id"] for copy in reprieve.json("erase", session.id)["copies"]] == [carried]
    assert reprieve.json("erase", carried)["copies"] == []
    reprieve("erase", session.id, "--copies", "--yes")
    assert traces(WORD, own, home) == []


def test_an_erase_that_is_stuck_holds_up_no_other(new_session, reprieve, monkeypatch):
    def delete_unless_stuck(file):
        if stuck.id in file.found.path:
            raise PermissionError(13, "It is in use")
        delete(file)

    stuck, other, delete = new_session().say("One"), new_session().say("Two"), live.delete
    monkeypatch.setattr(live, "delete", delete_unless_stuck)
    said = reprieve("erase", stuck.id, "--yes", status=1).stdout
    assert "Deleted from" not in said
    other.path.rename(backup := other.path.with_suffix(".bak"))
    os.link(backup, other.path)
    reprieve("erase", other.id, "--yes")
    backup.rename(other.path)
    reprieve("archive")
    assert other.path.exists()
