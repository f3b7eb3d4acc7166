"""How each session stands, and the totals of all sessions."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions.jobs import Job
from reprieve.monitor.health import Health, Level
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey
from reprieve.system.paths import shown


class Totals(NamedTuple):
    size: int
    expiring_this_week: int


def totals(found: Survey) -> Totals:
    in_a_week = found.time + 7 * words.DAY
    return Totals(
        size=sum(session.size for session in found.sessions),
        expiring_this_week=sum(session.expires_by(in_a_week) for session in found.sessions),
    )


def worth_rescuing(found: Survey) -> list[Session]:
    return [session for session in found.expiring if not (session.archive_only or session.kept)]


def kept_sessions(found: Survey) -> list[Session]:
    return [session for session in found.flagged if session.kept]


def quitting_warning(found: Survey, health: Health, jobs: Collection[Job]) -> str:
    """What stops with the tray. Nothing, if a job that works goes on archiving."""
    working = set(jobs).difference(reason.job for reason in health.reasons)
    if Job.NIGHTLY in working:
        return ""
    again = "you next log in" if Job.AUTOSTART in working else "you start Reprieve again"
    stops = "Nothing will be archived"
    if Job.HOOKS in working:
        clients = {session.client for session in found.sessions if not session.is_chat}
        if not (others := {client.title for client in clients if not client.hooks}):
            return ""
        stops = f"Nothing of {' or '.join(sorted(others))} will be archived"
    kept = " Kept sessions will not be renewed." if kept_sessions(found) else ""
    return f"{stops} until {again}.{kept} What is in the archive stays safe."


def invalid_retention_files(found: Survey) -> list[Path]:
    """The clients' own settings files that their retention problems name."""
    files = []
    for source, retention in found.retention.items():
        if expiry := source.client.expiry:
            file = expiry.settings_file(source.root)
            if any(shown(file) in problem for problem in retention.problems):
                files.append(file)
    return files


def session_level(session: Session, found: Survey) -> Level | None:
    """None if there is nothing to remark on."""
    is_expiring = found.is_expiring(session)
    if session.is_damaged or (is_expiring and session.waiting):
        return Level.DANGER
    if session.lost or (session.live and session.is_broken):
        return Level.ATTENTION
    if session.kept and session.live:
        return Level.SAFE
    return Level.ATTENTION if is_expiring and not session.archive_only else None


def most_urgent_first(session: Session) -> tuple[int, float]:
    """A key for sorting: lost messages, then by deadline, then kept, then only in the archive."""
    if not session.live:
        return 3, 0
    if session.lost or session.kept:
        return 0 if session.lost else 2, 0
    return 1, session.deadline.at if session.deadline else math.inf
