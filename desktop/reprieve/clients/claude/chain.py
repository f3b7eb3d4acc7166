"""Which records are the conversation, which were rewound, and which a compaction replaced.

Records name their parents, so a transcript is a tree. Rewinds fork it, but so do parallel tool
calls and progress reports, and damage can cut it or tie it in a loop.
"""

from array import array
from collections.abc import Container, MutableSequence, Sequence
from typing import NamedTuple

from reprieve.clients.claude.prompts import CAVEAT
from reprieve.clients.claude.queue import Queue
from reprieve.conversation.messages import Item, Step, ToolOutput
from reprieve.conversation.order import Branch, Compacted, History
from reprieve.conversation.records import Json, text_at, value_at

_NONE = -1
# What a record is. A loose one has no uuid, and hangs on the record written before it.
_OTHER, _PROMPT, _SIDECHAIN, _LOOSE = range(4)

_Numbers = MutableSequence[int]


class _Tree(NamedTuple):
    parents: _Numbers
    parents_first: _Numbers
    gaps: set[int]
    path: _Numbers
    """From the root to where a resume carries on."""


def is_boundary(record: Json) -> bool:
    return record.get("subtype") == "compact_boundary"


class Chain(Queue):
    """All is held in columns, since there may be a million records."""

    def __init__(self) -> None:
        super().__init__()
        self._named = array("i")  # The parent of each.
        self._unknown: dict[int, str] = {}  # Parents that had not come when they were named.
        self._replies = array("q")  # A hash that the records of one reply share, or 0.
        self._roles = bytearray()
        self._compactions: dict[int, object] = {}
        self._caveats: dict[int, bool] = {}  # Whether each has a child.
        self.mislinked: set[int] = set()
        """Records that name a false parent, so that a resume drops all before them."""
        self._last = self._replayed = _NONE
        self._after_replay: tuple[int, int] | None = None  # A record, and the last new one before.
        self._pointer, self._is_explicit = "", False

    def add(self, step: Step, items: list[Item]) -> int | None:
        record = step.data
        uuid, role, reply = text_at(record, "uuid"), _OTHER, ""
        if uuid in self.numbers:
            self._replayed = self.numbers[uuid]
            return None
        if not uuid:
            role = _LOOSE
            if record.get("type") == "last-prompt" and "leafUuid" in record:
                self._pointer = text_at(record, "leafUuid")
                self._is_explicit = record.get("explicit") is True
        elif step.is_subagent:
            role = _SIDECHAIN
        elif record.get("type") == "assistant":
            reply = text_at(record, "message", "id") or uuid
        elif record.get("type") == "user" and not record.get("isMeta"):
            role = _OTHER if any(isinstance(item, ToolOutput) for item in items) else _PROMPT
        self._named.append(self._link(record, uuid, role) if uuid else self._last)
        self._replies.append(hash(reply))
        self._roles.append(role)
        return super().add(step, items)

    def _link(self, record: Json, uuid: str, role: int) -> int:
        """Returns the parent."""
        number, named = self.count, text_at(record, "parentUuid")
        # A fork starts with the boundary, and what that names comes after it.
        if is_boundary(record) and text_at(record, "logicalParentUuid") in self.numbers:
            named = record["logicalParentUuid"]
        if (parent := self.numbers.get(named, _NONE)) == _NONE:
            self._unknown[number] = named
        elif parent in self._caveats:
            # Releases around 1.0 wrote it once, and named it as the parent of every later command.
            is_reused, self._caveats[parent] = self._caveats[parent], True
            if is_reused:
                parent = self._last
                self.mislinked.add(number)
        elif parent == self._replayed:
            self._after_replay = number, self._last
        if record.get("isMeta") and text_at(record, "message", "content").startswith(CAVEAT):
            self._caveats[number] = False
        if is_boundary(record):
            self._compactions[number] = record.get("compactMetadata")
            parent = self._undo_replay(record, parent)
        self.numbers[uuid], self._replayed, self._is_explicit = number, _NONE, False
        self._last = self._last if role == _SIDECHAIN else number
        return parent

    def _undo_replay(self, boundary: Json, parent: int) -> int:
        """A compaction may write old records again, and go on from the last of those.

        That looks like a rewind, but is none unless what it preserves lies among the old records.
        """
        if not self._after_replay:
            return parent
        (follower, last_new), self._after_replay = self._after_replay, None
        head = text_at(boundary, "compactMetadata", "preservedSegment", "headUuid")
        replayed = parent if follower == self.count else self._named[follower]
        if self.numbers.get(head, self.count) <= replayed:
            return parent
        if follower == self.count:
            return last_new
        self._named[follower] = last_new
        return parent

    def path(self) -> Sequence[int]:
        return self._tree(None).path

    def history(self, end: int | None = None) -> History:
        tree = self._tree(end)
        # How far along the path each record lies or hangs. The extra one answers for _NONE.
        depths = _column(self.count + 1)
        starts: dict[int, int] = {}  # For each record off the path, the first of its fork.
        for depth, number in enumerate(tree.path):
            depths[number] = depth
        for number in tree.parents_first:
            if depths[number] == _NONE:
                depths[number] = depths[parent := tree.parents[number]]
                if parent in starts or depths[number] != _NONE or self._is_aside(number):
                    starts[number] = starts.get(parent, number)
        branches = self._branches(starts, tree.path) | self.branches
        is_cut = end is not None or self._is_explicit
        left_out = {n for n in starts if is_cut and depths[n] == len(tree.path) - 1}.union(branches)
        joined = (n for n in range(self.count) if depths[n] != _NONE or self._roles[n] == _LOOSE)
        live = array("i", sorted((n for n in joined if n not in left_out), key=depths.__getitem__))
        return History(live, branches, self._forgotten(tree), tree.gaps)

    def _is_aside(self, number: int) -> bool:
        """Old releases wrote subagents in between. In their own file they are the main line."""
        return self._roles[number] == _SIDECHAIN and self._last != _NONE

    def _branches(self, starts: dict[int, int], path: _Numbers) -> dict[int, Branch]:
        """A fork with neither a prompt nor a reply of its own is a parallel call or a report."""
        replies = self._replies
        own = {replies[n] for n in starts if replies[n]}.difference(replies[n] for n in path)
        abandoned = {s for n, s in starts.items() if self._roles[n] == _PROMPT or replies[n] in own}
        return {
            number: Branch(start, "Subagent") if self._is_aside(number) else Branch(start)
            for number, start in starts.items()
            if start in abandoned or self._is_aside(number)
        }

    def _is_linked(self, number: int) -> bool:
        return self._roles[number] != _LOOSE and not self._is_aside(number)

    def _tree(self, end: int | None) -> _Tree:
        """A record without a parent is taken to follow the one written before it."""
        parents, gaps, previous = array("i", self._named), set(self.mislinked), _NONE
        for number, uuid in self._unknown.items():
            parents[number] = self.numbers.get(uuid, _NONE)
        for number in filter(self._is_linked, range(self.count)):
            if parents[number] == _NONE and previous != _NONE:
                parents[number] = previous
                if number not in self._compactions:
                    gaps.add(number)
            previous = number
        order = _parents_first(parents, gaps)
        leaf = self._leaf(parents, order, previous) if end is None else end
        return _Tree(parents, order, gaps, _path(leaf, parents))

    def _leaf(self, parents: _Numbers, parents_first: _Numbers, last: int) -> int:
        pointed = self.numbers.get(self._pointer)
        if pointed is None or self._is_aside(pointed):
            return _NONE if self._is_explicit and not self._pointer else last
        if self._is_explicit:
            return pointed
        descendants = {pointed}
        for number in parents_first:
            if parents[number] in descendants and self._is_linked(number):
                descendants.add(number)
        return max(descendants)

    def _forgotten(self, tree: _Tree) -> Container[int]:
        last = next((n for n in reversed(tree.path) if n in self._compactions), None)
        if last is None:
            return ()
        return Compacted(last, set(self._preserved(self._compactions[last], tree.parents)))

    def _preserved(self, compaction: object, parents: _Numbers) -> Sequence[int]:
        listed = value_at(compaction, "preservedMessages", "uuids")
        if isinstance(listed, list):
            is_known = all(isinstance(uuid, str) and uuid in self.numbers for uuid in listed)
            return [self.numbers[uuid] for uuid in listed] if is_known else ()
        head, tail = (
            self.numbers.get(text_at(compaction, "preservedSegment", end), _NONE)
            for end in ("headUuid", "tailUuid")
        )
        path = _path(tail, parents)
        return path[path.index(head) :] if head in path else ()


def _column(length: int) -> _Numbers:
    return array("i", [_NONE]) * length


def _path(leaf: int, parents: _Numbers) -> _Numbers:
    path = array("i")
    while leaf != _NONE:
        path.append(leaf)
        leaf = parents[leaf]
    return path[::-1]


def _parents_first(parents: _Numbers, gaps: set[int]) -> _Numbers:
    """Every record, each after its parent. A loop is cut in `parents` and noted in `gaps`."""
    order = array("i")
    walked_from = _column(len(parents))
    for start in range(len(parents)):
        trail, at = [], start
        while at != _NONE and walked_from[at] == _NONE:
            walked_from[at] = start
            trail.append(at)
            at = parents[at]
        if trail and at != _NONE and walked_from[at] == start:
            # Cutting at the earliest record keeps the rest of the loop in its written order.
            cut = trail.index(min(trail[trail.index(at) :]))
            parents[trail[cut]] = _NONE
            gaps.add(trail[cut])
            for later in trail[cut + 1 :]:
                walked_from[later] = _NONE
            del trail[cut + 1 :]
        order.extend(reversed(trail))
    return order
