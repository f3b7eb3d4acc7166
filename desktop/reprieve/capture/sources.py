"""The folders that are watched, and what is in them now."""

import os
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from reprieve.archive.names import source_name
from reprieve.capture.projects import excluded_files, find_projects, is_excluded
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.system.paths import from_text, shown, to_text
from reprieve.system.walk import Found, Tree, Walk, is_credential
from reprieve.workspace import Workspace
from reprieve.workspace.settings import Settings

MEMORY = "memory"
"""Stands in a source's name where a client's would."""
IMPORTED = "-imported"
"""Ends the name of a source that was never watched."""

Key = tuple[str, str]
"""The name of a source and a path in it."""


@dataclass(frozen=True)
class Source:
    """A folder that is captured. For memory files, that is a whole drive, by allow-list."""

    root: Path
    name: str

    def shown(self, path: str) -> str:
        return shown(self.root / from_text(path))


@dataclass(frozen=True)
class ClientFolder(Source):
    client: Client

    @classmethod
    def of(cls, client: Client, root: Path) -> "ClientFolder":
        return cls(root, source_name(client.key, to_text(root)), client)


class LiveFile(NamedTuple):
    source: Source
    found: Found

    @property
    def key(self) -> Key:
        return self.source.name, self.found.path

    @property
    def shown(self) -> str:
        return self.source.shown(self.found.path)


class PassedOver(NamedTuple):
    """A file or folder that is not archived, though it lies among those that are."""

    shown: str
    reason: str


class Scan:
    def __init__(self, workspace: Workspace) -> None:
        own = workspace.own_folders
        self.trees: dict[ClientFolder, Tree] = {}
        for folder in find_sources(workspace):
            client, allowed = folder.client, folder.client.layout.allowed
            rules = client.layout.secrets, own, client.memory.holds, allowed.leads_on
            self.trees[folder] = Walk(str(folder.root), allowed.tops, *rules).run()
        projects = {
            f: find_projects(workspace, f.name, f.client, tree) | f.client.layout.projects(f.root)
            for f, tree in self.trees.items()
        }
        self.memory_paths = _memory_paths(workspace, self.trees, projects)
        self.excluded = {
            found
            for folder, tree in self.trees.items()
            for found in excluded_files(
                folder.client, tree, projects[folder], workspace.settings.exclude
            )
        }
        self._all: dict[Source, Tree] = dict(self.trees.items())
        self._all |= walk_memory(self.memory_paths, own)
        # Config folders often share `projects` by a link. The first of them has those files.
        self._files: dict[tuple[str, str], LiveFile] = {}
        for source, tree in self._all.items():
            for found in tree.files:
                self._files.setdefault((found.location, found.path), LiveFile(source, found))

    @property
    def files(self) -> list[LiveFile]:
        """Those that are to be captured."""
        files = self._files.values()
        return [f for f in files if f.found not in self.excluded] if self.excluded else list(files)

    def file(self, found: Found) -> LiveFile:
        return self._files[found.location, found.path]

    def unavailable(self) -> list[str]:
        links = [s.shown(path) for s, tree in self._all.items() for path in tree.unavailable]
        return links + [shown(path) for path in self.memory_paths if not os.path.lexists(path)]

    def unreadable(self) -> Iterator[tuple[Key, str]]:
        for source, tree in self._all.items():
            for path, cause in tree.unreadable.items():
                yield (source.name, path), cannot_read(source.shown(path), cause)


def walk_memory(paths: Collection[str], own: Collection[str]) -> dict[Source, Tree]:
    secrets = {name for client in CLIENTS.values() for name in client.layout.secrets}
    trees = {}
    # Editors write the letter of a Windows drive in either case.
    drives = {path: Path(path).anchor.upper() for path in paths}
    for drive in sorted(set(drives.values())):
        allowed = [Path(p).relative_to(drive).as_posix() for p in paths if drives[p] == drive]
        source = Source(Path(drive), source_name(MEMORY, to_text(drive)))
        trees[source] = Walk(drive, allowed, secrets, own, is_memory=lambda path: True).run()
    return trees


def _memory_paths(
    workspace: Workspace,
    trees: Mapping[ClientFolder, Tree],
    projects: Mapping[ClientFolder, Mapping[str, str]],
) -> list[str]:
    """Those that no other covers, nor a client's own folder."""
    paths = set(map(str, workspace.settings.memory))
    covered: set[Path] = set()
    for folder, tree in trees.items():
        root, client = folder.root, folder.client
        here = {p for p in projects[folder].values() if os.path.isabs(p) and os.path.isdir(p)}
        memory = client.memory.elsewhere(root, here) if tree.files else ()
        paths.update(path for path in memory if not is_excluded(path, workspace.settings.exclude))
        covered.update(root / path for path in client.layout.allowed.tops)
    covered.update(map(Path, workspace.own_folders))
    outermost = []
    for path in sorted(map(Path, paths)):
        if covered.isdisjoint([path, *path.parents]) and not is_credential(str(path)):
            outermost.append(str(path))
            covered.add(path)
    return outermost


def out_of_reach(place: str, settings: Settings) -> str:
    if place in map(shown, settings.memory):
        return (
            f"{place} is not there. Connect its drive, restore it from the Memory page, "
            "or stop archiving it with “reprieve memory add --remove”."
        )
    return f"{place} leads to something that is not there. Connect its drive, or remove the link."


def cannot_read(place: str, cause: str) -> str:
    return f"{place} cannot be read: {cause}. Check its permissions and its drive."


def find_sources(workspace: Workspace) -> list[ClientFolder]:
    """Each real folder once, whether or not it exists yet."""
    remembered = workspace.state.sources.read()
    sources: dict[tuple[str, str], ClientFolder] = {}
    for name, client in CLIENTS.items():
        usual, *named = client.layout.roots()
        others = [Path(from_text(root)) for root in remembered.get(name, [])]
        if new := [root for root in named if root not in (usual, *others) and os.path.isdir(root)]:
            others += new
            workspace.state.sources.update(**{name: list(map(to_text, others))})
        for root in [usual, *others, *workspace.settings.sources.get(name, ())]:
            sources.setdefault((name, os.path.realpath(root)), ClientFolder.of(client, root))
    return list(sources.values())


def client_of(source: str) -> Client | None:
    """None for memory files, and for a source that a later release captured."""
    return CLIENTS.get(source.rpartition("-")[0])


def is_imported(source: str) -> bool:
    return source.endswith(IMPORTED)
