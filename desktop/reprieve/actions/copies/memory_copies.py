"""Bringing a memory file along to another client, under the name that it reads."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve.actions import memory
from reprieve.actions.restore.destination import write_new
from reprieve.capture.sources import client_of
from reprieve.catalog.ledger_index import Stage
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.errors import ReprieveError
from reprieve.sessions.session import Session
from reprieve.system.credentials import is_credential
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, activity


class MemoryCopy(NamedTuple):
    name: str
    """What the user knows the original by."""
    original: Path | Stage
    place: Path

    @property
    def is_taken(self) -> bool:
        return os.path.lexists(self.place)

    @property
    def offer(self) -> str:
        return f"{self.name} to {shown(self.place)}"

    @property
    def refusal(self) -> str:
        return f"{shown(self.place)} is there already, so {self.name} is not brought along."


def memory_copies(
    workspace: Workspace, session: Session, folder: str, target: Client, project: str
) -> list[MemoryCopy]:
    """The file of the session's project folder, and the one that holds for all projects."""
    client, name = session.client, target.memory.instructions
    if not (own := client.memory.instructions) or not name:
        return []
    local = Path(project, name)
    shared = target.layout.roots()[-1] / name if target.memory.holds(name) else None
    if not (roots := client.layout.roots()):
        # It is about the user, so it stays out of a project that others may share.
        return _imported(workspace, client, shared) if shared else []
    pairs = [(Path(folder, own), local)] if folder else []
    pairs += [(roots[-1] / own, shared)] if shared and client.memory.holds(own) else []
    return [
        MemoryCopy(shown(original), original, place)
        for original, place in pairs
        if _is_memory(original) and os.path.realpath(original) != os.path.realpath(place)
    ]


def bring_along(workspace: Workspace, copies: Sequence[MemoryCopy]) -> tuple[list[str], list[str]]:
    """Returns what came of them, and the problems. A file that is there stays as it is."""
    notes, problems = [] if copies else ["There is no memory file to bring along."], []
    for copy in copies:
        try:
            write_new(workspace, copy.place, _content(workspace, copy.original))
        except ReprieveError as error:
            if copy.is_taken:
                notes.append(copy.refusal)
            else:
                problems.append(f"{copy.name} was not brought along. {error}")
        else:
            notes.append(f"Copied {copy.name} to {shown(copy.place)}.")
            activity.note(workspace, notes[-1])
    return notes, problems


def _is_memory(path: Path) -> bool:
    """A project from elsewhere may hold a link of that name to a key."""
    real = os.path.realpath(path)
    is_secret = any(os.path.basename(real) in each.layout.secrets for each in CLIENTS.values())
    return os.path.isfile(real) and not (is_secret or is_credential(real))


def _imported(workspace: Workspace, client: Client, place: Path) -> list[MemoryCopy]:
    """Of several imports, the last."""
    stages = [
        file.stages[-1]
        for file in memory.memory_files(workspace)
        if client_of(file.key[0]) is client and file.key[1] == client.memory.instructions
    ]
    newest = sorted(stages, key=lambda stage: stage.written)[-1:]
    return [MemoryCopy(f"what {client.title} remembers of you", stage, place) for stage in newest]


def _content(workspace: Workspace, original: Path | Stage) -> Iterator[bytes]:
    if isinstance(original, Path):
        yield original.read_bytes()
    else:
        yield from memory.content(workspace, original)
