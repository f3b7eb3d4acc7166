"""Archiving what a plan found, unless the archive has it already."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions import marks as marking
from reprieve.actions.erase.allow import allow
from reprieve.actions.erase.finish import finish
from reprieve.actions.importing.find import Find
from reprieve.actions.importing.news import (
    NOTHING_NEW,
    ArchivedFiles,
    Before,
    FileKey,
    News,
    file_key,
    new_marks,
    news_of,
    state_before,
    unpack,
    versions_of,
)
from reprieve.actions.importing.packages import UNREADABLE
from reprieve.actions.importing.plan import ImportPlan
from reprieve.archive.versions import Version
from reprieve.capture.run import capture, capture_now
from reprieve.capture.scan import Scan
from reprieve.capture.sources import LiveFile, SourceFolder, is_imported
from reprieve.capture.store import BATCH
from reprieve.clients.types import Summary
from reprieve.errors import ArchiveUnusableError
from reprieve.sessions import lookup
from reprieve.sessions.session import SessionKey
from reprieve.sessions.summaries import Summariser
from reprieve.system.paths import shown
from reprieve.system.progress import Meter, unwatched
from reprieve.system.walk import Found, Stamp
from reprieve.workspace import Workspace, activity

_MOST_FILES = 500
_LONGEST_BLANK = 2**16
_UNREAD = Summary()


class Imported(NamedTuple):
    news: News
    versions: int = 0
    """How many copies and states of files were stored."""
    length: int = 0
    problems: Sequence[str] = ()

    @property
    def sessions(self) -> set[SessionKey]:
        """The sessions that are new or gained messages."""
        return {*self.news.sessions, *(session.key for session in self.news.extended)}

    @property
    def text(self) -> str:
        if self.news.is_nothing:
            return NOTHING_NEW
        stored = f"{words.size(self.length)} in {words.count(self.versions, 'file')}"
        return f"Imported {stored}: {', '.join(self.news.lines(is_done=True))}."


def take(workspace: Workspace, plan: ImportPlan) -> Imported:
    """Archive what the plan found. What is done stays done if this is stopped."""
    allow(workspace, plan.allowed)
    capture(workspace, Scan(workspace))  # So that what is live is not taken for new.
    importer, progress = _Importer(workspace, plan), workspace.progress
    before = state_before(workspace, plan.finds, checks_sizes=True)
    meter = Meter(progress, "Importing", plan.length)
    workspace.progress = unwatched  # Its meter is the one that counts.
    for find in plan.finds:
        importer.take(find)
        meter.advance(find.member.size)
    importer.flush()
    workspace.progress = progress
    finish(workspace)
    marking.record(workspace, marks := new_marks(workspace, plan.marks))
    said = _imported_transcripts(workspace, before, importer.taken)
    news = news_of(before, said, importer.taken, marks)
    problems = [f"Not imported: {problem}" for problem in plan.backup.problems.values()]
    done = Imported(news, importer.versions, importer.length, problems)
    activity.note(
        workspace,
        " ".join([f"{shown(plan.backup.place)}: {done.text}", *problems[:1]]),
        failed=bool(problems),
    )
    return done


def _imported_transcripts(
    workspace: Workspace, before: Before, taken: Sequence[Find]
) -> dict[SessionKey, list[Summary]]:
    """A new session's long transcript is not read, which would double the time of an import."""
    had, summariser = {session.key for session in before.sessions}, Summariser(workspace)
    said = defaultdict(list)
    for key, version, summary in _transcripts_of(workspace, taken):
        is_read = key in had or version.length <= _LONGEST_BLANK
        said[key].append(summariser.of_version(version) if is_read else summary)
    return said


def _transcripts_of(
    workspace: Workspace, taken: Sequence[Find]
) -> Iterator[tuple[SessionKey, Version, Summary]]:
    """At least those that were taken. Chats are known by their paths, which saves much memory."""
    if all(find.client and find.client.export for find in taken):
        for find in taken:
            if find.client and (role := find.client.layout.role(find.path)):
                key = SessionKey(find.client.name, role.session)
                yield from ((key, version, _UNREAD) for version in versions_of(workspace, find))
        return
    for name, files in lookup.archived(workspace).sessions.items():
        for version, summary in files.transcripts:
            if is_imported(version.source):
                yield SessionKey(*name), version, summary


class _Importer:
    def __init__(self, workspace: Workspace, plan: ImportPlan) -> None:
        self._workspace, self._plan = workspace, plan
        self._archived = ArchivedFiles(workspace)
        self._batch: dict[FileKey, tuple[Find, LiveFile]] = {}
        self._staged: list[Path] = []
        self._numbers = itertools.count()
        self._waiting = 0
        self.taken: list[Find] = []
        self.versions = self.length = 0

    def take(self, find: Find) -> None:
        key = file_key(*find.belonging)
        if key in self._batch or self._waiting > BATCH or len(self._staged) > _MOST_FILES:
            self.flush()
        try:
            location = find.member.location or self._stage(find)
            stamp = Stamp.of(os.stat(location))
            if self._archived.has(find, location):
                return
        except ArchiveUnusableError:
            raise
        except UNREADABLE as error:
            self._plan.backup.note_problem(find.member.name, error)
            return
        source = SourceFolder(Path(self._plan.backup.top, find.root.lstrip("/")), find.source)
        self._batch[key] = find, LiveFile(source, Found(find.path, location, stamp, ""))
        self._waiting += stamp.size if find.member.location else 0

    def flush(self) -> None:
        files = [file for _, file in self._batch.values()]
        # An erased session may be here under another file name, which only its content gives away.
        # That is noted first in case of a crash, and again in case a pass has looked meanwhile.
        self._workspace.note_arrivals(sources := {file.source.name for file in files})
        captured = capture_now(self._workspace, files)
        self._workspace.note_arrivals(sources)
        self.versions, self.length = self.versions + captured.files, self.length + captured.length
        self._plan.backup.problems |= {problem: problem for problem in captured.problems}
        for find, file in self._batch.values():
            if version := self._workspace.ledger_index.newest(*file.key):
                self._archived.note_imported(find, version)
                if file.key not in captured.failures:
                    self.taken.append(find)
        for staged in self._staged:
            staged.unlink()
        self._batch, self._staged, self._waiting = {}, [], 0

    def _stage(self, find: Find) -> str:
        self._workspace.archive.check_room(find.member.size)
        self._staged.append(staged := self._plan.scratch / str(next(self._numbers)))
        self._waiting += find.member.size
        return unpack(find, staged)
