"""What other computers have left in the archive, by the folders in which they had it."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import NamedTuple

from reprieve import words
from reprieve.actions.migrate.earlier_moves import EarlierMoves
from reprieve.actions.migrate.last_states import last_states, others_memory
from reprieve.actions.restore.memory_places import ClientMemory
from reprieve.archive.versions import Version
from reprieve.capture.sources import client_of, is_imported
from reprieve.catalog.ledger_index import Stage
from reprieve.clients.parts import Client
from reprieve.sessions.computers import Computer, computers
from reprieve.sessions.moved_projects import full_path_of, pure_path
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system.paths import from_text
from reprieve.workspace import Workspace

RECENT_DAYS = 30

_HOME = re.compile(r"(?i)/root(?![^/])|(/home|([a-z]:)?/users)/[^/]+")
# Folders that hold everything, and so are never taken for a folder of notes.
_GENERAL = re.compile(
    r"(?i)desktop|documents|downloads|dropbox|my drive|onedrive.*|iclouddrive|com~apple~clouddocs"
)
_DATE = re.compile(r"[\d_ -]+")


@dataclass(eq=False)
class OldFolder:
    """A project, or a folder with memory files, as another computer had it."""

    path: PurePath
    home: PurePath | None
    """The home folder that it lay in, if any."""
    former: set[PurePath] = field(default_factory=set)
    """Where computers before that one had this project."""
    is_project: bool = False
    is_notes: bool = False
    """Whether it seems to hold the user's own notes, and nothing else."""
    sessions: list[Session] = field(default_factory=list)
    memory: list[Stage] = field(default_factory=list)
    """The last state of each file in it, and of each that a client kept for it."""

    @property
    def shown(self) -> str:
        path = type(self.path)("~") / self.path.relative_to(self.home) if self.home else self.path
        return "Home folder" if self.path == self.home else words.one_line(str(path))

    @property
    def contents(self) -> str:
        numbers = {"session": len(self.sessions), "memory file": len(self.memory)}
        return ", ".join(words.count(number, noun) for noun, number in numbers.items() if number)


class MigrationPlan(NamedTuple):
    computers: Sequence[Computer]
    """The other ones."""
    folders: Sequence[OldFolder]
    """Those that were used last come first."""
    sessions: Sequence[Session]
    """Those that need no folder."""
    memory: Sequence[Stage]
    """The clients' own files that go with no folder."""
    deleted: Sequence[Stage]
    """Memory files that their user had deleted."""
    outdated: Sequence[Stage]
    """Memory files of which another computer has a newer one."""
    diverged: Sequence[Session]
    """Those that are here already, without all that the other computer has."""
    recent_since: float
    moves: EarlierMoves

    @property
    def is_empty(self) -> bool:
        return not (self.folders or self.sessions or self.memory or self.diverged)

    def is_recent(self, session: Session) -> bool:
        is_wanted = not session.is_empty and not session.archive_only
        return is_wanted and (session.last_activity or 0) >= self.recent_since

    def sessions_with(self, folders: Collection[OldFolder]) -> list[Session]:
        """Those that can be put back, given the folders that have a place."""
        return [*self.sessions, *(session for folder in folders for session in folder.sessions)]

    def memory_with(self, folders: Collection[OldFolder]) -> list[Stage]:
        return [*self.memory, *(stage for folder in folders for stage in folder.memory)]


def plan_migration(workspace: Workspace) -> MigrationPlan:
    """It writes nothing. What an earlier move put back of the sessions is not in it."""
    found, local = survey(workspace), workspace.archive.local_machines()
    theirs = [
        s for s in found.sessions if any(t.version.machine not in local for t in s.transcripts)
    ]
    memory, places = list(others_memory(workspace, local)), ClientMemory(workspace, found.with_lost)
    transcripts = [t for session in theirs for t in session.transcripts]
    projects = map(pure_path, {t.summary.project for t in transcripts})
    moves = EarlierMoves(workspace, [*projects, *(full_path_of(s.version) for s in memory)])
    stages, deleted, outdated = last_states(workspace, memory, moves, places)
    folders = _Folders({*(t.version for t in transcripts), *(s.version for s in memory)}, moves)
    for session in theirs:
        for project in (t.summary.project for t in session.transcripts):
            folders.project(project if _works_in_a_folder(session.client) else "")

    loose_sessions, loose_memory, on_drives = list[Session](), list[Stage](), list[Stage]()
    for session in theirs:
        if session.is_foreign and not session.live and session.client.restorer:
            folder = folders.project(session.project if _works_in_a_folder(session.client) else "")
            (folder.sessions if folder else loose_sessions).append(session)
    for stage in stages:
        if client_of(stage.version.source):
            folder = folders.project(places.project_of(stage.version))
            (folder.memory if folder else loose_memory).append(stage)
        else:
            on_drives.append(stage)
    folders.add_files(on_drives)

    # From its last use, since a computer may have been broken for a while.
    last_use = min(found.time, max((s.last_activity or 0 for s in theirs), default=0))
    return MigrationPlan(
        [computer for computer in computers(workspace) if not computer.is_this],
        sorted(folders.in_use(), key=_last_use, reverse=True),
        loose_sessions,
        loose_memory,
        deleted,
        outdated,
        [session for session in theirs if session.is_foreign and session.live],
        last_use - RECENT_DAYS * words.DAY,
        moves,
    )


@functools.cache
def _works_in_a_folder(client: Client) -> bool:
    """The others' projects lie in a sandbox of their own, if they have any."""
    home, restorer = Path.home(), client.restorer
    return bool(restorer and restorer.resume(home, "transcript", "id", str(home)).folder)


def _last_use(folder: OldFolder) -> float:
    times = [session.last_activity or 0 for session in folder.sessions]
    return max(times + [stage.written for stage in folder.memory])


class _Folders:
    def __init__(self, versions: Collection[Version], moves: EarlierMoves) -> None:
        self._moves = moves
        self._by_path: dict[PurePath, OldFolder] = {}
        self._homes = set(_homes({version.source: version for version in versions}))

    def in_use(self) -> list[OldFolder]:
        return [folder for folder in self._by_path.values() if folder.sessions or folder.memory]

    def project(self, given: str) -> OldFolder | None:
        if not (path := pure_path(given)).is_absolute():
            return None
        folder = self._at(self._moves.follow(path))
        folder.former |= {path} - {folder.path}
        folder.is_project = folder.path not in (folder.home, folder.path.parent)
        return folder

    def add_files(self, stages: Sequence[Stage]) -> None:
        """No ledger says which folders a user added, so they are told from where the files lie."""
        known = {
            above for path in [*self._by_path, *self._homes] for above in (path, *path.parents)
        }
        paths = {stage: self._moves.follow(full_path_of(stage.version)) for stage in stages}
        notes: dict[PurePath, list[Stage]] = defaultdict(list)
        for stage in stages:
            top = path = paths[stage]
            home = self._home_of(path)
            while top.parent not in known and not _is_general(top.parent, home):
                top = top.parent
            above = self._by_path.get(top.parent)
            if top == path or (above and above.is_project):
                self._at(top.parent).memory.append(stage)
            else:
                notes[top].append(stage)
        for top, within in notes.items():
            folder = self._at(_nearest_folder(top, [paths[stage] for stage in within]))
            folder.is_notes = True
            folder.memory += within

    def _at(self, path: PurePath) -> OldFolder:
        if path not in self._by_path:
            self._by_path[path] = OldFolder(path, self._home_of(path))
        return self._by_path[path]

    def _home_of(self, path: PurePath) -> PurePath | None:
        if home := next((above for above in (path, *path.parents) if above in self._homes), None):
            return home
        return type(path)(found[0]) if (found := _HOME.match(path.as_posix())) else None


def _homes(by_source: Mapping[str, Version]) -> Iterator[PurePath]:
    for source, version in by_source.items():
        root, client = pure_path(from_text(version.root)), client_of(source)
        if client and client.layout.folder_name.startswith(".") and not is_imported(source):
            home = client.layout.home_of(root)
            if root == home / client.layout.folder_name:
                yield home


def _is_general(folder: PurePath, home: PurePath | None) -> bool:
    return folder in (home, folder.parent) or bool(_GENERAL.fullmatch(folder.name))


def _nearest_folder(top: PurePath, files: Sequence[PurePath]) -> PurePath:
    """The innermost that holds them all, short of a year or month, which others will join."""
    holding = (f for f in files[0].parents if all(file.is_relative_to(f) for file in files))
    return next(folder for folder in holding if folder == top or not _DATE.fullmatch(folder.name))
