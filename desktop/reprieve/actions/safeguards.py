"""What “Protect my sessions” switches on: the few things that nearly everyone should have."""

import enum
from collections.abc import Collection
from typing import NamedTuple

from reprieve import words
from reprieve.actions.jobs import Job, set_up
from reprieve.actions.retention import SUGGESTED_PERIOD, describe_period, raise_period
from reprieve.errors import ReprieveError, explain
from reprieve.sessions.survey import Survey
from reprieve.workspace import Workspace

LONG_ENOUGH = 365


class Safeguard(enum.Enum):
    LOGIN = enum.auto()
    NIGHTLY = enum.auto()
    PERIOD = enum.auto()


class Recommendation(NamedTuple):
    text: str
    about: str
    is_on: bool


def recommendations(found: Survey, jobs: Collection[Job]) -> dict[Safeguard, Recommendation]:
    """A longer period is among them only if a client that deletes sessions is there."""
    offered = {
        Safeguard.LOGIN: Recommendation(
            "Start Reprieve when you log in",
            "It then archives each session within seconds, and warns you in time.",
            Job.AUTOSTART in jobs,
        ),
        Safeguard.NIGHTLY: Recommendation(
            "Archive and check each night",
            "This goes on even if you quit Reprieve.",
            Job.NIGHTLY in jobs,
        ),
    }
    if periods := [(s.client.title, r.own.days) for s, r in found.retention.items() if r.own]:
        offered[Safeguard.PERIOD] = _longer_period(periods)
    return offered


def _longer_period(periods: list[tuple[str, int]]) -> Recommendation:
    shortest = min(days for _, days in periods)
    is_on = shortest >= LONG_ENOUGH
    named = {title for title, days in periods if is_on or days < SUGGESTED_PERIOD}
    clients, wanted = " and ".join(sorted(named)), shortest if is_on else SUGGESTED_PERIOD
    about = (
        f"They are now deleted after {words.count(shortest, 'day')}. "
        "Only that number changes in the settings, which are backed up first."
    )
    text = f"Have {clients} keep sessions for {words.span(wanted * words.DAY)}"
    return Recommendation(text, about, is_on)


def switch_on(workspace: Workspace, wanted: Collection[Safeguard]) -> dict[Safeguard, str]:
    """One that fails does not stop the others. Returns what the user should know of each."""
    remarks = {}
    for safeguard in wanted:
        try:
            remarks[safeguard] = _switch_on(workspace, safeguard)
        except (ReprieveError, OSError) as error:
            remarks[safeguard] = f"This could not be switched on. {explain(error)}"
    return remarks


def _switch_on(workspace: Workspace, safeguard: Safeguard) -> str:
    if safeguard is not Safeguard.PERIOD:
        set_up(workspace, Job.AUTOSTART if safeguard is Safeguard.LOGIN else Job.NIGHTLY, True)
        return ""
    # A project's settings may be shared with others, so one click does not change them.
    raised = raise_period(workspace, SUGGESTED_PERIOD, projects=False)
    limits = [f"Some may still go after {describe_period(period)}." for period in raised.limits]
    return " ".join([*raised.problems, *limits[:1]])
