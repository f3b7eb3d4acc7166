"""Rescue: archive now, read it back, and renew the session's clock in its client."""

import contextlib
import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from reprieve.actions.marks import mark
from reprieve.capture.run import capture_now
from reprieve.errors import ArchiveUnusableError, explain
from reprieve.sessions import describe
from reprieve.sessions.session import MarkName, Session, SessionKey
from reprieve.sessions.survey import survey
from reprieve.system.walk import Found, Stamp
from reprieve.workspace import Workspace, activity, quiet_days

_MOST_NOTED = 3


class Rescued(NamedTuple):
    sessions: list[Session]
    problems: list[str]


def rescue(workspace: Workspace, keys: Collection[SessionKey] | None = None) -> Rescued:
    """Rescue these sessions, or all that are near the cutoff. It answers any notice about them."""
    found = survey(workspace)
    sessions = found.expiring if keys is None else [s for s in found.sessions if s.key in keys]
    rescued = protect(workspace, sessions, found.sessions)
    left_to_go = [session for session in rescued.sessions if session.archive_only]
    mark(workspace, left_to_go, MarkName.ARCHIVE_ONLY, lambda _: False)
    done = {session.key for session in rescued.sessions}
    asked = {s.key for s in found.expiring if not s.archive_only and not s.kept}
    if asked and asked <= done and quiet_days.is_quiet(workspace, found.time):
        quiet_days.answer(workspace)
    return rescued


def protect(workspace: Workspace, sessions: Sequence[Session], among: Sequence[Session]) -> Rescued:
    """Archive the sessions and renew them, keeping their order `among` all the others."""
    failed = {
        s.key: f"{s.quoted_title} is no longer in {s.client.title}. Restore it instead."
        for s in sessions
        if not s.live
    }
    live = [session for session in sessions if session.live]
    # Clocks are renewed even when the archive fails: it is then that time matters most.
    failed |= _archive(workspace, live) | renew(workspace, live, among)
    problems = list(dict.fromkeys(failed.values()))
    if done := [session for session in live if session.key not in failed]:
        activity.note(workspace, f"Rescued {describe.these(done)}.")
    for problem in problems[:_MOST_NOTED]:
        activity.note(workspace, problem, failed=True)
    return Rescued(done, problems)


def renew(
    workspace: Workspace, sessions: Sequence[Session], among: Sequence[Session] = ()
) -> dict[SessionKey, str]:
    """Restart the sessions' clocks. Returns what went wrong for each that failed.

    Of those that they are `among`, the client goes on continuing the same one by default.
    """
    failed, by_key = {}, {session.key: session for session in sessions}
    for client in {session.client for session in sessions}:
        wanted = [session for session in sessions if session.client is client]
        others = [s for s in among if s.client is client and s.key not in by_key]
        copies = ([copy for s in group for copy in s.copies] for group in (wanted, others))
        for copy, error in client.expiry.renew(*copies) if client.expiry else ():
            if session := by_key.get(SessionKey(client.name, copy.session)):
                failed[session.key] = (
                    f"The clock of {session.quoted_title} could not be renewed: {explain(error)}. "
                    "Check the permissions of its files, or restore it if it is gone."
                )
        # Where the clock is inside the transcript, that has just changed.
        with_clocks = (s for s in (*wanted, *others) if s.summary.clock is not None)
        if written := [file for s in with_clocks for file in s.files if _was_written(file.found)]:
            with contextlib.suppress(ArchiveUnusableError):  # Health tells of it.
                capture_now(workspace, written)
    return failed


def _was_written(found: Found) -> bool:
    try:
        return Stamp.of(os.stat(found.location)) != found.stamp
    except OSError:
        return False


def _archive(workspace: Workspace, sessions: Sequence[Session]) -> dict[SessionKey, str]:
    files = {file.key: file for session in sessions for file in session.files}
    if not files:
        return {}
    try:
        captured = capture_now(workspace, list(files.values()))
    except ArchiveUnusableError as error:
        return {s.key: f"Clocks were renewed, but not archived. {error}" for s in sessions}
    failures = captured.failures | {
        file.key: f"{file.shown} kept changing while it was read. Try again."
        for file in captured.unsettled
    }
    return {s.key: failures[f.key] for s in sessions for f in s.files if f.key in failures}
