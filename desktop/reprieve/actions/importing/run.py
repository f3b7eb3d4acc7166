"""Archiving what a plan found, unless the archive has it already."""

import itertools
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reprieve import words
from reprieve.actions import marks as marking
from reprieve.actions.importing.backups import UNREADABLE
from reprieve.actions.importing.find import Find
from reprieve.actions.importing.plan import ImportPlan
from reprieve.archive import reader
from reprieve.archive.versions import Version
from reprieve.capture.run import capture, capture_now
from reprieve.capture.scan import Scan
from reprieve.capture.sources import (
    IMPORTED,
    MEMORY,
    LiveFile,
    SourceFolder,
    client_of,
    is_imported,
    is_memory,
)
from reprieve.capture.store import BATCH
from reprieve.clients.parts import Client
from reprieve.clients.types import Role
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import ArchiveUnusableError, DamageError
from reprieve.sessions import lookup
from reprieve.sessions.session import MarkName, Session, SessionKey
from reprieve.sessions.summaries import Summariser
from reprieve.sessions.survey import survey
from reprieve.system import disk
from reprieve.system.paths import shown
from reprieve.system.progress import Meter, unwatched
from reprieve.system.walk import Found, Stamp
from reprieve.workspace import Workspace, activity

_MOST_FILES = 500
# The others speak of one archive's entries, or would have sessions restored unasked.
_PORTABLE = (MarkName.TITLE, MarkName.LABELS, MarkName.STARS, MarkName.COPY_OF, MarkName.PROJECT)


class Imported(NamedTuple):
    sessions: Sequence[str]
    """Ids of the sessions that the archive did not have."""
    recovered: Sequence[Session]
    """The new sessions that were known to be lost."""
    extended: Sequence[Session]
    """Archived sessions to which the import added messages."""
    files: int
    length: int
    problems: Sequence[str]

    @property
    def text(self) -> str:
        if not self.files:
            return "Nothing was new: the archive has all of it already."
        said = [
            f"Imported {words.count(len(self.sessions), 'new session')} "
            f"({words.size(self.length)} in {words.count(self.files, 'file')})."
        ]
        if self.recovered:
            said.append(f"{words.count(len(self.recovered), 'lost session')} came back.")
        if self.extended:
            said.append(f"{words.count(len(self.extended), 'session')} gained messages.")
        return " ".join(said)


def take(workspace: Workspace, plan: ImportPlan) -> Imported:
    """Archive what the plan found. What is done stays done if this is stopped."""
    capture(workspace, Scan(workspace))  # So that what is live is not taken for new.
    before = survey(workspace)
    importer, progress = _Importer(workspace, plan), workspace.progress
    meter = Meter(progress, "Importing", plan.length)
    workspace.progress = unwatched  # Its meter is the one that counts.
    for find in plan.finds:
        importer.take(find)
        meter.advance(find.member.size)
    importer.flush()
    workspace.progress, own = progress, workspace.ledger_index.marks()
    marks = (
        mark for mark in plan.marks if mark.name not in own.get((mark.client, mark.session), {})
    )
    marking.record(workspace, [mark for mark in marks if mark.value and mark.name in _PORTABLE])
    after = _transcripts(workspace)
    had = {session.key: session for session in before.sessions}
    recovered = [session for session in before.lost if session.key in after]
    summariser = Summariser(workspace)
    extended = [s for key, s in had.items() if _gained(summariser, s, after.get(key, ()))]
    problems = [f"Not imported: {problem}" for problem in plan.backup.problems.values()]
    new = [key.id for key in after if key not in had]
    done = Imported(new, recovered, extended, importer.files, importer.length, problems)
    activity.note(
        workspace,
        " ".join([f"{shown(plan.backup.place)}: {done.text}", *problems[:1]]),
        failed=bool(problems),
    )
    return done


def _transcripts(workspace: Workspace) -> dict[SessionKey, list[Version]]:
    """The archived transcripts that are not blank. A survey would read all of them first."""
    return {
        SessionKey(*key): versions
        for key, files in lookup.archived(workspace).sessions.items()
        if (versions := [version for version, summary in files.transcripts if not summary.is_blank])
    }


def _gained(summariser: Summariser, session: Session, versions: Sequence[Version]) -> bool:
    old = {transcript.version: transcript.summary for transcript in session.transcripts}
    new = [summariser.of_version(v) for v in versions if v not in old and is_imported(v.source)]
    known = (summary.messages for summary in old.values() if new)
    return bool(set().union(*(summary.messages for summary in new)).difference(*known))


class _Importer:
    def __init__(self, workspace: Workspace, plan: ImportPlan) -> None:
        self._workspace, self._plan = workspace, plan
        self._batch: dict[tuple[str, ...], LiveFile] = {}
        self._staged: list[Path] = []
        self._numbers = itertools.count()
        self._waiting = 0
        self._known: dict[tuple[str, ...], dict[str, Version]] = defaultdict(dict)
        for version in workspace.ledger_index.versions():
            self._known[_identity(client_of(version.source), version.path)][version.file] = version
        self._latest: dict[tuple[str, ...], Version] = {}
        self.files = self.length = 0

    def take(self, find: Find) -> None:
        identity = _identity(find.client, find.path)
        if identity in self._batch or self._waiting > BATCH or len(self._staged) > _MOST_FILES:
            self.flush()
        try:
            location = find.member.location or self._stage(find)
            stamp = Stamp.of(os.stat(location))
            known = [*filter(None, [self._latest.get(identity)]), *self._known[identity].values()]
            if any(self._holds(version, find, location, stamp.size) for version in known):
                return
        except ArchiveUnusableError:
            raise
        except UNREADABLE as error:
            self._plan.backup.note_problem(find.member.name, error)
            return
        name = (find.client.key if find.client else MEMORY) + IMPORTED
        found = Found(find.path, location, stamp, "")
        self._batch[identity] = LiveFile(
            SourceFolder(Path(self._plan.backup.top, find.root.lstrip("/")), name), found
        )
        self._waiting += stamp.size if find.member.location else 0

    def flush(self) -> None:
        captured = capture_now(self._workspace, list(self._batch.values()))
        self.files, self.length = self.files + captured.files, self.length + captured.length
        self._plan.backup.problems |= {problem: problem for problem in captured.problems}
        for identity, file in self._batch.items():
            if version := self._workspace.ledger_index.newest(*file.key):
                self._latest[identity] = version
                # A memory file may go back to an earlier state, which is then its latest.
                if not is_memory(*file.key):
                    self._known[identity][version.file] = version
        for staged in self._staged:
            staged.unlink()
        self._batch, self._staged, self._waiting = {}, [], 0

    def _stage(self, find: Find) -> str:
        self._workspace.archive.check_room(find.member.size)
        self._staged.append(staged := self._plan.scratch / str(next(self._numbers)))
        with staged.open("wb") as target, find.member.open() as stream:
            target.writelines(disk.chunks(stream))
            if target.tell() != find.member.size:
                raise EOFError
        self._waiting += find.member.size
        os.utime(staged, (mtime := min(max(0, find.member.mtime), words.END_OF_TIME), mtime))
        return str(staged)

    def _holds(self, version: Version, find: Find, location: str, size: int) -> bool:
        """Whether the version is that file, or that with more."""
        is_alike = is_packed(version.path) == is_packed(find.path)
        if is_alike and version.length < size:
            return False
        frames = self._workspace.ledger_index.frames(version)
        # A shorter memory file is another state of it, unless it grew from exactly that.
        if find.is_memory and size not in (frame.stop for frame in frames):
            return False
        is_latest = version == self._latest.get(_identity(*find.belonging))
        if find.is_memory and is_latest and size < version.length:
            return False
        stored = reader.open_version(self._workspace.archive, version, frames)
        try:
            with open(location, "rb") as theirs, stored:
                return _starts_with(stored if is_alike else unpacked(stored, version.path), theirs)
        except DamageError:
            return False


def _starts_with(whole: BinaryIO, start: BinaryIO) -> bool:
    return all(whole.read(len(chunk)) == chunk for chunk in disk.chunks(start))


def _identity(client: Client | None, path: str) -> tuple[str, ...]:
    """A key that is the same for one file wherever its project's folder was."""
    parts = path.removesuffix(".zst").split("/")
    if not client:
        return MEMORY, path
    role = client.layout.role(path)
    if role and role.role is not Role.HISTORY_FILE:
        return client.key, role.session, parts[-1]
    return client.key, path
