"""What is left out on purpose. Nothing else is, and the user can see what was."""

import json

import pytest

from reprieve.clients.transcripts import Transcripts
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import archived, one_pass, put
from tests.support.needs import need_links


def exclude(reprieve, folder):
    reprieve.configure(f"exclude = [{json.dumps(str(folder))}]")


def is_archived(session):
    return session.path.relative_to(session.config).as_posix() in archived()


@pytest.mark.parametrize("first", ["app/docs", "app-docs"])
def test_a_project_is_not_excluded_with_another_that_shares_its_folder(
    first, home, new_session, reprieve
):
    names = sorted(["app/docs", "app-docs"], key=first.__ne__)
    sessions = {name: new_session(home / name).say(name) for name in names}
    outputs = {
        name: s.side_file("tool-results/a.txt", name.encode()) for name, s in sessions.items()
    }
    assert outputs["app/docs"].parents[2] == outputs["app-docs"].parents[2]
    exclude(reprieve, home / "app/docs")
    one_pass()
    assert is_archived(sessions["app-docs"])
    assert not is_archived(sessions["app/docs"])
    assert [b"app-docs"] in archived().values()
    assert [b"app/docs"] not in archived().values()


def test_a_project_that_comes_later_to_an_excluded_folder_is_archived(home, new_session, reprieve):
    new_session(home / "app/docs").say("Private")
    exclude(reprieve, home / "app/docs")
    one_pass()
    later = new_session(home / "app-docs").say("Public")
    one_pass()
    assert is_archived(later)


@pytest.mark.parametrize(
    "path",
    [
        "skills/auth/SKILL.md",
        "skills/auth/scripts/login.py",
        "commands/auth/login.md",
        "commands/secrets.md",
        "agents/tokens.md",
        "projects/p/memory/credentials.md",
    ],
)
def test_notes_about_secrets_are_archived(path):
    put(path, b"How to sign in")
    one_pass()
    assert archived() == {path: [b"How to sign in"]}


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("skills/deploy/.env", "keys or tokens"),
        ("skills/deploy/credentials.json", "keys or tokens"),
        ("skills/deploy/secrets/production.txt", "keys or tokens"),
        ("skills/deploy/server.pem", "keys or tokens"),
        ("skills/deploy/node_modules/a.js", "programming tool"),
    ],
)
def test_what_is_passed_over_is_listed_with_its_reason(path, reason):
    put(path, b"hunter2")
    put("skills/deploy/SKILL.md", b"Deploy")
    one_pass()
    assert list(archived()) == ["skills/deploy/SKILL.md"]
    (entry,) = perform(survey).passed_over
    assert "deploy" in entry.shown
    assert reason in entry.reason


def test_an_excluded_project_and_a_looping_link_are_listed(home, new_session, reprieve):
    need_links()
    new_session(home / "private").say("Hello")
    put("plans/a.md", b"A plan").with_name("loop").symlink_to(home / ".claude")
    exclude(reprieve, home / "private")
    reasons = " ".join(entry.reason for entry in perform(survey).passed_over)
    assert "1 file of projects that you excluded" in reasons
    assert "a link to a folder above itself" in reasons


@pytest.mark.parametrize("fault", [KeyError, RecursionError, MemoryError])
def test_a_reader_that_raises_stops_no_capture(
    fault, samples, other_samples, home, reprieve, monkeypatch
):
    def fail(*arguments):
        raise fault

    exclude(reprieve, home / "private")
    with monkeypatch.context() as patch:
        patch.setattr(Transcripts, "summarise", fail)
        reprieve("archive")
        assert perform(survey).unparsed
        assert reprieve.json("list")
    assert reprieve.json("archive")["files"] == 0
    assert reprieve.json("status")["unarchived"] == 0
    assert reprieve.state() == "safe"


def test_a_transcript_that_tells_its_project_late_is_excluded_then(home, new_session, reprieve):
    new_session(home / "app-docs").say("Wanted")
    late = new_session(home / "app/docs").append(b"\n")
    exclude(reprieve, home / "app/docs")
    one_pass()
    late.say("Private")
    one_pass()
    assert not any(b"Private" in content for found in archived().values() for content in found)
