"""Memory files, as they are or were, for an assistant."""

from collections.abc import Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.actions.memory import MemoryFile, memory_files, memory_text
from reprieve.actions.recall.asker import Asker
from reprieve.actions.recall.looking import Look, in_quotes
from reprieve.actions.recall.scope import Scope
from reprieve.conversation.redact import redact
from reprieve.errors import ReprieveError
from reprieve.system.paths import ends_with, full_path, shown
from reprieve.workspace import Workspace


class MemoryCard(NamedTuple):
    """What an assistant is told about one version of a memory file."""

    path: str
    version: int
    versions: int
    time: float
    absence: str

    @classmethod
    def of(cls, file: MemoryFile, number: int) -> "MemoryCard":
        path = redact(words.storable(file.path))
        return cls(path, number, len(file.stages), file.stage(number).written, file.absence)


class MemoryList(NamedTuple):
    files: Sequence[MemoryCard]
    """The one that changed last comes first."""
    notes: Sequence[str]


class RecalledMemory(NamedTuple):
    file: MemoryCard
    text: str
    notes: Sequence[str]


def recall_memory_files(workspace: Workspace, asker: Asker) -> MemoryList:
    with Look(workspace, asker, "list the memory files") as look:
        look.catch_up(indexes=False)
        cards = [MemoryCard.of(f, len(f.stages)) for f in memory_in(workspace, look.scope())]
        look.done = "listed the memory files"
        return MemoryList(sorted(cards, key=lambda card: -card.time), look.notes)


def recall_memory(
    workspace: Workspace, asker: Asker, path: str, version: int | None, moment: float | None
) -> RecalledMemory:
    """That version, or the one that it had at that moment, or else the latest."""
    with Look(workspace, asker, f"read the memory file {in_quotes(path)}") as look:
        look.catch_up(indexes=False)
        scope = look.scope()
        file = _choose(memory_in(workspace, scope), path, scope)
        if not (number := version or file.number_at(moment)):
            first = words.date(file.stage(1).written)
            raise ReprieveError(f"The archive has nothing so old of that file. It begins {first}.")
        if number > len(file.stages):
            have = words.count(len(file.stages), "version")
            raise ReprieveError(f"That file has {have}, counted from 1.")
        text = redact(memory_text(workspace, file.stage(number)))
        look.done = f"read version {number} of {shown(file.path)}"
        return RecalledMemory(MemoryCard.of(file, number), text, look.notes)


def memory_in(workspace: Workspace, scope: Scope) -> list[MemoryFile]:
    return list(filter(scope.has_memory, memory_files(workspace)))


def _choose(files: Sequence[MemoryFile], given: str, scope: Scope) -> MemoryFile:
    """Only the archive is asked: no path that an assistant gives is ever opened."""
    places = (given, full_path(given)) if "\0" not in given else ()
    exact = [file for file in files if file.path in places]
    fitting = exact or [file for file in files if ends_with(file.path, given)]
    if len({file.path for file in fitting}) != 1:
        raise ReprieveError(
            f"That path fits no memory file, or several, of those you can see: {scope.text}. "
            "Leave the path out to list them, and give one in full."
        )
    return max(fitting, key=lambda file: file.stages[-1].written)
