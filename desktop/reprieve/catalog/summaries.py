"""Summaries of transcripts, kept so that only new bytes are ever read."""

import sqlite3
from collections.abc import Collection, Mapping
from typing import NamedTuple

import orjson

from reprieve.catalog.database import transaction
from reprieve.clients.types import READING_VERSION, Mention, Summary

# The fields are named here so that a change to them empties the cache.
SCHEMA = f"""
-- From reading {READING_VERSION}: {", ".join(Summary._fields)}
CREATE TABLE summaries (subject TEXT PRIMARY KEY, state, fields, digests);
"""


class Cached(NamedTuple):
    state: str
    """Tells whether the file has changed since."""
    summary: Summary


# A tray parses each summary once, and holds it once.
_parsed: dict[str, Cached] = {}


class Summaries:
    """A subject is a stored file, or a live one that the archive does not have yet."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def all(self) -> dict[str, Cached]:
        rows = self._database.execute("SELECT * FROM summaries")
        found = {
            subject: _parse(subject, state, text, digests) for subject, state, text, digests in rows
        }
        _parsed.clear()
        _parsed.update(found)
        return found

    def get(self, subject: str) -> Cached | None:
        rows = self._database.execute("SELECT * FROM summaries WHERE subject = ?", (subject,))
        return next((_parse(*row) for row in rows.fetchall()), None)

    def keep(self, summaries: Mapping[str, Cached]) -> None:
        rows = [
            (subject, state, _fields(summary), summary.digests)
            for subject, (state, summary) in summaries.items()
        ]
        if rows:
            with transaction(self._database):
                self._database.executemany("REPLACE INTO summaries VALUES (?, ?, ?, ?)", rows)
            _parsed.update(summaries)

    def forget(self, subjects: Collection[str]) -> None:
        for subject in subjects:
            self._database.execute("DELETE FROM summaries WHERE subject = ?", (subject,))

    def forget_erased(self) -> None:
        """Keep only the summaries of stored files that no erase has touched."""
        untouched = "SELECT file FROM versions WHERE NOT revision"
        self._database.execute(f"DELETE FROM summaries WHERE subject NOT IN ({untouched})")
        _parsed.clear()


_MENTIONS, _DIGESTS = map(Summary._fields.index, ("mentions", "digests"))
_NONE = Summary().mentions


def _fields(summary: Summary) -> bytes:
    values: list[object] = list(summary)
    values[_MENTIONS], values[_DIGESTS] = list(summary.mentions.values()), None
    return orjson.dumps(values, default=list)


def _parse(subject: str, state: str, fields: bytes, digests: bytes) -> Cached:
    if (known := _parsed.get(subject)) and known.state == state:
        return known
    try:
        values = orjson.loads(fields)
        mentions = map(Mention._make, values[_MENTIONS])
        values[_MENTIONS] = {m.subject: m for m in mentions} if values[_MENTIONS] else _NONE
        values[_DIGESTS] = digests
        return Cached(state, Summary._make(values))
    except (ValueError, TypeError, LookupError) as error:
        raise sqlite3.DatabaseError("a summary is malformed") from error
