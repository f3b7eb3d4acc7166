"""Which notes are suggested for archiving."""

from pathlib import Path

import pytest

from reprieve.monitor.health import ReasonKind, assess
from reprieve.monitor.notifications import delivered, next_notice
from reprieve.monitor.upkeep import upkeep
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.actions.test_memory import write
from tests.archive.handling import one_pass


@pytest.fixture
def suggested(reprieve, home):
    def names():
        found = reprieve.json("memory", "suggest")
        return {Path(each["path"]).relative_to(home).as_posix() for each in found}

    return names


@pytest.fixture
def project(new_session, home):
    def make(folder, names):
        for name in names.split():
            write(home / folder / name)
        return new_session(home / folder).say("Hello")

    return make


def test_notes_beside_instructions(project, suggested):
    project("talk", "CLAUDE.md profile.md journal/2026/may.md README.md me.jpg photos/a.jpg")
    assert suggested() == {"talk/profile.md", "talk/journal"}


def test_many_notes_are_suggested_as_their_folder(project, suggested):
    project("talk", "CLAUDE.md a.md b.md c.md d.md e.md")
    assert suggested() == {"talk"}


def test_what_is_archived_already_is_not(project, suggested, home):
    project("talk", "CLAUDE.md profile.md")
    write(home / "talk/CLAUDE.md", "@profile.md")
    assert suggested() == set()


@pytest.mark.parametrize("marker", ["package.json", "src/a.rs", "main.py"])
def test_in_a_source_tree_only_personal_names_count(project, suggested, home, marker):
    names = "CLAUDE.md PLAN.md docs/design.md docs/api/memory.md memory/pool.c journal/may.md"
    session = project("app", f"{names} {marker} .git/HEAD")
    for name in ("PLAN.md", "docs/design.md", "docs/api/memory.md") * 3:
        session.use("Read", "text", file_path=str(home / "app" / name))
    assert suggested() == {"app/journal"}


def test_a_stray_script_above_and_a_repository_of_notes_hide_nothing(project, suggested, home):
    write(home / "Documents/rename.py")
    project("Documents/talk", "CLAUDE.md ideas.md .git/HEAD")
    assert suggested() == {"Documents/talk/ideas.md"}


def test_in_the_home_folder_too(project, suggested):
    project("", "CLAUDE.md todo.txt Documents/a.md profile.md")
    assert suggested() == {"profile.md"}


def test_never_credentials(project, suggested, home):
    keys = "passwords.md api-keys.txt recovery_codes.txt secrets/bank.md journal/logins.md"
    session = project("talk", f"CLAUDE.md .env {keys} journal/may.md journal/monkey.md")
    for name in keys.split() * 3:
        session.use("Read", "text", file_path=str(home / "talk" / name))
    assert suggested() == {"talk/journal/may.md", "talk/journal/monkey.md"}


def test_what_sessions_keep_reading(project, suggested, home):
    for day in ("mon", "tue"):
        session = project("talk", f"once-{day}.md")
        for path in (
            f"vault/diary/{day}.md",
            "vault/who.md",
            ".tool/out.txt",
            f"talk/once-{day}.md",
        ):
            session.use("Read", "text", file_path=str(write(home / path)))
        session.use("Read", "text", file_path=str(home / "vault/gone.md"))
    assert suggested() == {"vault/diary", "vault/who.md"}


def test_an_excluded_project_is_left_alone(project, suggested, reprieve, home):
    session = project("talk", "CLAUDE.md profile.md")
    for _ in range(3):
        session.use("Read", "text", file_path="profile.md")
    assert suggested() == {"talk/profile.md"}
    reprieve.configure(f"exclude = ['{home / 'talk'}']")
    assert suggested() == set()


def test_the_daily_search_is_told_once_and_until_it_is_answered(project, reprieve, home):
    project("talk", "CLAUDE.md profile.md journal/may.md")
    one_pass()
    perform(upkeep)

    def notice(workspace):
        found = survey(workspace)
        if due := next_notice(workspace, assess(workspace, found), found):
            delivered(workspace, due, found.time)
        return due

    assert perform(notice).reason.kind is ReasonKind.NOTES
    assert perform(notice) is None
    assert reprieve.state() == "safe"
    assert "profile.md: not archived" in reprieve("status").stdout
    reprieve("memory", "add", home / "talk/journal")
    assert reprieve.json("status")["suggested"] == [str(home / "talk/profile.md")]
    assert reprieve.json("memory", "suggest", "--decline", home / "talk/profile.md") == []
