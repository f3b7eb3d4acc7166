"""What every client that is watched provides. `tests/real_clients/` has the real programs' side."""

import json
import os
import shutil
from pathlib import Path

import pytest

from reprieve.clients import CLIENTS
from reprieve.monitor.loop import Monitor
from reprieve.system.paths import shown
from reprieve.system.progress import unwatched
from tests.archive import plain_reader
from tests.support import traces
from tests.support.carrying import speech
from tests.support.contract import SAMPLES
from tests.support.needs import need_links, not_on_windows
from tests.support.resuming import assert_in_order
from tests.support.sessions import write_json
from tests.support.waiting import wait_for

KEY = "sk-made-up-and-not-for-the-archive"
OTHER = "0b5f1c1e-6a2d-4f0e-8d53-7c1d2e3f4a5b"


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.client)
def sample(request, home):
    request.param.unpack(home)
    for other in SAMPLES:
        if other is not request.param:
            shutil.rmtree(other.root(), ignore_errors=True)
    return request.param


@pytest.fixture
def program(sample, request):
    """For a client that takes a session only through its own."""
    if CLIENTS[sample.client].database:
        request.getfixturevalue(sample.client)


def listed(reprieve, sample):
    (found,) = (s for s in reprieve.json("list") if s["id"].startswith(sample.start))
    return found


def archived():
    versions = plain_reader.versions(Path(os.environ["REPRIEVE_HOME"], "archive"))
    return b"".join(content for contents in versions.values() for content in contents)


def test_no_client_is_left_out():
    watched = {c.key for c in CLIENTS.values() if c.layout.roots() and c.key == c.name}
    assert {sample.client for sample in SAMPLES} == watched


def test_it_is_archived_and_listed(sample, reprieve):
    reprieve("archive")
    session = listed(reprieve, sample)
    assert session["client"] == sample.client
    assert session["archived"]
    assert session["project"].startswith("/tmp/demo/")
    assert session["models"]
    assert not session["stranded_messages"]
    assert bool(session["expires_at"]) == bool(CLIENTS[sample.client].expiry)
    assert reprieve.json("archive")["files"] == 0


def test_it_is_read_found_and_exported_once_it_is_gone(sample, reprieve):
    reprieve("archive")
    said = speech(reprieve, sample.start)
    shutil.rmtree(sample.root())
    assert not listed(reprieve, sample)["live"]
    assert speech(reprieve, sample.start) == said
    for format in ("md", "html"):
        assert_in_order(sample.said, reprieve("export", sample.start, "--format", format).stdout)
    for text, speaker in zip(sample.said, ("user", "assistant"), strict=True):
        hits = reprieve.json("search", f'"{text}"', "--client", sample.client)
        assert speaker in {hit["speaker"] for hit in hits}


def test_the_tray_archives_what_is_added_as_more_of_the_same_version(sample, reprieve):
    write, reports = sample.hold_back(), []
    monitor = Monitor(reports.append, unwatched)
    monitor.start()
    try:
        wait_for(lambda: len(reports) > 1, "two passes")
        before = archived().count(sample.said[1].encode())
        write()
        wait_for(lambda: archived().count(sample.said[1].encode()) > before, "the next pass")
    finally:
        monitor.stop()
    assert listed(reprieve, sample)["versions"] == 1


def test_no_key_is_archived_or_imported(sample, reprieve, tmp_path):
    need_links()
    memory = next(filter(CLIENTS[sample.client].memory.holds, ["skills", "prompts"]), "")
    (links := sample.root() / memory).mkdir(exist_ok=True)
    for number, name in enumerate(sample.secrets.split()):
        secret = write_json(sample.root() / name, {"key": KEY})
        (links / f"{number}.md").symlink_to(secret)
    reprieve("archive")
    reprieve("import", shutil.copytree(sample.root(), tmp_path / "backup", symlinks=True))
    assert sample.said[0].encode() in archived()
    assert KEY.encode() not in archived()


@pytest.mark.parametrize("packed", [False, True], ids=["folder", "zip"])
def test_it_is_imported_from_a_backup(sample, reprieve, home, tmp_path, packed):
    said = speech(reprieve, sample.start)
    backup = shutil.copytree(home, tmp_path / "old")
    shutil.rmtree(sample.root())
    backup = shutil.make_archive(tmp_path / "old", "zip", backup) if packed else backup
    reprieve("import", backup)
    assert {session["client"] for session in reprieve.json("list")} == {sample.client}
    assert speech(reprieve, sample.start) == said
    assert "Nothing is new" in reprieve("import", backup).stdout


def test_its_transcript_is_known_by_its_content_as_an_editor_saves_it(sample, reprieve, tmp_path):
    reprieve("archive")
    said, content = speech(reprieve, sample.start), reprieve.cat(sample.start)
    (file := tmp_path / "saved.jsonl").write_bytes(
        b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n\r\n")
    )
    assert speech(reprieve, file) == said


@pytest.mark.usefixtures("program")
def test_a_lean_copy_says_the_same(sample, reprieve):
    copy = reprieve.json("lean", sample.start, "--max-tokens", 10**6)["id"]
    assert [text for _, text in speech(reprieve, copy) if any(s in text for s in sample.said)]
    assert reprieve.session(copy)["title"].endswith("(lean)")
    assert reprieve.session(copy)["archived"]


@pytest.mark.usefixtures("program")
def test_a_restore_brings_back_what_was_said(sample, reprieve):
    reprieve("archive")
    before, said = listed(reprieve, sample), speech(reprieve, sample.start)
    shutil.rmtree(sample.root())
    assert reprieve.json("restore", sample.start)["id"] == before["id"]
    assert reprieve.json("restore", sample.start)["id"] == before["id"]
    after = listed(reprieve, sample)
    assert after["live"]
    assert not after["lost_messages"]
    assert after["title"] == before["title"]
    assert speech(reprieve, sample.start) == said


@not_on_windows("the samples' projects have paths of POSIX")
def test_an_excluded_project_stays_out(sample, reprieve):
    reprieve.configure(f"exclude = [{json.dumps(listed(reprieve, sample)['project'])}]")
    reprieve("archive")
    assert sample.said[1].encode() not in archived()


def test_its_variable_moves_its_folder(sample, reprieve, tmp_path, monkeypatch):
    usual, named = sample.root(), tmp_path / "elsewhere"
    monkeypatch.setenv(sample.variable, str(named))
    root = CLIENTS[sample.client].layout.roots()[-1]
    root.parent.mkdir(exist_ok=True)
    shutil.move(usual, root)
    reprieve("archive")
    monkeypatch.delenv(sample.variable)  # The tray does not have a shell's variables.
    assert listed(reprieve, sample)["live"]
    assert str(named) in reprieve.json("restore", sample.start)["resume_command"]


def test_clients_that_are_not_installed_leave_no_trace(sample, reprieve, home):
    before = set(home.iterdir())
    reprieve("archive")
    sources = [line for line in reprieve("status").stdout.split("\n") if line.startswith("Source")]
    assert sources == [f"Source    {shown(sample.root())}"]
    assert set(home.iterdir()) == before


@pytest.mark.usefixtures("program")
def test_an_erase_takes_the_clients_own_copy_and_what_it_lists_as_typed(sample, reprieve, home):
    reprieve("archive")
    reprieve("index")
    id = listed(reprieve, sample)["id"]
    said = [text for kind, text in speech(reprieve, id) if kind == "user"]
    typed = sample.note_typed(id, said[0]), sample.note_typed(OTHER, "Another session's prompt")
    reprieve("erase", id, "--copies", "--yes")
    assert id not in {session["id"] for session in reprieve.json("list") + reprieve.json("lost")}
    assert reprieve.attempt("cat", id).exit_code
    left = (file for file in sample.root().rglob("*") if id in str(file) and file.is_file())
    assert not [file for file in left if "session-env" not in file.parts]  # Claude Code's scratch.
    assert not [file for file in Path(os.environ["REPRIEVE_HOME"]).rglob("*") if id in file.name]
    for file in filter(None, set(typed)):
        assert said[0] not in file.read_text()
        assert "Another session's prompt" in file.read_text()
    assert "erase" not in reprieve.reasons()


def test_an_erased_secret_is_gone_or_the_user_is_told_where_it_stays(sample, reprieve, home):
    id = listed(reprieve, sample)["id"]
    sample.add_to_prompt(traces.KEY)
    sample.note_typed(id, f"Use {traces.KEY}")
    reprieve("archive")
    reprieve("index")
    told = reprieve("erase", "--text", "--yes", stdin=traces.KEY).stdout
    reprieve("archive")
    assert not traces.traces(traces.KEY[13:], Path(os.environ["REPRIEVE_HOME"]))
    left = {
        file.name
        for file in home.rglob("*")
        if file.is_file() and traces.KEY.encode() in file.read_bytes()
    }
    assert left == ({"opencode.db"} if CLIENTS[sample.client].database else set())
    assert ("stays in OpenCode's own database" in told) == bool(left)
    assert any("x" * len(traces.KEY) in text for _, text in speech(reprieve, id))
    assert listed(reprieve, sample)["versions"] == 1
    assert reprieve.state() == "safe"
