"""Choosing what a lean copy keeps, in the same way for every client."""

import itertools
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.conversation.copies.types import TOKENS_PER_IMAGE, TOKENS_PER_STUB, Kept, Piece, Sort
from reprieve.conversation.messages import GAP, GAP_END

BUDGET = 100_000
SMALLEST_BUDGET = 500
_TOKENS_PER_GAP = 24
_SPEECH = (Sort.PROMPT, Sort.REPLY, Sort.NOTICE)


class Options(NamedTuple):
    max_tokens: int = BUDGET
    stubs: bool = False
    whole_turns: int = 0
    images: bool = False
    summary_first: bool = False
    """Whether the latest summary gets its room before the opening and the memory files."""
    tokens_per_stub: int = TOKENS_PER_STUB


class Dropped(NamedTuple):
    """The messages that a copy lacks."""

    messages: int
    out_of: int
    first: int
    """The time of the earliest, or 0 if that is unknown."""
    last: int

    def __str__(self) -> str:
        share = f"{self.messages:,} of {words.count(self.out_of, 'message')}"
        if not self.first:
            return share
        first, last = words.date(self.first), words.date(self.last)
        return f"{share}, from {first}" if first == last else f"{share}, from {first} to {last}"


class Trimmed(NamedTuple):
    items: Sequence[Kept | str]
    """In order, with a text in place of each gap."""
    tokens: int
    memory: Sequence[str]
    """The memory files whose latest read is kept."""
    dropped: Dropped
    left_out: Sequence[str]
    """A sentence for each other kind of thing."""
    has_all: bool
    """Whether there was room for all that the options ask for."""

    @property
    def kept(self) -> list[Kept]:
        return [item for item in self.items if isinstance(item, Kept)]


def trim(
    pieces: Sequence[Piece],
    options: Options,
    stars: Collection[str],
    is_memory: Callable[[str], bool],
) -> Trimmed:
    choice = _Choice(pieces, options, stars, is_memory)
    chosen = (everything := choice.everything()) or choice.rationed()
    items = list(_with_gaps(choice.sorts, chosen))
    tokens = sum(choice.cost(item) if isinstance(item, Kept) else _TOKENS_PER_GAP for item in items)
    memory = list(dict.fromkeys(pieces[at].reads for at in choice.reads if at in chosen))
    left_out = list(choice.left_out(chosen))
    return Trimmed(items, tokens, memory, choice.dropped(chosen), left_out, bool(everything))


class _Choice:
    """Pieces are known by their places in the thread."""

    def __init__(
        self,
        pieces: Sequence[Piece],
        options: Options,
        stars: Collection[str],
        is_memory: Callable[[str], bool],
    ) -> None:
        self._pieces, self._options = pieces, options
        self.sorts: list[Sort] = []
        self._times = array("I")
        self._starred: list[int] = []
        reads: dict[str, list[int]] = {}
        for at, piece in enumerate(pieces):
            self.sorts.append(piece.sort)
            self._times.append(piece.time)
            if piece.message in stars:
                self._starred.append(at)
            if piece.reads and is_memory(piece.reads):
                reads[piece.reads] = [*reads.get(piece.reads, []), at] if piece.is_excerpt else [at]
        self.reads = sorted(itertools.chain(*reads.values()))
        """Of each memory file, the last read of all of it, and the excerpts since."""
        self._whole = {*self.reads, *self._starred}
        turns = self._last(Sort.PROMPT, options.whole_turns)
        self._whole_from = (
            0 if len(turns) < options.whole_turns else min(turns, default=len(pieces))
        )
        self._chosen: dict[int, Kept] = {}
        self._room = options.max_tokens - 2 * _TOKENS_PER_GAP

    def cost(self, kept: Kept) -> int:
        piece = kept.piece
        if kept.as_stub:
            return min(piece.tokens + 10, self._options.tokens_per_stub)
        return piece.tokens + piece.images * (TOKENS_PER_IMAGE if kept.with_images else 16)

    def everything(self) -> dict[int, Kept] | None:
        """None if that is over the budget."""
        chosen, room = {}, self._options.max_tokens - _TOKENS_PER_GAP
        for at in range(len(self.sorts)):
            if kept := self._wanted(at):
                chosen[at] = kept
                if (room := room - self.cost(kept)) < 0:
                    return None
        return chosen

    def rationed(self) -> dict[int, Kept]:
        opening = [self.sorts.index(s) for s in (Sort.PROMPT, Sort.REPLY) if s in self.sorts]
        # The latest exchange first, or the copy would have nothing to carry on from.
        ending = self._last(Sort.PROMPT) + self._last(Sort.REPLY)
        summary = self._last(Sort.SUMMARY)
        early = summary if self._options.summary_first else []
        for at in [*ending, *self._starred, *early, *opening, *self.reads[::-1], *summary]:
            self._take(at, self._wanted(at) or Kept(self._pieces[at]), _TOKENS_PER_GAP)
        start = self._take_newest()
        for at in reversed(range(start, len(self.sorts))):  # Tools get only the room that is left.
            if self.sorts[at] is Sort.TOOL and (kept := self._wanted(at)):
                self._take(at, kept)
        return self._chosen

    def dropped(self, chosen: Mapping[int, Kept]) -> Dropped:
        gone = [
            t for at, t in enumerate(self._times) if self.sorts[at] in _SPEECH and at not in chosen
        ]
        known, total = list(filter(None, gone)), sum(sort in _SPEECH for sort in self.sorts)
        return Dropped(len(gone), total, min(known, default=0), max(known, default=0))

    def left_out(self, chosen: Mapping[int, Kept]) -> Iterator[str]:
        count, pieces, total = words.count, self._pieces, Counter(self.sorts)
        gone = total - Counter(kept.piece.sort for kept in chosen.values())
        messages = sum(gone[sort] for sort in _SPEECH)
        if stars := {pieces[at].message for at in self._starred if at not in chosen}:
            yield f"{count(len(stars), 'starred message')}, for lack of room."
        for file in dict.fromkeys(pieces[at].reads for at in self.reads if at not in chosen):
            yield f"The memory file {words.one_line(file)}, for lack of room."
        if messages and not chosen.keys() >= set(self._last(Sort.SUMMARY)):
            yield "The latest compaction summary, for lack of room."
        if gone[Sort.TOOL]:
            yield f"{count(gone[Sort.TOOL], 'tool call')}, with input and output."
        if stubs := sum(kept.as_stub for kept in chosen.values()):
            yield f"The output of {count(stubs, 'tool call')}."
        bare = (kept for kept in chosen.values() if not (kept.with_images or kept.as_stub))
        if images := sum(kept.piece.images for kept in bare):
            yield f"{count(images, 'image')}."
        yield "Thinking, and the client's bookkeeping."

    def _last(self, sort: Sort, most: int = 1) -> list[int]:
        places = (at for at in reversed(range(len(self.sorts))) if self.sorts[at] is sort)
        return list(itertools.islice(places, most))

    def _wanted(self, at: int) -> Kept | None:
        sort = self.sorts[at]
        is_whole = at in self._whole or (at >= self._whole_from and sort is Sort.TOOL)
        # With nothing before it, a summary is all that is left of the start.
        if sort in _SPEECH or is_whole or (sort is Sort.SUMMARY and not at):
            return Kept(self._pieces[at], with_images=self._options.images)
        is_stub = sort is Sort.TOOL and self._options.stubs
        return Kept(self._pieces[at], as_stub=True) if is_stub else None

    def _take(self, at: int, kept: Kept, extra: int = 0) -> bool:
        if at not in self._chosen and (cost := self.cost(kept) + extra) <= self._room:
            self._chosen[at] = kept
            self._room -= cost
        return at in self._chosen

    def _take_newest(self) -> int:
        """Whole turns, but one bulky message does not shut out all before it. Returns the start."""
        unprompted: list[int] = []
        start = len(self.sorts)
        for at in reversed(range(len(self.sorts))):
            if self.sorts[at] not in _SPEECH or not (kept := self._wanted(at)):
                continue
            is_new = at not in self._chosen
            if self._take(at, kept):
                unprompted += [at] if is_new else []
            elif self.cost(kept) < self._options.max_tokens / 4 or self._room < _TOKENS_PER_GAP:
                break
            else:
                self._room -= _TOKENS_PER_GAP
            if self.sorts[at] is Sort.PROMPT:
                unprompted, start = [], at
        for at in unprompted if start < len(self.sorts) else ():
            self._room += self.cost(self._chosen.pop(at))
        return start


def _with_gaps(sorts: Sequence[Sort], chosen: dict[int, Kept]) -> Iterator[Kept | str]:
    missing, has_begun = 0, False
    for at, sort in enumerate(sorts):
        if at not in chosen:
            missing += sort in _SPEECH
            continue
        if missing:
            yield _gap(missing)
        elif not has_begun and sort in (Sort.REPLY, Sort.TOOL):  # The API refuses that.
            yield f"{GAP}the start of this conversation is not in this copy.]"
        missing, has_begun = 0, True
        yield chosen[at]
    if missing and has_begun:
        yield _gap(missing)


def _gap(missing: int) -> str:
    return f"{GAP}{words.count(missing, 'message')}{GAP_END}"
