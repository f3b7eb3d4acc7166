"""The index's file and tables."""

import contextlib
import enum
import hashlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import zstandard

from reprieve import advice
from reprieve.archive.versions import Version
from reprieve.catalog import database
from reprieve.clients.types import READING_VERSION
from reprieve.conversation.model import Passage, Voice
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk, locks
from reprieve.system.paths import shown

if TYPE_CHECKING:
    from filelock import BaseFileLock

SESSION_SHIFT = 32
"""A passage's id starts with its session's number, so matches come out grouped by session.

To the index, a memory file with all its versions is one more session.
"""

VOICES = list(Voice)
CUT = "…"
"""Stands at each end at which a long passage was cut into pieces."""


class TextTable(enum.StrEnum):
    """The FTS5 tables. The conversation is a tenth of the text, and often all that is needed."""

    CONVERSATION = "conversation"
    WORK = "work"

    @classmethod
    def of(cls, voice: Voice) -> "TextTable":
        is_prose = voice in (Voice.USER, Voice.ASSISTANT, Voice.MEMORY)
        return cls.CONVERSATION if is_prose else cls.WORK


_FILE = "search.sqlite"
_FTS = "words, content='', columnsize=0, tokenize=ascii"
# Raise the revision when tokens change, and every index is built again.
_SCHEMA = f"""
-- Revision 6 of reading {READING_VERSION}, with {", ".join(VOICES)}
CREATE TABLE sessions (number INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE files (key INTEGER PRIMARY KEY, position, length, is_damaged);
CREATE TABLE complete (id INTEGER PRIMARY KEY, stamp);
CREATE TABLE passages (id INTEGER PRIMARY KEY, voice, time, length);
CREATE TABLE sizes (kind, session, passages, length, PRIMARY KEY (kind, session)) WITHOUT ROWID;
CREATE TABLE blocks (first INTEGER PRIMARY KEY, packed);
CREATE TABLE places (digest, file, PRIMARY KEY (digest, file)) WITHOUT ROWID;
CREATE VIRTUAL TABLE conversation USING fts5({_FTS}, prefix='1 2');
CREATE VIRTUAL TABLE work USING fts5({_FTS});
CREATE VIRTUAL TABLE conversation_words USING fts5vocab(conversation, row);
CREATE VIRTUAL TABLE work_words USING fts5vocab(work, row);
INSERT INTO conversation (conversation, rank) VALUES ('automerge', 16), ('hashsize', 33554432);
INSERT INTO work (work, rank) VALUES ('automerge', 16), ('hashsize', 33554432)
"""
_NOT_ITS_FAULT = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}


class IndexDamagedError(ReprieveError):
    """The index was damaged and has been thrown away, so another try starts afresh."""


class Bookmark(NamedTuple):
    """How far one stored file has been indexed."""

    position: int = 0
    """Where to read on from: before any unfinished line or damage."""
    length: int = 0
    """The length that the file had when it was read to there."""
    is_damaged: bool = False


@contextlib.contextmanager
def opened(cache: Path) -> Iterator[sqlite3.Connection]:
    """No error of SQLite's gets out, where it would be taken for one of the catalog's."""
    path = cache / _FILE
    try:
        with contextlib.closing(database.connect(path, _SCHEMA)) as index:
            yield index
    except (sqlite3.DatabaseError, zstandard.ZstdError) as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_ITS_FAULT:
            raise ReprieveError(
                f"The search index in {shown(cache)} cannot be used: {explain(error)}. "
                "Check the drive, its free space and its permissions."
            ) from error
        database.discard(path)
        raise IndexDamagedError(f"The search index was damaged. {advice.INDEX}") from error


def writer_lock(cache: Path) -> "BaseFileLock":
    disk.make_folder(cache)
    return locks.file_lock(cache / "search.lock")


def empty(cache: Path) -> None:
    """For the holder of the lock. Deleted rows would leave their words in FTS5's segments."""
    if (cache / _FILE).exists():
        database.empty(cache / _FILE)


def bookmarks(index: sqlite3.Connection) -> dict[int, Bookmark]:
    return {row[0]: Bookmark._make(row[1:]) for row in index.execute("SELECT * FROM files")}


def complete_at(index: sqlite3.Connection) -> str:
    """The stamp that the archive had when the index last held all of it."""
    return next((str(stamp) for (stamp,) in index.execute("SELECT stamp FROM complete")), "")


def note_complete(index: sqlite3.Connection, stamp: str) -> None:
    index.execute("REPLACE INTO complete VALUES (1, ?)", (stamp,))


def file_key(session: str, version: Version) -> int:
    """A new archive may use a name again, but not at the same instant."""
    return _digest(f"{session} {version.file} {version.began}")


def passage_digest(session: str, passage: Passage) -> int:
    """The same wherever the session repeats a passage, as its versions do."""
    return _digest(f"{session} {passage.message} {passage.voice!s} {passage.text}")


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)
