"""No import brings back what was erased, unless the user asks for it by name."""

import shutil

import pytest

from tests.archive.handling import archived, put, root
from tests.erase.prompts import ask
from tests.support.traces import KEY, traces

CORE = KEY[13:]


@pytest.fixture
def session(new_session, reprieve):
    ask(new_session(), "marmalade")
    made = ask(new_session(), f"Use {KEY}", **{"1": {"contentHash": "0123abcd"}})
    put("paste-cache/0123abcd.txt", KEY.encode())
    made.side_file("tool-results/a.txt", KEY.encode())
    reprieve("archive")
    reprieve("title", made.id, f"Titled {KEY}")
    return made


@pytest.fixture(params=["folder", "zip", "archive"])
def backup(request, session, home, tmp_path):
    if request.param == "zip":
        return shutil.make_archive(tmp_path / "backup", "zip", home)
    return shutil.copytree(home if request.param == "folder" else root(), tmp_path / "backup")


def test_an_erased_session_is_passed_over_and_named(session, backup, reprieve, own):
    reprieve("erase", session.id, "--yes")
    for options in (["--dry-run"], []):
        done = reprieve.json("import", backup, *options)
        assert done["new"]["files"] == done["new"]["marks"] == 0
        assert f"you erased them: {session.id}" in done["notes"][0]
    assert traces(CORE, own) == []
    assert reprieve.state() == "safe"


def test_it_comes_back_by_name_and_stays(session, backup, reprieve):
    content = session.path.read_bytes()
    reprieve("erase", session.id, "--yes")
    assert "nothing erased" in reprieve("import", backup, "--erased", "other", status=1).stderr
    assert reprieve.json("import", backup, "--erased", session.id)["added"] == [session.id]
    reprieve("restore", session.id)
    reprieve("verify", "--repair")
    assert reprieve.cat(session.id) == session.path.read_bytes() == content
    assert reprieve.state() == "safe"


def test_a_secret_gets_filler_and_makes_no_new_version(session, backup, reprieve, own):
    reprieve("erase", "--text", "--yes", stdin=KEY)
    before = archived()
    reprieve("import", backup)
    assert archived() == before
    assert traces(CORE, own) == []


def test_a_secret_in_a_session_that_is_new_gets_filler(
    session, new_session, reprieve, own, tmp_path
):
    reprieve("erase", "--text", "--yes", stdin=KEY)
    old = new_session().say(f"Long ago, {KEY}")
    reprieve("import", old.path.rename(tmp_path / old.path.name))
    assert b"Long ago, xxx" in reprieve.cat(old.id)
    assert traces(CORE, own) == []


def test_an_erased_memory_file(session, reprieve, own, home, tmp_path):
    memory = put("CLAUDE.md", b"quinceblossom")
    reprieve("archive")
    backup = shutil.copytree(home, tmp_path / "backup")
    reprieve("erase", "--memory", memory, "--yes")
    assert "erased them: CLAUDE.md" in reprieve("import", backup).stderr
    assert traces("quinceblossom", own) == []
    assert reprieve.json("import", backup, "--erased", "CLAUDE.md")["new"]["memory_files"] == 1


@pytest.mark.usefixtures("other_samples")
def test_a_transcript_that_was_renamed_is_known_by_its_content(reprieve, home, tmp_path):
    transcript = min(home.glob(".gemini/tmp/*/chats/session-*.jsonl"))
    renamed = shutil.copy(transcript, tmp_path / "session-renamed.jsonl")
    reprieve("archive")
    (id,) = (s["id"] for s in reprieve.json("list") if s["id"][:8] in transcript.name)
    reprieve("erase", id, "--yes")
    assert reprieve.json("import", renamed)["added"] == []
    assert id not in {session["id"] for session in reprieve.json("list")}
