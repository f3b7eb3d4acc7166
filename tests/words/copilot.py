"""Who said what in Copilot CLI's sessions."""

from tests.words.said import Role, Said, Session, records_in, unless_copied


def sessions(home):
    for path in sorted(home.glob(".copilot/session-state/*/events.jsonl")):
        records = records_in(path.read_bytes())
        yield Session("copilot", path.parent.name, [path], records, said_in(records))


def said_in(records):
    return [one for event in records for one in _said(event) if one.text.strip()]


def _said(event):
    text, is_own = event["data"].get("content", ""), "agentId" not in event
    if event["type"] == "assistant.message":
        yield Said(Role.ASSISTANT, text, "reply", is_live=is_own)
    elif event["type"] == "user.message" and not is_own:
        yield Said(Role.AGENT, text, "instructions", is_live=False)
    elif event["type"] == "user.message":
        yield Said(Role.CLIENT, text, "added") if "source" in event["data"] else unless_copied(text)
