"""An action's writes happen once, and a query makes none."""

import sqlite3

import pytest

from reprieve.catalog.ledger_index import LedgerIndex
from reprieve.errors import ReprieveError
from reprieve.system import disk
from reprieve.workspace import perform
from reprieve.workspace.state import State
from tests.archive.handling import entries, forget, own_folder, snapshot, stored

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
    "mirror list",
]


def own_files():
    return {n: c for n, c in snapshot(own_folder("")).items() if not n.startswith("cache/")}


def test_a_query_begins_nothing(new_session, reprieve):
    session = new_session().say("Hello")
    for query in QUERIES:
        reprieve.attempt(*query.format(id=session.id).split())
        assert own_files() == {}, query


@pytest.mark.parametrize("forgotten", [(), ("cache",), ("cache", "state")], ids=str)
def test_a_query_changes_only_the_cache(forgotten, new_session, reprieve, tmp_path, monkeypatch):
    session = new_session().say("Hello")
    reprieve("mirror", "add", "usb", tmp_path / "drive", "--no-encrypt")
    reprieve("archive")
    # A pass would write for each of these: torn bytes, a new project and a new source.
    with stored().open("ab") as file:
        file.write(b"torn")
    new_session("/projects/other").say("Later")
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    forget(*forgotten)
    before = own_files()
    for query in QUERIES:
        reprieve(*query.format(id=session.id).split())
        assert own_files() == before, query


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
