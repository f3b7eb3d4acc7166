"""What stands above a session's text. It is short, so that the text has the room."""

from typing import NamedTuple

from reprieve import advice
from reprieve.sessions import describe, retirements
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey
from reprieve.system.paths import shown
from reprieve.workspace.settings import Settings


class Heading(NamedTuple):
    line: str
    """Where it stands, its project and its model, the most pressing first."""
    caution: str
    """Whatever the reader must not miss, in full. Usually empty."""
    details: str


def heading(session: Session, found: Survey | None, settings: Settings, now: float) -> Heading:
    outlook, model = describe.outlook(session, now), describe.model_name(session.model)
    is_hurt = session.is_lost or session.is_damaged or session.lost or session.is_foreign
    is_unsafe = session.archive_is_missing or session.is_excluded
    cautions = [outlook] if is_hurt or is_unsafe or (session.live and session.is_broken) else []
    if retiring := retirements.retirement(session, settings):
        days = retiring.days_left(now)
        model = retiring.text(now).rstrip(".") if days > 0 else f"{model}, retired"
        if 0 < days <= retirements.NOTICE_DAYS:
            cautions.append(f"{retiring.text(now)} {advice.CARRY}")
    origins = [
        f"{f'From {s.client.title}:' if session.carried_from else 'A copy of'} {s.quoted_title}"
        for s in (found.originals(session) if found else ())
    ]
    line = [_standing(session, now), describe.project_name(session.project), model]
    line += [session.computer, *origins]
    details = [
        outlook,
        retirements.authorship(session, settings, now),
        *(f"{origin}." for origin in origins),
        f"Project: {shown(session.project)}" if session.project else "",
        f"Computer: {session.computer}" if session.computer else "",
    ]
    return Heading(
        " · ".join(filter(None, line)), " ".join(cautions), "\n".join(filter(None, details))
    )


def _standing(session: Session, now: float) -> str:
    standing, client = describe.standing(session, now), session.client.title
    if standing == "no cutoff":
        return f"Stays in {client}"
    if standing == "kept" or standing.endswith(" left"):
        standing = f"{standing} in {client}"
    if session.live and session.archive_only and not session.kept:
        standing = f"let go, {standing}"
    return standing[0].upper() + standing[1:]
