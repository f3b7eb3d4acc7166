"""An action's writes happen once, and a query makes none."""

import sqlite3
from pathlib import Path

import pytest

from reprieve.catalog.ledger_index import LedgerIndex
from reprieve.cli import commands
from reprieve.errors import ReprieveError
from reprieve.system import disk
from reprieve.system.folders import find_folders
from reprieve.workspace import perform
from reprieve.workspace.state import State
from tests.archive.handling import entries, flip, forget, own_folder, put, stored
from tests.support.sessions import FakeSession

QUERIES = [
    "status",
    "list",
    "lost",
    "search Hello",
    "index",
    "cat {id}",
    "export {id}",
    "retention",
    "activity",
    "diagnostics",
    "memory list",
    "memory list --at {id}",
    "memory history CLAUDE.md",
    "memory checkpoint",
    "mirror list",
    "computer list",
    "recall",
    "lean {id} --dry-run",
    "import {backup} --dry-run",
    "erase {id}",
    "erase --waiting",
]
OTHER_COMMANDS = {
    *("archive", "dismiss", "keep", "label", "move", "open", "repair", "rescue", "restore"),
    *("doctor", "mcp", "migrate", "run", "setup", "title", "verify"),
}


@pytest.fixture
def session(new_session):
    put("CLAUDE.md", b"Be brief.")
    return new_session().say("Hello")


@pytest.fixture
def queries(session, tmp_path):
    FakeSession(backup := tmp_path / "backup").say("From a backup")
    return [[word.format(id=session.id, backup=backup) for word in q.split()] for q in QUERIES]


def outside_the_cache(*others):
    """The content and time of each file of Reprieve's, in the home, or in the `others`."""
    folders = [own_folder(""), Path.home(), *others]
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file())
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns)
        for file in files
        if not file.is_relative_to(own_folder("cache"))
    }


def test_every_command_is_tried_as_a_query_or_is_known_to_be_none():
    tried = {query.partition(" ")[0] for query in QUERIES}
    assert tried | OTHER_COMMANDS == set(commands.list_commands(None))


def test_a_query_begins_nothing(queries, reprieve):
    before = outside_the_cache()
    for query in queries:
        reprieve.attempt(*query)
        assert outside_the_cache() == before, query


@pytest.mark.parametrize("forgotten", [(), ("cache",), ("cache", "state")], ids=str)
def test_a_query_changes_only_the_cache(
    forgotten, queries, new_session, reprieve, tmp_path, monkeypatch
):
    reprieve("mirror", "add", "usb", tmp_path / "drive", "--no-encrypt")
    reprieve("archive")
    # A pass would write for each of these: torn bytes, a new project and a new source.
    with stored("claude.md").open("ab") as file:
        file.write(b"torn")
    new_session("/projects/other").say("Later")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    forget(*forgotten)
    before = outside_the_cache(tmp_path)
    for query in queries:
        reprieve(*query)
        assert outside_the_cache(tmp_path) == before, query


def test_a_query_that_meets_damage_only_records_it(session, queries, reprieve):
    reprieve("archive")
    session.path.unlink()
    flip(stored(session.id), -9)
    before = outside_the_cache()
    for query in queries:
        reprieve.attempt(*query)
    changed = {file for file, _ in outside_the_cache().items() ^ before.items()}
    assert changed - {find_folders().log} == {own_folder("state") / "state.sqlite"}
    assert "The archive is damaged" in reprieve.reasons()


def test_an_action_that_only_read_runs_again_on_a_new_catalog():
    outcomes = iter([sqlite3.DatabaseError("malformed"), None])

    def action(workspace):
        if error := next(outcomes):
            raise error
        return "done"

    assert perform(action) == "done"


def test_an_action_that_has_written_does_not_run_again(tmp_path):
    runs = []

    def action(workspace):
        runs.append(workspace)
        disk.replace_file(tmp_path / "file", b"written")
        raise sqlite3.DatabaseError("malformed")

    with pytest.raises(ReprieveError, match="only partly done"):
        perform(action)
    assert len(runs) == 1


def test_a_catalog_that_fails_after_a_write_neither_repeats_nor_fails_it(
    new_session, reprieve, monkeypatch
):
    session = new_session().say("Hello")
    reprieve("archive")
    catch_up, errors = LedgerIndex.catch_up, [sqlite3.DatabaseError("malformed")]

    def failing(self, **options):
        if entries("mark") and errors:
            raise errors.pop()
        catch_up(self, **options)

    monkeypatch.setattr(LedgerIndex, "catch_up", failing)
    reprieve("title", session.id, "Mine")
    assert errors == []
    assert len(entries("mark")) == 1


def test_a_change_of_state_keeps_what_another_process_wrote_meanwhile():
    ours, theirs = State(own_folder("state")), State(own_folder("state"))
    meanwhile = [lambda: theirs.tray.update(welcomed=True)]

    def pause(record):
        if meanwhile:
            meanwhile.pop()()
        return record._replace(paused=True)

    ours.tray.change(pause)
    assert ours.tray.get().welcomed
    assert theirs.tray.get().paused
