"""Checks on what the real client sent when it resumed a copy."""

from reprieve.clients.claude.reader import ClaudeReader
from reprieve.conversation.copies.types import NO_IMAGE
from reprieve.conversation.loose import LooseFile
from reprieve.conversation.model import SPEECH, Style
from reprieve.conversation.transcript import read_transcript
from tests.support.claude.mock_api import blocks


def spoken(path):
    """What the viewer shows as said on the live branch."""
    entries = read_transcript(LooseFile(path), ClaudeReader()).entries
    said = (entry for entry in entries if entry.kind in SPEECH and not entry.branch)
    styles = Style.TEXT, Style.MARKDOWN
    texts = (part.text for entry in said for part in entry.parts if part.style in styles)
    return list(filter(None, (text.replace(NO_IMAGE, "").strip() for text in texts)))


def assert_in_order(texts, whole):
    __tracebackhide__ = True
    at = 0
    # By line, since the viewer leaves out the client's tags around a paste.
    for text in (line for said in texts for line in said.split("\n")):
        at = whole.find(text, at)
        assert at >= 0, f"missing or out of order: {text[:200]!r}"
        at += len(text)


def assert_paired(messages):
    """Each call is answered in the next message of the user's, and nothing else is."""
    waiting = set()
    for message in messages:
        content = blocks(message)
        if message["role"] == "user":
            assert {b["tool_use_id"] for b in content if b["type"] == "tool_result"} == waiting
            waiting = set()
        waiting |= {block["id"] for block in content if block["type"] == "tool_use"}
    assert not waiting
