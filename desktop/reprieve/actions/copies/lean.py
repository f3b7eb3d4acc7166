"""Lean copy: a small session that resumes the same conversation, from its end or any message."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions import memory
from reprieve.actions.copies.handover import hand_over, new_label
from reprieve.actions.copies.trim import Options, Trimmed, trim
from reprieve.actions.restore.run import Restored
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Label, Piece, Sort
from reprieve.errors import ReprieveError
from reprieve.sessions.open import source_of
from reprieve.sessions.session import MarkName, Session
from reprieve.workspace import Workspace

_LARGER = (
    "The copy would use more context than the original does now, since it brings back what "
    "compaction removed. A smaller budget avoids that."
)


class LeanLayout(NamedTuple):
    """A session read once, so that any number of plans can be made of it."""

    session: Session
    thread: Thread
    size: int
    label: Label
    is_memory: Callable[[str], bool]


class Plan(NamedTuple):
    layout: LeanLayout
    trimmed: Trimmed
    size: int
    warning: str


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


def plan(layout: LeanLayout, options: Options) -> Plan:
    thread = layout.thread
    trimmed = trim(thread, options, set(layout.session.stars), layout.is_memory)
    if not trimmed.kept:
        raise ReprieveError(f"No message fits in {options.max_tokens:,} tokens. Raise the budget.")
    if thread.rewound:
        rewound = f"{words.count(thread.rewound, 'message')} on rewound and other side branches."
        trimmed = trimmed._replace(left_out=[rewound, *trimmed.left_out])
    size = sum(map(len, _written(layout, trimmed)))
    is_larger = trimmed.tokens > thread.context and Sort.SUMMARY in (p.sort for p in thread)
    return Plan(layout, trimmed, size, _LARGER if is_larger else "")


def make(workspace: Workspace, chosen: Plan) -> Restored:
    session, label = chosen.layout.session, chosen.layout.label
    said = _words(kept.piece for kept in chosen.trimmed.kept)
    content = _written(chosen.layout, chosen.trimmed)
    return hand_over(workspace, session, label, content, lambda copy: _words(copy) == said)


def _written(layout: LeanLayout, trimmed: Trimmed) -> Iterator[bytes]:
    return layout.session.client.require_copier().write(layout.thread, trimmed.items, layout.label)


def _words(pieces: Iterable[Piece]) -> list[int]:
    return [p.fingerprint for p in pieces if p.sort in (Sort.PROMPT, Sort.REPLY, Sort.SUMMARY)]
