"""Who said what in Qwen Code's sessions."""

from tests.words.said import (
    Role,
    Said,
    Session,
    not_live,
    on_a_tree,
    questions,
    records_in,
    unless_copied,
)


def sessions(home):
    for path in sorted(home.glob(".qwen/projects/*/chats/*.jsonl")):
        records = records_in(path.read_bytes())
        session = Session("qwen", path.stem, [path], records, said_in(records))
        for side in sorted(path.parents[1].glob(f"subagents/{path.stem}/*.jsonl")):
            session.files.append(side)
            session.records += (records := records_in(side.read_bytes()))
            session.said += not_live(said_in(records))
        yield session


def said_in(records):
    return on_a_tree(records, "uuid", "parentUuid", _said)


def _said(record):
    parts = record.get("message", {}).get("parts", [])
    first, *others = [p.get("text", "") for p in parts if not p.get("thought")] or [""]
    if record["type"] == "assistant":
        yield Said(Role.ASSISTANT, "".join([first, *others]), "reply")
        for call in (part["functionCall"] for part in parts if "functionCall" in part):
            yield from questions(call["name"] == "ask_user_question" and call["args"]["questions"])
    elif record["type"] == "user" and record.get("isSidechain"):
        yield Said(Role.AGENT, first, "instructions")
    elif record["type"] == "user":
        yield unless_copied(first)
        yield Said(Role.CLIENT, "".join(others), "added")
    elif isinstance(shown := record.get("toolCallResult", {}).get("resultDisplay"), dict):
        yield from (Said(Role.USER, one["answer"], "answer") for one in shown.get("answers", ()))
