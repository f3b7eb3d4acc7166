"""Summaries of transcripts, kept so that only new bytes are ever read."""

import sqlite3
from collections.abc import Collection
from typing import NamedTuple

import orjson

from reprieve.clients.types import READING_VERSION, Mention, Summary

# The fields are named here so that a change to them empties the cache.
SCHEMA = f"""
-- From reading {READING_VERSION}: {", ".join(Summary._fields)}
CREATE TABLE summaries (subject TEXT PRIMARY KEY, state, fields, digests);
"""


class Kept(NamedTuple):
    state: str
    """Tells whether the subject has changed since."""
    summary: Summary


_last: dict[str, tuple[int, Kept]] = {}


class Summaries:
    """A subject is a stored file, or a live one that the archive does not have yet."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def all(self) -> dict[str, Kept]:
        """Equal rows give the same objects, so that a tray holds them once and parses them once."""
        global _last
        kept = {}
        for subject, state, fields, digests in self._database.execute("SELECT * FROM summaries"):
            mark = hash((state, fields, digests))
            known = _last.get(subject)
            kept[subject] = (
                known if known and known[0] == mark else (mark, _parse(state, fields, digests))
            )
        _last = kept
        return {subject: found for subject, (_, found) in kept.items()}

    def keep(self, subject: str, kept: Kept) -> None:
        *fields, digests = kept.summary
        row = subject, kept.state, orjson.dumps(fields, default=list), digests
        self._database.execute("REPLACE INTO summaries VALUES (?, ?, ?, ?)", row)

    def forget(self, subjects: Collection[str]) -> None:
        for subject in subjects:
            self._database.execute("DELETE FROM summaries WHERE subject = ?", (subject,))


def _parse(state: str, fields: bytes, digests: bytes) -> Kept:
    try:
        *rest, mentions = orjson.loads(fields)
        return Kept(state, Summary._make([*rest, tuple(map(Mention._make, mentions)), digests]))
    except (ValueError, TypeError) as error:
        raise sqlite3.DatabaseError("a summary is malformed") from error
