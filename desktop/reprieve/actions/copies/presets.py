"""How much a lean copy keeps, in choices that need no knowledge of tokens."""

import enum

from reprieve.actions.copies.trim import BUDGET, SMALLEST_BUDGET, Options, Trimmed
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Sort

# A copy of this many tokens leaves nearly all of any model's context free.
_SMALL = 20_000
_FRESH = 10_000
_NO_BUDGET = 10**9
_REMARKS = 200  # The tokens that the marks of its gaps may add to a copy.


class Preset(enum.StrEnum):
    WHOLE = enum.auto()
    ROOM = enum.auto()
    FRESH = enum.auto()

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def about(self) -> str:
        return _WORDS[self][1]

    def options(self, thread: Thread, *, is_carried: bool = False) -> Options:
        """In its own client, all but `WHOLE` stay within the context of the original."""
        if self is Preset.WHOLE:
            return Options(_NO_BUDGET)
        budget = min(BUDGET, max(thread.context * 2 // 3, min(thread.context + _REMARKS, _SMALL)))
        budget = BUDGET if is_carried else budget
        if self is Preset.FRESH:
            summaries = (piece.tokens for piece in reversed(thread) if piece.sort is Sort.SUMMARY)
            budget = min(budget, _FRESH + next(summaries, 0))
        return Options(max(budget, SMALLEST_BUDGET), summary_first=True)


_WORDS = {
    Preset.WHOLE: ("Every message", "All that was said, word for word, however long."),
    Preset.ROOM: ("Room to carry on", "The newest messages, with room to spare for more."),
    Preset.FRESH: ("A fresh start", "Only the last few exchanges, which leaves the most room."),
}


def is_larger(trimmed: Trimmed, thread: Thread) -> bool:
    return trimmed.tokens > thread.context + _REMARKS


def suits_whole(trimmed: Trimmed, thread: Thread) -> bool:
    """Whether nothing need be dropped, given what the usual budget would keep."""
    is_affordable = trimmed.tokens <= _SMALL or not is_larger(trimmed, thread)
    return is_affordable and not trimmed.dropped.messages
