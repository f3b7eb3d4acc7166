"""How the steps of a transcript hang together. Steps are numbered from 0 as they are added."""

from array import array
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reprieve.conversation.messages import Item, Step
from reprieve.conversation.model import Kind
from reprieve.conversation.records import Json


class Branch(NamedTuple):
    """Steps that are no part of the conversation as it stands."""

    start: int
    title: str = "Rewound"


class Author(NamedTuple):
    """Who wrote a prompt, where other records show that the user did not."""

    kind: Kind
    label: str


INSTRUCTIONS = Author(Kind.USER, "Instructions")
"""The assistant's words to its subagent."""


@dataclass(frozen=True)
class Compacted:
    """The steps before a compaction, but for those that it kept."""

    end: int
    kept: Container[int]

    def __contains__(self, number: object) -> bool:
        return number in range(self.end) and number not in self.kept


class History(NamedTuple):
    live: Sequence[int]
    """The conversation from its very start, across compactions and gaps."""
    branches: Mapping[int, Branch]
    forgotten: Container[int]
    """The steps that a compaction took out of the model's sight."""
    gaps: Container[int] = ()
    """The steps whose predecessor is missing."""


class Order:
    """Steps that follow each other as they were written. A client's subclass adds its links."""

    replaces_steps = False
    """Whether `add` may give the number of an earlier step."""
    recalled = 0
    """How many bytes from the start it needs, to go on from the middle of a transcript."""

    def __init__(self) -> None:
        self.count = 0
        self.header: Json = {}
        """What the transcript says of the whole session, for the writer of a copy."""
        self.branches: dict[int, Branch] = {}
        self.repeats: dict[int, int] = {}
        """Each step that only says what another does, with that other."""
        self.authors: dict[int, Author] = {}
        self.forgotten: Container[int] = ()

    def add(self, step: Step, items: list[Item]) -> int | None:
        """The step's number: a new one, or that of a step which it replaces. None drops it.

        It may append to the items a marker that depends on the steps before.
        """
        self.count += 1
        return self.count - 1

    def is_inherited(self, step: Step) -> bool:
        """Whether the last step was copied from the session that this one was forked from."""
        return False

    def original(self, number: int) -> int:
        """The step that is shown in place of this one."""
        while number in self.repeats:
            number = self.repeats[number]
        return number

    def history(self, end: int | None = None) -> History:
        """The conversation as it stands, or as it stood at the step `end`."""
        last = self.count - 1 if end is None else end
        # A branch that went on beyond the end had not been taken back yet.
        later = () if end is None else range(end, self.count)
        standing = {None, *map(self.branches.get, later)}
        live = array("i", (n for n in range(last + 1) if self.branches.get(n) in standing))
        return History(live, self.branches, self.forgotten if end is None else ())
