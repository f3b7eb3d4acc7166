"""Noticing what a client would drop, and mending it."""

from pathlib import Path

import pytest

from tests.archive.handling import one_pass
from tests.support.damage import DAMAGE, HARMLESS, spoil
from tests.support.resuming import spoken
from tests.support.samples import FULL, transcript


@pytest.fixture
def session(new_session):
    return new_session().say("One", "1").use("Bash", "output", command="ls").say("Two", "2")


@pytest.mark.parametrize("how", DAMAGE)
def test_a_break_is_listed_and_mended(how, session, reprieve):
    before = spoil(session, 1, how).path.read_bytes()
    assert "needs repair" in reprieve("list").stdout
    made = reprieve.json("repair", session.id)
    copy = Path(made["path"])
    assert made["fixes"]
    assert spoken(copy) == spoken(session.path)
    assert '"output"' in copy.read_text()
    assert reprieve.session(made["id"])["stranded_messages"] == 0
    assert session.path.read_bytes() == before


@pytest.mark.parametrize("how", HARMLESS)
def test_harmless_damage_raises_no_alarm(how, session, reprieve):
    assert reprieve.session(spoil(session, 1, how).id)["stranded_messages"] == 0


def test_a_sound_session_needs_no_repair(samples, reprieve):
    assert reprieve.session(FULL)["stranded_messages"] == 0
    assert "needs no repair" in reprieve("repair", FULL, status=1).stderr
    with transcript(samples, FULL).open("ab") as stream:
        stream.write(b'{"torn')
    copy = Path(reprieve.json("repair", FULL)["path"])
    assert spoken(copy) == spoken(transcript(samples, FULL))
    assert list(copy.with_suffix("").glob("subagents/*.jsonl"))


def test_the_count_follows_growth_and_restore_offers_the_repair(session, reprieve):
    spoil(session, 1, "missing")
    for _ in range(2):
        one_pass()
        reprieve("list")
        session.say("More")
    one_pass()
    session.path.unlink()
    told = reprieve("restore", session.id).stderr
    assert "only the last 8 of 9 messages" in told
    assert "reprieve repair" in told
    assert reprieve.session(session.compact("Summary").id)["stranded_messages"] == 0


def test_versions_that_each_hold_a_part_are_joined(session, reprieve):
    one_pass()
    session.path.unlink()
    session.say("Three", "3")
    made = reprieve.json("repair", session.id)
    assert made["fixes"] == ["Joined 2 versions into one conversation."]
    assert spoken(Path(made["path"])) == ["One", "1", "Two", "2", "Three", "3"]


def test_half_a_tool_call_is_left_out(session, reprieve):
    made = reprieve.json("repair", spoil(session, 2, "torn").id)
    assert "no other half" in made["fixes"][-1]
    assert "tool_result" not in Path(made["path"]).read_text()
