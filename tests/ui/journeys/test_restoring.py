"""A session that its client has deleted is found, read and put back."""

import pytest

from tests.archive.handling import one_pass


@pytest.fixture
def deleted(new_session):
    """The session, and the bytes that it had."""
    new_session().say("Still here")
    session = new_session("/projects/garden").say("The beds", "Plant a quince")
    one_pass()
    content = session.path.read_bytes()
    session.path.unlink()
    return session, content


def test_by_a_double_click_or_return(start, deleted):
    session, content = deleted
    user = start()
    user.press("Only in archive")
    assert user.titles() == ["The beds"]
    user.open("The beds")
    user.sees("Session restored")
    user.press("Close")
    assert session.path.read_bytes() == content
    user.until(lambda: not user.window.pages.tabs["Only in archive"].count)
    user.press("All")
    user.press("Only in archive")
    user.sees("No session is only in the archive")


def test_after_finding_it_by_something_that_was_said(start, deleted):
    session, content = deleted
    user = start()
    user.type("quince", into="Search")
    user.choose("Plant a quince")
    user.until(lambda: "Plant a quince" in user.reading())
    user.press("Restore")
    user.sees("Session restored")
    assert session.path.read_bytes() == content


def test_after_finding_it_by_its_project(start, deleted):
    session, content = deleted
    user = start()
    user.press("Project")
    user.type("gard")
    user.take("garden")
    assert user.titles() == ["The beds"]
    user.choose("The beds")
    user.menu("Session", "Restore")
    user.sees("Session restored")
    assert session.path.read_bytes() == content
