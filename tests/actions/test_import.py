import gzip
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
import zstandard

from reprieve.system.folders import find_folders
from tests.archive.handling import unprivileged
from tests.support import others, samples
from tests.support.needs import need_programs, not_on_windows
from tests.support.sessions import FakeSession, backdate, lines, write_json

SESSIONS = 13


@pytest.fixture
def old_home(tmp_path):
    folder = tmp_path / "backup/2026-01-01/Data/Users/me"
    samples.unpack(folder)
    others.unpack_samples(folder)
    for name in (".claude/CLAUDE.md", "projects/app/CLAUDE.md", "projects/app/data.jsonl"):
        write_json(folder / name, {"note": name})
    for name in (".claude/.credentials.json", ".codex/auth.json", "projects/app/.env"):
        write_json(folder / name, "hunter2")
    return folder


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def imported(reprieve, backup, status=0):
    """Import it, and see that the preview, which writes only in the cache, had said the same."""
    folders = find_folders()

    def written():
        return {p: c for p, c in contents(folders.data).items() if p.parts[0] != folders.cache.name}

    before = written()
    preview = reprieve.json("import", backup, "--dry-run", status=status)
    assert written() == before
    assert not (folders.cache / ".importing").exists()
    assert (preview["sessions"], preview["files"]) == (0, 0)
    done = reprieve.json("import", backup, status=status)
    assert preview["new"] == done["new"]
    assert preview["new"]["added"] == done["added"]
    assert preview["notes"] == done["notes"]
    assert bool(preview["new"]["files"]) == bool(done["files"])
    return done


def git(folder, *arguments):
    identity = "-c", "user.name=Tests", "-c", "user.email=tests@localhost"
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("form", ["folder", "zip", "tar", "gztar", "zst", "archive"])
def test_a_backup_gives_everything_once(reprieve, home, old_home, tmp_path, monkeypatch, form):
    backup = tmp_path / "backup"
    if form == "archive":
        with monkeypatch.context() as patch:
            patch.setenv("REPRIEVE_HOME", str(backup := tmp_path / "other"))
            for name in ("HOME", "USERPROFILE"):
                patch.setenv(name, str(old_home))
            reprieve("archive")
            reprieve("title", samples.FORK, "Mine")
    elif form != "folder":
        backup = shutil.make_archive(tmp_path / "old", form.replace("zst", "tar"), backup)
    if form == "zst":
        backup = tmp_path / "old.tar.zst"
        backup.write_bytes(zstandard.compress((tmp_path / "old.tar").read_bytes()))
    before = contents(tmp_path)

    assert reprieve.json("import", backup, "--dry-run")["files"] == 0
    assert reprieve.json("list") == []
    assert imported(reprieve, backup)["sessions"] == SESSIONS
    assert imported(reprieve, backup)["files"] == 0
    assert imported(reprieve, old_home / ".claude")["files"] == 0
    assert contents(tmp_path) == before
    assert contents(home) == {}
    assert reprieve.state() == "safe"
    assert (reprieve.session(samples.FORK)["title"] == "Mine") == (form == "archive")
    stored = contents(find_folders().archive)
    assert not [p for p in stored if any(n in p.name for n in ("auth", "cred", "env", "data.j"))]
    assert "CLAUDE.md" in reprieve("memory", "list").stdout

    reprieve("restore", samples.FULL)
    folder = f".claude/projects/{samples.PROJECT_FOLDER}/{samples.FULL}"
    assert contents(home / folder) == contents(old_home / folder) != {}
    assert "List the files." in reprieve("export", others.FORK).stdout


def test_a_lost_session_comes_back(reprieve, home, old_home):
    (home / ".claude").mkdir()
    shutil.copy(old_home / ".claude/history.jsonl", home / ".claude")
    assert len(reprieve.json("lost")) == 2
    done = imported(reprieve, samples.transcript(old_home / ".claude", samples.CLEARED))
    assert done["recovered"] == [samples.CLEARED]
    assert [session["id"] for session in reprieve.json("lost")] == [samples.FULL]


@pytest.mark.parametrize(
    ("name", "pack"),
    [("x.json", bytes), ("X.JSONL.GZ", gzip.compress), ("x.zst", zstandard.compress)],
)
def test_a_loose_file_is_known_by_its_content(reprieve, old_home, tmp_path, name, pack):
    originals = {
        samples.FORK: samples.transcript(old_home / ".claude", samples.FORK),
        others.TOOLS: next(old_home.glob(f".gemini/tmp/app/chats/*{others.TOOLS}*")),
        others.OLD_FORMAT: next(old_home.glob(".gemini/tmp/*/chats/*.json")),
        others.NAMED: next(old_home.glob(f".codex/sessions/*/*/*/*{others.NAMED}*")),
    }
    for id, original in originals.items():
        (tmp_path / name).write_bytes(pack(original.read_bytes()))
        assert imported(reprieve, tmp_path / name)["sessions"] == 1
        assert reprieve.cat(id) == original.read_bytes()


def test_an_older_copy_hides_nothing_and_raises_no_alarm(reprieve, new_session, tmp_path):
    live = new_session().say("One")
    shorter = live.path.read_bytes()
    (backup := tmp_path / f"{live.id}.jsonl").write_bytes(shorter)
    whole = live.say("Two").say("Three").path.read_bytes()
    assert imported(reprieve, backup)["files"] == 0
    backup.write_bytes(shorter + lines(live.record("user", "Only in the backup")))
    assert imported(reprieve, backup)["extended"] == [live.id]
    assert reprieve.cat(live.id) == whole
    assert reprieve.state() == "safe"
    live.path.unlink()
    reprieve("restore", live.id)
    assert live.path.read_bytes() == whole


def test_the_whole_history_of_a_repository(reprieve, tmp_path):
    need_programs("git")
    repository = tmp_path / "by-hand"
    deleted, cut = (FakeSession(repository).say(text) for text in ("Deleted", "Cut"))
    git(repository, "init")

    def commit(memory):
        write_json(cut.path.with_name("memory") / "MEMORY.md", memory)
        git(repository, "add", "--all")
        git(repository, "commit", "-m", "Nightly")

    commit("first")
    whole, _ = cut.say("More").path.read_bytes(), deleted.path.unlink()
    commit("second")
    cut.path.write_bytes(whole[:10])
    commit("third")
    git(tmp_path, "clone", "--bare", repository, "remote.git")
    added = reprieve("mirror", "add", "old", tmp_path / "remote.git", "--git", "--no-encrypt")
    assert "reprieve import old" in added.stderr
    before = contents(tmp_path)

    assert imported(reprieve, "old")["sessions"] == 2
    assert imported(reprieve, repository)["files"] == 0
    assert reprieve.cat(cut.id) == whole
    assert contents(tmp_path) == before
    assert len(reprieve.json("memory", "history", "MEMORY.md")) == 3


def test_names_and_links_lead_nowhere(reprieve, new_session, tmp_path):
    session = FakeSession(tmp_path / "source").say("Hello")
    folder = f".claude/projects/{session.path.parent.name}"
    with tarfile.open(tmp_path / "odd.tar", "w") as tar:
        tar.add(session.path, f"../../{folder}/{session.path.name}")
        tar.add(session.path, f"../../{folder}/{session.id}/../../../../escape.txt")
        link = tarfile.TarInfo(f"../../{folder}/{session.id}/tool-results/link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(session.path)
        tar.addfile(link)
    assert imported(reprieve, tmp_path / "odd.tar")["files"] == 1


@pytest.mark.parametrize("name", ["big.zip", "big.jsonl.gz"])
def test_more_than_fits_is_refused_before_anything_is_written(
    reprieve, tmp_path, monkeypatch, name
):
    session = FakeSession(tmp_path / "source").say("x" * 1000).append(b"\n" * 3_000_000)
    (tmp_path / "big.jsonl.gz").write_bytes(gzip.compress(session.path.read_bytes()))
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as package:
        package.write(session.path)
    usage = shutil.disk_usage(tmp_path)._replace(total=10**7, free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert "unpacks to more than the 1.0 MB" in reprieve("import", tmp_path / name, status=1).stderr
    assert reprieve.json("list") == []


def test_one_bad_file_stops_no_other(reprieve, tmp_path):
    good, bad = (FakeSession(tmp_path).say(text) for text in ("Good", "Bad"))
    bad.path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(bad.path.read_bytes())[:-20])
    bad.path.unlink()
    done = imported(reprieve, tmp_path, status=1)
    assert done["added"] == [good.id]
    assert bad.id in done["problems"][0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "no file or folder"), ("a.zip", "damaged"), ("a.jsonl", "holds no sessions")],
)
def test_what_is_no_backup_is_refused(reprieve, tmp_path, name, cause):
    for there in ("a.zip", "a.jsonl"):
        (tmp_path / there).write_text('{"some": "thing"}')
    assert cause in reprieve("import", tmp_path / name, status=1).stderr


def test_a_backup_with_boms_displaces_nothing_and_comes_back_without_them(reprieve, home, old_home):
    others.unpack_samples(home)
    exact = contents(home / ".codex/sessions")
    shutil.rmtree(home / ".gemini")
    next(home.glob(f".codex/sessions/*/*/*/*{others.REWOUND}*_*")).unlink()
    reprieve("archive")
    shutil.rmtree(home / ".codex")
    for file in old_home.rglob("*.json*"):
        if file.suffix != ".zst":
            file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    imported(reprieve, old_home)
    for id in (others.FORK, others.TOOLS, others.OLD_FORMAT):
        assert Path(reprieve.json("restore", id)["path"]).read_bytes().startswith(b"{")
    restored = contents(home / ".codex/sessions")
    assert len(restored) == 3
    assert restored.items() <= exact.items()


def test_every_state_of_each_memory_file_arrives_in_order(reprieve, home, tmp_path):
    states = {
        "Nov": "rule\nbad rule\n",
        "Dec": "rule\n",
        "Apr": "rule\nbad rule\n",
        "Aug": "rule\n",
    }
    for days, (month, text) in enumerate(reversed(states.items())):
        FakeSession(tmp_path / month / ".claude").say("Hello")
        (file := tmp_path / month / ".claude/CLAUDE.md").write_bytes(text.encode())
        backdate(file, days)
    for name in ("play/app/CLAUDE.md", "work/app/CLAUDE.md", "work/app/memory/notes.md"):
        write_json(tmp_path / name, "The same")
    (tmp_path / "work/app/.git").mkdir()
    assert "the git history of" in imported(reprieve, tmp_path)["notes"][0]
    assert imported(reprieve, tmp_path)["files"] == 0
    listed = reprieve.json("memory", "list")
    assert sorted(file["versions"] for file in listed) == [1, 1, 1, 4]
    assert all(Path(file["path"]).is_file() for file in listed)
    reprieve("memory", "restore", tmp_path / "Nov/.claude/CLAUDE.md")
    assert (home / ".claude/CLAUDE.md").read_text() == "rule\n"


def test_two_homes_may_give_one_slug_to_different_projects(reprieve, tmp_path):
    for name in ("desk", "laptop", "server"):
        write_json(
            tmp_path / name / f".gemini/tmp/app/chats/session-{name}.jsonl",
            {"sessionId": name, "projectHash": "0"},
        )
        (tmp_path / name / ".gemini/tmp/app/.project_root").write_text(f"/{name}/app")
    imported(reprieve, tmp_path)
    assert {s["project"] for s in reprieve.json("list")} == {
        "/desk/app",
        "/laptop/app",
        "/server/app",
    }


def test_names_in_capitals_give_the_same_session(reprieve, tmp_path):
    session = FakeSession(tmp_path).say("Hello")
    session.path.rename(session.path.with_name(session.path.name.upper()))
    assert imported(reprieve, tmp_path)["added"] == [session.id]


def test_what_may_hold_keys_is_left_out_by_the_rule_of_capture_and_named(reprieve, tmp_path):
    config = FakeSession(tmp_path / ".claude").say("Hello").config
    for name in ("commands/auth.toml", "skills/deploy/secrets/prod.txt", "skills/deploy/.env"):
        write_json(config / name, name)
    said = reprieve("import", tmp_path).stderr
    assert "secrets/prod.txt" in said
    assert "deploy/.env" in said
    assert [Path(file["path"]).name for file in reprieve.json("memory", "list")] == ["auth.toml"]


@not_on_windows("Windows has no such modes")
def test_a_file_that_cannot_be_reached_is_named(tmp_path):
    FakeSession(tmp_path, "/open").say("Hello")
    closed = FakeSession(tmp_path, "/closed").say("Hello")
    closed.path.parent.chmod(0o400)
    done = unprivileged("import", tmp_path)
    closed.path.parent.chmod(0o700)
    assert done.returncode == 1
    assert closed.id in done.stderr


def test_an_empty_transcript_is_counted_as_the_list_counts_it(reprieve, tmp_path):
    FakeSession(tmp_path).say("Hello")
    FakeSession(tmp_path).path.touch()
    assert imported(reprieve, tmp_path)["sessions"] == len(reprieve.json("list"))
    assert imported(reprieve, tmp_path)["new"]["files"] == 0


def test_the_preview_counts_what_returns_what_is_new_and_what_grows(reprieve, home, old_home):
    (home / ".claude").mkdir()
    shutil.copy(old_home / ".claude/history.jsonl", home / ".claude")
    shutil.copy(old_home / ".claude/CLAUDE.md", home / ".claude")
    short = FakeSession(home / ".claude").say("One")
    longer = old_home / short.path.relative_to(home)
    longer.parent.mkdir()
    longer.write_bytes(short.path.read_bytes() + lines(short.record("user", "Two")))
    said = reprieve("import", old_home, "--dry-run").stdout
    assert "2 lost sessions would return, 11 new sessions, 1 session would gain messages" in said
    assert not find_folders().archive.exists()
    new = imported(reprieve, old_home)["new"]
    assert sorted(new["recovered"]) == sorted([samples.CLEARED, samples.FULL])
    assert new["extended"] == [short.id]
    assert {*new["added"], short.id} == {session["id"] for session in reprieve.json("list")}
    assert "Nothing is new" in reprieve("import", old_home, "--dry-run").stdout
