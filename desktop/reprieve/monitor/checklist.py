"""The safety checklist: five safeguards, each with how it stands and what would cure it.

A safeguard is ticked only on evidence. What is unknown, or still under way, has no tick.
"""

import enum
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.actions.jobs import CYCLE, Job
from reprieve.actions.retention import describe_period
from reprieve.actions.safeguards import LONG_ENOUGH
from reprieve.actions.sync.status import MirrorStatus
from reprieve.clients.types import Period
from reprieve.monitor.health import Health, Level, Reason, ReasonKind
from reprieve.monitor.loop import Report
from reprieve.sessions.survey import Survey

_CHECK_HOLDS = (CYCLE + 7) * words.DAY


class ChecklistItem(enum.StrEnum):
    ARCHIVED = "Archived"
    CHECKED = "Last full check"
    COPIED = "A copy elsewhere"
    AT_LOGIN = "Starts at login"
    KEPT_LONGER = "Kept longer by the client"


class Standing(enum.Enum):
    """The best comes first."""

    DONE = enum.auto()
    PENDING = enum.auto()
    """Under way, or with nothing to judge yet."""
    TO_DO = enum.auto()
    ATTENTION = enum.auto()
    DANGER = enum.auto()


class Cure(enum.Enum):
    CHECK = enum.auto()
    ADD_MIRROR = enum.auto()
    SYNC = enum.auto()
    START_AT_LOGIN = enum.auto()
    RAISE_PERIOD = enum.auto()


class Check(NamedTuple):
    standing: Standing
    verdict: str
    """The standing in a few words, which follow the safeguard's name."""
    detail: str
    cure: Cure | Reason | None = None
    """A reason is cured as it is in health."""


def checklist(report: Report, health: Health, now: float) -> dict[ChecklistItem, Check]:
    """`health` is the report's, or that with a fault which has come since."""
    unknown = Check(Standing.PENDING, "Not known yet", "Reprieve is looking for your sessions.")
    doubt = next((_of_reason(r) for r in health.reasons if not r.leaves_all_archived), None)
    if not (survey := report.survey):
        first = doubt or unknown
        return dict.fromkeys(ChecklistItem, unknown) | {ChecklistItem.ARCHIVED: first}
    return {
        ChecklistItem.ARCHIVED: doubt or _archived(report, survey),
        ChecklistItem.CHECKED: _checked(report, health, now),
        ChecklistItem.COPIED: _copied(report.mirrors, survey, now),
        ChecklistItem.AT_LOGIN: _at_login(report, health),
        ChecklistItem.KEPT_LONGER: _against(health, ReasonKind.RETENTION) or _kept_longer(survey),
    }


def mirror_standing(status: MirrorStatus, now: float) -> Standing:
    """How far a mirror is a whole copy on another disk."""
    last = status.last
    if last.problem or last.is_ahead or status.is_stale(now) or status.is_on_same_disk:
        return Standing.ATTENTION
    is_whole = last.succeeded and not status.waiting and status.is_on_same_disk is not None
    return Standing.DONE if is_whole else Standing.PENDING


def _against(health: Health, kind: ReasonKind) -> Check | None:
    return _of_reason(reason) if (reason := health.reason(kind)) else None


def _of_reason(reason: Reason) -> Check:
    standing = Standing.DANGER if reason.level is Level.DANGER else Standing.ATTENTION
    return Check(standing, reason.headline, reason.detail, reason)


def _archived(report: Report, survey: Survey) -> Check:
    exceptions = []
    if left_out := report.settings.exclude:
        exceptions.append(f"Your settings leave out {words.count(len(left_out), 'folder')}.")
    if survey.passed_over:
        exceptions.append(f"Reprieve passes over {words.count(len(survey.passed_over), 'place')}.")
    if not (count := sum(session.archived for session in survey.sessions)):
        detail = " ".join(["Each will be archived as soon as it is written.", *exceptions])
        return Check(Standing.PENDING, "No sessions yet", detail)
    detail = " ".join([f"The archive has {words.count(count, 'session')}.", *exceptions])
    return Check(Standing.DONE, "Yes, with exceptions" if exceptions else "Yes", detail)


def _checked(report: Report, health: Health, now: float) -> Check:
    if damage := health.reason(ReasonKind.DAMAGE):
        return Check(Standing.DANGER, "Damage was found", "Repair checks all of it again.", damage)
    if health.reason(ReasonKind.ARCHIVE):
        return Check(Standing.PENDING, "Not known", "The archive cannot be used just now.")
    if health.reason(ReasonKind.UNCHECKED):
        return Check(Standing.ATTENTION, "Not known", "The archive needs another.", Cure.CHECK)
    rhythm = f"Reprieve reads a part back each day, and so all of it in {CYCLE} days."
    if (checked := report.last_full_check) is None:
        if not health.sessions:
            return Check(Standing.PENDING, "No sessions to check yet", rhythm)
        return Check(Standing.TO_DO, "None yet", rhythm, Cure.CHECK)
    when = words.when(checked, now)
    verdict = when[:1].upper() + when[1:]
    if not -words.MINUTE < now - checked < _CHECK_HOLDS:
        return Check(Standing.TO_DO, verdict, f"It is time for another. {rhythm}", Cure.CHECK)
    return Check(Standing.DONE, verdict, "Every file was read back, and was sound.", Cure.CHECK)


def _copied(mirrors: Sequence[MirrorStatus], survey: Survey, now: float) -> Check:
    if not mirrors:
        detail = "If this computer is lost or its disk fails, the archive goes with it."
        return Check(Standing.TO_DO, "No", detail, Cure.ADD_MIRROR)
    if not (elsewhere := [status for status in mirrors if not status.is_on_same_disk]):
        names = " and ".join(f"“{status.mirror.name}”" for status in mirrors)
        are = "is" if len(mirrors) == 1 else "are"
        detail = f"{names} {are} on the same disk as the archive, and would be lost with it."
        return Check(Standing.TO_DO, "No", detail, Cure.ADD_MIRROR)
    best = min(elsewhere, key=lambda s: (mirror_standing(s, now).value, len(s.mirror.leave_out)))
    standing, name = mirror_standing(best, now), f"“{best.mirror.name}”"
    if standing is Standing.ATTENTION:
        detail = f"{name}: {best.last.problem or best.text(now)}"
        return Check(standing, "Not up to date", detail, Cure.SYNC)
    if standing is Standing.PENDING:
        return Check(standing, "Waiting for a sync", f"{name}: {best.text(now)}", Cure.SYNC)
    detail = f"{name}: {best.text(now)}"
    if survey.archive_is_missing:
        return Check(Standing.PENDING, "Not known while the archive is missing", detail)
    if left_out := best.mirror.leave_out:
        verdict = f"Yes, but for {words.count(len(left_out), 'project')} that you left out"
        return Check(standing, verdict, detail)
    return Check(standing, "Yes", detail)


def _at_login(report: Report, health: Health) -> Check:
    if Job.AUTOSTART not in report.jobs:
        detail = "After a restart, Reprieve cannot warn you until you open it."
        return Check(Standing.TO_DO, "No", detail, Cure.START_AT_LOGIN)
    if trouble := next((reason for reason in health.reasons if reason.job is Job.AUTOSTART), None):
        return _of_reason(trouble)
    return Check(Standing.DONE, "Yes", "It archives within seconds, and warns you in time.")


def _kept_longer(survey: Survey) -> Check:
    if not survey.retention:
        return Check(Standing.PENDING, "No client found yet", "So nothing is being deleted.")
    clients: dict[Period, set[str]] = defaultdict(set)
    for source, retention in survey.retention.items():
        for period in retention.periods:
            clients[period].add(source.client.title)
    if not clients:
        return Check(Standing.DONE, "Yes", "None of your clients deletes sessions.")
    short = [period for period in clients if period.days < LONG_ENOUGH]
    # A longer period cures neither what an organisation has set, nor a limit on their number.
    curable = [period for period in short if period.scope != "managed"]
    limits = curable or short or [period for period in clients if period.most]
    period = min(limits or clients, key=lambda period: period.days)
    deletes = "deletes" if len(clients[period]) == 1 else "delete"
    who = " and ".join(sorted(clients[period]))
    detail = f"{who} {deletes} sessions after {describe_period(period)}."
    if not limits:
        return Check(Standing.DONE, "Yes", detail, Cure.RAISE_PERIOD)
    if curable:
        return Check(Standing.TO_DO, "No", detail, Cure.RAISE_PERIOD)
    return Check(Standing.TO_DO, "No", f"{detail} Reprieve cannot change that limit.")
