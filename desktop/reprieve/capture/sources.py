"""The folders that are captured."""

import functools
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reprieve.archive.names import source_name
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.clients.types import Move, Role
from reprieve.system.paths import from_text, shown, to_text
from reprieve.system.walk import Found
from reprieve.workspace import Workspace

MEMORY = "memory"
"""Stands in a source's name where a client's would."""
IMPORTED = "-imported"
"""Ends the name of a source that was never watched."""

Key = tuple[str, str]
"""The name of a source and a path in it."""


@dataclass(frozen=True, eq=False)
class SourceFolder:
    """A folder that is captured. For memory files, that is a whole drive, by allow-list."""

    root: Path
    name: str

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SourceFolder) and (self.name, self.root) == (
            other.name,
            other.root,
        )

    def __hash__(self) -> int:
        return hash(self.name)  # Quicker than a path's, and this is hashed for every file.

    def shown(self, path: str) -> str:
        return shown(self.root / from_text(path))


@dataclass(frozen=True, eq=False)
class ClientFolder(SourceFolder):
    client: Client

    @classmethod
    def of(cls, client: Client, root: Path) -> "ClientFolder":
        return cls(root, source_name(client.key, to_text(root)), client)

    def extracts(self, workspace: Workspace) -> Path:
        """Where its sessions are written out, if its client has a `Database`."""
        return workspace.folders.extracts / self.name

    def is_folder_of(self, transcript: str, project: str) -> bool:
        """Whether a transcript lies where the client keeps that project's sessions."""
        if not project or not (restorer := self.client.restorer):
            return False
        usual = restorer.transcript_path(Move(self.root, "", "", project, True), transcript)
        return self.client.layout.folder_of(usual) == self.client.layout.folder_of(transcript)


class LiveFile(NamedTuple):
    source: SourceFolder
    found: Found

    @property
    def key(self) -> Key:
        return self.source.name, self.found.path

    @property
    def shown(self) -> str:
        return self.source.shown(self.found.path)


def find_sources(workspace: Workspace) -> list[ClientFolder]:
    """Each real folder once, whether or not it exists yet."""
    sources: dict[tuple[str, str], ClientFolder] = {}
    for key, others in named_roots(workspace).items():
        client = CLIENTS[key]
        given = workspace.settings.sources.get(key, ())
        for root in [
            *client.layout.roots()[:1],
            *(Path(from_text(text)) for text in others),
            *given,
        ]:
            sources.setdefault((key, os.path.realpath(root)), ClientFolder.of(client, root))
    return list(sources.values())


def worth_listing(workspace: Workspace, sources: Iterable[ClientFolder]) -> list[ClientFolder]:
    """All but the usual folders of clients that are not installed."""

    def is_named(source: ClientFolder) -> bool:
        given = workspace.settings.sources.get(source.client.key, ())
        return source.root in given or source.root not in source.client.layout.roots()[:1]

    return [source for source in sources if os.path.lexists(source.root) or is_named(source)]


def named_roots(workspace: Workspace) -> dict[str, list[str]]:
    """For each client, the folders that a shell's variables name now, or named at a pass."""
    remembered, found = workspace.state.source_folders.get().by_client, {}
    for key, client in CLIENTS.items():
        roots = client.layout.roots()
        new = [to_text(root) for root in roots if root != roots[0] and os.path.isdir(root)]
        found[key] = list(dict.fromkeys([*remembered.get(key, ()), *new]))
    return found


def folders_in_use(workspace: Workspace) -> list[str | Path]:
    """Reprieve's own folders and those that it archives. No archive or mirror may lie in one."""
    watched = [source.root for source in find_sources(workspace)]
    return [*workspace.own_folders, *workspace.settings.memory, *watched]


@functools.cache
def client_of(source: str) -> Client | None:
    """None for memory files, and for a source that a later release captured."""
    return CLIENTS.get(source.rpartition("-")[0])


def role_of(source: str, path: str) -> Role | None:
    client = client_of(source)
    role = client.layout.role(path) if client else None
    return role.role if role else None


def is_memory(source: str, path: str) -> bool:
    client = client_of(source)
    return client.memory.holds(path) if client else source.startswith(f"{MEMORY}-")


def is_imported(source: str) -> bool:
    return source.endswith(IMPORTED)
