"""The order of a transcript whose steps name their parents, so that a rewind forks it."""

from array import array

from reprieve.conversation.messages import Item, Message, Step
from reprieve.conversation.model import Kind
from reprieve.conversation.order import Branch, Compacted, History, Order

_NONE = -1


class TreeOrder(Order):
    """The conversation is the path to the last step. All else that says something is a branch."""

    branch_title = "Rewound"

    def __init__(self) -> None:
        super().__init__()
        self.numbers: dict[str, int] = {}
        """By the id of each step."""
        self._parents = array("i")
        self._says_something = bytearray()
        self._last: dict[str, int] = {}  # By subagent.
        self._of_subagents: set[int] = set()
        self._gaps: set[int] = set()
        self._compactions: dict[int, int] = {}  # The first step that each kept.

    def parent_of(self, step: Step) -> str | None:
        """Its parent's id, or "" at a root. None if it simply follows the step before."""
        return None

    def subagent_of(self, step: Step) -> str:
        """Tells apart the subagents that write between the steps of the session itself."""
        return ""

    def kept_by(self, step: Step) -> str | None:
        """For a compaction, the id of the first step that it kept, or "" if it kept none."""
        return None

    def add(self, step: Step, items: list[Item]) -> int:
        number, subagent = self.count, self.subagent_of(step)
        named, parent = self.parent_of(step), self._last.get(subagent, _NONE)
        if step.id in self.numbers:  # One message in several records.
            parent = self.numbers[step.id]
        elif named == "" or named in self.numbers:
            parent = self.numbers.get(named, _NONE)
        elif named:
            self._gaps.add(number)
        if subagent:
            self._of_subagents.add(number)
        elif (kept := self.kept_by(step)) is not None:
            self._compactions[number] = self.numbers.get(kept, number)
        if step.id:
            self.numbers[step.id] = number
        self._parents.append(parent)
        self._says_something.append(not all(map(_is_bookkeeping, items)))
        self._last[subagent] = number
        self.count += 1
        return number

    def history(self, end: int | None = None) -> History:
        live, number = array("i"), self._last.get("", _NONE) if end is None else end
        while number != _NONE:
            live.append(number)
            number = self._parents[number]
        cuts = (
            Compacted(n, range(self._compactions[n], n)) for n in live if n in self._compactions
        )
        branches = self._branches(set(live), self.count if end is None else end)
        return History(live[::-1], branches, next(cuts, ()), self._gaps)

    def _branches(self, live: set[int], end: int) -> dict[int, Branch]:
        branches: dict[int, Branch] = {}
        for number in (number for number in range(end) if number not in live):
            own = Branch(number, "Subagent" if number in self._of_subagents else self.branch_title)
            branches[number] = branches.get(self._parents[number], own)
        telling = {branch for number, branch in branches.items() if self._says_something[number]}
        return {number: branch for number, branch in branches.items() if branch in telling}


def _is_bookkeeping(item: Item) -> bool:
    return isinstance(item, Message) and item.kind is Kind.BOOKKEEPING
