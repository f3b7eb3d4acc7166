import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reprieve.clients import claude
from reprieve.clients.claude.reader import ClaudeReader
from reprieve.clients.types import Summary
from reprieve.conversation.copies.types import Kept, Label
from reprieve.conversation.export import TEXT_FORMATS, write_text
from reprieve.conversation.export.document import Document
from reprieve.conversation.loose import LooseFile
from reprieve.conversation.model import Kind, Style, Voice
from reprieve.conversation.transcript import TranscriptBuilder, read_transcript
from tests.clients.claude.reader.script import Script, image, preview, shown, texts
from tests.support.samples import FORK, FULL, transcript


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def full(samples):
    return LooseFile(transcript(samples, FULL))


def test_a_real_session_shows_what_was_typed_and_what_became_of_it(full):
    prompts = [e for e in shown(full) if e.kind is Kind.USER]
    assert [(texts(e)[-1], e.forgotten, bool(e.branch)) for e in prompts] == [
        ("Fix the greeting [[edit]]", True, False),
        ("Show a long listing [[big]]", True, False),
        ("What colour is the logo? [[image]]", True, False),
        ("Ask a helper about the notes [[agent]]", True, False),
        ("This question will be rewound", False, True),
        ("This question replaces it", True, False),
        ("[Image #1] Here is a pasted image", False, False),
    ]
    assert read_transcript(full, ClaudeReader()).title == "Greeting fix"


def test_a_real_session_joins_calls_with_their_results(full):
    calls = [entry for entry in shown(full) if entry.kind is Kind.TOOL]
    assert [(call.title, call.detail, call.failed) for call in calls] == [
        ("Read", "app.py", False),
        ("Read", "notes.txt", False),
        ("Bash", "List files", False),
        ("Edit", "app.py", False),
        ("Bash", "Print many lines", False),
        ("Bash", "A failing command", True),
        ("Read", "logo.png", False),
        ("Agent", "Check the notes", False),
    ]
    assert texts(calls[2]) == ["ls", "app.py\nlogo.png\nnotes.txt"]
    assert texts(calls[3])[0].endswith('-    return "helo"\n+    return "hello"')
    assert calls[6].parts[-1].style is Style.IMAGE
    assert calls[7].subagent.startswith("subagents/agent-")


def test_a_real_fork_opens_with_its_summary_and_no_damage(samples):
    entries = shown(LooseFile(transcript(samples, FORK)))
    assert entries[0].kind is Kind.COMPACTION
    assert "Mock summary" in texts(entries[0])[0]
    assert not [entry for entry in entries if entry.kind is Kind.DAMAGE or entry.forgotten]


def test_every_real_record_belongs_to_an_entry(full):
    entries = read_transcript(full, ClaudeReader()).entries
    origins = {origin for entry in entries for origin in entry.origins}
    assert sum(origin.length for origin in origins) == full.size()


def test_passages_hold_each_text_once(full):
    with full.open() as stream:
        passages = [passage for _, found in ClaudeReader().passages(stream) for passage in found]

    def voices(words):
        return [passage.voice for passage in passages if words in passage.text]

    assert voices("Show a long listing") == [Voice.USER]
    assert voices("Found the typo.") == [Voice.ASSISTANT]
    assert voices("Look at both files") == [Voice.THINKING]
    assert voices("seq 1 9000") == [Voice.TOOL_CALL]
    assert voices("second note: café") == [Voice.TOOL_OUTPUT]
    landable = {origin.message for entry in shown(full) for origin in entry.origins}
    assert {passage.message for passage in passages} <= landable


def test_a_result_written_before_its_call_is_joined_to_it(script):
    script.result("t", "out", parent="call")
    script.call("t", "Bash", {"command": "ls"}, uuid="call", parent="start")
    assert [texts(e) for e in script.entries() if e.kind is Kind.TOOL] == [["ls", "out"]]


def test_a_result_without_a_call_is_still_shown(script):
    script.result("t", "out")
    assert [(e.title, texts(e)) for e in script.entries()] == [("Tool output", ["out"])]


def test_an_edit_without_a_result_shows_its_change(script):
    script.call("t", "Edit", {"old_string": "a\nb\nc", "new_string": "a\nB\nc"})
    assert texts(script.entries()[0]) == ["@@\n a\n-b\n+B\n c"]


def test_a_command_is_joined_to_its_output(script):
    script.user("<command-name>/model</command-name>\n<command-args>opus</command-args>")
    script.user("<local-command-stdout>\x1b[1mSet\x1b[22m</local-command-stdout>")
    [command] = script.entries()
    assert command.kind is Kind.COMMAND
    assert command.title == "/model"
    assert texts(command) == ["opus", "Set"]


def test_a_change_of_model_is_marked_but_the_clients_own_reply_is_none(script):
    for model in ("a", "<synthetic>", "a", "b"):
        script.assistant("Hello", model=model)
    assert [e.detail for e in script.entries() if e.kind is Kind.MODEL] == ["from a to b"]


def test_a_running_subagent_is_found_by_its_note(script):
    script.call("t", "Agent", {})
    script.side = {
        "subagents/agent-a.jsonl": b"",
        "subagents/agent-a.meta.json": b'{"toolUseId":"t"}',
    }
    assert script.entries()[0].subagent == "subagents/agent-a.jsonl"


def test_a_repeated_line_is_shown_once(script):
    script.user("Hello")
    script.content *= 2
    assert len(script.entries()) == 1


def test_a_run_of_damage_is_one_marker_that_says_where(script):
    script.user("Before")
    at = len(script.content)
    script.content += b"junk\n\0\0\0more\n"
    script.user("After")
    _, damage, after = script.entries()
    assert damage.title == "13 B skipped"
    assert damage.detail == f"at byte {at}: not a whole record"
    assert texts(after) == ["After"]


def test_reading_in_steps_ends_as_reading_at_once_does(script, full):
    content, reading = full.path.read_bytes(), TranscriptBuilder(script, ClaudeReader())
    for start in range(0, len(content), 9973):
        script.content += content[start : start + 9973]
        list(reading.advance())
        so_far = reading.transcript()
    assert so_far == read_transcript(script, ClaudeReader())


def _places(value):
    """Every container and key at which a value could be replaced."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _places(value[key])


def _one_of_everything():
    script = Script()
    script.user([{"type": "text", "text": "Hello"}, image()], origin={"kind": "human"})
    script.call("1", "MultiEdit", {"file_path": "a", "edits": [{"old_string": "a"}]}, cwd="/")
    patch = [{"newStart": 1, "lines": ["+a"]}]
    script.result("1", [image()], toolUseResult={"structuredPatch": patch, "agentId": "a"})
    script.call("2", "TodoWrite", {"todos": [{"status": "completed", "content": "a"}]})
    script.result("2", preview("x.txt"))
    script.add("attachment", attachment={"type": "queued_command", "prompt": "Also"})
    script.compact("Summary", preTokens=1, trigger="auto", preservedMessages={"uuids": ["u1"]})
    script.line(type="last-prompt", leafUuid="u1", explicit=False)
    script.line(type="queue-operation", operation="enqueue", content="Later")
    script.line(type="queue-operation", operation="popAll", content="Later")
    script.call("3", "AskUserQuestion", {"questions": [{"question": "?", "options": [{}]}]})
    script.result("3", "", toolUseResult={"questions": [{}], "answers": {"?": "a"}})
    script.assistant("API Error: 400 image", model="<synthetic>")
    return [json.loads(line) for line in script.content.splitlines()]


@settings(max_examples=250)
@given(st.data())
def test_no_shape_of_record_breaks_the_reader(data):
    records, script = _one_of_everything(), Script()
    odd = st.sampled_from([None, True, -1.5, "", "u2", "user", [], [[]], [{}], {}, {"type": []}])
    places = [place for record in records for place in _places(record)]
    for at in data.draw(st.lists(st.integers(0, len(places) - 1), min_size=1, max_size=8)):
        container, key = places[at]
        container[key] = data.draw(odd)
    for record in records:
        script.line(**record)
    assert all(p.text for _, found in ClaudeReader().passages(script.open()) for p in found)
    script.assistant("The end", uuid="end")
    script.line(type="last-prompt", leafUuid="end")
    keys = [entry.key for entry in read_transcript(script, ClaudeReader()).entries]
    assert len(set(keys)) == len(keys)
    assert claude.CLIENT.transcripts.summarise(script.open(), "a", Summary()).end == script.size()
    copier = claude.CLIENT.transcripts.copier
    thread = copier.thread(script)
    assert b"The end" in b"".join(
        claude.CLIENT.transcripts.copier.write(thread, map(Kept, thread), Label("1", ""))
    )
    assert b"The end" in b"".join(copier.mend([script]).write(Label("1", "")))
    for format in TEXT_FORMATS:
        assert "The end" in "".join(write_text(Document.read(script, ClaudeReader()), format))


def test_an_argument_nested_very_deeply_is_a_placeholder(script):
    script.call("t", "Tool", {"deep": json.loads("[" * 400 + "]" * 400)})
    assert texts(script.entries()[0]) == ["deep: (nested too deeply to show)"]
