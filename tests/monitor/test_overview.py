import pytest

from reprieve import api
from reprieve.api import Level
from tests.archive.handling import one_pass


def levels():
    found = api.perform(api.survey)
    return {session.title: api.session_level(session, found) for session in found.sessions}


def test_a_session_near_the_cutoff_is_in_danger_until_it_is_archived(new_session):
    new_session().say("Old").aged(28)
    new_session().say("New")
    assert levels() == {"Old": Level.DANGER, "New": None}
    one_pass()
    assert levels() == {"Old": Level.ATTENTION, "New": None}


def test_a_kept_session_is_not_green_while_its_stored_copy_is_damaged(new_session, reprieve):
    reprieve("keep", new_session().say("Hello").id)
    found = api.perform(api.survey)
    (session,) = found.sessions
    assert api.session_level(session, found) is Level.SAFE
    assert api.session_level(session._replace(is_damaged=True), found) is Level.DANGER


@pytest.mark.parametrize(
    ("jobs", "failing", "warning"),
    [
        ([], None, "Nothing will be archived until you start Reprieve again"),
        (["autostart"], None, "Nothing will be archived until you next log in"),
        (["nightly"], None, ""),
        (["hooks"], None, ""),
        (["nightly"], "nightly", "Nothing will be archived until you start Reprieve again"),
    ],
)
def test_quitting_is_warned_of_unless_a_job_goes_on(jobs, failing, warning, new_session):
    new_session().say("Hello")
    reasons = [api.Reason(api.ReasonKind.JOB, "", "", job=api.Job(failing))] if failing else []
    said = api.quitting_warning(api.perform(api.survey), api.Health(reasons), [*map(api.Job, jobs)])
    assert said.partition(".")[0] == warning


def test_hooks_do_not_archive_the_other_clients(other_samples):
    said = api.quitting_warning(api.perform(api.survey), api.Health(), [api.Job.HOOKS])
    assert said.startswith("Nothing of Codex CLI or Gemini CLI will be archived")
