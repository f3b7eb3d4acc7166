"""Health: one immutable value that says whether all is well, and if not, why."""

import enum
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions import jobs
from reprieve.actions.sync.status import mirror_statuses
from reprieve.capture.memory_watch import MemoryLoss
from reprieve.capture.scan import out_of_reach
from reprieve.sessions.describe import named, these
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey
from reprieve.workspace import Workspace
from reprieve.workspace.quiet_days import is_answered

FAULT = "Reprieve met a fault of its own"

STALE_WHEN_GUARDED = 15 * words.MINUTE
_STALE = 36 * words.HOUR


class Level(enum.IntEnum):
    SAFE = 0
    ATTENTION = 1
    DANGER = 2

    def __str__(self) -> str:
        return self.name.lower()


class ReasonKind(enum.StrEnum):
    ARCHIVE = enum.auto()
    DAMAGE = enum.auto()
    FAILING = enum.auto()
    FAULT = enum.auto()
    UNPROTECTED = enum.auto()
    LOSS = enum.auto()
    MEMORY = enum.auto()
    ERASE_WAITING = enum.auto()
    ERASE_UNFINISHED = enum.auto()
    ERASED_IS_BACK = enum.auto()
    UNSAVED = enum.auto()
    EXPIRING = enum.auto()
    BROKEN = enum.auto()
    UNKNOWN = enum.auto()
    UNPARSED = enum.auto()
    PAUSED = enum.auto()
    WAITING = enum.auto()
    STALE = enum.auto()
    UNCHECKED = enum.auto()
    MIRROR = enum.auto()
    JOB = enum.auto()
    UNAVAILABLE = enum.auto()
    RETENTION = enum.auto()
    SETTINGS = enum.auto()
    # These are only ever notices, since nothing is at risk.
    RETIRING = enum.auto()
    CROWDED = enum.auto()
    NOTES = enum.auto()


_DANGERS = (
    ReasonKind.ARCHIVE,
    ReasonKind.DAMAGE,
    ReasonKind.FAILING,
    ReasonKind.FAULT,
    ReasonKind.UNPROTECTED,
)

# Under any other, some part of a session may be missing from the archive.
_LEAVE_ALL_ARCHIVED = (
    ReasonKind.LOSS,
    ReasonKind.MEMORY,
    ReasonKind.ERASE_WAITING,
    ReasonKind.ERASE_UNFINISHED,
    ReasonKind.EXPIRING,
    ReasonKind.BROKEN,
    ReasonKind.UNPARSED,
    ReasonKind.MIRROR,
    ReasonKind.JOB,
    ReasonKind.RETENTION,
)


class Reason(NamedTuple):
    kind: ReasonKind
    headline: str
    """Short enough for a menu."""
    detail: str
    sessions: Sequence[Session] = ()
    job: jobs.Job | None = None
    """The one that does not work."""
    memory: Sequence[MemoryLoss] = ()
    notes: Sequence[str] = ()
    """The paths that are suggested for archiving."""

    @property
    def level(self) -> Level:
        return Level.DANGER if self.kind in _DANGERS else Level.ATTENTION

    @property
    def leaves_all_archived(self) -> bool:
        return self.kind in _LEAVE_ALL_ARCHIVED

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.detail}"


STALLED = Reason(
    ReasonKind.STALE,
    "Archiving has stalled",
    "A drive or folder does not answer, or the system is waiting for your permission to read it. "
    "Answer its question, or connect the drive again.",
)
"""For a tray whose pass has given no sign for `STALE_WHEN_GUARDED`, and so cannot tell of it."""


class Health(NamedTuple):
    reasons: Sequence[Reason] = ()
    """The gravest first."""
    sessions: int = 0
    unarchived: int = 0
    expiring: int = 0
    checked: float | None = None

    @property
    def level(self) -> Level:
        return max((reason.level for reason in self.reasons), default=Level.SAFE)

    @property
    def is_all_archived(self) -> bool:
        """Whether that can be said even so, if something needs attention."""
        return all(reason.leaves_all_archived for reason in self.reasons)

    @property
    def good_news(self) -> str:
        """That the sessions are archived, if there are any and that is so."""
        if not self.sessions or not self.is_all_archived:
            return ""
        if self.sessions == 1:
            return "Your session is archived"
        return f"All {self.sessions:,} of your sessions are archived"

    def reason(self, kind: ReasonKind) -> Reason | None:
        return next((reason for reason in self.reasons if reason.kind is kind), None)

    def headline(self, now: float) -> str:
        if self.reasons:
            return self.reasons[0].headline
        safe = f"{words.count(self.sessions, 'session')} safe"
        checked = words.ago(now - (self.checked or now))
        return f"{safe if self.sessions else 'No sessions found yet'}, checked {checked}"

    def with_reason(self, reason: Reason) -> "Health":
        return self._replace(reasons=_in_order([*self.reasons, reason]))


def assess(workspace: Workspace, survey: Survey, *, tray_running: bool = False) -> Health:
    last_pass = workspace.latest_pass()
    failures = list(dict.fromkeys(last_pass.failures.values()))
    damaged = {*survey.broken, *workspace.state.archive.get().damage}
    reasons = [
        *_of_archive(workspace, survey, failures, damaged),
        *_of_sessions(survey),
        *_of_memory(survey, tray_running),
        *_of_erasing(workspace, survey),
        *_of_cutoff(workspace, survey, damaged),
        *_of_capture(workspace, survey, last_pass.time, tray_running),
        *_of_upkeep(workspace, survey.time),
        *_of_set_up(workspace, survey),
    ]
    unarchived = sum(session.waiting for session in survey.flagged)
    counts = len(survey.sessions), unarchived, len(survey.expiring)
    return Health(_in_order(reasons), *counts, last_pass.time)


def _in_order(reasons: Sequence[Reason]) -> list[Reason]:
    return sorted(reasons, key=lambda reason: list(ReasonKind).index(reason.kind))


def _of_archive(
    workspace: Workspace, survey: Survey, failures: list[str], damaged: Set[str]
) -> Iterator[Reason]:
    if survey.archive_problem:
        yield Reason(ReasonKind.ARCHIVE, "The archive cannot be used", survey.archive_problem)
    elif failures:
        yield Reason(ReasonKind.FAILING, "Archiving is failing", _first_of(failures))
    if damaged:
        affected = [session for session in survey.sessions if damaged & session.stored_files]
        touching = f", in {these(affected)}" if affected else ""
        detail = (
            f"There is damage in {words.count(len(damaged), 'place')}{touching}. "
            f"{advice.WHAT_REPAIR_DOES}"
        )
        yield Reason(ReasonKind.DAMAGE, "The archive is damaged", detail, affected)
    elif not survey.archive_is_missing and workspace.needs_check():
        detail = f"This computer has no record of whether it is sound. {advice.CHECK}"
        yield Reason(ReasonKind.UNCHECKED, "The archive needs a check", detail)


def _of_sessions(survey: Survey) -> Iterator[Reason]:
    if shortened := [session for session in survey.flagged if session.has_unseen_loss]:
        lost = words.count(sum(session.lost for session in shortened), "message")
        is_in_doubt = survey.archive_is_missing or any(s.is_damaged for s in shortened)
        has = "had" if is_in_doubt else "still has"
        detail = f"The archive {has} what is missing: {lost}. Restore {these(shortened)}."
        yield Reason(ReasonKind.LOSS, f"{named(shortened)} lost messages", detail, shortened)
    if unsaved := [session for session in survey.flagged if session.is_unsaved]:
        detail = (
            f"Prompts were typed in {these(unsaved)} after the transcript ends. What was never "
            "saved cannot be archived: if the session is still open, copy what you need from it."
        )
        yield Reason(ReasonKind.UNSAVED, f"{named(unsaved)} stopped saving", detail, unsaved)
    if broken := [s for s in survey.flagged if s.has_unseen_breakage(survey.time)]:
        headline = f"{named(broken)} would resume with messages missing"
        detail = f"Repair {these(broken)} to get a copy that resumes whole, or dismiss this."
        yield Reason(ReasonKind.BROKEN, headline, detail, broken)
    if paths := sorted(path for _source, path in survey.unparsed):
        headline = f"{words.count(len(paths), 'file')} cannot be shown or searched"
        detail = (
            f"Reprieve's reader failed on {words.one_line(paths[0])}. Such files are archived "
            f"like any other. {advice.REPORT}"
        )
        yield Reason(ReasonKind.UNPARSED, headline, detail)
    if doubt := next((each for each in survey.passed_over if each.may_hold_sessions), None):
        detail = f"{doubt.shown}: {doubt.reason}"
        yield Reason(ReasonKind.UNKNOWN, "Some sessions may not be archived whole", detail)


def _of_memory(survey: Survey, tray_running: bool) -> Iterator[Reason]:
    found = survey.memory_losses
    if losses := [loss for loss in found if not (tray_running and loss.is_settling(survey.time))]:
        from reprieve.actions.memory_losses import describe_losses  # Slow to load, and rare.

        yield Reason(ReasonKind.MEMORY, *describe_losses(losses), memory=losses)


def _of_erasing(workspace: Workspace, survey: Survey) -> Iterator[Reason]:
    record = workspace.state.erase.get()
    if record.waiting:
        detail = f"Nothing is erased here unless you accept. {advice.ANSWER_ERASURES}"
        yield Reason(ReasonKind.ERASE_WAITING, "Another computer erased something", detail)
    if workspace.has_unfinished_erase(or_arrivals=False):
        detail = f"Some of it is still on this computer. {record.problem or advice.FINISH_ERASE}"
        yield Reason(ReasonKind.ERASE_UNFINISHED, "An erase is not finished", detail)
    elif survey.returned:
        detail = f"It is not archived: {_first_of(survey.returned)}. {advice.ERASED_IS_BACK}"
        yield Reason(ReasonKind.ERASED_IS_BACK, "An erased session is in its client again", detail)


def _of_cutoff(workspace: Workspace, survey: Survey, damaged: Set[str]) -> Iterator[Reason]:
    exposed, asked = [], []
    for session in survey.expiring:  # There may be thousands, and the tray asks after each write.
        if not session.archived:
            exposed.append(session)
        elif not session.marks or not (session.archive_only or session.kept):
            asked.append(session)
    if exposed:
        be = "is" if len(exposed) == 1 else "are"
        headline = f"{_expire(exposed, survey.time)}, and {be} not archived"
        detail = f"Rescue {these(exposed)} now, or it may be too late."
        yield Reason(ReasonKind.UNPROTECTED, headline, detail, exposed)
    is_wanted = workspace.settings.ask_about_archived and not survey.archive_is_missing
    if asked and is_wanted and not is_answered(workspace, survey.time):
        is_sound = not damaged or not any(damaged & session.stored_files for session in asked)
        detail = _about_expiry(asked, survey.time, is_sound)
        yield Reason(ReasonKind.EXPIRING, _expire(asked, survey.time), detail, asked)


def _expire(sessions: Sequence[Session], now: float) -> str:
    if len(sessions) == 1 and (deadline := sessions[0].deadline):
        return f"{named(sessions)} expires {words.day_ahead(deadline.at, now)}"
    return f"{named(sessions)} expire soon"


def _about_expiry(sessions: Sequence[Session], now: float, is_sound: bool) -> str:
    """The sessions come nearest first."""
    first = next(session.deadline for session in sessions if session.deadline)
    cases = {(s.client.title, s.deadline.advice) for s in sessions if s.deadline}
    clients = " and ".join(sorted({client for client, _ in cases}))
    if len(sessions) == 1:
        what = f"its {first.part}" if first.part else "the original"
        safe, risk = "It is", f"{clients} may delete {what}"
        rescue = "Rescue gives it a fresh period."
    else:
        safe, risk = "They are", f"{clients} may start deleting the originals"
        rescue = "Rescue gives them a fresh period."
    lead = f"{safe} safe in the archive, but" if is_sound else "The archive is damaged, and"
    hint = max(hint for _, hint in cases)
    day = words.day_ahead(first.at, now)
    return f"{lead} {risk} {day}. {rescue} {hint}".rstrip()


def _of_capture(
    workspace: Workspace, survey: Survey, checked: float | None, tray_running: bool
) -> Iterator[Reason]:
    if tray_running and (detail := workspace.state.tray.get().fault):
        yield Reason(ReasonKind.FAULT, FAULT, detail)
    hint = "" if tray_running else f" {advice.START}"
    if tray_running and workspace.is_paused():
        yield Reason(
            ReasonKind.PAUSED, "Archiving is paused", "Nothing new is archived until you resume."
        )
    elif survey.waiting:
        waiting = [session for session in survey.flagged if session.waiting]
        number, noun = (len(waiting), "session") if waiting else (len(survey.waiting), "file")
        what = words.count(number, noun)
        detail = f"The archive lacks the latest changes.{hint}"
        yield Reason(ReasonKind.WAITING, f"{what} waiting to be archived", detail, waiting)
    elif checked is None:
        yield Reason(ReasonKind.STALE, "Not checked yet", f"No pass has finished.{hint}")
    elif survey.time - checked > (STALE_WHEN_GUARDED if tray_running else _STALE):
        headline = f"Last checked {words.ago(survey.time - checked)}"
        yield Reason(ReasonKind.STALE, headline, f"No pass has finished since.{hint}")
    elif checked - survey.time > STALE_WHEN_GUARDED:
        detail = f"The last pass is dated in the future, so its age is unknown.{hint}"
        yield Reason(ReasonKind.STALE, "The clock has been put back", detail)


def _of_upkeep(workspace: Workspace, now: float) -> Iterator[Reason]:
    for found in mirror_statuses(workspace):
        hint = found.last.problem or advice.SYNC
        if found.last.is_ahead:
            headline = f"Not all of the mirror “{found.mirror.name}” is fetched"
            yield Reason(
                ReasonKind.MIRROR, headline, f"Sessions may be missing or cut short. {hint}"
            )
        elif found.is_stale(now):
            headline = f"The mirror “{found.mirror.name}” is out of date"
            yield Reason(ReasonKind.MIRROR, headline, f"{found.text(now)} {hint}")
    for job, headline, detail in jobs.troubles(workspace, now):
        yield Reason(ReasonKind.JOB, headline, detail, job=job)


def _of_set_up(workspace: Workspace, survey: Survey) -> Iterator[Reason]:
    if links := survey.unavailable:
        detail = _first_of([out_of_reach(link, workspace.settings) for link in links])
        yield Reason(
            ReasonKind.UNAVAILABLE, f"{words.count(len(links), 'place')} out of reach", detail
        )
    problems = [problem for found in survey.retention.values() for problem in found.problems]
    if problems:
        yield Reason(ReasonKind.RETENTION, "A retention setting is invalid", _first_of(problems))
    if workspace.settings.problems:
        detail = _first_of(workspace.settings.problems)
        yield Reason(ReasonKind.SETTINGS, "Reprieve's settings have a mistake", detail)


def _first_of(problems: Sequence[str]) -> str:
    return problems[0] + (f" (And {len(problems) - 1:,} more.)" if len(problems) > 1 else "")
