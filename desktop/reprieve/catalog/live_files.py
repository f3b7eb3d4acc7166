"""What has been found out about the clients' files, so that a pass need not read them again."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from reprieve.catalog.database import select, transaction

SCHEMA = """
CREATE TABLE projects (source, path, project, PRIMARY KEY (source, path)) WITHOUT ROWID;
CREATE TABLE matches (source, path, stamp, file, proved, PRIMARY KEY (source, path)) WITHOUT ROWID;
"""


class FileMatch(NamedTuple):
    """A source file was found equal to the version in `file` when it had this stamp."""

    source: str
    path: str
    stamp: str
    file: str
    proved: bool
    """False if it deserves a closer look once it is quiet."""


class LiveFiles:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def matches(
        self, files: Iterable[tuple[str, str]] | None = None
    ) -> dict[tuple[str, str], FileMatch]:
        """The matches of these files, or of all, by source and path."""
        matches = map(
            FileMatch._make, select(self._database, "* FROM matches", "source, path", files)
        )
        return {(match.source, match.path): match for match in matches}

    def stamps(self) -> dict[tuple[str, str], str]:
        """For each source and path, the stamp that the file had when it was last found archived."""
        query = "SELECT source, path, stamp FROM matches WHERE file IN (SELECT file FROM versions)"
        rows = self._database.execute(query)
        return {(source, path): stamp for source, path, stamp in rows}

    def remember(self, matches: Iterable[FileMatch]) -> None:
        if rows := list(matches):
            with transaction(self._database):
                self._database.executemany("REPLACE INTO matches VALUES (?, ?, ?, ?, ?)", rows)

    def projects(self, source: str, paths: Iterable[str] | None) -> dict[str, str | None]:
        """The project of each live file that has been looked at, or None if it is no transcript."""
        if paths is None:
            query = "SELECT path, project FROM projects WHERE source = ?"
            return dict(self._database.execute(query, (source,)))
        keys = [(source, path) for path in paths]
        return dict(select(self._database, "path, project FROM projects", "source, path", keys))

    def remember_projects(self, source: str, projects: Mapping[str, str | None]) -> None:
        if rows := [(source, path, project) for path, project in projects.items()]:
            with transaction(self._database):
                self._database.executemany("REPLACE INTO projects VALUES (?, ?, ?)", rows)

    def forget_erased(self) -> None:
        """Keep only what is known of files that are archived."""
        # With NOT IN and two columns, SQLite goes through all versions for each row that goes.
        archived = "SELECT 1 FROM versions WHERE (source, path) = (projects.source, projects.path)"
        self._database.execute(f"DELETE FROM projects WHERE NOT EXISTS ({archived})")
        self._database.execute("DELETE FROM matches WHERE file NOT IN (SELECT file FROM versions)")
