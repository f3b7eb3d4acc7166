"""Which actions apply to the sessions, or the message, that the user has selected."""

from collections.abc import Sequence
from typing import NamedTuple

from reprieve.conversation.model import SPEECH, Entry, Kind
from reprieve.sessions.session import Session


class Available(NamedTuple):
    """The `needs_` fields say what is advisable, and the `can_` fields what is possible."""

    can_copy: bool
    """A lean copy, a mended copy and a checkpoint each take one session that is not lost."""
    can_keep: bool
    can_restore: bool
    can_rescue: bool
    can_leave_to_archive: bool
    needs_restore: bool
    needs_rescue: bool
    needs_repair: bool
    needs_import: bool


def available(sessions: Sequence[Session]) -> Available:
    live = [session for session in sessions if session.live]
    is_any_lost = any(session.is_lost for session in sessions)
    needs_restore = any(session.needs_restore for session in sessions)
    can_copy = len(sessions) == 1 and not is_any_lost
    return Available(
        can_copy=can_copy,
        can_keep=bool(sessions) and not is_any_lost,
        can_restore=any(session.transcripts for session in sessions),
        can_rescue=bool(live),
        can_leave_to_archive=any(not s.archive_only and not s.kept for s in live),
        needs_restore=needs_restore,
        needs_rescue=any(session.deadline and not session.kept for session in sessions),
        needs_repair=can_copy and sessions[0].is_broken and not needs_restore,
        needs_import=is_any_lost,
    )


def starrable(entry: Entry) -> list[str]:
    """The messages whose star is this entry's. Speech that was written twice has two."""
    if entry.kind in SPEECH:
        return [origin.message for origin in entry.origins]
    return [origin.message for origin in entry.origins[:1] if entry.kind is Kind.TOOL]
