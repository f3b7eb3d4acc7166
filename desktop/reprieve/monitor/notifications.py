"""Deciding what is worth a notification. Warnings do not nag."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.suggestions import describe_suggestions, suggestions
from reprieve.actions.sync.status import mirror_statuses
from reprieve.archive.names import tag
from reprieve.monitor.health import Health, Level, Reason, ReasonKind
from reprieve.sessions import retirements
from reprieve.sessions.survey import Survey
from reprieve.system.paths import to_text
from reprieve.workspace import Workspace, quiet_days
from reprieve.workspace.state import NoticeRecord

# A drive with a loose cable must not be announced each time it drops out.
_SAME_TROUBLE = words.HOUR
_REMINDER = 6 * words.DAY
# What is merely good to know does not come on the heels of a warning.
_BETWEEN_NOTICES = words.HOUR


class Notice(NamedTuple):
    reason: Reason
    covers: Sequence[str]
    """All the news of this batch. The gravest speaks for the rest."""


def next_notice(workspace: Workspace, health: Health, found: Survey) -> Notice | None:
    notice, wanted = _due(workspace, health, found), workspace.settings.notifications
    if notice and notice.reason.level is Level.DANGER:
        return None if wanted == "none" else notice
    return (
        notice if wanted == "all" and not quiet_days.snoozed_until(workspace, found.time) else None
    )


def _due(workspace: Workspace, health: Health, found: Survey) -> Notice | None:
    now = found.time
    current = {key: reason for reason in health.reasons for key in _keys(reason)}

    def forget_old(record: NoticeRecord) -> NoticeRecord:
        told = record.told.items()
        return record._replace(told={t: at for t, at in told if _counts(current.get(t), now - at)})

    workspace.state.notices.change(forget_old)
    given = workspace.state.notices.get()
    if news := [key for key in current if key not in given.told]:
        return Notice(current[news[0]], news)
    expiring = health.reason(ReasonKind.EXPIRING)
    if expiring and health.level < Level.DANGER and not quiet_days.is_quiet(workspace, now):
        return Notice(expiring, [])
    last = max([given.quiet_since, *given.told.values()])
    if health.level is Level.DANGER or abs(now - last) < _BETWEEN_NOTICES:
        return None
    return next(_once(workspace, found, given.once), None)


def _once(workspace: Workspace, found: Survey, given: Sequence[str]) -> Iterator[Notice]:
    """The notices that are given only once, and whose keys are not among those `given`."""
    for status in mirror_statuses(workspace):
        if status.last.warning and status.mirror.target not in given:
            headline = f"The mirror “{status.mirror.name}” is getting large"
            yield Notice(
                Reason(ReasonKind.CROWDED, headline, status.last.warning), [status.mirror.target]
            )
    if notes := [note for note in suggestions(workspace) if tag(to_text(note.path)) not in given]:
        paths = [note.path for note in notes]
        reason = Reason(ReasonKind.NOTES, *describe_suggestions(notes), notes=paths)
        yield Notice(reason, [tag(to_text(path)) for path in paths])
    known = (retirements.of_model(model, workspace.settings) for model in found.models)
    for retiring in filter(None, known):
        key = f"{retiring.model} {retiring.day}"
        if key not in given and 0 < retiring.days_left(found.time) <= retirements.NOTICE_DAYS:
            sessions = [session for session in found.sessions if session.model == retiring.model]
            detail = (
                f"It wrote {words.count(len(sessions), 'session')}. They stay in the archive, "
                f"but after that day, resuming one will use another model. {advice.CARRY_ANY}"
            )
            headline = retiring.text(found.time).removesuffix(".")
            yield Notice(Reason(ReasonKind.RETIRING, headline, detail, sessions), [key])


def delivered(workspace: Workspace, notice: Notice, now: float) -> None:
    """Record that a notice reached the screen. Only then does it count as given."""
    notices, told = workspace.state.notices, dict.fromkeys(notice.covers, now)
    if notice.reason.kind in (ReasonKind.RETIRING, ReasonKind.CROWDED, ReasonKind.NOTES):
        notices.change(lambda record: record._replace(once=[*record.once, *notice.covers]))
    elif notice.reason.kind is ReasonKind.EXPIRING:
        quiet_days.begin_quiet(workspace)
    else:
        notices.change(lambda record: record._replace(told={**record.told, **told}))


def _keys(reason: Reason) -> list[str]:
    if reason.kind is ReasonKind.LOSS:
        return [f"loss {session.id} {session.loss}" for session in reason.sessions]
    if reason.kind is ReasonKind.MEMORY:
        return [f"memory {loss.stage}" for loss in reason.memory]
    if reason.kind is ReasonKind.UNSAVED:
        return [f"unsaved {session.id}" for session in reason.sessions]
    if reason.kind is ReasonKind.MIRROR:
        return [reason.headline]
    if reason.kind is ReasonKind.ERASE_UNFINISHED:  # One that is only under way is no news.
        return [] if advice.FINISH_ERASE in reason.detail else [reason.kind.value]
    is_asking = reason.kind in (ReasonKind.ERASE_WAITING, ReasonKind.ERASED_IS_BACK)
    return [reason.kind.value] if is_asking or reason.level is Level.DANGER else []


def _counts(reason: Reason | None, age: float) -> bool:
    if reason is None:
        return abs(age) < _SAME_TROUBLE
    # Danger that lasts gets a reminder.
    return reason.level < Level.DANGER or abs(age) < _REMINDER
