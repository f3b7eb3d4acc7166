"""What is in the captured folders now. A scan writes nothing but the cache."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reprieve import advice, words
from reprieve.archive.names import source_name
from reprieve.capture.guard import Guard
from reprieve.capture.projects import Projects, is_excluded
from reprieve.capture.sources import (
    MEMORY,
    ClientFolder,
    Key,
    LiveFile,
    SourceFolder,
    find_sources,
    named_roots,
)
from reprieve.catalog.erasures import Erasures
from reprieve.clients import CLIENTS
from reprieve.clients.types import Extracted
from reprieve.system import consent, disk
from reprieve.system.credentials import MAY_HOLD_KEYS, is_credential
from reprieve.system.paths import from_text, inside, shown, to_text
from reprieve.system.walk import Found, Tree, Walk
from reprieve.workspace import Workspace, scratch
from reprieve.workspace.settings import Settings

Skip = Callable[[ClientFolder], Callable[[str], bool] | None]
"""Gives, for a client's folder, the test for paths that need no look."""


class PassedOver(NamedTuple):
    """A file or folder that is not archived, though it lies among those that are."""

    shown: str
    reason: str
    may_hold_sessions: bool = False


class Scan:
    def __init__(
        self, workspace: Workspace, skip: Skip | None = None, *, with_erased: bool = False
    ) -> None:
        """With `skip` it is a scan of some sessions, and has no memory files from elsewhere."""
        self._erased = Guard(workspace.erasures())
        self._guard = Guard(Erasures()) if with_erased else self._erased
        self.trees: dict[ClientFolder, Tree] = {}
        self.excluded: set[Key] = set()
        self._closed: set[str] = set()
        self._walks: dict[SourceFolder, Walk] = {}
        self._extracted: dict[ClientFolder, Extracted] = {}
        for source in find_sources(workspace):
            layout, is_memory = source.client.layout, source.client.memory.holds
            folder, is_there = source.root, os.path.lexists(source.root)
            if source.client.database and os.path.isdir(source.root):
                folder = source.extracts(workspace)
                self._extracted[source] = self._extract(workspace, source, is_thorough=not skip)
            self._walks[source] = walk = Walk(
                str(folder),
                layout.allowed.tops_in(folder) if is_there else (),
                layout.secrets if is_there else (),
                workspace.own_folders,
                is_memory,
                layout.allowed.leads_on,
            )
            self.trees[source] = walk.run(skip(source) if skip else None)
        present = [source for source in self.trees if os.path.isdir(source.root)]
        self._sharing = {s for s in present if sum(s.client is t.client for t in present) > 1}
        self._owners: dict[tuple[str, str], SourceFolder] = {}
        self._projects = {
            source: Projects(workspace, source)
            for source in present
            if not skip or workspace.settings.exclude
        }
        for source in present:
            self._take(workspace, source, self.trees[source].files, is_all=not skip)
        self._memory_paths = [] if skip else self._memory_of(workspace, self._all_projects())
        self._walks |= _memory_walks(self._memory_paths, workspace.own_folders)

    @property
    def files(self) -> list[LiveFile]:
        """The files that are to be captured."""
        files = self.every_file()
        return list(filter(self._is_wanted, files)) if self.excluded or self._owners else files

    def every_file(self) -> list[LiveFile]:
        """Also the excluded ones, and those that another folder shares."""
        return self._unless_erased(self._walked())

    def erased(self) -> list[LiveFile]:
        """The files that are not archived because the user erased them."""
        return list(filter(self._guard.keeps_out, self._walked())) if self._guard.subjects else []

    def _unless_erased(self, files: list[LiveFile]) -> list[LiveFile]:
        return [f for f in files if not self._guard.keeps_out(f)] if self._guard.subjects else files

    def _walked(self) -> list[LiveFile]:
        return [LiveFile(s, found) for s, walk in self._walks.items() for found in walk.tree.files]

    def file(self, key: Key) -> LiveFile | None:
        """One of `files`, at a cost that does not grow with their number."""
        name, path = key
        for source, walk in self._walks.items():
            if source.name == name and (found := walk.tree.by_path.get(path)):
                return file if self._is_wanted(file := LiveFile(source, found)) else None
        return None

    def as_captured(self, file: LiveFile) -> LiveFile:
        """Config folders often share `projects` by a link. The first of them has those files."""
        owner = self._owners.get((file.found.location, file.found.path)) if self._owners else None
        return LiveFile(owner, file.found) if owner else file

    def revisit(self, workspace: Workspace, keys: Iterable[Key]) -> list[LiveFile]:
        """Look at these files, or new folders, again. Returns the files that are there."""
        paths, files = defaultdict(list), []
        for name, path in keys:
            paths[name].append(from_text(path))
        for source, walk in self._walks.items():
            found = [file for path in paths[source.name] for file in walk.revisit(path)]
            if found and isinstance(source, ClientFolder):
                self._take(workspace, source, found)
            files += [LiveFile(source, file) for file in found]
        return self._unless_erased(files)

    def changed(self, workspace: Workspace, locations: Iterable[str]) -> list[LiveFile] | None:
        """The files that file events name. None if it takes a new scan to tell what changed."""
        keys, locations = [], set(locations)
        for source, before in self._extracted.items():
            root = os.path.realpath(source.root)
            if own := {at for at in locations if os.path.dirname(at) == root}:
                now = self._extract(workspace, source, is_thorough=False)
                if (now.failures, now.doubts) != (before.failures, before.doubts):
                    return None
                extracts = (inside(Path(self._walks[source].root), path) for path in now.changed)
                locations = locations - own | set(map(str, extracts))
        for location in sorted(locations):
            places = [(s, w.path_of(location)) for s, w in self._walks.items()]
            is_placed = any(path for _, path in places) and not os.path.islink(location)
            if not is_placed and not self._is_noise(location):
                return None
            keys += [(source, to_text(path)) for source, path in places if path]
        if any(isinstance(s, ClientFolder) and s not in self._projects for s, _ in keys):
            return None
        known = {(s.name, path) for s, path in keys if path in self._walks[s].tree.by_path}
        if any("/" not in path and (s.name, path) not in known for s, path in keys):
            return None  # A new folder at the top needs a watch of its own.
        files = self.revisit(workspace, [(source.name, path) for source, path in keys])
        found = {file.key for file in files}
        # Whether a new file is excluded may depend on files that did not change.
        if known - found or (found - known and workspace.settings.exclude):
            return None
        return list(filter(self._is_wanted, files))

    def memory_beside(self, workspace: Workspace, files: Iterable[LiveFile]) -> list[LiveFile]:
        """The memory that nothing watches: of these transcripts' projects, and single files."""
        projects: dict[ClientFolder, set[str]] = {}
        for file in files:
            if isinstance(source := file.source, ClientFolder):
                project = self._projects[source].by_transcript.get(file.found.path, "")
                folder = source.client.layout.folder_of(file.found.path)
                shared = self._projects[source].by_folder.get(folder, ()) if folder else ()
                projects.setdefault(source, set()).update([project, *shared])
        paths = self._memory_of(workspace, projects, with_own_folders=False)
        trees = walk_memory(paths, workspace.own_folders)
        return self._unless_erased(
            [LiveFile(s, f) for s, tree in trees.items() for f in tree.files]
        )

    def remember(self, workspace: Workspace) -> None:
        """Keep what a later scan could not find by itself. Each full pass does this."""
        named = {key: roots for key, roots in named_roots(workspace).items() if roots}
        workspace.state.source_folders.update(by_client=named)
        for projects in self._projects.values():
            projects.remember(workspace)
        self.remove_unused_extracts(workspace)

    def remove_unused_extracts(self, workspace: Workspace) -> None:
        """Those of folders that are gone, and a database that a killed import had copied."""
        used = {source.extracts(workspace) for source in self._extracted}
        for folder in set(workspace.folders.extracts.glob("[!.]*")) - used:
            disk.remove_folder(folder)
        scratch.remove_abandoned(workspace.folders.extracts)

    def unavailable(self) -> list[str]:
        links = [s.shown(path) for s, walk in self._walks.items() for path in walk.tree.unavailable]
        absent = [path for path in self._memory_paths if not os.path.lexists(path)]
        return links + [shown(path) for path in [*sorted(self._closed), *absent]]

    def unreadable(self) -> Iterator[tuple[Key, str]]:
        for source, walk in self._walks.items():
            for path, cause in walk.tree.unreadable.items():
                yield (source.name, path), cannot_read(source.shown(path), cause)
        for source, extracted in self._extracted.items():
            yield from (((source.name, path), why) for path, why in extracted.failures.items())

    def passed_over(self, settings: Settings) -> list[PassedOver]:
        found = [
            PassedOver(source.shown(path), reason)
            for source, walk in self._walks.items()
            for path, reason in walk.tree.passed_over.items()
        ]
        found += [
            PassedOver(source.shown(path), reason, may_hold_sessions=True)
            for source, extracted in self._extracted.items()
            for path, reason in extracted.doubts.items()
        ]
        sources = {source.name: source for source in self.trees}
        folders = Counter(
            sources[name].shown(sources[name].client.layout.folder_of(path) or path.split("/")[0])
            for name, path in self.excluded
        )
        found += [
            PassedOver(
                folder, f"It has {words.count(number, 'file')} of projects that you excluded."
            )
            for folder, number in folders.items()
        ]
        found += [PassedOver(file.shown, "You erased it.") for file in self.erased()]
        keys = (path for path in map(str, settings.memory) if is_credential(path))
        return sorted([*found, *(PassedOver(shown(key), MAY_HOLD_KEYS) for key in keys)])

    def _extract(
        self, workspace: Workspace, source: ClientFolder, *, is_thorough: bool
    ) -> Extracted:
        assert source.client.database
        folder, erased = source.extracts(workspace), self._erased.for_extracts(source.client)
        return source.client.database.extract(source.root, folder, is_thorough, erased)

    def _is_wanted(self, file: LiveFile) -> bool:
        is_left_out = file.key in self.excluded or self._guard.keeps_out(file)
        return not is_left_out and self.as_captured(file).source is file.source

    def _take(
        self,
        workspace: Workspace,
        source: ClientFolder,
        files: Collection[Found],
        *,
        is_all: bool = False,
    ) -> None:
        for found in files if source in self._sharing else ():
            self._owners.setdefault((found.location, found.path), source)
        if projects := self._projects.get(source):
            projects.add(workspace, files, is_all=is_all)
            paths = projects.excluded(files, workspace.settings.exclude)
            self.excluded.update((source.name, path) for path in paths)

    def _is_noise(self, location: str) -> bool:
        """Whether it is a client's own log or database, which lies beside what is captured."""
        folder, name = os.path.split(location)
        beside = [source for source in self.trees if self._walks[source].root == folder]
        is_captured = any(source.client.layout.allowed.leads_on(name) for source in beside)
        return bool(beside) and not is_captured and "settings" not in name

    def _all_projects(self) -> dict[ClientFolder, set[str]]:
        used = {s: found for s, found in self._projects.items() if self.trees[s].files}
        return {source: set().union(*found.by_folder.values()) for source, found in used.items()}

    def _memory_of(
        self,
        workspace: Workspace,
        projects: dict[ClientFolder, set[str]],
        *,
        with_own_folders: bool = True,
    ) -> list[str]:
        """The outermost paths of these projects' memory, outside the clients' folders."""
        settings = workspace.settings
        added = self._allowed(map(str, settings.memory))
        paths = {own for own in added if with_own_folders or os.path.isfile(own)}
        for source, folders in projects.items():
            wanted = (folder for folder in folders if not is_excluded(folder, settings.exclude))
            here = {f for f in self._allowed(wanted) if os.path.isabs(f) and os.path.isdir(f)}
            memory = source.client.memory.elsewhere(source.root, here)
            paths.update(path for path in memory if not is_excluded(path, settings.exclude))
        covered = {s.root / top for s in self._projects for top in s.client.layout.allowed.tops}
        covered.update(map(Path, workspace.own_folders))
        outermost = []
        for path in sorted(map(Path, paths)):
            if covered.isdisjoint([path, *path.parents]) and not is_credential(str(path)):
                outermost.append(str(path))
                covered.add(path)
        return outermost

    def _allowed(self, paths: Iterable[str]) -> Iterator[str]:
        """Those that the system lets us read. The folders of the others count as unavailable."""
        for path in paths:
            if closed := consent.closed_folder(path):
                self._closed.add(closed)
            else:
                yield path


def walk_memory(paths: Collection[str], own: Collection[str]) -> dict[SourceFolder, Tree]:
    return {source: walk.tree for source, walk in _memory_walks(paths, own).items()}


def _memory_walks(paths: Collection[str], own: Collection[str]) -> dict[SourceFolder, Walk]:
    secrets = {name for client in CLIENTS.values() for name in client.layout.secrets}
    walks = {}
    # Editors write the letter of a Windows drive in either case.
    drives = {path: Path(path).anchor.upper() for path in paths}
    for drive in sorted(set(drives.values())):
        allowed = [Path(p).relative_to(drive).as_posix() for p in paths if drives[p] == drive]
        walk = Walk(drive, allowed, secrets, own, is_memory=lambda path: True)
        walk.run()
        walks[SourceFolder(Path(drive), source_name(MEMORY, to_text(drive)))] = walk
    return walks


def out_of_reach(place: str, settings: Settings) -> str:
    if place in map(shown, consent.guarded_folders()):
        return (
            f"macOS has not let Reprieve read {place}. Your sessions are archived, but not the "
            "memory files and settings of the projects there. Answer its question with Allow, or "
            "allow it in System Settings > Privacy & Security > Files and Folders."
        )
    if place in map(shown, settings.memory):
        return f"{place} is not there. {advice.MISSING_MEMORY}"
    return f"{place} leads to something that is not there. Connect its drive, or remove the link."


def cannot_read(place: str, cause: str) -> str:
    return f"{place} cannot be read: {cause}. Check its permissions and its drive."
