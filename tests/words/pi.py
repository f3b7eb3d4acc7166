"""Who said what in Pi's sessions."""

import re

from tests.words.said import Role, Said, Session, on_a_tree, records_in, unless_copied

_FILES = re.compile(r'(<file name=".*?</file>\n)*', re.DOTALL)


def sessions(home):
    for path in sorted(home.glob(".pi/agent/sessions/*/*.jsonl")):
        records = records_in(path.read_bytes())
        yield Session("pi", records[0]["id"], [path], records, said_in(records))


def said_in(records):
    return on_a_tree(records[1:], "id", "parentId", _said)


def _said(record):
    message = record.get("message", {})
    content = message.get("content") or ""
    blocks = [{"text": content}] if isinstance(content, str) else content
    text = "\n".join(block.get("text", "") for block in blocks)
    if message.get("role") == "user":
        yield Said(Role.CLIENT, files := _FILES.match(text)[0], "added")
        yield unless_copied(text.removeprefix(files))
    elif message.get("role") == "assistant":
        yield Said(Role.ASSISTANT, text, "reply")
    elif message.get("role") == "bashExecution":
        yield Said(Role.COMMAND, message["command"], "command", is_live=False)
