"""Which archived files say something about which session, so that one can be found by itself."""

import enum
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.catalog.database import transaction

# The ledger index sets a version's `linked` back to 0 whenever it grows.
SCHEMA = """
CREATE INDEX versions_to_link ON versions (linked);
CREATE TABLE links (
    subject COLLATE NOCASE, client, file, is_session, title, project,
    PRIMARY KEY (subject, client, file)
) WITHOUT ROWID;
CREATE INDEX links_by_file ON links (file);
CREATE TABLE clues (clue, file, PRIMARY KEY (clue, file)) WITHOUT ROWID;
CREATE INDEX clues_by_file ON clues (file);
"""
_COLUMNS = ", ".join(Version._fields)


class Depth(enum.IntEnum):
    """How much of a version has gone into its links."""

    SESSIONS = 1
    TITLES = 2


class Link(NamedTuple):
    subject: str
    """A session's id, or whatever else a transcript may refer to: an ancestor, or a folder."""
    client: str
    is_session: bool = False
    """Whether the file shows that there is a session of that id."""
    title: str = ""
    project: str = ""


_LINK = ", ".join(Link._fields)


class Links:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def unlinked(self, depth: Depth) -> list[Version]:
        rows = self._database.execute(f"SELECT {_COLUMNS} FROM versions WHERE linked < ?", (depth,))
        return list(map(Version._make, rows))

    def replace(
        self,
        links: Mapping[Version, Sequence[Link]],
        depths: Mapping[Version, Depth],
        clues: Mapping[Version, Iterable[str]],
    ) -> set[str]:
        """Set the links of these versions. Returns the subjects whose links changed.

        A version that is given no depth will be linked again.
        """
        changed: set[str] = set()
        with transaction(self._database):
            for version, found in links.items():
                query = f"SELECT {_LINK} FROM links WHERE file = ?"
                old = set(map(Link._make, self._database.execute(query, (version.file,))))
                gone, new = old.difference(found), set(found) - old
                self._database.executemany(
                    "DELETE FROM links WHERE (subject, client, file) = (?, ?, ?)",
                    [(link.subject, link.client, version.file) for link in gone],
                )
                self._database.executemany(
                    f"REPLACE INTO links (file, {_LINK}) VALUES (?, ?, ?, ?, ?, ?)",
                    [(version.file, *link) for link in new],
                )
                self._database.execute(
                    "UPDATE versions SET linked = ? WHERE file = ? AND length = ?",
                    (depths.get(version, 0), version.file, version.length),
                )
                changed.update(link.subject for link in gone | new)
            # A version only grows, so what was once a clue stays one.
            rows = [(clue, version.file) for version, given in clues.items() for clue in given]
            self._database.executemany("INSERT OR IGNORE INTO clues VALUES (?, ?)", rows)
        return changed

    def versions(self, subjects: Iterable[str]) -> set[Version]:
        """Every version of each file that has said something about one of the subjects."""
        query = f"""SELECT {_COLUMNS} FROM versions WHERE (source, path) IN (
            SELECT source, path FROM links JOIN versions USING (file) WHERE subject = ?
        )"""
        rows = (row for subject in subjects for row in self._database.execute(query, (subject,)))
        return set(map(Version._make, rows))

    def giving(self, clues: Iterable[str]) -> set[str]:
        """The ids of the sessions whose transcripts give one of these clues."""
        query = "SELECT subject FROM clues JOIN links USING (file) WHERE clue = ? AND is_session"
        return {id for clue in clues for (id,) in self._database.execute(query, (clue,))}

    def starting_with(self, start: str) -> set[str]:
        """The ids of sessions that start so, in any letter case."""
        query = "SELECT subject FROM links WHERE subject BETWEEN ? AND ? AND is_session"
        return {
            subject for (subject,) in self._database.execute(query, (start, start + "\U0010ffff"))
        }

    def session_ids(self) -> set[str]:
        query = "SELECT DISTINCT subject FROM links WHERE is_session"
        return {subject for (subject,) in self._database.execute(query)}

    def sessions(self) -> list[tuple[str, str]]:
        """Each one's client and id."""
        query = "SELECT DISTINCT client, subject FROM links WHERE is_session"
        return self._database.execute(query).fetchall()

    def paths(self, sources: Iterable[str]) -> set[str]:
        """The paths that are archived of these sources."""
        query = "SELECT path FROM versions WHERE source = ?"
        return {path for name in sources for (path,) in self._database.execute(query, (name,))}

    def titles(self, word: str) -> list[tuple[tuple[str, str], str]]:
        """By client and id: the titles with this word, or with letters that may stand for its own.

        Marked sessions are given whatever their titles, since a label may have the word.
        """
        query = """SELECT DISTINCT client, subject, title FROM links WHERE title != '' AND (
            title LIKE ? OR title GLOB '*[^ -~]*' OR subject IN (SELECT session FROM marks)
        )"""
        rows = self._database.execute(query, (f"%{word}%",))
        return [((client, subject), title) for client, subject, title in rows]

    def projects(self) -> set[str]:
        query = "SELECT DISTINCT project FROM links WHERE project != ''"
        return {project for (project,) in self._database.execute(query)}
