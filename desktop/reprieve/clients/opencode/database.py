"""Reading OpenCode's database. Other tables hold tokens, so rows come only from those named."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import orjson

from reprieve.conversation.lines import parse
from reprieve.conversation.records import Json, object_at, text_at

_NEEDED = {
    "session": {"id", "slug", "directory", "title", "time_created", "time_updated"},
    "message": {"id", "session_id", "time_created", "time_updated", "data"},
    "part": {"id", "message_id", "time_updated", "data"},
}
# They are empty, but for changes of model, in the releases that were tested.
_NEXT_FORMAT = {"session_message": "type NOT LIKE '%-switched'", "session_input": "true"}
# The secrets of shared sessions, the client's instructions, and a copy of the last list of tasks.
_NOT_WANTED = {"session_share", "session_context_epoch", "todo"}
_PATIENCE = 5


class UnknownSchemaError(Exception):
    """Its message says what is missing."""


class SessionTables:
    """All that it gives is of one moment, whatever the client writes meanwhile."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._columns: dict[str, set[str]] = {}
        columns = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.type = 'table' AND t.sql NOT LIKE 'CREATE VIRTUAL%'"""
        for table, column in connection.execute(columns):
            self._columns.setdefault(_text(table), set()).add(_text(column))
        for table, needed in _NEEDED.items() if self._columns else ():
            if table not in self._columns:
                raise UnknownSchemaError(f"it has no table “{table}”")
            if missing := needed - self._columns[table]:
                raise UnknownSchemaError(f"its table “{table}” has no column “{min(missing)}”")

    def sessions(self) -> list[Json]:
        return list(self._rows("SELECT * FROM session")) if self._columns else []

    def stamps(self, session: str) -> Iterator[tuple[str, int, float]]:
        """Each message in order, with the number of its parts and when any of it last changed."""
        query = """SELECT m.id, count(p.id), max(m.time_updated, ifnull(max(p.time_updated), 0))
            FROM message m LEFT JOIN part p ON p.message_id = m.id WHERE m.session_id = ?
            GROUP BY m.id ORDER BY m.time_created, m.id"""
        for id, parts, changed in self._connection.execute(query, [session]):
            yield _text(id), parts, changed / 1000 if isinstance(changed, int) else 0

    def message(self, id: str) -> Json:
        (row,) = self._rows("SELECT * FROM message WHERE id = ?", id)
        parts = self._rows("SELECT * FROM part WHERE message_id = ? ORDER BY id", id)
        return {"message": row, "parts": list(parts)}

    def others(self, session: str) -> Iterator[tuple[str, Json]]:
        """The session's rows in the tables of the client's next format, each with its table."""
        for table in _NEXT_FORMAT:
            if "session_id" in self._columns.get(table, ()):
                rows = self._rows(f"SELECT * FROM {table} WHERE session_id = ?", session)
                yield from ((table, row) for row in rows)

    def unknown_tables(self) -> list[str]:
        """Those with rows of sessions whose meaning is not known."""
        found = []
        for table in sorted(self._columns.keys() - _NEEDED.keys() - _NOT_WANTED):
            if "session_id" in (columns := self._columns[table]):
                where = _NEXT_FORMAT.get(table, "true") if "type" in columns else "true"
                query = 'SELECT 1 FROM "{}" WHERE {} LIMIT 1'.format(
                    table.replace('"', '""'), where
                )
                found += [table for _ in self._connection.execute(query)]
        return found

    def latest_model(self) -> Json:
        """The one that the user chose last."""
        query = "SELECT CAST(data AS BLOB) FROM message ORDER BY rowid DESC"
        for (data,) in self._connection.execute(query) if self._columns else ():
            if text_at(message := parse(data), "model", "modelID"):
                return object_at(message, "model")
        return {}

    def _rows(self, query: str, *values: str) -> Iterator[Json]:
        cursor = self._connection.execute(query, values)
        names = [column[0] for column in cursor.description]
        for row in cursor:
            yield {name: _value(name, value) for name, value in zip(names, row, strict=True)}


@contextlib.contextmanager
def snapshot(file: Path) -> Iterator[SessionTables]:
    """Raises `sqlite3.Error` or `UnknownSchemaError`."""
    address = f"{file.absolute().as_uri()}?mode=ro"
    connection = sqlite3.connect(address, _PATIENCE, isolation_level=None, uri=True)
    with contextlib.closing(connection):
        connection.text_factory = bytes
        connection.execute("BEGIN")
        yield SessionTables(connection)


def _value(column: str, value: object) -> object:
    """The client's JSON keeps its bytes. What is not an object on one line is kept as text."""
    if not isinstance(value, bytes):
        return value
    is_json = column == "data" and b"\n" not in value and parse(value) is not None
    return orjson.Fragment(value) if is_json else _text(value)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
