import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve.clients import CLIENTS
from reprieve.clients.types import Summary
from reprieve.conversation.copies.types import Kept, Label
from reprieve.conversation.transcript import read_transcript
from reprieve.system.paths import shown
from reprieve.workspace import perform
from tests.support.sessions import FakeSession, lines, write_json

SECRET = {
    ".gemini": "oauth_creds.json settings.json .env google_accounts.json tmp/app/shell_history "
    "tmp/bin/rg tmp/app/checkpoints/1.json mcp-oauth-tokens.json",
    ".codex": "auth.json config.toml work.config.toml shell_snapshots/1.sh state_5.sqlite "
    "secrets/local.age .env",
}


def archived_paths():
    return {
        version.path for version in perform(lambda workspace: workspace.ledger_index.versions())
    }


@pytest.mark.usefixtures("other_samples")
def test_memory_is_captured_and_no_secret_is(reprieve, home):
    (home / ".gemini/tmp/app/.project_root").write_text(str(home / "app"))
    rollout = {"type": "session_meta", "payload": {"id": "1", "cwd": str(home / "site")}}
    (home / ".codex/sessions/rollout-1.jsonl").write_bytes(lines(rollout))
    memory = [".gemini/GEMINI.md", ".gemini/tmp/app/memory/MEMORY.md", "app/GEMINI.md"]
    memory += [".codex/AGENTS.md", ".codex/memories/MEMORY.md", "site/AGENTS.md"]
    secrets = [(root, name) for root, names in SECRET.items() for name in names.split()]
    for name in [*memory, *map("/".join, secrets)]:
        write_json(home / name, {})
    reprieve("archive")
    listed = reprieve("memory", "list").stdout
    assert [name for name in memory if shown(home / name) not in listed] == []
    assert archived_paths().isdisjoint(name for _, name in secrets)


def test_cowork_and_the_code_tab_come_back_under_their_ids(reprieve, new_session):
    app = CLIENTS["claude-desktop"].layout.roots()[0]
    task = app / "local-agent-mode-sessions/a/b/local_1"
    cowork = FakeSession(task / ".claude", entrypoint="local-agent").say("Tidy my desk").aged(90)
    code = new_session(entrypoint="claude-desktop").say("Fix the build")
    record = app / "claude-code-sessions/a/b/local_2.json"
    files = [cowork.path, code.path, write_json(task / "audit.jsonl", {})]
    files.append(
        write_json(task.with_suffix(".json"), {"cliSessionId": cowork.id, "title": "Desk"})
    )
    files.append(write_json(record, {"cliSessionId": code.id, "title": "Build"}))
    for secret in (task / ".claude/.credentials.json", task / ".audit-key", app / "config.json"):
        write_json(secret, {})
    before = [file.read_bytes() for file in files]
    assert reprieve.json("archive")["files"] == len(files)
    listed = {(s["title"], s["client"], s["expires_at"]) for s in reprieve.json("list")}
    assert listed == {("Desk", "claude", None), ("Build", "claude", None)}
    for file in files:
        file.unlink()
    for session in (cowork, code):
        assert reprieve.json("restore", session.id)["id"] == session.id
    assert [file.read_bytes() for file in files] == before


KEYS = """id type content text payload role message item $set $patch $rewindTo messages updates
removeIds toolCalls args result thoughts sessionId timestamp call_id arguments output input name
history_base num_turns displayContent inlineData replacement_history action command data parts
uuid parentUuid parentId subtype systemPayload functionCall functionResponse toolRequests toolCallId
summary firstKeptEntryId cwd info state removed session revert messageID"""
TEXTS = """user gemini assistant info 1 2 event_msg response_item session_meta compacted message
user_message agent_message function_call function_call_output thread_rolled_back reasoning
user.message assistant.message tool.execution_complete tool_result toolResult toolCall compaction
session text tool chat_compression"""


def records_of(values):
    fields = st.dictionaries(st.sampled_from(KEYS.split()), values, max_size=4)
    typed = st.fixed_dictionaries(
        {}, optional=dict.fromkeys(["id", "type"], st.sampled_from(TEXTS.split()))
    )
    return st.builds(dict.__or__, fields, typed)


VALUES = st.recursive(
    st.sampled_from(
        [None, 1, "", " ", "Got it. Thanks for the additional context!", *TEXTS.split()]
    ),
    lambda inner: st.lists(inner, max_size=2) | records_of(inner),
    max_leaves=8,
)


class InMemory:
    def __init__(self, content):
        self.open = lambda: io.BytesIO(content)
        self.side_names = list


@pytest.mark.parametrize("name", ["gemini", "codex", "opencode", "copilot", "qwen", "pi"])
@given(st.lists(records_of(VALUES), max_size=6), st.booleans())
def test_records_of_any_shape_can_be_read_and_copied(name, records, as_one_object):
    client = CLIENTS[name]
    content = (
        json.dumps({"messages": records}, indent=1).encode() if as_one_object else lines(*records)
    )
    assert client.transcripts.summarise(io.BytesIO(content), "a", Summary()).end <= len(content)
    keys = [
        entry.key for entry in read_transcript(InMemory(content), client.transcripts.reader).entries
    ]
    assert len(set(keys)) == len(keys)
    passages = client.transcripts.reader.passages(io.BytesIO(content))
    assert all(passage.text for _, found in passages for passage in found)
    thread = client.require_copier().thread(InMemory(content))
    copy = b"".join(client.require_copier().write(thread, map(Kept, thread), Label("1", "")))
    assert not client.require_copier().thread(InMemory(copy)).faults
