import shutil

import pytest

from tests.archive.handling import one_pass, put, root
from tests.support.damage import spoil


def test_what_is_passed_over_is_listed_with_its_reason(new_session, reprieve):
    session = new_session().say("Hello")
    put(session.config / "skills" / "deploy" / ".env", b"TOKEN=1")
    one_pass()
    (listed,) = reprieve.json("status")["passed_over"]
    assert listed["path"].endswith(".env")
    assert listed["reason"]
    assert f"{listed['path']}: {listed['reason']}" in reprieve("status").stdout


def test_a_session_that_would_resume_in_part_can_be_dismissed(new_session, reprieve):
    session = spoil(new_session().say("One").say("Two").say("Three"), 2, "missing")
    one_pass()
    assert reprieve.state() == "attention"
    reprieve("dismiss", session.id)
    assert reprieve.state() == "safe"


@pytest.mark.parametrize("command", ["status", "list", "list --gone", "search Hello", "lost"])
def test_nothing_is_called_safe_while_the_archive_is_missing(command, new_session, reprieve):
    new_session().say("Hello").aged(29)
    gone = new_session().say("Hello")
    one_pass()
    gone.path.unlink()
    reprieve("search", "Hello")
    shutil.rmtree(root())
    printed = reprieve(*command.split(), status=0 if command == "status" else 1).output.lower()
    assert "safe" not in printed
    assert "only in the archive" not in printed
