"""Stored chats, and what the messages of claude.ai and ChatGPT mean."""

import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve.clients import CLIENTS
from reprieve.clients.chats.stored import StoredChat
from reprieve.clients.types import Summary
from reprieve.conversation.model import SPEECH, Kind
from reprieve.conversation.transcript import read_transcript
from tests.support.exports import ClaudeChat, GptChat, picture, tool_result, tool_use


class InMemory:
    def __init__(self, content):
        self.open, self.side_names = lambda: io.BytesIO(content), list


def stored(service, data):
    return StoredChat.exported(CLIENTS[service].export.chat(data))


def shown(service, chat):
    content = b"".join(chat.lines(service))
    entries = read_transcript(InMemory(content), CLIENTS[service].transcripts.reader).entries
    return [entry for entry in entries if entry.kind is not Kind.BOOKKEEPING]


def said(chat, data=None):
    entries = shown(chat.service, stored(chat.service, data or chat.data))
    return [(e.kind, "\n".join(p.text for p in e.parts)) for e in entries if not e.branch]


def words_of(chat, data=None):
    return [text for kind, text in said(chat, data) if kind in SPEECH]


def test_an_older_claude_export_is_flat_and_has_only_text():
    chat = ClaudeChat("Flat").say("One", "Two").say("Three", "Four")
    for message in chat.messages:
        del message["parent_message_uuid"], message["content"]
    assert words_of(chat) == ["One", "Two", "Three", "Four"]


def test_messages_without_ids_are_each_kept():
    again = {"sender": "human", "text": "Again"}
    chat = ClaudeChat("No ids")
    assert words_of(chat, chat.data | {"chat_messages": [again, again]}) == ["Again", "Again"]


def test_text_that_no_block_repeats_is_shown():
    chat = ClaudeChat("Beside").assistant(tool_use("artifacts", content="Poem"), text="Enjoy it.")
    assert words_of(chat)[1:] == ["Enjoy it."]


@pytest.mark.parametrize("Chat", [ClaudeChat, GptChat])
def test_a_missing_message_does_not_hide_those_before_it(Chat):
    chat = Chat("Gap").say("One", "Two").say("Three", "Four")
    del chat.messages[1]
    assert words_of(chat) == ["One", "Three", "Four"]


def test_chatgpt_goes_on_where_the_user_left_it_or_else_at_the_newest():
    chat = GptChat("Retried").user("One")
    fork, older = chat.last, chat.assistant("Older").last
    chat.last = fork
    chat.assistant("Newer")
    assert words_of(chat, chat.data | {"current_node": older}) == ["One", "Older"]
    assert words_of(chat, chat.data | {"current_node": None}) == ["One", "Newer"]


def test_chatgpts_marks_become_words_and_sources():
    cite = "\ue200cite\ue202turn0search1\ue201"
    entity = '\ue200entity\ue202["bird","Grey heron","wader"]\ue201'
    page = {"title": "Herons", "url": "https://example.org/h"}
    reference = {"matched_text": cite, "alt": "([Herons](https://example.org/h))", "items": [page]}
    chat = GptChat("Marks").assistant(f"The {entity} wades {cite}", content_references=[reference])
    chat.assistant(f':::writing{{variant="email" subject="Hello"}}\nDear you{cite}\n:::')
    assert said(chat) == [
        ("assistant", "The Grey heron wades ([Herons](https://example.org/h))"),
        ("notice", "Herons: https://example.org/h"),
        ("assistant", "**Hello**\n\nDear you\n"),
    ]


def test_speech_in_a_voice_chat_is_shown():
    heard = {"content_type": "audio_transcription", "text": "Hello there", "direction": "in"}
    sound = {"content_type": "audio_asset_pointer", "asset_pointer": "sediment://file_03"}
    assert words_of(GptChat("Voice").user(heard, sound)) == ["Hello there"]


def test_a_tools_messages_join_its_call_and_its_image_is_a_reply():
    chat = GptChat("Draw").add("assistant", {"content_type": "text", "parts": ["Cat"]}, to="dalle")
    chat.add("tool", {"content_type": "multimodal_text", "parts": [picture("file_04")]})
    chat.add("tool", {"content_type": "text", "parts": ["Displayed"]})
    (call, text), (reply, _) = said(chat)
    assert (call, reply) == ("tool", "assistant")
    assert text == "input: Cat\nDisplayed"


def test_a_tools_second_output_joins_the_call_too():
    chat = GptChat("Browse").add("assistant", {"content_type": "code", "text": "go"}, to="browser")
    for page in ("First", "Second"):
        chat.add("tool", {"content_type": "tether_quote", "text": page})
    assert said(chat) == [("tool", "input: go\nFirst\nSecond")]


def test_a_file_that_claude_wrote_is_its_speech_whatever_it_holds():
    writing = tool_use("create_file", path="/mnt/out/a.py", file_text="x = '```'")
    chat = ClaudeChat("File").assistant(writing, tool_result("create_file", "Created"))
    assert said(chat) == [("assistant", "**a.py**\n\n````py\nx = '```'\n````")]


def test_what_is_unknown_is_shown():
    claude = ClaudeChat("New").assistant({"type": "poem", "verse": "Unheard of"})
    gpt = GptChat("New").add("assistant", {"content_type": "poem", "verse": "Unheard of"})
    assert said(claude) == said(gpt) == [("notice", "Unheard of")]


IDS = st.sampled_from("abcde")
EXPORTS = st.builds(
    lambda time, current, nodes: {
        "id": "chat",
        "update_time": 10**9 + time,
        "current_node": current,
        "mapping": {
            id: {
                "parent": parent,
                "message": {
                    "author": {"role": "user"},
                    "content": {"content_type": "text", "parts": [f"<{id}{wording}>"]},
                },
            }
            for id, (parent, wording) in nodes.items()
        },
    },
    st.integers(0, 2),
    IDS,
    st.dictionaries(IDS, st.tuples(st.none() | IDS, st.integers(0, 1))),
)


@given(st.lists(EXPORTS, min_size=1, max_size=4))
def test_any_exports_join_with_each_word_once_and_only_grow(exports):
    export, content = CLIENTS["chatgpt"].export, b""

    def with_export(data):
        known, new = StoredChat.read(map(json.loads, content.splitlines())), stored("chatgpt", data)
        return known.joined(new, export) if content else new

    for data in exports:
        chat = with_export(data)
        before, content = content, b"".join(chat.lines("chatgpt"))
        assert content == before or len(content) > len(before)
    assert {b"".join(with_export(data).lines("chatgpt")) for data in exports} == {content}
    nodes = (node for data in exports for node in data["mapping"].values())
    texts = [part.text for entry in shown("chatgpt", chat) for part in entry.parts]
    assert sorted(texts) == sorted({node["message"]["content"]["parts"][0] for node in nodes})


KEYS = """uuid id parent message author role content content_type parts text type name input sender
attachments files file_uuid file_name metadata recipient citations thoughts asset_pointer updates
content_references create_time created_at old_str"""
WORDS = """user human assistant tool text thoughts tool_use tool_result artifacts all file_1 a.png
image_asset_pointer canmore.x"""
VALUES = st.recursive(
    st.sampled_from([None, 1, 1e300, True, "", *WORDS.split()]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
    max_leaves=12,
)
FIELDS = st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3)


@pytest.mark.parametrize("Chat", [ClaudeChat, GptChat])
@given(st.lists(VALUES, max_size=2), FIELDS, FIELDS)
def test_messages_of_any_shape_are_kept_and_read(Chat, strays, outer, inner):
    chat = Chat("Odd").say("Sound", "Changed")
    data = chat.data
    if Chat is GptChat:
        reply = data["mapping"][chat.last]["message"]
        data["mapping"] |= {str(at): stray for at, stray in enumerate(strays)}
        reply["metadata"] |= inner
        reply["content"] |= inner
    else:
        reply = data["chat_messages"][-1]
        data["chat_messages"] += strays
        reply["content"] += [inner | {"type": sort} for sort in ("tool_result", "tool_use", "text")]
    reply |= outer
    kept, client = stored(chat.service, data), CLIENTS[chat.service]
    kept.file_ids(client.export)
    content = b"".join(kept.lines(chat.service))
    assert client.transcripts.summarise(io.BytesIO(content), "", Summary()).title == "Odd"
    assert "Sound" in [part.text for entry in shown(chat.service, kept) for part in entry.parts]
