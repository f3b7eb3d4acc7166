"""A chat as it is stored: all that any export has said of it, as JSON Lines.

An export may lack what an earlier one had. So each is joined with what is stored, and the result
is longer whenever it is different. That makes it the version that is shown.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from reprieve.clients.chats.layout import HEADER, fit_id
from reprieve.clients.data_exports import DataExport, ExportedChat, ExportedMessage
from reprieve.conversation.lines import to_line
from reprieve.conversation.records import Json, blocks, text_at

MESSAGE = "message"
_ROOT = ""


class _Node(NamedTuple):
    parent: str
    states: Sequence[object]
    """Each form in which it was exported, oldest first."""
    lacks: str = ""
    """The parent that it names, if no export has had that."""


class StoredChat(NamedTuple):
    id: str
    states: Sequence[object]
    """Of the conversation without its messages, oldest first."""
    nodes: Mapping[str, _Node]
    last: str
    """The message with which the conversation ends."""
    files: Mapping[str, Json]
    """From the service's library, by their ids. Each names its `message`, which may be absent."""

    @classmethod
    def exported(cls, chat: ExportedChat, files: Iterable[Json] = ()) -> Self:
        named = [
            m._replace(id=m.id or fit_id(f"{at} {m.data!r}")) for at, m in enumerate(chat.messages)
        ]
        nodes = _linked(named)
        first = named[0].id if named else repr(chat.about)
        last = _newest_leaf(nodes, named, chat.current if chat.current in nodes else _ROOT)
        return cls(fit_id(chat.id or first), [chat.about], nodes, last, _by_id(files))

    @classmethod
    def read(cls, records: Iterable[Json]) -> Self:
        """The reverse of `lines`."""
        id, states, nodes, files = "", list[object](), {}, list[Json]()
        for record in records:
            if record.get("type") == HEADER:
                id, states = text_at(record, "id"), states_in(record)
            elif name := text_at(record, "id"):
                nodes[name] = _Node(
                    text_at(record, "parent"), states_in(record), text_at(record, "lacks")
                )
            files += blocks(record.get("files"))
        return cls(id, states, nodes, next(reversed(nodes), _ROOT), _by_id(files))

    def joined(self, other: Self, export: DataExport) -> Self:
        """All that both hold. If the other holds nothing more, this one is unchanged."""
        if self._holds(other):
            return self
        is_older = other._updated(export) < self._updated(export)
        old, new = (other, self) if is_older else (self, other)
        nodes = dict(old.nodes)
        for id, node in new.nodes.items():
            if before := old.nodes.get(id):
                is_shortcut = node.parent == _nearest(before.parent, old.nodes, new.nodes)
                parent = before.parent if is_shortcut else node.parent
                node = _Node(parent, _together(before.states, node.states), before.lacks)
            nodes[id] = node
        nodes |= {id: _Node(n.lacks, n.states) for id, n in nodes.items() if n.lacks in nodes}
        # What the newer one lacks at its end was still said.
        last = old.last if not new.last or new.last in _path(old.last, nodes) else new.last
        states = _together(old.states, new.states)
        return self._replace(
            states=states, nodes=nodes, last=last, files={**other.files, **self.files}
        )

    def lines(self, service: str) -> Iterator[bytes]:
        """Each message follows its parent, and other branches come before the one that goes on."""
        files = defaultdict(list)
        for file in self.files.values():
            named = text_at(file, "message")
            files[named if named in self.nodes else self.last].append(file)
        header: Json = {"type": HEADER, "service": service, "id": self.id}
        yield _line(header, self.states, files[_ROOT])
        for id, parent in _walk(self.nodes, self.last):
            record = {"type": MESSAGE, "id": id, "parent": parent}
            record |= {"lacks": lacks} if (lacks := self.nodes[id].lacks) else {}
            yield _line(record, self.nodes[id].states, files[id])

    def file_ids(self, export: DataExport) -> set[str]:
        states = (state for node in self.nodes.values() for state in node.states)
        return {*self.files, *(id for state in states for id in export.file_ids(state))}

    def _updated(self, export: DataExport) -> float:
        return max((export.updated(s) or 0 for s in self.states if isinstance(s, dict)), default=0)

    def _holds(self, other: Self) -> bool:
        if not (
            other.nodes.keys() <= self.nodes.keys() and other.files.keys() <= self.files.keys()
        ):
            return False
        pairs = [(node.states, self.nodes[id].states) for id, node in other.nodes.items()]
        pairs.append((other.states, self.states))
        return all(state in own for states, own in pairs for state in states)


def states_in(record: Json) -> list[object]:
    """Each form in which a record's subject was exported, oldest first."""
    earlier = record.get("earlier")
    return [*(earlier if isinstance(earlier, list) else ()), record.get("exported")]


def _line(record: Json, states: Sequence[object], files: Sequence[Json]) -> bytes:
    more = {"earlier": states[:-1], "files": files}
    return to_line(record | {"exported": states[-1]} | {k: v for k, v in more.items() if v})


def _by_id(files: Iterable[Json]) -> dict[str, Json]:
    return {text_at(file, "id"): file for file in files}


def _together(old: Sequence[object], new: Sequence[object]) -> list[object]:
    return [*(state for state in old if state not in new), *new]


def _linked(messages: Sequence[ExportedMessage]) -> dict[str, _Node]:
    """A message whose parent is missing follows the one before, so that the chat stays in one."""
    known, before = {_ROOT, *(message.id for message in messages)}, _ROOT
    nodes: dict[str, _Node] = {}
    for id, parent, _, data in messages:
        if id in nodes:
            nodes[id] = nodes[id]._replace(states=_together(nodes[id].states, [data]))
        elif parent is not None and parent in known:
            nodes[id] = _Node(parent, [data])
        else:
            nodes[id] = _Node(before, [data], parent or "")
        before = id
    return {id: nodes[id]._replace(parent=parent) for id, parent in _walk(nodes)}


def _newest_leaf(nodes: Mapping[str, _Node], messages: Sequence[ExportedMessage], top: str) -> str:
    """The newest message without a child, at or below `top`. In `nodes`, parents come first."""
    below = {top}
    for id, node in nodes.items():
        if node.parent in below:
            below.add(id)
    leaves = below.difference(node.parent for node in nodes.values())
    ranked = ((m.time or 0, at, m.id) for at, m in enumerate(messages) if m.id in leaves)
    return max(ranked, default=(0, 0, _ROOT))[2]


def _path(id: str, nodes: Mapping[str, _Node]) -> set[str]:
    """The message, and all that lead to it."""
    path: set[str] = set()
    while id in nodes and id not in path:
        path.add(id)
        id = nodes[id].parent
    return path


def _nearest(id: str, nodes: Mapping[str, _Node], among: Mapping[str, _Node]) -> str:
    """The message or its nearest ancestor that is in `among`, as an export may lack tools."""
    for _ in nodes:
        if id in among or id not in nodes:
            break
        id = nodes[id].parent
    return id


def _walk(nodes: Mapping[str, _Node], last: str = _ROOT) -> list[tuple[str, str]]:
    """Every id with its parent's, and `last` as late as can be. A loop is cut at a new root."""
    live, children = _path(last, nodes), defaultdict(list)
    for id in sorted(nodes, key=live.__contains__):
        children[nodes[id].parent].append(id)
    trees, seen = [], set[str]()
    for top in sorted(nodes, key=lambda id: nodes[id].parent in nodes):
        tree, stack = [], [(top, _ROOT)]
        while stack:
            id, parent = stack.pop()
            if id not in seen:
                seen.add(id)
                tree.append((id, parent))
                stack += ((child, id) for child in reversed(children[id]))
        trees += [tree] if tree else []
    trees.sort(key=lambda tree: tree[0][0] in live)
    return [pair for tree in trees for pair in tree]
