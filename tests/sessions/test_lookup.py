"""Naming a session gives what a survey of all would give, and touches no other session."""

import os
import shutil
import threading

import pytest

from reprieve.actions import marks
from reprieve.sessions import lookup
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import forget
from tests.support import others
from tests.support.sessions import comparable


def delete_clients(home):
    for folder in (".claude", ".gemini", ".codex"):
        shutil.rmtree(home / folder)


def delete_transcripts(home):
    for path in home.glob(".claude/projects/*/*.jsonl"):
        path.unlink()


@pytest.mark.parametrize("is_archived", [False, True])
@pytest.mark.parametrize("change", [lambda home: None, delete_clients, delete_transcripts])
def test_each_session_is_as_a_survey_finds_it(
    change, is_archived, samples, other_samples, home, reprieve
):
    if is_archived:
        reprieve("archive")
    change(home)
    expected = perform(survey).with_lost
    forget("cache")
    for session in expected:
        found = perform(
            lambda workspace, key=session.key: lookup.find_readable(workspace, str(key))
        )
        assert comparable(found) == comparable(session._replace(deadline=None))
    assert expected or change is delete_clients


def test_no_other_session_is_looked_at(new_session, reprieve, monkeypatch):
    wanted, other = new_session().say("One"), new_session().say("Two")
    other.side_file("tool-results/a.txt")
    reprieve("archive")
    reprieve("list")
    looked_at, stat = [], os.stat
    monkeypatch.setattr(os, "stat", lambda p, **k: looked_at.append(str(p)) or stat(p, **k))
    assert reprieve.cat(wanted.id[:8]) == wanted.path.read_bytes()
    reprieve("title", wanted.id, "Mine")
    reprieve("restore", wanted.id)
    assert any(wanted.id in path for path in looked_at)
    assert [path for path in looked_at if other.id in path] == []


def test_one_id_in_two_clients_is_named_by_its_client(other_samples, new_session, reprieve):
    (codex,) = (s for s in reprieve.json("list") if s["id"].startswith(others.NAMED))
    claude = new_session(id=codex["id"]).say("The same id")
    reprieve("archive")
    refusal = reprieve("cat", claude.id, status=1).stderr
    assert f"claude:{claude.id}, codex:{claude.id}" in refusal
    assert reprieve.cat(f"claude:{claude.id}") == claude.path.read_bytes()
    assert b"session_meta" in reprieve.cat(f"Codex:{claude.id[:13]}")


def test_labels_given_at_once_are_all_kept(new_session, reprieve):
    id, labels = new_session().say("One").id, ["a", "b", "c", "d"]
    reprieve("archive")
    all_have_looked = threading.Barrier(len(labels))

    def give(workspace, label):
        session = lookup.find(workspace, id)
        all_have_looked.wait(60)
        marks.relabel(workspace, [session], [label], [])

    threads = [
        threading.Thread(target=perform, args=[lambda w, label=label: give(w, label)])
        for label in labels
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert reprieve.session(id)["labels"] == labels
