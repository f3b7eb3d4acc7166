"""Asks the index. It never waits for a writer."""

import bisect
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import orjson
import zstandard

from reprieve.catalog.search.index import SESSION_SHIFT, VOICES, Shelf
from reprieve.catalog.search.query import parse
from reprieve.conversation.model import Passage, Voice


class Scope(NamedTuple):
    """Which passages count."""

    voices: Collection[Voice] = ()
    since: float | None = None
    until: float | None = None

    @property
    def shelves(self) -> list[Shelf]:
        wanted = set(map(Shelf.of, self.voices or Voice))
        return [shelf for shelf in Shelf if shelf in wanted]

    def admits(self, time: float | None) -> bool:
        if time is None:
            return self.since is None and self.until is None
        return (self.since is None or self.since <= time) and (
            self.until is None or time < self.until
        )


class Finder:
    def __init__(self, index: sqlite3.Connection) -> None:
        self._index = index
        self._decompressor = zstandard.ZstdDecompressor()
        self._block: tuple[int, list[tuple[int, str, str]]] = 0, []
        index.execute("BEGIN")  # One view of the index, whatever is added meanwhile.
        query = "SELECT json_group_object(name, number) FROM sessions"
        (numbers,) = index.execute(query).fetchone()
        self._numbers: dict[str, int] = orjson.loads(numbers)
        self._names = dict(zip(self._numbers.values(), self._numbers, strict=True))

    def matches(
        self, shelf: Shelf, expression: str, sessions: Collection[str] | None, scope: Scope
    ) -> dict[str, Sequence[int]]:
        """The ids of the matching passages in each session that has any, of these or of all."""
        numbers = self._names.keys() if sessions is None else set(map(self._number, sessions))
        first, last = min(numbers, default=0), max(numbers, default=0)
        narrowing = _narrowing(shelf, scope)
        join = f"CROSS JOIN passages ON id = {shelf}.rowid" if narrowing else ""
        tests = [f"{shelf} MATCH ?", f"{shelf}.rowid BETWEEN ? AND ?", *narrowing]
        # One value for all the rows, which may be a million, is many times quicker to fetch.
        (found,) = self._index.execute(
            f"SELECT group_concat({shelf}.rowid) FROM {shelf} {join} WHERE {' AND '.join(tests)}",
            (expression, first << SESSION_SHIFT, last + 1 << SESSION_SHIFT),
        ).fetchone()
        by_session = _by_session(orjson.loads(f"[{found or ''}]"))
        return {self._names[number]: ids for number, ids in by_session if number in numbers}

    def _number(self, session: str) -> int:
        return self._numbers.get(session, 0)

    def passage(self, id: int) -> tuple[Passage, set[int]]:
        """A passage, and the keys of the files that hold it."""
        row = self._index.execute(
            """SELECT voice, time, first, packed FROM passages, blocks
            WHERE id = ?1 AND first = (SELECT max(first) FROM blocks WHERE first <= ?1)""",
            (id,),
        ).fetchone()
        try:
            voice, time, first, packed = row
            if first != self._block[0]:
                self._block = first, orjson.loads(self._decompressor.decompress(packed))
            digest, message, text = self._block[1][id - first]
            passage = Passage(VOICES[voice], text, message, time)
        except (IndexError, TypeError, ValueError) as error:
            raise sqlite3.DatabaseError("a passage is malformed") from error
        files = self._index.execute("SELECT file FROM places WHERE digest = ?", (digest,))
        return passage, {file for (file,) in files}

    def naming(self, session: str, file_name: str) -> Sequence[int]:
        """The tool outputs of a session that name a file."""
        expression = parse(f'"{file_name}"').expression
        if not expression:
            return ()
        scope = Scope([Voice.TOOL_OUTPUT])
        return self.matches(Shelf.WORK, expression, [session], scope).get(session, ())


def _narrowing(shelf: Shelf, scope: Scope) -> list[str]:
    """An output in a side file has no time of its own, so it passes here."""
    tests = []
    if scope.voices and any(Shelf.of(v) is shelf and v not in scope.voices for v in Voice):
        tests.append(f"voice IN ({','.join(str(VOICES.index(v)) for v in scope.voices)})")
    if scope.since is not None:
        tests.append(f"(time IS NULL OR time >= {scope.since:f})")
    if scope.until is not None:
        tests.append(f"(time IS NULL OR time < {scope.until:f})")
    return tests


def _by_session(ids: list[int]) -> Iterable[tuple[int, Sequence[int]]]:
    start = 0
    while start < len(ids):
        session = ids[start] >> SESSION_SHIFT
        end = bisect.bisect_left(ids, session + 1 << SESSION_SHIFT, start)
        yield session, ids[start:end]
        start = end
