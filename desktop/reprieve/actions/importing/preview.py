"""What an import would add, found by reading the backup. It writes nothing that lasts."""

import os
from collections import defaultdict
from typing import NamedTuple

from reprieve.actions.importing.find import Find
from reprieve.actions.importing.news import (
    ArchivedFiles,
    Before,
    FileKey,
    News,
    begins_with,
    file_key,
    new_marks,
    news_of,
    state_before,
    unpack,
)
from reprieve.actions.importing.packages import UNREADABLE
from reprieve.actions.importing.plan import ImportPlan
from reprieve.capture.sources import LiveFile, client_of
from reprieve.clients.types import Role, Summary
from reprieve.errors import ArchiveUnusableError
from reprieve.sessions.session import SessionKey
from reprieve.sessions.summaries import summarise_file
from reprieve.system import sharing
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace


class _NewTranscript(NamedTuple):
    key: SessionKey
    summary: Summary


def preview(workspace: Workspace, plan: ImportPlan) -> News:
    workspace.has_archive()  # One that is out of reach cannot be compared with.
    before = state_before(workspace, plan.finds, checks_sizes=False)
    archived = ArchivedFiles(workspace)
    # An import archives these first, so they are not new either.
    live: dict[FileKey, list[LiveFile]] = defaultdict(list)
    for file in before.waiting:
        live[file_key(client_of(file.source.name), file.found.path)].append(file)
    meter = Meter(workspace.progress, "Comparing it with the archive", plan.length)
    new, transcripts = [], []
    for find in plan.finds:
        try:
            location = find.member.location or unpack(find, plan.scratch / "compared")
            twins = live.get(file_key(*find.belonging), ())
            if not archived.has(find, location) and not any(
                _is_in(f, find, location) for f in twins
            ):
                transcripts += _as_transcript(find, location)
                new.append(find)
        except ArchiveUnusableError:
            raise
        except UNREADABLE as error:
            plan.backup.note_problem(find.member.name, error)
        meter.advance(find.member.size)
    return news_of(before, _by_session(before, transcripts), new, new_marks(workspace, plan.marks))


def _is_in(file: LiveFile, find: Find, location: str) -> bool:
    if find.is_memory and file.found.stamp.size != os.stat(location).st_size:
        return False
    try:
        with sharing.open_to_read(file.found.location) as stream, open(location, "rb") as start:
            return begins_with(stream, file.found.path, find, start)
    except OSError:  # Nor will capture be able to read it.
        return False


def _as_transcript(find: Find, location: str) -> list[_NewTranscript]:
    """Empty if the find is no transcript."""
    with open(location, "rb") as stream:  # Of any kind, so that an unreadable one is not counted.
        role = find.client.layout.role(find.path) if find.client else None
        if not (find.client and role and role.role is Role.TRANSCRIPT):
            return []
        summary = summarise_file(find.client, stream, find.path)
    return [_NewTranscript(SessionKey(find.client.name, role.session or summary.session), summary)]


def _by_session(
    before: Before, transcripts: list[_NewTranscript]
) -> dict[SessionKey, list[Summary]]:
    """A subagent's transcript is a session only if the one that started it is unknown."""
    started = {session.id for session in before.sessions if not session.summary.parent}
    started.update(each.key.id for each in transcripts if not each.summary.parent)
    said = defaultdict(list)
    for key, summary in transcripts:
        if not (summary.parent and summary.parent in started):
            said[key].append(summary)
    return said
