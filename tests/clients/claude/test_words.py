"""Each word is in the export, the search index and the copies, under the right speaker."""

import functools
import json
from pathlib import Path

import pytest

from reprieve.conversation.copies.types import NO_IMAGE
from tests.clients.claude.reader.script import PNG, image
from tests.support.cases import claude_case
from tests.support.resuming import spoken
from tests.support.sessions import lines

WORDS = "leave the marmalade module alone"
WITH_HIDDEN_WORDS = ("queued-prompt", "refused-tool", "answered-question")


@pytest.fixture
def case(home):
    return functools.partial(claude_case, home)


@pytest.fixture
def holding(reprieve):
    """The entries of a session's export that hold some words."""

    def holding(session, words):
        exported = json.loads(reprieve("export", session.id, "--format", "json").stdout)
        return [e for e in exported["entries"] if any(words in p["text"] for p in e["parts"])]

    return holding


@pytest.fixture
def speakers(reprieve):
    def speakers(words):
        reprieve("archive")
        found = reprieve.json("search", f'"{words}"')
        return [hit["speaker"] for hit in found if hit["speaker"]]

    return speakers


@pytest.fixture
def lean(reprieve):
    return lambda session, *options: Path(reprieve.json("lean", session.id, *options)["path"])


@pytest.fixture
def mended(reprieve):
    return lambda session: Path(reprieve.json("repair", session.id)["path"])


def kinds(entries):
    return [entry["kind"] for entry in entries]


def queue(session, operation, content=None):
    record = {"type": "queue-operation", "operation": operation, "timestamp": str(session.clock)}
    return session.append(lines(record | ({"content": content} if content else {})))


def fail(session, error):
    record = session.record("assistant", error) | {"isApiErrorMessage": True}
    record["message"]["model"] = "<synthetic>"
    return session.append(lines(record))


@pytest.mark.parametrize("name", WITH_HIDDEN_WORDS)
def test_words_outside_a_prompt_are_the_users(name, case, holding, speakers, lean, mended):
    session = case(name)
    assert kinds(holding(session, WORDS)) == ["user"]
    assert speakers(WORDS) == ["user"]
    assert spoken(lean(session))[-2:] == [WORDS, "all done"]
    assert lean(session, "--whole-turns", 9).read_text().count(WORDS) == 1
    assert spoken(mended(session.append(b"junk\n")))[-2:] == [WORDS, "all done"]


def test_a_question_and_a_plan_are_the_assistants(case, holding, speakers, lean):
    session = case("answered-question").use("ExitPlanMode", "Approved", plan="First the roof")
    for words in ("What now?", "First the roof"):
        assert kinds(holding(session, words)) == ["assistant"]
        assert speakers(words) == ["assistant"]
    assert spoken(lean(session))[1::3] == ["What now?\n- Go on", "First the roof"]


@pytest.mark.parametrize("repeat", ["prompt", "attachment", "with another"])
def test_a_queued_prompt_that_a_record_repeats_is_there_once(repeat, new_session, holding, lean):
    session = queue(queue(new_session().say("Start"), "enqueue", WORDS), "dequeue")
    if repeat == "attachment":
        attached = {"type": "queued_command", "prompt": WORDS}
        session.append(lines(session.record("attachment", "") | {"attachment": attached}))
    else:
        session.say(WORDS if repeat == "prompt" else f"Also this\n{WORDS}", "Fine")
    assert len(holding(session, WORDS)) == 1
    assert lean(session).read_text().count(WORDS) == 1


def test_the_same_words_typed_again_later_are_another_prompt(case, holding):
    assert len(holding(case("queued-prompt").say(WORDS, "Fine"), WORDS)) == 2


@pytest.mark.parametrize("content", [WORDS, None])
def test_a_prompt_that_was_taken_back_is_marked_and_not_copied(
    content, new_session, reprieve, lean
):
    session = queue(queue(new_session().say("Start"), "enqueue", WORDS), "popAll", content)
    shown = reprieve("export", session.say("Instead").id, "--format", "md").stdout
    assert shown.index("Not sent") < shown.index(WORDS)
    assert WORDS not in lean(session).read_text()


def test_a_queued_prompt_can_be_continued_from(case, holding, lean):
    session = case("queued-prompt")
    ((message,),) = [entry["messages"] for entry in holding(session, WORDS)]
    assert spoken(lean(session, "--until", message)) == ["tidy up", WORDS]


def test_history_written_twice_is_live_and_there_once(case, lean, reprieve):
    session = case("replayed-history")
    numbers = ("one", "two", "three", "four", "five")
    turns = [f"{what} {number}" for number in numbers for what in ("ask", "answer")]
    assert spoken(session.path) == turns
    assert spoken(lean(session)) == turns
    assert reprieve.session(session.id)["stranded_messages"] == 0


@pytest.mark.parametrize("fields", [{}, {"isMeta": True}, {"origin": {"kind": "peer"}}])
def test_a_teammates_message_is_one_notice(fields, case, holding, lean):
    session = case("teammate")
    records = [json.loads(line) for line in session.path.read_bytes().splitlines()]
    records[2] |= fields
    session.path.write_bytes(lines(*records[:3]))
    assert kinds(holding(session, "walnut invoices")) == ["notice"]
    assert not holding(session, "another Claude session")
    assert not holding(session, "Another Claude session")
    copy = lean(session)
    assert "walnut invoices" in copy.read_text()
    assert spoken(copy) == ["Split the audit between two helpers.", "Both are started."]


def test_shell_output_is_shown_as_it_was_printed(case, holding, speakers, lean):
    session = case("shell-entities")
    assert holding(session, "port=7&day=3 -> ready")
    assert speakers("port=7&day=3") == ["tool-output"]
    assert speakers("tide-link") == ["user"]
    assert "!./tide-link" in spoken(lean(session))


def test_releases_that_did_not_escape_output_are_taken_at_their_word(new_session, holding):
    session = new_session(version="1.0.53").say("<bash-stdout>a &amp; b</bash-stdout>")
    assert holding(session, "a &amp; b")


def test_a_commands_arguments_are_copied_though_nothing_answered(new_session, lean):
    session = new_session().say("Start")
    for name, arguments in (("/compact", "keep the dates"), ("/exit", "")):
        tags = f"<command-name>{name}</command-name><command-args>{arguments}</command-args>"
        session.append(lines(session.record("user", tags)))
    assert spoken(lean(session))[2:] == ["/compact keep the dates"]


@pytest.mark.parametrize(
    "record",
    [
        {"type": "whisper", "said": {"text": WORDS}},
        {"type": "system", "subtype": "whisper", "content": WORDS},
        {"type": "attachment", "attachment": {"type": "whisper", "text": WORDS}},
        {"type": "user", "message": {"content": [{"type": "whisper", "said": WORDS}]}},
        {"type": "assistant", "message": {"content": [{"type": "whisper", "said": WORDS}]}},
    ],
)
def test_what_a_later_release_adds_is_visible(record, new_session, holding, speakers):
    session = new_session().say("Start").append(lines(record))
    assert [entry["title"] for entry in holding(session, WORDS)] == ["whisper"]
    assert speakers(WORDS)


def titles(reprieve, session):
    exported = json.loads(reprieve("export", session.id, "--format", "json").stdout)
    return {exported["title"], reprieve.session(session.id)["title"]}


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("plan", "Move billing to the new queue"),
        ("slash-command", "/sketch lighthouse booking form"),
        ("shell-entities", "Is that link right?"),
    ],
)
def test_the_title_is_the_first_thing_that_says_what_it_is_about(name, title, case, reprieve):
    assert titles(reprieve, case(name)) == {title}


def test_vague_prompts_settings_and_the_last_prompt_are_no_title(new_session, reprieve):
    session = new_session().say("<command-name>/model</command-name><command-args>x</command-args>")
    session.say("Please continue.").say("Mend the roof").say("And the door")
    session.append(lines({"type": "last-prompt", "lastPrompt": "And the door"}))
    assert titles(reprieve, session) == {"Mend the roof"}


def test_only_a_summary_of_its_own_messages_is_a_title(new_session, reprieve):
    session = new_session().append(lines({"type": "summary", "summary": "Other", "leafUuid": "x"}))
    assert titles(reprieve, session.say("Mend the roof")) == {"Mend the roof"}
    session.append(lines({"type": "summary", "summary": "Roofing", "leafUuid": session.leaf}))
    assert titles(reprieve, session) == {"Roofing"}


def test_a_refused_image_needs_repair_and_gives_way_to_a_remark(case, reprieve, mended, lean):
    session = case("refused-image")
    assert "needs repair" in reprieve("list").stdout
    for copy in (mended(session), lean(session, "--images", "--whole-turns", 9)):
        assert '"image"' not in copy.read_text()
        assert NO_IMAGE in copy.read_text()
        assert spoken(copy) == ["Look at the logo.", "Forget the logo."]
        assert reprieve.session(copy.stem)["stranded_messages"] == 0


def test_images_that_the_api_took_stay_in_the_mended_copy(new_session, mended):
    session = new_session().write("user", image()).say("Fine?").write("user", image("bm8="))
    copy = mended(session).read_text()
    assert PNG in copy
    assert "bm8=" not in copy


def test_an_empty_text_that_the_api_refuses_is_left_out(new_session, mended):
    session = new_session().say("Start").write("user", image(), {"type": "text", "text": " "})
    copy = mended(fail(session, "API Error: 400 messages: text content blocks must be non-empty"))
    assert '" "' not in copy.read_text()
    assert PNG in copy.read_text()


def test_a_failure_that_passed_needs_no_repair(case, new_session, reprieve):
    overloaded = fail(new_session().say("Start"), "API Error: 529 Overloaded")
    assert reprieve.session(overloaded.id)["stranded_messages"] == 0
    session = case("refused-image")
    reprieve("archive")
    assert reprieve.session(session.id)["stranded_messages"]
    assert reprieve.session(session.say("It works again").id)["stranded_messages"] == 0


@pytest.mark.parametrize(
    ("name", "prompt", "times"),
    [
        ("agent-aside_question-1f", "What is a bisque?", 1),
        ("agent-acompact-1f", "Summarise all this.", 0),
        ("agent-1f", "Warmup", 0),
    ],
)
def test_a_subagent_that_no_call_names_is_exported(name, prompt, times, new_session, reprieve):
    session = new_session().say("Hello", "Hi")
    side = session.path.with_suffix("") / "subagents" / f"{name}.jsonl"
    side.parent.mkdir(parents=True)
    side.write_bytes(lines({"type": "user", "isSidechain": True, "message": {"content": prompt}}))
    assert reprieve("export", session.id, "--format", "md").stdout.count(prompt) == times


def test_a_command_that_names_an_old_caveat_as_its_parent_is_no_rewind(case, reprieve):
    session = case("caveat-written-once")
    entries = json.loads(reprieve("export", session.id, "--format", "json").stdout)["entries"]
    assert [entry["title"] for entry in entries if entry["branch"]] == []
