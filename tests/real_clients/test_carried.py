"""Each real client resumes a conversation from another client."""

import json

import pytest

from reprieve.conversation.records import strings
from tests.support import exports, others
from tests.support.carrying import speech
from tests.support.resuming import assert_in_order, assert_paired

PROMPTS = ["Count the jars.", "/srv/shop has them", "? or not", "<session_context>x", "Ещё 🫙"]
"""Gemini CLI would drop the three in the middle."""
SAID = ["Carried over", *(t for n, p in enumerate(PROMPTS) for t in (p, f"Reply {n}", f"ls {n}"))]


@pytest.fixture
def from_claude(new_session):
    session = new_session()
    for number, prompt in enumerate(PROMPTS):
        session.say(prompt, f"Reply {number}").use("Bash", "Listing", command=f"ls {number}")
    return session.write("user", {"type": "text", "text": "Unanswered"}).id


def carry(reprieve, id, target, project):
    return reprieve.json("lean", id, "--to", target, "--project", project)["id"]


def texts_of(request):
    return "\n".join(strings(json.loads(request)))


def test_codex_lists_and_resumes_it(codex, from_claude, reprieve):
    id = carry(reprieve, from_claude, "codex", codex.project)
    (listed,) = codex.ask("thread/list")["result"]["data"]
    assert listed["id"] == id
    assert listed["preview"] == PROMPTS[0]
    assert listed["cwd"] == str(codex.project)
    assert_in_order([*SAID, "Unanswered", "Carry on."], texts_of(codex.resume(id)))
    assert speech(reprieve, id)[:11] == speech(reprieve, from_claude)


def test_gemini_lists_and_resumes_it(gemini, from_claude, reprieve):
    id = carry(reprieve, from_claude, "gemini", gemini.project)
    assert_in_order([*SAID, "Unanswered", "Carry on."], texts_of(gemini.resume("latest")))
    assert speech(reprieve, id)[:11] == speech(reprieve, from_claude)


@pytest.mark.parametrize("name", ["opencode", "copilot", "qwen", "pi"])
def test_it_is_the_latest_session_and_resumes(name, request, from_claude, reprieve):
    client = request.getfixturevalue(name)
    if name == "opencode":  # It goes on with the model that was used last.
        client.make("Hello", "Hi")
    id = carry(reprieve, from_claude, name, client.project)
    assert_in_order([*SAID, "Unanswered", "Carry on."], texts_of(client.resume(None)))
    assert speech(reprieve, id)[:11] == speech(reprieve, from_claude)
    assert speech(reprieve, id)[11:] == [("user", "Carry on."), ("assistant", "Mock reply.")]
    assert reprieve.session(id)["title"].endswith("(from Claude Code)")


def test_an_opencode_that_was_never_used_resumes_it_with_a_model(opencode, from_claude, reprieve):
    id = carry(reprieve, from_claude, "opencode", opencode.project)
    sent = opencode.resume(id, "Carry on.", "--model", "mock/mock-1")
    assert_in_order([*SAID, "Unanswered", "Carry on."], texts_of(sent))


@pytest.mark.usefixtures("other_samples")
@pytest.mark.parametrize("source", [others.TOOLS, others.FORK])
def test_claude_lists_and_resumes_it(source, claude, reprieve):
    claude.project.mkdir(exist_ok=True)
    id = carry(reprieve, source, "claude", claude.project)
    said = [text for _, text in speech(reprieve, reprieve.json("lean", source)["id"])]
    assert len(said) > 3
    sent = claude.resume(id, write=True)
    assert_in_order(["Carried over", *said, "Carry on."], sent.text)
    assert_paired(sent.messages)
    assert sent.refusals == 0
    assert not reprieve.session(id)["stranded_messages"]
    assert reprieve.session(id)["models"]
    if source == others.FORK:
        assert "(from Codex CLI)" in claude.picker()


@pytest.mark.parametrize("sample", [exports.claude_soup, exports.gpt_garden])
def test_claude_resumes_a_chat_from_a_data_export(sample, claude, reprieve, tmp_path):
    claude.project.mkdir(exist_ok=True)
    reprieve("import", exports.export_of(tmp_path, chat := sample(), files=exports.GARDEN_FILES))
    sent = claude.resume(carry(reprieve, chat.id, "claude", claude.project))
    assert_in_order([*(text for _, text in exports.LIVE[sample]), "Carry on."], sent.text)
    assert sent.refusals == 0
