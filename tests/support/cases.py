"""Small transcripts, each with one kind of text that is easy to lose or to misattribute."""

import json
from pathlib import Path

from tests.support.sessions import FakeSession

CASES = Path(__file__).parents[1] / "data" / "cases"


def place_case(home, name):
    """Put a case where its client keeps it, and return its session's id and its path."""
    source = CASES / name
    text = source.read_text("utf-8")
    records = [json.loads(text)] if source.suffix == ".json" else map(json.loads, text.splitlines())
    if name.startswith("codex"):
        header = next(records)
        id = header.get("payload", header)["id"]
        path = home / f".codex/sessions/2026/03/10/rollout-2026-03-10T00-00-00-{id}.jsonl"
    else:
        id = next(record["sessionId"] for record in records if "sessionId" in record)
        path = home / f".claude/projects/-srv-demo/{id}.jsonl"
    if name.startswith("gemini"):
        path = home / f".gemini/tmp/project/chats/session-2026-03-10T00-00-{id[:8]}{source.suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        (home / "project").mkdir(exist_ok=True)
        (home / ".gemini/tmp/project/.project_root").write_text(str(home / "project"))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(source.read_bytes())
    return id, path


def claude_case(home, name, project="/srv/demo"):
    """Put a case among Claude Code's sessions, and return it as a `FakeSession` to add to."""
    content = (CASES / f"{name}.jsonl").read_bytes()
    last = json.loads(content.splitlines()[-1])
    session = FakeSession(home / ".claude", project, id=last["sessionId"])
    session.leaf = last["uuid"]
    return session.append(content)
