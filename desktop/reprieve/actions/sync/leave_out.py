"""Which entries may go to a mirror that leaves projects out. In doubt, they stay at home."""

import functools
import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from reprieve.archive.marks import read_mark_entry
from reprieve.archive.versions import Version
from reprieve.capture.sources import client_of, is_imported, is_memory
from reprieve.clients.types import Role
from reprieve.sessions.computers import COMPUTER
from reprieve.sessions.session import Session
from reprieve.system.paths import from_text


class LeaveOutFilter:
    def __init__(
        self, sessions: Sequence[Session], projects: Sequence[str], moved: Mapping[str, Path]
    ) -> None:
        roots = {from_text(t.version.root) for session in sessions for t in session.transcripts}
        homes = [(_plain(root).rpartition("/")[0], Path.home()) for root in roots]
        self._projects = set(_spellings(projects, [*moved.items(), *homes]))
        self._is_left_out = functools.cache(self._is_within_one)
        self._sessions: set[tuple[str, str]] = set()
        self._files: set[tuple[str, str]] = set()
        self._folders: dict[tuple[str, str], bool] = {}
        secret_files = set()
        for session in sessions:
            summaries = [session.summary, *(t.summary for t in session.transcripts)]
            places = [session.project, *(f for summary in summaries for f in summary.folders)]
            may_go = not any(map(self._is_left_out, places))
            versions = [*(t.version for t in session.transcripts), *session.side_files]
            files = {(version.source, version.path) for version in versions}
            if not may_go:
                secret_files |= files
            elif session.project or session.is_chat:
                self._sessions.add((session.client.name, session.id))
                self._files |= files
            for _, version, _ in session.transcripts if session.project else ():
                folder = version.source, session.client.layout.folder_of(version.path)
                self._folders[folder] = self._folders.get(folder, True) and may_go
        self._files -= secret_files

    def may_pass(self, source: str, path: str) -> bool:
        """A first look at a frame. For memory files on a drive, `passes` has the last word."""
        client = client_of(source)
        if (source, path) in self._files or not client:
            return bool(client) or (is_memory(source, path) and not is_imported(source))
        place, folder = client.layout.role(path), client.layout.folder_of(path)
        if client.memory.holds(path) and not folder:
            return True
        is_the_projects = client.memory.holds(path) or bool(
            place and place.role is Role.HISTORY_FILE
        )
        return is_the_projects and bool(folder) and self._folders.get((source, folder), False)

    def passes(self, entry: dict[str, Any]) -> bool:
        if version := Version.identified(entry.get("file"), entry):
            places = os.path.join(version.root, version.path), str(entry.get("link", ""))
            is_inside = any(self._is_left_out(from_text(place)) for place in places)
            return self.may_pass(version.source, version.path) and not is_inside
        if mark := read_mark_entry(entry):
            return mark.client == COMPUTER or (mark.client, mark.session) in self._sessions
        return entry["kind"] in ("loss", "flaw", "fork", "erase", "erased", "unerase")

    def _is_within_one(self, path: str) -> bool:
        return any(f"{_plain(path)}/".startswith(f"{project}/") for project in self._projects)


def _spellings(projects: Sequence[str], moves: Sequence[tuple[str, Path]]) -> Iterator[str]:
    """The left-out folders, with the paths that they have on other machines."""
    for project in {_plain(p) for given in projects for p in (given, os.path.realpath(given))}:
        yield project
        for old, new in ((_plain(old), _plain(str(new))) for old, new in moves):
            if f"{project}/".startswith(f"{new}/"):
                yield old + project.removeprefix(new)
            elif new.startswith(f"{project}/"):
                yield old


def _plain(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/")).rstrip("/").casefold()
