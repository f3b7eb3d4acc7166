"""The words that are easiest to lose, and content that the API refuses, in the real Claude Code."""

import pytest

from tests.support.cases import place_case
from tests.words import claude as rules
from tests.words.resuming import faults_on_resuming


@pytest.mark.parametrize(
    "case", ["queued-prompt", "refused-tool", "answered-question", "replayed-history", "teammate"]
)
def test_a_lean_copy_resumes_with_all_that_was_said(case, claude, reprieve, home):
    id, _ = place_case(home, f"{case}.jsonl")
    (session,) = rules.sessions(home)
    assert faults_on_resuming(claude, session, reprieve.json("lean", id)["id"]) == []


def test_a_repaired_copy_sends_no_image_that_the_api_refuses(claude, reprieve, home):
    """This release of the client tries again without the image, where earlier ones gave up."""
    id, _ = place_case(home, "refused-image.jsonl")
    (session,) = rules.sessions(home)
    assert claude.resume(id).refusals > 0
    copy = reprieve.json("repair", id)["id"]
    assert claude.resume(copy).refusals == 0
    assert faults_on_resuming(claude, session, copy) == []
