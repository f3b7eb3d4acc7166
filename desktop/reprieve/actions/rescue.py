"""Rescue: archive now, read it back, and renew the session's clock in its client."""

import contextlib
import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reprieve.actions.marks import mark
from reprieve.capture.run import capture_now
from reprieve.errors import ArchiveUnusableError, explain
from reprieve.sessions import describe
from reprieve.sessions import survey as surveying
from reprieve.sessions.session import MarkName, Session, SessionKey
from reprieve.sessions.survey import Survey
from reprieve.system.walk import Found, Stamp
from reprieve.workspace import Workspace, activity, quiet_days


class Rescued(NamedTuple):
    sessions: list[Session]
    problems: list[str]


def rescue(workspace: Workspace, keys: Collection[SessionKey] | None = None) -> Rescued:
    """Rescue these sessions, or all that are near the cutoff. It answers any notice about them."""
    survey = surveying.survey(workspace)
    sessions = survey.expiring if keys is None else [s for s in survey.sessions if s.key in keys]
    rescued = protect(workspace, survey, sessions)
    mark(workspace, [(session, MarkName.ARCHIVE_ONLY, False) for session in rescued.sessions])
    done = {session.id for session in rescued.sessions}
    asked = [s for s in survey.expiring if not s.archive_only and not s.kept]
    if asked and quiet_days.is_quiet(workspace, survey.time) and all(s.id in done for s in asked):
        quiet_days.answer(workspace)
    return rescued


def protect(workspace: Workspace, survey: Survey, sessions: Sequence[Session]) -> Rescued:
    failed = {
        s.id: f"{s.quoted_title} is no longer in {s.client.title}. Restore it instead."
        for s in sessions
        if not s.live
    }
    live = [session for session in sessions if session.live]
    # Clocks are renewed even when the archive fails: it is then that time matters most.
    unarchived = _archive(workspace, live)
    failed |= unarchived | renew(workspace, survey, live)
    problems = list(dict.fromkeys(failed.values()))
    if done := [session for session in live if session.id not in failed]:
        activity.note(workspace, f"Rescued {describe.these(done)}.")
    for problem in problems[:3]:
        activity.note(workspace, problem, failed=True)
    return Rescued(done, problems)


def renew(workspace: Workspace, survey: Survey, sessions: Sequence[Session]) -> dict[str, str]:
    """Returns what went wrong, by session id."""
    failed, by_id = {}, {session.id: session for session in sessions}
    for client in {session.client for session in sessions}:
        if not client.expiry:
            continue
        wanted = [copy for s in sessions if s.client is client for copy in s.copies]
        others = [s for s in survey.sessions if s.client is client and s.id not in by_id]
        for copy, error in client.expiry.renew(wanted, [copy for s in others for copy in s.copies]):
            if session := by_id.get(copy.session):
                failed[session.id] = (
                    f"The clock of {session.quoted_title} could not be renewed: {explain(error)}. "
                    "Check the permissions of its files, or restore it if it is gone."
                )
    # Where the clock is inside the transcript, that has just changed.
    written = [
        file
        for session in survey.sessions
        if sessions and session.summary.clock is not None
        for file in session.files
        if _was_written(file.found)
    ]
    if written:
        with contextlib.suppress(ArchiveUnusableError):  # Health tells of it.
            capture_now(workspace, written)
    return failed


def _was_written(found: Found) -> bool:
    try:
        return Stamp.of(os.stat(found.location)) != found.stamp
    except OSError:
        return False


def _archive(workspace: Workspace, sessions: Sequence[Session]) -> dict[str, str]:
    files = {file.key: file for session in sessions for file in session.files}
    if not files:
        return {}
    try:
        captured = capture_now(workspace, list(files.values()))
    except ArchiveUnusableError as error:
        return {
            session.id: f"Clocks were renewed, but not archived. {error}" for session in sessions
        }
    failures = captured.failures | {
        file.key: f"{file.shown} kept changing while it was read. Try again."
        for file in captured.unsettled
    }
    return {s.id: failures[f.key] for s in sessions for f in s.files if f.key in failures}
