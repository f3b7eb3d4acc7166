"""How the steps of a transcript hang together. Steps are numbered from 0 as they are added."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from reprieve.conversation.messages import Item, Step
from reprieve.conversation.records import Json

REWOUND = "Rewound"


class Branch(NamedTuple):
    """Steps that are no part of the conversation as it stands."""

    start: int
    title: str = REWOUND


class History(NamedTuple):
    live: Sequence[int]
    """The conversation from its very start, across compactions and gaps."""
    branches: Mapping[int, Branch]
    repeats: Mapping[int, int]
    """Each step that only says what another does, with that other."""
    forgotten: Container[int]
    """The steps that a compaction took out of the model's sight."""
    gaps: Container[int] = ()
    """The steps whose predecessor is missing."""


class Order:
    """Steps that follow each other as they were written. A client's subclass adds its links."""

    def __init__(self) -> None:
        self.count = 0
        self.header: Json = {}
        """What the transcript says of the whole session, for the copier."""
        self.branches: dict[int, Branch] = {}
        self.repeats: dict[int, int] = {}
        self.forgotten: set[int] = set()

    def add(self, step: Step, items: Sequence[Item]) -> int | None:
        """The step's number: a new one, or that of a step which it replaces. None drops it."""
        self.count += 1
        return self.count - 1

    def rewind(self, first: int) -> None:
        """Take back that step and all since."""
        branch = Branch(first)
        for number in range(first, self.count):
            self.branches.setdefault(number, branch)

    def history(self, end: int | None = None) -> History:
        """The conversation as it stands, or as it stood at the step `end`."""
        live: Sequence[int] = range(self.count if end is None else end + 1)
        # A branch that went on beyond the end had not been taken back yet.
        standing = {None, *map(self.branches.get, range(len(live) - 1, self.count))}
        if end is None:
            standing = {None}
        if self.branches:
            live = [number for number in live if self.branches.get(number) in standing]
        return History(live, self.branches, self.repeats, self.forgotten if end is None else ())
