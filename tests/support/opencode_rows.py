"""Changing the samples' database of OpenCode as the client does."""

import contextlib
import itertools
import json
import sqlite3
import time
from pathlib import Path

ID, SUBAGENT = "ses_d3048f4c7ffegiXVa1mPefXLnA", "ses_d3048af2cffeO3VLuwkRwfXA04"
_counter = itertools.count()


def database():
    return Path.home() / ".local/share/opencode/opencode.db"


@contextlib.contextmanager
def writing():
    with contextlib.closing(sqlite3.connect(database(), timeout=30)) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        yield connection


def execute(statement, *values):
    with writing() as connection:
        return connection.execute(statement, values).fetchall()


def say(role, *parts, connection=None, **info):
    """Add a message, and return its id. A part may be plain text."""
    now, number = int(time.time() * 1000), next(_counter)
    id, created = f"msg_f{number:011x}{'x' * 14}", 2 * 10**12 + number
    info |= {"role": role, "time": {"created": created}}
    with contextlib.nullcontext(connection) if connection else writing() as rows:
        rows.execute(
            "INSERT INTO message VALUES (?,?,?,?,?)", [id, ID, created, now, json.dumps(info)]
        )
        for at, part in enumerate(parts):
            data = json.dumps({"type": "text", "text": part} if isinstance(part, str) else part)
            values = [f"prt_{id[4:]}{at}", id, ID, now, now, data]
            rows.execute("INSERT INTO part VALUES (?,?,?,?,?,?)", values)
        rows.execute("UPDATE session SET time_updated = ? WHERE id = ?", [now, ID])
    return id


def change(table, old, new):
    """Replace a text in every row that has it."""
    statement = (
        f"UPDATE {table} SET data = replace(data, ?, ?), time_updated = ? WHERE instr(data, ?)"
    )
    execute(statement, old, new, int(time.time() * 1000), old)
    execute("UPDATE session SET time_updated = ? WHERE id = ?", int(time.time() * 1000), ID)
