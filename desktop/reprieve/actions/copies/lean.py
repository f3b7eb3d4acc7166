"""Lean copy: a small session that goes on from any message, in the same client or in another."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions import memory
from reprieve.actions.copies import carry
from reprieve.actions.copies.handover import LONGEST_TITLE, hand_over, new_label
from reprieve.actions.copies.memory_copies import bring_along
from reprieve.actions.copies.presets import Preset, is_larger, suits_whole
from reprieve.actions.copies.targets import Target, find_target
from reprieve.actions.copies.trim import Options, Trimmed, trim
from reprieve.actions.restore.run import Restored
from reprieve.conversation.copies.carried import document
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Label, Line, Piece, Sort, estimate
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
    is_memory: Callable[[str], bool]
    target: Target
    label: Label

    @property
    def is_carried(self) -> bool:
        return self.target.client is not self.session.client

    def options(self, preset: Preset) -> Options:
        return preset.options(self.thread, is_carried=self.is_carried)


class Plan(NamedTuple):
    layout: LeanLayout
    options: Options
    preset: Preset | None
    trimmed: Trimmed
    size: int = 0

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
        if self.layout.is_carried:
            return "That is more than many models take at once." if tokens > _CROWDED else ""
        if not is_larger(self.trimmed, thread):
            return ""
        more = (tokens - thread.context) * 100 // max(1, thread.context)
        text = (
            f"The copy uses {more:,}% more context than the original does now, "
            "since it brings back what compaction removed."
        )
        return f"{text} The client may compact it again at once." if tokens > _CROWDED else text

    def lines(self) -> Iterator[Line]:
        """What a carried conversation says."""
        return carry.lines_of(self.layout.session, self.layout.thread, self.trimmed)

    def document(self) -> str:
        """A carried conversation as one message for a web chat."""
        return document(self.layout.label.title, self.lines())

    def content(self) -> Iterator[bytes]:
        layout = self.layout
        if not (client := layout.target.client):
            return iter([self.document().encode()])
        if layout.is_carried:
            return client.require_copier().writer.write({}, self.lines(), layout.label)
        return client.require_copier().write(layout.thread, self.trimmed.items, layout.label)


def lay_out(
    workspace: Workspace,
    session: Session,
    *,
    until: str = "",
    version: int | None = None,
    to: str = "",
    project: str = "",
) -> LeanLayout:
    """`until` is looked for in the other versions too, unless one is named."""
    target = find_target(workspace, session, to, project)
    numbers = [version] if version else [None, *range(len(session.transcripts), 0, -1)]
    for number in numbers:
        source = source_of(workspace, session, number)
        try:
            thread = Thread(session.client.transcripts.reader, source.open, until, session.stars)
        except LookupError:
            continue
        if not any(piece.sort is not Sort.TOOL for piece in thread):
            raise ReprieveError(f"{session.quoted_title} has no conversation to copy.")
        session = session._replace(marks={**session.marks, MarkName.STARS: sorted(thread.stars)})
        label = _label(workspace, session, target, "continued" if until else "lean")
        is_memory = memory.recogniser(workspace, session.project)
        return LeanLayout(session, thread, source.size(), is_memory, target, label)
    raise ReprieveError(
        f"{session.quoted_title} has no message “{words.one_line(until)}”. {advice.PICK_MESSAGE}"
    )


def redirect(workspace: Workspace, layout: LeanLayout, to: str, project: str) -> LeanLayout:
    """The same for another target, without reading the session again."""
    target = find_target(workspace, layout.session, to, project)
    return layout._replace(target=target, label=_label(workspace, layout.session, target, "lean"))


def plan(layout: LeanLayout, choice: Options | Preset | None = None) -> Plan:
    """By default every message stays, unless that takes too much context."""
    thread, preset = layout.thread, None if isinstance(choice, Options) else choice
    trimmed_by = functools.cache(functools.partial(_trim, layout))
    if choice is None:
        usual = trimmed_by(Options(summary_first=True))
        is_whole = usual.has_all if layout.is_carried else suits_whole(usual, thread)
        choice = preset = Preset.WHOLE if is_whole else Preset.ROOM
    options = choice if isinstance(choice, Options) else layout.options(choice)
    trimmed = trimmed_by(options)
    if not trimmed.kept:
        raise ReprieveError(f"No message fits in {options.max_tokens:,} tokens. Keep more.")
    if thread.rewound:
        rewound = f"{words.count(thread.rewound, 'message')} on rewound and other side branches."
        trimmed = trimmed._replace(left_out=[rewound, *trimmed.left_out])
    made = Plan(layout, options, preset, trimmed)
    return made._replace(size=sum(map(len, made.content())))


def make(workspace: Workspace, chosen: Plan, *, with_memory: bool = False) -> Restored:
    """For a web chat there is nothing to make: it takes the plan's `document`."""
    layout, target = chosen.layout, chosen.layout.target
    assert target.client

    def is_whole(copy: Thread) -> bool:
        if layout.is_carried:
            return carry.holds_all(copy, chosen.lines())
        return _words(copy) == _words(kept.piece for kept in chosen.trimmed.kept)

    content = chosen.content()
    made = hand_over(workspace, layout.session, target.client, layout.label, content, is_whole)
    notes, problems = bring_along(workspace, target.memory) if with_memory else ([], [])
    return made._replace(
        notes=[*target.notes, *made.notes, *notes], problems=[*made.problems, *problems]
    )


def _label(workspace: Workspace, session: Session, target: Target, kind: str) -> Label:
    if not target.client:
        return Label("", words.one_line(session.title, LONGEST_TITLE))
    kind = kind if target.client is session.client else f"from {session.client.title}"
    return new_label(workspace, session, kind, target.client)._replace(project=target.project)


def _trim(layout: LeanLayout, options: Options) -> Trimmed:
    stars = set(layout.session.stars)
    cut = functools.partial(trim, layout.thread, stars=stars, is_memory=layout.is_memory)
    if not layout.is_carried:
        return cut(options)

    def measure(trimmed: Trimmed) -> int:
        draft = Plan(layout, options, None, trimmed)
        if layout.target.client:
            return sum(estimate(line.text) for line in draft.lines())
        return estimate(draft.document())

    return carry.fit(cut, measure, options)


def _words(pieces: Iterable[Piece]) -> list[int]:
    return [p.fingerprint for p in pieces if p.sort in (Sort.PROMPT, Sort.REPLY, Sort.SUMMARY)]
