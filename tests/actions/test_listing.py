"""What a row of the list says of a session."""

import time

import pytest

from reprieve import api, words
from tests.archive.handling import one_pass


def listed():
    one_pass()
    return api.perform(api.survey).sessions


def test_the_snippet_is_the_last_thing_said_without_its_markdown(new_session):
    session = new_session().say("First", "## Plan\n\n- sow **beans** in `May`")
    assert listed()[0].summary.snippet == "Plan sow beans in May"
    session.say("Second", "Done")
    assert listed()[0].summary.snippet == "Done"


@pytest.mark.parametrize("is_read_between", [False, True])
def test_a_long_run_of_tools_leaves_the_snippet_alone(new_session, is_read_between):
    session = new_session().say("First", "I will look")
    if is_read_between:
        listed()
    for _ in range(8):
        session.use("Read", "output " * 20_000)
    assert listed()[0].summary.snippet == "I will look"


def test_a_copy_is_as_new_as_its_making(new_session, reprieve):
    old = new_session()
    old.clock -= 27 * words.DAY
    old.say("Old")
    new_session().say("Yesterday")
    reprieve("lean", old.id)
    copy, _, original = listed()
    assert copy.copy_of == old.id
    assert api.describe.last_activity(copy, time.time()) == "just now"
    assert api.describe.last_activity(original, time.time()) == "27 days ago"


def test_projects_are_counted_whatever_their_case_and_namesakes_are_told_apart(new_session):
    for project in ("/work/App", "/work/app", "/play/app", "/work/garden"):
        new_session(project).say("Hello")
    found = [(project.name.lower(), project.sessions) for project in api.projects(listed())]
    assert found == [("app (/play/app)", 1), ("app (/work/app)", 2), ("garden", 1)]
