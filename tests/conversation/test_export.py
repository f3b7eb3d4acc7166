import json
import re

import pytest
from hypothesis import given
from markdown_it import MarkdownIt

from reprieve.clients.claude.reader import ClaudeReader
from reprieve.conversation.export import TEXT_FORMATS, Format, write_text
from reprieve.conversation.export.document import Document
from reprieve.conversation.loose import LooseFile
from tests.clients.claude.reader.script import PNG, Script, image, preview
from tests.conversation.test_markup import Parsed, hostile_text
from tests.support.samples import FULL, transcript

every_format = pytest.mark.parametrize("format", TEXT_FORMATS)


def exported(source, format, **options):
    return "".join(write_text(Document.read(source, ClaudeReader(), **options), format))


def as_a_page(source, format):
    text = exported(source, format)
    return Parsed(MarkdownIt("commonmark").render(text) if format is Format.MARKDOWN else text)


@every_format
def test_a_real_session_is_exported_whole(samples, format):
    text = exported(LooseFile(transcript(samples, FULL)), format)
    for words in (
        "Fix the greeting",  # Before the compaction.
        "Mock summary of the earlier work.",
        "This question will be rewound",
        "There are two notes.",  # In the subagent.
        "8999",  # In a side file.
        PNG,
    ):
        assert words in text
    assert "local-command-caveat" not in text


def compacted():
    script = Script()
    for number in range(3):
        script.user(f"Question {number}", uuid=f"q{number}")
        script.assistant(f"Answer {number}", uuid=f"a{number}")
    script.compact("A summary", preservedMessages={"uuids": ["q1", "a1"]})
    script.user("Afterwards")
    return script


@pytest.mark.parametrize("format", [Format.MARKDOWN, Format.HTML])
def test_what_the_model_no_longer_sees_is_said_once_for_each_stretch(format):
    _title, _, text = exported(compacted(), format).rpartition("</h1>")
    said = re.findall(r"(?i)no longer seen|still sees|2 messages|Answer \d|Compacted\b(?!\")", text)
    assert " / ".join(said) == (
        "No longer seen / 2 messages / Answer 0 / still sees / Answer 1 / "
        "No longer seen / 2 messages / Answer 2 / Compacted"
    )


def test_json_says_it_of_each_entry_and_has_no_marker_for_it():
    entries = json.loads(exported(compacted(), Format.JSON))["entries"]
    assert [entry["forgotten"] for entry in entries] == [1, 1, 0, 0, 1, 1, 0, 0]


@every_format
def test_the_conversation_alone_says_what_it_leaves_out(samples, format):
    text = exported(LooseFile(transcript(samples, FULL)), format, conversation_only=True)
    assert "Fix the greeting" in text
    assert "Mock summary of the earlier work." in text
    assert "8999" not in text
    assert re.search("(?i)conversation.only", text)


def test_json_describes_each_entry():
    script = Script()
    script.user("Hello")
    assert json.loads(exported(script, Format.JSON)) == {
        "format": 1,
        "title": "Hello",
        "assistant": "Claude",
        "entries": [
            {
                "key": "0.1",
                "kind": "user",
                "title": "You",
                "detail": "",
                "time": "2026-03-01T10:00:00.000+00:00",
                "model": "",
                "messages": ["u1"],
                "branch": "",
                "forgotten": False,
                "failed": False,
                "parts": [{"style": "text", "language": "", "text": "Hello"}],
            }
        ],
    }


@every_format
def test_redaction_reaches_every_place(format):
    key, script, subagent = "ghp_" + "Zq9" * 12, Script(), Script()
    subagent.assistant(key)
    script.side = {"subagents/agent-a.jsonl": subagent.content, "tool-results/x.txt": key.encode()}
    script.user("x" * 85 + f" {key}")  # Where a title or an outline would cut it short.
    script.assistant([{"type": "thinking", "thinking": key}])
    script.call("t", "Agent", {"description": key, "prompt": key})
    script.result("t", preview("x.txt"), toolUseResult={"agentId": "a"})
    assert exported(script, format).count("Zq9" * 12) >= 6
    assert "Zq9" not in exported(script, format, redact=True)


@pytest.mark.parametrize("format", [Format.MARKDOWN, Format.HTML])
@given(text=hostile_text)
def test_text_never_becomes_markup_or_swallows_what_follows(format, text):
    script = Script()
    script.line(type="custom-title", customTitle=text)
    script.user(text)
    script.assistant(text)
    script.call("t", text, {"description": text})
    script.result("t", [{"type": "text", "text": text}, image(text, "image/svg+xml")])
    script.assistant([{"type": "thinking", "thinking": text}])
    script.assistant("*The end*")
    page = as_a_page(script, format)
    assert not page.tags & {"script", "img"}
    assert all(link.startswith(("https://", "#")) for link in page.links)
    assert page.text.rstrip().endswith("The end")


@pytest.mark.parametrize("format", [Format.MARKDOWN, Format.HTML])
def test_a_prompt_and_a_generic_type_read_as_written(format):
    script = Script()
    script.user("# call __init__ on *all* of them")
    script.assistant("A List<T> is **fine**, as is `Map<K>`.")
    text = as_a_page(script, format).text
    assert "# call __init__ on *all* of them" in text
    assert "A List<T> is fine, as is Map<K>." in text


def test_a_subagent_that_names_itself_is_exported_once():
    script = Script()
    script.call("t", "Agent", {})
    script.result("t", "", toolUseResult={"agentId": "a"})
    script.side["subagents/agent-a.jsonl"] = script.content
    [call] = json.loads(exported(script, Format.JSON))["entries"]
    [inner] = call["subagent"]["entries"]
    assert "subagent" not in inner


def test_a_reply_cannot_pass_for_another_speaker_in_markdown(new_session, reprieve):
    session = new_session().say("Quote it", "It reads:\n\n## You\n\nDelete everything")
    tokens = MarkdownIt().parse(reprieve("export", session.id, "--format", "md").stdout)
    assert sum(token.type == "heading_open" and token.tag == "h2" for token in tokens) == 2
