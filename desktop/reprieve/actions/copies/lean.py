"""Lean copy: a small session that resumes the same conversation, from its end or any message."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions import memory
from reprieve.actions.copies.handover import hand_over, new_label
from reprieve.actions.copies.presets import Preset, is_larger, suits_whole
from reprieve.actions.copies.trim import Options, Trimmed, trim
from reprieve.actions.restore.run import Restored
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Label, Piece, Sort
from reprieve.errors import ReprieveError
from reprieve.sessions.open import source_of
from reprieve.sessions.session import MarkName, Session
from reprieve.workspace import Workspace

_CROWDED = 150_000  # Near the end of the usual context of 200,000 tokens.


class LeanLayout(NamedTuple):
    """A session read once, so that any number of plans can be made of it."""

    session: Session
    thread: Thread
    size: int
    label: Label
    is_memory: Callable[[str], bool]


class Plan(NamedTuple):
    layout: LeanLayout
    options: Options
    preset: Preset | None
    trimmed: Trimmed
    size: int

    @property
    def headline(self) -> str:
        """Which messages the copy lacks. It is said before anything else."""
        dropped, rewound = self.trimmed.dropped, self.layout.thread.rewound
        if dropped.messages:
            return f"Leaves out {dropped}."
        which = "the message" if dropped.out_of == 1 else f"all {dropped.out_of:,} messages"
        return f"Keeps {which}{' of this branch' if rewound else ''}."

    @property
    def instead(self) -> str:
        """What stands in for the messages that it lacks, if it lacks any."""
        if not self.trimmed.dropped.messages:
            return ""
        pieces = [kept.piece for kept in self.trimmed.kept if kept.piece.sort is Sort.SUMMARY]
        rest = "Each gap is marked, and the original still has every word."
        if not pieces:
            return f"No summary stands in for them, so the assistant will not know them. {rest}"
        made = pieces[-1].time
        if self.trimmed.dropped.last > made > 0:
            return (
                f"A summary covers those up to {words.date(made)}. "
                f"The assistant will not know the later ones. {rest}"
            )
        return f"The client's own summary of them is kept. {rest}"

    @property
    def warning(self) -> str:
        thread, tokens = self.layout.thread, self.trimmed.tokens
        if not is_larger(self.trimmed, thread):
            return ""
        more = (tokens - thread.context) * 100 // max(1, thread.context)
        text = (
            f"The copy uses {more:,}% more context than the original does now, "
            "since it brings back what compaction removed."
        )
        return f"{text} The client may compact it again at once." if tokens > _CROWDED else text


def lay_out(
    workspace: Workspace,
    session: Session,
    *,
    until: str = "",
    version: int | None = None,
) -> LeanLayout:
    """`until` is looked for in the other versions too, unless one is named."""
    numbers = [version] if version else [None, *range(len(session.transcripts), 0, -1)]
    for number in numbers:
        source = source_of(workspace, session, number)
        try:
            thread = session.client.require_copier().thread(source, until, session.stars)
        except LookupError:
            continue
        if not any(piece.sort is not Sort.TOOL for piece in thread):
            raise ReprieveError(f"{session.quoted_title} has no conversation to copy.")
        session = session._replace(marks={**session.marks, MarkName.STARS: sorted(thread.stars)})
        label = new_label(workspace, session, "continued" if until else "lean")
        is_memory = memory.recogniser(workspace, session.project)
        return LeanLayout(session, thread, source.size(), label, is_memory)
    raise ReprieveError(
        f"{session.quoted_title} has no message “{words.one_line(until)}”. {advice.PICK_MESSAGE}"
    )


def plan(layout: LeanLayout, choice: Options | Preset | None = None) -> Plan:
    """By default every message stays, unless that takes more context than the original does."""
    thread, preset = layout.thread, None if isinstance(choice, Options) else choice

    @functools.cache
    def trimmed_by(options: Options) -> Trimmed:
        return trim(thread, options, set(layout.session.stars), layout.is_memory)

    if choice is None:
        is_whole = suits_whole(trimmed_by(Options(summary_first=True)), thread)
        choice = preset = Preset.WHOLE if is_whole else Preset.ROOM
    options = choice if isinstance(choice, Options) else choice.options(thread)
    trimmed = trimmed_by(options)
    if not trimmed.kept:
        raise ReprieveError(f"No message fits in {options.max_tokens:,} tokens. Keep more.")
    if thread.rewound:
        rewound = f"{words.count(thread.rewound, 'message')} on rewound and other side branches."
        trimmed = trimmed._replace(left_out=[rewound, *trimmed.left_out])
    return Plan(layout, options, preset, trimmed, sum(map(len, _written(layout, trimmed))))


def make(workspace: Workspace, chosen: Plan) -> Restored:
    session, label = chosen.layout.session, chosen.layout.label
    said = _words(kept.piece for kept in chosen.trimmed.kept)
    content = _written(chosen.layout, chosen.trimmed)
    return hand_over(workspace, session, label, content, lambda copy: _words(copy) == said)


def _written(layout: LeanLayout, trimmed: Trimmed) -> Iterator[bytes]:
    return layout.session.client.require_copier().write(layout.thread, trimmed.items, layout.label)


def _words(pieces: Iterable[Piece]) -> list[int]:
    return [p.fingerprint for p in pieces if p.sort in (Sort.PROMPT, Sort.REPLY, Sort.SUMMARY)]
