"""All that is said in the cases reaches each other client, under its speaker."""

import pytest

from tests.support.carrying import TARGETS, entries
from tests.support.cases import CASES, place_case
from tests.words.count import SPEAKERS, compare, live, sessions_in
from tests.words.places import Shown
from tests.words.said import Role


@pytest.mark.parametrize("target", TARGETS)
def test_no_word_of_the_hard_cases_is_lost(target, home, reprieve):
    for case in CASES.iterdir():
        place_case(home, case.name)
    sessions = [session for session in sessions_in(home) if session.client != target]
    faults = []
    for session in sessions:
        id = reprieve.json("lean", session.id, "--to", target)["id"]
        shown = [Shown(Role(k) if k in SPEAKERS else None, t) for k, t in entries(reprieve, id)]
        faults += compare(live(session), shown, is_exact=False)
    assert sessions
    assert faults == []
