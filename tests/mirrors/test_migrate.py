"""Putting another computer's things in their places."""

import shutil

import pytest

from reprieve import words
from reprieve.clients.claude.layout import folder_name
from reprieve.system.paths import plain


@pytest.fixture
def old(machine, drive):
    made = machine(drive)
    (project := made.home / "code/garden").mkdir(parents=True)
    (project / "CLAUDE.md").write_text("Water daily.")
    made.recent = made.session_in(project).say("Recent")
    made.kept, made.ancient = (made.session_in(project) for _ in range(2))
    for session in (made.kept, made.ancient):
        session.clock -= 200 * words.DAY
        session.say("Long ago")
    (memory := made.recent.path.with_name("memory")).mkdir()
    (memory / "MEMORY.md").write_text("Likes quince.")
    (journal := made.home / "Documents/journal/2026").mkdir(parents=True)
    for name in ("may.md", "june.md", "torn-up.md"):
        (journal / name).write_text(f"Entry of {name}")
    made("memory", "add", journal.parent)
    made("keep", made.kept.id)
    made("archive")
    (journal / "torn-up.md").unlink()
    made("archive")
    made("dismiss", journal / "torn-up.md")
    made.sync()
    made.home.rename(made.home.with_name("broken"))
    return made


@pytest.fixture
def new(old, machine, drive):
    (made := machine(drive)).sync()
    return made


def live(computer):
    return {session["id"] for session in computer.json("list") if session["live"]}


def test_without_yes_it_only_tells_its_guesses(old, new):
    (project := new.home / "src/garden").mkdir(parents=True)
    told = new.json("migrate")
    assert {(f["new"], f["exists"]) for f in told["folders"]} == {
        (str(project), True),
        (str(new.home / "Documents/journal"), False),
    }
    assert set(told["sessions"]) == {old.recent.id, old.kept.id}
    assert live(new) == set()
    assert list(new.home.rglob("*.md")) == []


def test_sessions_and_whole_memory_folders_come_back_and_stay_archived(old, new):
    (project := new.home / "src/garden").mkdir(parents=True)
    done = new.json("migrate", "--yes")
    folder = new.home / ".claude/projects" / folder_name(str(project))
    assert live(new) == {old.recent.id, old.kept.id}
    assert (folder / old.recent.path.name).exists()
    assert (folder / "memory/MEMORY.md").read_text() == "Likes quince."
    assert (project / "CLAUDE.md").read_text() == "Water daily."
    journal = new.home / "Documents/journal/2026"
    assert sorted(file.name for file in journal.iterdir()) == ["june.md", "may.md"]
    assert ["torn-up.md" in left["name"] for left in done["left"]] == [True]
    (journal / "july.md").write_text("New")
    new.sync()
    assert new.json("memory", "history", journal / "july.md")
    assert new.state() == "safe"
    assert plain(new.json("restore", old.ancient.id)["path"]).startswith(str(folder))


def test_a_file_that_is_here_is_never_overwritten(old, new):
    (project := new.home / "elsewhere").mkdir()
    (project / "CLAUDE.md").write_text("Mine.")
    done = new("migrate", "--yes", "--place", old.recent.project, project)
    assert (project / "CLAUDE.md").read_text() == "Mine."
    assert "has other text in these files" in done.stdout


def test_what_is_skipped_stays_in_the_archive_and_can_come_later(old, new):
    new("migrate", "--yes", "--skip", old.recent.project)
    assert live(new) == set()
    assert not (new.home / "code").exists()
    new("migrate", "--yes")
    assert live(new) == {old.recent.id, old.kept.id}


def test_it_counts_the_sessions_of_folders_that_got_no_place(old, new):
    assert "has 3 other sessions" in new("migrate", "--yes", "--skip", old.recent.project).output


@pytest.fixture
def third(new, machine, drive):
    """The second computer had the project elsewhere, worked on, and broke as well."""
    (project := new.home / "projects/orchard").mkdir(parents=True)
    new("migrate", "--yes", "--place", new.home.parents[1] / "machine0/home/code/garden", project)
    (project / "CLAUDE.md").write_text("Water weekly.")
    (project_memory,) = new.home.glob(".claude/projects/*/memory/MEMORY.md")
    project_memory.write_text("Likes quince, and medlars too.")
    (may := new.home / "Documents/journal/2026/may.md").unlink()
    new("archive")
    new("dismiss", may)
    new.sync()
    new.home.rename(new.home.with_name("broken"))
    (made := machine(drive)).sync()
    return made


def test_a_second_move_goes_on_from_the_first(old, third):
    (project := third.home / "projects/orchard").mkdir(parents=True)
    (project / "main.py").write_text("pass")
    journal = third.home / "Documents/journal"
    assert [f["new"] for f in third.json("migrate")["folders"]].count(str(journal)) == 1
    said = third("migrate", "--yes").stdout
    folder = third.home / ".claude/projects" / folder_name(str(project))
    assert "2 sessions and 3 memory files are in place" in said
    assert "other text" not in said
    assert (project / "CLAUDE.md").read_text() == "Water weekly."
    assert (folder / "memory/MEMORY.md").read_text() == "Likes quince, and medlars too."
    assert [file.name for file in journal.rglob("*.md")] == ["june.md"]
    assert not (third.home / "code").exists()
    assert plain(third.json("restore", old.ancient.id)["path"]).startswith(str(folder))
    third("archive")
    assert "main.py" not in third("memory", "list").stdout


def test_instructions_alone_do_not_make_a_folder_of_notes(machine, drive):
    (folder := (old := machine(drive)).home / "tool").mkdir()
    (folder / "CLAUDE.md").write_text("Be brief.")
    old("memory", "add", folder / "CLAUDE.md")
    old.sync()
    old.home.rename(old.home.with_name("broken"))
    (new := machine(drive)).sync()
    new("migrate", "--yes", "--place", folder, new.home / "tool")
    (new.home / "tool/main.py").write_text("pass")
    new("archive")
    assert "main.py" not in new("memory", "list").stdout


def test_the_old_computers_journals_are_not_called_deleted(new):
    assert "deleted" not in new("memory", "list").stdout
    assert new.state() == "safe"


def test_import_tells_a_mirror_for_what_it_is(new, drive):
    assert "is a mirror" in new("import", drive, status=1).stderr


def test_a_deleted_folder_comes_back_whole(home, reprieve):
    (folder := home / "journal/2026").mkdir(parents=True)
    for name in ("a.md", "b.md"):
        (folder / name).write_text(name)
    reprieve("memory", "add", folder.parent)
    shutil.rmtree(folder)
    assert len(reprieve.json("memory", "restore", "--folder", folder.parent)["files"]) == 2
    assert (folder / "b.md").read_text() == "b.md"
