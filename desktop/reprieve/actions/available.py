"""Which actions apply to the sessions, or the message, that the user has selected."""

from collections.abc import Sequence
from typing import NamedTuple

from reprieve.conversation.model import SPEECH, Entry, Kind
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey


class Available(NamedTuple):
    """The `needs_` fields say what is advisable, and the `can_` fields what is possible."""

    can_continue: bool
    can_carry: bool
    """Carrying it elsewhere and a checkpoint each take one session that is not lost."""
    can_copy: bool
    """A lean or a mended copy also needs a client that can take it."""
    can_keep: bool
    can_restore: bool
    can_rescue: bool
    can_leave_to_archive: bool
    needs_restore: bool
    needs_rescue: bool
    needs_repair: bool
    needs_import: bool
    is_kept: bool
    suits_keep: bool
    """Whether Keep is the one to show: it is on, or nothing else is needed."""


def available(sessions: Sequence[Session], found: Survey | None) -> Available:
    live = [session for session in sessions if session.live]
    unkept = [s for s in live if s.deadline and not s.kept and not s.archive_only]
    is_any_lost = any(session.is_lost for session in sessions)
    can_carry = len(sessions) == 1 and not is_any_lost
    can_copy = can_carry and sessions[0].client.restorer is not None
    needs_restore = any(session.needs_restore for session in sessions)
    needs_repair = can_copy and sessions[0].is_broken and not needs_restore
    is_hurt = needs_restore or needs_repair or is_any_lost
    needs_rescue = found is not None and not is_hurt and any(map(found.is_expiring, unkept))
    is_kept = bool(sessions) and all(session.kept for session in sessions)
    return Available(
        can_continue=can_copy,
        can_carry=can_carry,
        can_copy=can_copy,
        can_keep=bool(sessions) and not is_any_lost and not any(s.is_chat for s in sessions),
        can_restore=any(session.transcripts and not session.is_chat for session in sessions),
        can_rescue=bool(live),
        can_leave_to_archive=bool(unkept),
        needs_restore=needs_restore,
        needs_rescue=needs_rescue,
        needs_repair=needs_repair,
        needs_import=is_any_lost,
        is_kept=is_kept,
        suits_keep=is_kept or (bool(live) and not is_hurt and not needs_rescue),
    )


def starrable(entry: Entry) -> list[str]:
    """The messages whose star is this entry's. Speech that was written twice has two."""
    if entry.kind in SPEECH:
        return [origin.message for origin in entry.origins]
    return [origin.message for origin in entry.origins[:1] if entry.kind is Kind.TOOL]
