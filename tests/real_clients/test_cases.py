"""The words that are easiest to lose, and content that the API refuses, in the real clients."""

import pytest

from tests.support.cases import place_case
from tests.words.count import sessions_in
from tests.words.resuming import faults_on_resuming


def faults_in_the_request(client, reprieve, home, case):
    id, _ = place_case(home, f"{case}.jsonl")
    (session,) = sessions_in(home)
    return faults_on_resuming(client, session, reprieve.json("lean", id)["id"])


@pytest.mark.parametrize(
    "case",
    [
        "queued-prompt",
        "refused-tool",
        "answered-question",
        "replayed-history",
        "teammate",
        "quoted-framing",
    ],
)
def test_claude_resumes_a_lean_copy_with_all_that_was_said(case, claude, reprieve, home):
    assert faults_in_the_request(claude, reprieve, home, case) == []


def test_gemini_resumes_a_lean_copy_with_all_that_was_said(gemini, reprieve, home):
    assert faults_in_the_request(gemini, reprieve, home, "gemini-quoted-framing") == []


def test_codex_resumes_a_lean_copy_with_all_that_was_said(codex, reprieve, home):
    assert faults_in_the_request(codex, reprieve, home, "codex-quoted-framing") == []


def test_a_repaired_copy_sends_no_image_that_the_api_refuses(claude, reprieve, home):
    """This release of the client tries again without the image, where earlier ones gave up."""
    id, _ = place_case(home, "refused-image.jsonl")
    (session,) = sessions_in(home)
    assert claude.resume(id).refusals > 0
    copy = reprieve.json("repair", id)["id"]
    assert claude.resume(copy).refusals == 0
    assert faults_on_resuming(claude, session, copy) == []
