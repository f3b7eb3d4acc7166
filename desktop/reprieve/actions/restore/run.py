"""Restore: put an archived session back into its client, with a fresh clock."""

import contextlib
import os
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions import marks as marking
from reprieve.actions.rescue import renew
from reprieve.actions.restore.destination import Destination, source_for, write_side_files
from reprieve.archive import prefix, reader
from reprieve.archive.marks import Mark
from reprieve.capture.run import capture_now
from reprieve.capture.sources import ClientFolder
from reprieve.clients.types import Copy, Move
from reprieve.conversation.copies.types import Label
from reprieve.conversation.streams import unpacked
from reprieve.errors import ArchiveUnusableError, DamageError, ReprieveError
from reprieve.sessions import describe, lookup, retirements
from reprieve.sessions.moved_projects import new_place
from reprieve.sessions.open import source_of
from reprieve.sessions.resume import Resume, resume_at
from reprieve.sessions.session import (
    MarkName,
    Session,
    SessionKey,
    Transcript,
    last_continuation,
    newest_first,
)
from reprieve.sessions.survey import survey
from reprieve.system.paths import inside, shown
from reprieve.workspace import Workspace, activity

_COPIES = uuid.UUID("3f1c0b7e-5a52-4c8d-9a35-6f0e2d7b9c14")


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


class _Origin(NamedTuple):
    """One id may lie in two projects' folders, and a client resumes the one where it is started."""

    folder: str
    project: str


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
    chosen, notes = _choose(workspace, session, version, join)
    source = source_for(workspace, session.client, chosen[-1].version.source)
    origin = _origin(session, chosen, source)
    is_elsewhere, project = bool(project), project or origin.project
    move = Move(source.root, session.id, session.id, project, is_elsewhere)
    destination = _destination(workspace, session, chosen, source, move, origin, version)

    ancestors = [a.version for a, _ in session.ancestors(chosen[-1].summary) if a.version]
    problems = write_side_files(workspace, [*session.side_files, *ancestors], destination)
    if not destination.is_there:
        destination.write_transcript(workspace, _content(workspace, session, chosen, destination))
        activity.note(workspace, f"Restored {session.quoted_title} to {session.client.title}.")
        notes += describe.resume_notes(session.client, move.project)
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
    problems += _finish(workspace, session, destination, project, quietly)

    lacking = len(_all(last_continuation(session.transcripts)) - _all(chosen))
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
    path = inside(source.root, destination.path)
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


def _choose(
    workspace: Workspace, session: Session, number: int | None, join: bool
) -> tuple[list[Transcript], list[str]]:
    """The versions to restore, each read through first so that nothing is half restored."""
    chosen, notes, damage = [], [], None
    candidates = [session.transcript(number)] if number else last_continuation(session.transcripts)
    for transcript in candidates:
        try:
            for _ in _read(workspace, transcript):
                pass
        except DamageError as error:
            damage = damage or error
            notes.append(f"Version {transcript.number} is damaged, and was passed over.")
            continue
        chosen.append(transcript)
        if not join:
            break
    if damage and not chosen:
        raise damage
    if not (number or join or damage) and chosen[0] != session.transcript():
        notes.append(f"This is version {chosen[0].number}, since a later one lost messages.")
    return newest_first(chosen)[::-1], notes


def _destination(
    workspace: Workspace,
    session: Session,
    chosen: Sequence[Transcript],
    source: ClientFolder,
    move: Move,
    origin: _Origin,
    number: int | None,
) -> Destination:
    client, continuation = session.client, chosen[-1].summary.continuation
    here = [
        c
        for c in session.copies
        if c.root == source.root and c.summary.continuation >= continuation
    ]
    paths = [*(copy.transcript.path for copy in here), *_old_paths(session, chosen)]
    in_origin = (path for path in paths if client.layout.folder_of(path) == origin.folder)
    path = client.require_restorer().transcript_path(move, next(in_origin, paths[0]))
    folder = client.layout.folder_of(path)

    def already_there(copies: Iterable[Copy]) -> Destination | None:
        for copy in copies:
            is_in_place = client.layout.folder_of(copy.transcript.path) == folder
            if is_in_place and _holds(workspace, session, copy, chosen, exactly=number is not None):
                same = move._replace(new_session=copy.session)
                return Destination(source, same, copy.transcript.path, True)
        return None

    if there := already_there(
        copy for copy in here if copy.summary.continuation == here[0].summary.continuation
    ):
        return there
    if not here and not client.require_restorer().is_taken(source.root, path):
        return Destination(source, move, path)
    # The same request gives the same id, so a second click makes no second copy.
    request = " ".join([folder, *(transcript.version.file for transcript in chosen)])
    while copy := _known(workspace, session, new := str(uuid.uuid5(_COPIES, request))):
        if there := already_there(copy.copies):
            return there
        if not copy.live and [t.summary.messages for t in copy.transcripts] == [_all(chosen)]:
            break
        request += " again"
    move = move._replace(new_session=new)
    return Destination(source, move, client.require_restorer().transcript_path(move, path))


def _known(workspace: Workspace, like: Session, id: str) -> Session | None:
    found = lookup.load(workspace, [SessionKey(like.client.name, id)])
    return next((session for session in found if not session.is_lost), None)


def _origin(session: Session, chosen: Sequence[Transcript], source: ClientFolder) -> _Origin:
    """Where the chosen messages are now, or else where they were last."""
    holding = (
        (copy.transcript.path, copy.summary)
        for copy in session.copies
        if copy.root == source.root and _all(chosen) <= copy.summary.messages
    )
    path, summary = next(holding, (chosen[-1].version.path, chosen[-1].summary))
    worked_in = [session.project, summary.project, *summary.folders]
    owners = (project for project in worked_in if source.is_folder_of(path, project))
    return _Origin(session.client.layout.folder_of(path), next(owners, session.project))


def _old_paths(session: Session, chosen: Sequence[Transcript]) -> list[str]:
    """Where that file has been, the latest first. Its name goes with its format."""

    def name(transcript: Transcript) -> str:
        return transcript.version.path.rpartition("/")[2].removesuffix(".zst")

    paths = [
        t.version.path for t in newest_first(session.transcripts) if name(t) == name(chosen[-1])
    ]
    return (
        list(map(session.client.require_restorer().copy_path, paths)) if len(chosen) > 1 else paths
    )


def _all(chosen: Sequence[Transcript]) -> set[bytes]:
    return set().union(*(transcript.summary.messages for transcript in chosen))


def _holds(
    workspace: Workspace,
    session: Session,
    copy: Copy,
    chosen: Sequence[Transcript],
    *,
    exactly: bool,
) -> bool:
    """Whether a live transcript is what would be restored, or that with more."""
    if not exactly and _all(chosen) and _all(chosen) <= copy.summary.messages:
        return True
    if copy.session != session.id and _all(chosen) and _all(chosen) == copy.summary.messages:
        return True  # A new id may have changed its bytes.
    with contextlib.suppress(OSError), prefix.open_source(copy.transcript.location) as live:
        return all(
            prefix.starts_with(live, workspace.ledger_index.frames(t.version)) for t in chosen
        )
    return False


def _content(
    workspace: Workspace, session: Session, chosen: Sequence[Transcript], destination: Destination
) -> Iterator[bytes]:
    if len(chosen) > 1:
        versions = [source_of(workspace, session, transcript.number) for transcript in chosen]
        yield from session.client.require_copier().mend(versions).write(Label(destination.id, ""))
        return
    version = chosen[0].version
    stored = reader.open_version(workspace.archive, version, workspace.ledger_index.frames(version))
    with unpacked(stored, version.path) as stream:
        yield from session.client.require_restorer().content(
            destination.move, stream, destination.path
        )


def _read(workspace: Workspace, transcript: Transcript) -> Iterator[bytes]:
    version = transcript.version
    return reader.contents(workspace.archive, version, workspace.ledger_index.frames(version))


def _finish(
    workspace: Workspace, session: Session, destination: Destination, project: str, quietly: bool
) -> list[str]:
    """Renew every clock, side files that were still there too, and note what was done."""
    restored = [found] if (found := _known(workspace, session, destination.id)) else []
    if quietly:
        restored = [s._replace(copies=[_as_oldest(c) for c in s.copies]) for s in restored]
    problems = list(
        renew(workspace, restored, survey(workspace).sessions if quietly else ()).values()
    )

    notes: dict[tuple[str, MarkName], object] = {}
    is_moved = destination.move.is_elsewhere and project != session.project
    if is_moved or (destination.id != session.id and project):
        notes[destination.id, MarkName.PROJECT] = project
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
