"""Restore: put an archived session back into its client, with a fresh clock."""

import contextlib
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions import marks as marking
from reprieve.actions.rescue import renew
from reprieve.actions.restore.destination import Destination, write_side_files
from reprieve.actions.restore.place import find_place, known_session
from reprieve.actions.restore.versions import choose_versions, content_of, messages_in
from reprieve.archive.marks import Mark
from reprieve.capture.projects import remember_projects
from reprieve.capture.run import capture_now
from reprieve.clients.types import Copy
from reprieve.errors import ArchiveUnusableError, ReprieveError
from reprieve.sessions import describe, retirements
from reprieve.sessions.moved_projects import new_place
from reprieve.sessions.resume import Resume, resume_at
from reprieve.sessions.session import MarkName, Session, last_continuation
from reprieve.sessions.survey import survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, activity


class Restored(NamedTuple):
    id: str
    path: Path
    resume: Resume
    was_there: bool
    notes: list[str]
    problems: list[str]
    can_join: bool = False
    """Whether other versions hold messages that this one lacks, and none holds them all."""
    can_mend: bool = False
    """Whether the client would resume only part of it."""
    can_move: bool = False
    """Whether its project folder is gone, or not known."""


def restore(
    workspace: Workspace,
    session: Session,
    *,
    project: str = "",
    version: int | None = None,
    join: bool = False,
    quietly: bool = False,
) -> Restored:
    """`quietly` leaves it to the session that the client would have continued anyway."""
    workspace.has_archive()
    if project and not os.path.isdir(project := os.path.realpath(project)):
        raise ReprieveError(f"{shown(project)} is not a folder. Choose one that exists.")
    session.transcript(version)
    project = project or new_place(session, workspace.settings)
    chosen, notes = choose_versions(workspace, session, version, join)
    destination = find_place(workspace, session, chosen, project, exactly=version is not None)
    source, project = destination.source, destination.move.project

    ancestors = [a.version for a, _ in session.ancestors(chosen[-1].summary) if a.version]
    problems = write_side_files(workspace, [*session.side_files, *ancestors], destination)
    if not destination.is_there:
        destination.write_transcript(workspace, content_of(workspace, session, chosen, destination))
        activity.note(workspace, f"Restored {session.quoted_title} to {session.client.title}.")
        notes += describe.resume_notes(session.client, project)
    if chosen[-1].summary.base and not ancestors:
        problems.append("It builds on a file that was never archived, and will not resume alone.")
    if destination.id != session.id:
        notes.append(
            f"{session.client.title} already has a session with this id, and that one was left "
            f"as it is. The restored one has the id {destination.id}."
        )
    if project and not os.path.isdir(project):
        notes.append(
            f"Its project folder, {shown(project)}, is no longer there. "
            "It can be restored to another."
        )
    problems += _finish(workspace, session, destination, quietly)

    lacking = len(messages_in(last_continuation(session.transcripts)) - messages_in(chosen))
    if can_join := bool(lacking) and version is None and not join:
        notes.append(
            f"No one version holds the whole conversation: {words.count(lacking, 'message')} "
            f"{'is' if lacking == 1 else 'are'} only in the others. A joined copy would hold all."
        )
    if can_mend := len(chosen) == 1 and bool(chosen[0].summary.stranded):
        notes.append(
            f"{describe.breakage(session, chosen[0].summary)} A mended copy resumes whole."
        )
    retiring = retirements.retirement(session, workspace.settings)
    if retiring and retiring.days_left(time.time()) <= 0:
        notes.append(retiring.text(time.time()))
    resume = resume_at(workspace, session, source.root, destination.path, destination.id, project)
    path = destination.location(workspace)
    return Restored(
        destination.id,
        path,
        resume,
        destination.is_there,
        notes,
        problems,
        can_join=can_join,
        can_mend=can_mend,
        can_move=not os.path.isdir(project),
    )


def restore_all(
    workspace: Workspace, sessions: Sequence[Session], *, project: str = ""
) -> list[str]:
    """Returns the problems. The oldest go first, so that they come back in their old order."""
    problems = []
    for session in sorted(sessions, key=lambda session: session.summary.last_activity or 0):
        try:
            problems += restore(workspace, session, project=project).problems
        except ReprieveError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


def _finish(
    workspace: Workspace, session: Session, destination: Destination, quietly: bool
) -> list[str]:
    """Renew every clock, side files that were still there too, and note what was done."""
    restored = [found] if (found := known_session(workspace, session, destination.id)) else []
    if quietly:
        restored = [s._replace(copies=[_as_oldest(c) for c in s.copies]) for s in restored]
    problems = list(
        renew(workspace, restored, survey(workspace).sessions if quietly else ()).values()
    )

    notes: dict[tuple[str, MarkName], object] = {}
    project = destination.move.project
    is_moved = destination.move.is_elsewhere and project != session.project
    if is_moved or (destination.id != session.id and project):
        notes[destination.id, MarkName.PROJECT] = project
    if is_moved:  # The transcript goes on naming the old folder.
        folder = session.client.layout.folder_of(destination.path)
        remember_projects(workspace, destination.source, [(folder, project)])
    if destination.id != session.id and not destination.is_there:
        notes[destination.id, MarkName.COPY_OF] = session.id
        for name in (MarkName.TITLE, MarkName.LABELS):
            if value := session.marks.get(name):
                notes[destination.id, name] = value
    if session.archive_only and destination.id == session.id:
        notes[session.id, MarkName.ARCHIVE_ONLY] = None
    if session.has_unseen_loss:
        notes[session.id, MarkName.LOSS_SEEN] = session.loss
    marks = [Mark(session.client.name, id, name.value, v) for (id, name), v in notes.items()]
    # The session is back, and health tells of an archive that cannot be written.
    with contextlib.suppress(ArchiveUnusableError):
        marking.record(workspace, marks)
        capture_now(workspace, [file for s in restored if s.waiting for file in s.files])
    return problems


def _as_oldest(copy: Copy) -> Copy:
    stamp = copy.transcript.stamp._replace(mtime_ns=0)
    summary = copy.summary._replace(clock=copy.summary.clock and 0)
    return copy._replace(transcript=copy.transcript._replace(stamp=stamp), summary=summary)
