"""Lean and mended copies, resumed by the real Claude Code."""

import re
from pathlib import Path

import pytest

from reprieve.conversation.copies.types import NO_IMAGE
from tests.support.cases import claude_case
from tests.support.claude import NEXT_PROMPT
from tests.support.damage import DAMAGE, HARMLESS, spoil
from tests.support.resuming import assert_in_order, assert_paired, spoken
from tests.support.samples import FULL, PROJECT, transcript
from tests.support.sessions import lines, long_talk


@pytest.mark.parametrize("options", [(), ("--stubs",), ("--whole-turns", 99, "--images")])
def test_a_lean_copy_resumes_with_every_word(options, claude, samples, reprieve):
    sent = claude.resume(reprieve.json("lean", FULL, *options)["id"], cwd=PROJECT)
    assert_in_order([*spoken(transcript(samples, FULL)), NEXT_PROMPT], sent.text)
    assert_paired(sent.messages)
    assert ("'tool_use'" in str(sent.messages)) == bool(options)


def test_a_full_context_comes_down_and_is_not_compacted(claude, new_session, reprieve):
    session = new_session(claude.project, entrypoint="sdk-cli")
    for turn in range(300):
        reply = [session.record("user", f"Prompt {turn}."), session.record("assistant", "w " * 999)]
        reply[1]["message"]["usage"] = {"input_tokens": 990_000, "output_tokens": 1}
        session.append(lines(*reply))
        if turn == 9:
            session.compact("What came before")
    made = reprieve.json("lean", session.id, "--max-tokens", 5000)
    sent = claude.resume(made["id"]).text
    assert_in_order(["Prompt 0.", "left out", "What came before", "Prompt 299."], sent)
    assert "(lean)" in claude.picker()


@pytest.mark.parametrize("preset", ["whole", "room", "fresh"])
def test_each_preset_resumes_with_what_it_says(preset, claude, new_session, reprieve):
    session = long_talk(new_session(claude.project))
    made = reprieve.json("lean", session.id, "--preset", preset)
    sent = claude.resume(made["id"]).text
    assert_in_order([*spoken(Path(made["path"])), NEXT_PROMPT], sent)
    assert len(re.findall(r"(Prompt|Reply) \d+\.", sent)) == 1000 - made["messages_left_out"]
    assert ("The summary." in sent) == (preset != "whole")


@pytest.mark.parametrize("how", [*DAMAGE, *HARMLESS])
def test_what_the_client_would_drop_is_predicted_and_mended(how, claude, new_session, reprieve):
    session = new_session(claude.project).say("Alpha", "A.").say("Beta", "B.")
    spoil(session.use("Bash", "Listing", command="ls").say("Gamma", "C."), 2, how)
    is_dropped = "Alpha" not in claude.resume(session.id).text
    assert is_dropped == bool(reprieve.session(session.id)["stranded_messages"])
    if is_dropped:
        sent = claude.resume(reprieve.json("repair", session.id)["id"])
        assert_in_order(spoken(session.path), sent.text)
        assert_paired(sent.messages)
        assert "Listing" in str(sent.messages)


def test_a_command_under_an_old_caveat_cuts_the_original_but_not_its_copy(claude, home, reprieve):
    session = claude_case(home, "caveat-written-once", claude.project)
    assert reprieve.session(session.id)["stranded_messages"]
    copy = reprieve.json("repair", session.id)["id"]
    assert not reprieve.session(copy)["stranded_messages"]
    assert "Mend the kiln timer." not in claude.resume(session.id).text
    assert "Mend the kiln timer." in claude.resume(copy).text


def test_a_mended_copy_of_a_compacted_session_sends_the_same(claude, samples, reprieve):
    original = transcript(samples, FULL)
    before = claude.resume(FULL, cwd=PROJECT).text
    original.write_bytes(original.read_bytes() + b'{"torn')
    copy = Path(reprieve.json("repair", FULL)["path"])
    after = claude.resume(copy.stem, cwd=PROJECT).text
    assert [text in after for text in spoken(copy)] == [text in before for text in spoken(copy)]


@pytest.mark.parametrize("name", ["queued-prompt", "refused-tool", "answered-question", "teammate"])
def test_words_from_outside_prompts_reach_the_model(name, claude, home, reprieve):
    session = claude_case(home, name, claude.project).append(b"junk\n")
    words = "walnut invoices" if name == "teammate" else "leave the marmalade module alone"
    assert words in claude.resume(reprieve.json("lean", session.id)["id"]).text
    sent = claude.resume(reprieve.json("repair", session.id)["id"]).messages
    assert words in str(sent)
    assert_paired(sent)


def test_a_mended_copy_has_a_note_in_place_of_a_refused_image(claude, home, reprieve):
    session = claude_case(home, "refused-image", claude.project)
    sent = claude.resume(reprieve.json("repair", session.id)["id"]).messages
    assert "'type': 'image'" not in str(sent)
    assert NO_IMAGE in str(sent)
    assert_paired(sent)
