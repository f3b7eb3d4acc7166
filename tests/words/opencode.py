"""Who said what in OpenCode's database."""

import contextlib
import json
import sqlite3

from tests.words.said import Role, Said, Session, not_live, unless_copied


def sessions(home):
    if not (file := home / ".local/share/opencode/opencode.db").exists():
        return
    with contextlib.closing(sqlite3.connect(file)) as database:
        for (id,) in database.execute("SELECT id FROM session WHERE parent_id IS NULL").fetchall():
            records = list(_messages(database, id))
            session = Session("opencode", id, [], records, said_in(records))
            for (child,) in database.execute("SELECT id FROM session WHERE parent_id = ?", [id]):
                session.records += (records := list(_messages(database, child)))
                session.said += not_live(said_in(records, is_subagent=True))
            yield session


def _messages(database, session):
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created"
    for id, info in database.execute(query, [session]):
        parts = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [id])
        parts = [{"data": json.loads(part)} for (part,) in parts]
        yield {"message": {"data": json.loads(info)}, "parts": parts}


def said_in(records, is_subagent=False):
    said = []
    for record in records:
        for part in (row["data"] for row in record.get("parts", ())):
            if part["type"] != "text":
                continue
            if record["message"]["data"]["role"] == "assistant":
                said.append(Said(Role.ASSISTANT, part["text"], "reply"))
            elif part.get("synthetic"):
                said.append(Said(Role.CLIENT, part["text"], "added"))
            elif is_subagent:
                said.append(Said(Role.AGENT, part["text"], "instructions"))
            else:
                said.append(unless_copied(part["text"]))
    return said
