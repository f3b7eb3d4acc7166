"""Keep: renew a session for ever, and restore it if it vanishes all the same."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.actions.marks import mark
from reprieve.actions.rescue import protect
from reprieve.actions.restore.run import restore
from reprieve.capture.run import record_failures
from reprieve.errors import ReprieveError
from reprieve.sessions.session import MarkName, Session, fullest_first
from reprieve.sessions.survey import Survey, survey
from reprieve.workspace import Workspace


class Maintained(NamedTuple):
    renewed: list[Session]
    restored: list[Session]
    problems: list[str]

    @property
    def changed_anything(self) -> bool:
        return bool(self.renewed or self.restored)


def keep(workspace: Workspace, sessions: Sequence[Session]) -> Maintained:
    for session in sessions:
        session.client.require_restorer()  # Or every pass would fail to restore it.
    mark(workspace, sessions, MarkName.KEPT, lambda _: True)
    found, keys = survey(workspace), {session.key for session in sessions}
    return _maintain(workspace, found, [s for s in found.sessions if s.key in keys])


def release(workspace: Workspace, sessions: Sequence[Session]) -> None:
    mark(workspace, sessions, MarkName.KEPT, lambda _: False)


def maintain_kept(workspace: Workspace, found: Survey) -> Maintained:
    """Do what the kept sessions need now. This follows every pass."""
    kept = [] if found.archive_problem else [s for s in found.flagged if s.kept]
    due = [s for s in kept if (_is_due(s, found) if s.live else _has_vanished(s, found))]
    maintained = _maintain(workspace, found, due)
    if maintained.problems:
        record_failures(workspace, maintained.problems)
    return maintained


def _maintain(workspace: Workspace, found: Survey, sessions: Sequence[Session]) -> Maintained:
    renewed, problems = protect(workspace, [s for s in sessions if s.live], found.sessions)
    restored = []
    for session in (session for session in sessions if not session.live):
        try:
            restore(workspace, session, quietly=True)
            restored.append(session)
        except ReprieveError as error:
            problems.append(str(error))
    return Maintained(renewed, restored, problems)


def _is_due(session: Session, found: Survey) -> bool:
    """Half way, so that a machine may then be off for the other half."""
    roots = {copy.root for copy in session.copies}
    days = [p.days for s, r in found.retention.items() if s.root in roots for p in r.periods[:1]]
    return bool(days and session.deadline) and session.expires_by(
        found.time + min(days) * words.DAY / 2
    )


def _has_vanished(session: Session, found: Survey) -> bool:
    """As opposed to being out of reach, or belonging to a client that has been removed."""
    version = fullest_first(session.transcripts)[0].version
    source = next((source for source in found.retention if source.name == version.source), None)
    if not source or session.is_foreign:
        return False
    place = source.shown(version.path)
    return not any(f"{place}{os.sep}".startswith(f"{link}{os.sep}") for link in found.unavailable)
