"""Raising a client's retention period, at the user's request."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions.client_settings import rewrite
from reprieve.clients.types import Period, Retention
from reprieve.errors import ReprieveError
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey, survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

LONGEST_PERIOD = 365_000
SUGGESTED_PERIOD = 3650

_SCOPES = {
    "default": "the system's defaults",
    "user": "your settings",
    "project": "a project's settings",
    "local": "a project's local settings",
    "managed": "your organisation's settings",
}


class Raised(NamedTuple):
    files: list[Path]
    limits: list[Period]
    """Shorter periods that still apply."""
    problems: list[str]


def describe_period(period: Period) -> str:
    days = words.count(period.days, "day")
    days += f" or beyond {period.most:,} in a project (maxCount)" if period.most else ""
    if not period.file:
        return f"{days}, by default"
    return f"{days}, from {_SCOPES[period.scope]} ({shown(period.file)})"


def describe_shortest_period(found: Survey) -> str:
    """One sentence on the shortest period of all, or nothing if no client deletes."""
    clients = {p: s.client for s, retention in found.retention.items() for p in retention.periods}
    if not (period := min(clients, key=lambda period: period.days, default=None)):
        return ""
    origin = f"from {_SCOPES[period.scope]}" if period.file else "by default"
    return f"{clients[period].title} deletes after {words.count(period.days, 'day')}, {origin}."


def longer_period_label(found: Survey, sessions: Sequence[Session] = ()) -> str:
    """The words on a button that raises the period of these sessions, or the shortest of all."""
    roots = {copy.root for session in sessions for copy in session.copies}
    theirs = [r for source, r in found.retention.items() if source.root in roots or not roots]
    days = min((period.days for retention in theirs for period in retention.periods), default=0)
    return f"Change the {words.count(days, 'day')}…" if days else "Change the period…"


def raise_period(workspace: Workspace, days: int, *, projects: bool) -> Raised:
    """Have every client keep sessions this long. It never shortens a period."""
    if not 1 <= days <= LONGEST_PERIOD:
        raise ReprieveError(f"Give a period of 1 to {LONGEST_PERIOD:,} days.")
    found = survey(workspace)
    sources = {source: r for source, r in found.retention.items() if r.periods}
    if not sources:
        causes = [problem for each in found.retention.values() for problem in each.problems]
        nothing = "No client that deletes sessions was found, so nothing was changed."
        raise ReprieveError(" ".join([nothing, *causes[:1]]))
    raised = Raised([], [], [])
    for source, retention in sources.items():
        if not (expiry := source.client.expiry):
            continue
        own_file = expiry.settings_file(source.root)
        for file in _files_to_raise(own_file, retention, days, projects):
            try:
                rewrite(
                    workspace, source, file, lambda path, old: expiry.with_period(path, old, days)
                )
                raised.files.append(file)
            except ReprieveError as error:
                raised.problems.append(f"{error} It was left as it is.")
        raised.limits.extend(_limits(retention.periods, days, projects))
    own = (retention.own for retention in sources.values() if retention.own)
    shortest = min(own, key=lambda period: period.days, default=None)
    if raised == Raised([], [], []) and shortest and shortest.days > days:
        raise ReprieveError(
            f"The period is already {describe_period(shortest)}. Reprieve only raises it, "
            "since a shorter one would have the client delete sessions."
        )
    return raised


def _files_to_raise(own_file: Path, retention: Retention, days: int, projects: bool) -> list[Path]:
    own = retention.own
    is_short = own and (own.days < days or (own.days == days and not own.file))
    files = [own_file] if is_short else []
    shorter = [p for p in retention.periods if p.days < days and p.scope in ("project", "local")]
    return files + [period.file for period in shorter if projects and period.file]


def _limits(periods: Sequence[Period], days: int, projects: bool) -> list[Period]:
    scopes = ("managed",) if projects else ("managed", "project", "local")
    limits = [p for p in periods if p.most or (p.days < days and p.scope in scopes)]
    return [p if p.scope in scopes else p._replace(days=max(days, p.days)) for p in limits]
