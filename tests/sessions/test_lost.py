import time
import uuid

import pytest

from reprieve.clients import CLIENTS
from tests.support import others
from tests.support.samples import CLEARED, FULL, transcript
from tests.support.sessions import lines, write_json

A, B, C, D, E = (str(uuid.UUID(int=number << 120)) for number in range(1, 6))


def typed(session, text):
    when = int(time.time() - 10**7) * 1000
    record = {"display": text, "pastedContents": {}, "timestamp": when, "project": "/old"}
    return record | ({"sessionId": session} if session else {})


def test_prompts_and_pastes_can_be_read_and_found_with_no_replies(samples, reprieve):
    transcript(samples, CLEARED).unlink()
    paste = next(samples.glob("paste-cache/*")).read_text()
    (before,) = reprieve.json("lost")
    assert (before["id"], before["project"]) == (CLEARED, "/tmp/demo/app")
    assert before["prompts"] == [f"{paste} Remember this [[memory]]", "/exit"]

    reprieve("archive")
    (samples / "history.jsonl").write_bytes(lines(typed(FULL, "Pruned since")))
    next(samples.glob("paste-cache/*")).unlink()
    reprieve("archive")
    assert reprieve.json("lost") == [before]
    assert CLEARED not in reprieve("list", "--json").stdout
    (hit,) = reprieve.json("search", f'"{paste.splitlines()[70]}"')
    assert (hit["id"], hit["lost"]) == (CLEARED, True)
    text = reprieve("export", CLEARED).stdout
    assert "The replies are gone" in text
    assert "Claude" not in text
    assert "reprieve import" in reprieve("restore", CLEARED, status=1).stderr


def test_only_conversations_count(new_session, reprieve, home):
    live, gone = new_session().say("Here"), new_session().say("Archived")
    reprieve("archive")
    gone.path.unlink()
    history = [
        typed("", "Too old to tell"),
        typed(A, "/model"),
        typed(A, "/exit "),
        typed(A, "!ls"),
    ]
    history += [typed(live.id, "Here"), typed(gone.id, "Archived"), typed(B, "/etc/hosts is odd")]
    (home / ".claude/history.jsonl").write_bytes(b"\xef\xbb\xbf" + lines(*history) + b"{torn")
    write_json(home / f".claude/todos/{C}-agent-{C}.json", [])
    warmup = {"type": "user", "sessionId": D, "isSidechain": True, "message": {"content": "Warmup"}}
    write_json(live.path.with_name("agent-1.jsonl"), warmup)
    assert [session["id"] for session in reprieve.json("lost")] == [B]


@pytest.mark.parametrize("name", ["agent-1.jsonl", f"{A}/subagents/agent-1.jsonl"])
def test_a_subagent_that_outlived_its_session_is_listed_read_and_found(name, new_session, reprieve):
    agent = new_session(id=A, isSidechain=True)
    agent.path = agent.path.parent / name
    agent.say("Count the lighthouses", "There are eleven")
    reprieve("archive")
    agent.path.unlink()
    assert [session["id"] for session in reprieve.json("lost")] == [A]
    assert "There are eleven" in reprieve("export", A).stdout
    assert [hit["id"] for hit in reprieve.json("search", "eleven")] == [A]


def test_side_folders_and_stale_lists_tell_of_sessions_too(new_session, reprieve, home):
    orphan = new_session(id=A)
    orphan.side_file("tool-results/1.txt", b"What the tool said")
    entry = {"sessionId": B, "summary": "Indexed", "projectPath": "/old", "messageCount": 4}
    unused = {"sessionId": D, "firstPrompt": "No prompt", "messageCount": 2}
    write_json(orphan.path.with_name("sessions-index.json"), {"entries": [entry, unused]})
    record = CLIENTS["claude-desktop"].layout.roots()[0] / "claude-code-sessions/a/b/local_1.json"
    write_json(record, {"cliSessionId": C, "title": "In the sidebar", "cwd": "/app"})
    found = {s["id"]: (s["title"], s["project"], s["prompts"]) for s in reprieve.json("lost")}
    assert found == {
        A: ("Untitled session", None, []),
        B: ("Indexed", "/old", []),
        C: ("In the sidebar", "/app", []),
    }
    assert "What the tool said" in reprieve("export", A).stdout


@pytest.mark.usefixtures("other_samples")
def test_gemini_and_codex_keep_prompts_too(reprieve, home):
    next(home.glob(f".gemini/tmp/app/chats/session-*{others.COMPRESSED}*")).unlink()
    history = [{"session_id": E, "ts": 1_700_000_000, "text": "Where did it go?"}]
    (home / ".codex/history.jsonl").write_bytes(lines(*history))
    gemini, codex = reprieve.json("lost")
    assert gemini["prompts"][:2] == ["Ask a helper to review it.", "Rename it to salute.py."]
    assert (gemini["client"], gemini["project"]) == ("gemini", "/tmp/demo/app")
    assert (codex["id"], codex["prompts"]) == (E, ["Where did it go?"])
