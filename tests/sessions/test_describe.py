"""A session is called safe in the archive only while it is."""

import time

import pytest

from reprieve.sessions import describe
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import flip, one_pass, root, stored


def outlook():
    (session,) = perform(survey).sessions
    return describe.outlook(session, time.time())


@pytest.fixture(params=["live", "deleted"])
def session(request, new_session):
    session = new_session().say("One")
    one_pass()
    if request.param == "deleted":
        session.path.unlink()
    assert "safe in the archive" in outlook().lower()
    return session


def test_not_while_the_archive_is_missing(session):
    root().rename(root().with_name("unplugged"))
    assert "safe" not in outlook().lower()
    assert "out of reach" in outlook()


def test_not_once_its_stored_file_is_gone(session):
    stored().unlink()
    assert "its copy in the archive is damaged" in outlook()


def test_not_once_a_read_has_met_damage(session, reprieve):
    flip(stored(), -9)
    reprieve("cat", session.id, status=1)
    assert "its copy in the archive is damaged" in outlook()


def test_a_list_names_the_damage_too(session):
    stored().unlink()
    (found,) = perform(survey).sessions
    assert describe.standing(found, time.time()) == "damaged in the archive"
    assert describe.brief_standing(found, time.time()) == "Damaged"


def test_a_session_that_cannot_be_read_is_not_called_empty(new_session):
    session = new_session().say("One")
    one_pass()
    session.path.unlink()
    stored().write_bytes(b"")
    (found,) = perform(survey).sessions
    assert found.title == "Unreadable session"
