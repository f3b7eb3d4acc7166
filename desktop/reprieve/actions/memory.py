"""Memory files: which there are, what they held when, and putting an earlier state back."""

import difflib
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.archive import reader
from reprieve.archive.versions import Version
from reprieve.capture.run import capture_now
from reprieve.capture.sources import (
    MEMORY,
    ClientFolder,
    Key,
    LiveFile,
    Scan,
    Source,
    client_of,
    is_imported,
    walk_memory,
)
from reprieve.catalog.ledger_index import Stage
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk
from reprieve.system.paths import from_text, inside, is_within, shown
from reprieve.system.walk import is_credential
from reprieve.workspace import Workspace, activity, settings

HUGE = 200 * 10**6
MANY = 5000
LARGEST_SHOWN = 2 * 10**6
_MOST_COMPARED = 20_000


class MemoryFile(NamedTuple):
    path: str
    """In full, as on the machine that has it."""
    stages: Sequence[Stage]
    """Oldest first. The user knows them as versions, counted from 1."""
    live: LiveFile | None
    is_dropped: bool
    """It is still there, but no longer archived."""

    @property
    def key(self) -> Key:
        return self.stages[-1].version.source, self.stages[-1].version.path

    @property
    def absence(self) -> str:
        if is_imported(self.key[0]):
            return "imported"
        return "" if self.live else "no longer archived" if self.is_dropped else "deleted"

    def stage(self, number: int) -> Stage:
        if not 1 <= number <= len(self.stages):
            have = words.count(len(self.stages), "version")
            raise ReprieveError(f"{shown(self.path)} has {have}, and no version {number}.")
        return self.stages[number - 1]

    def number_at(self, moment: float) -> int | None:
        """None if nothing archived of it is that old."""
        numbers = (n for n, stage in enumerate(self.stages, 1) if stage.written <= moment)
        return max(numbers, default=None)


class Extent(NamedTuple):
    files: int
    length: int

    @property
    def is_huge(self) -> bool:
        return self.length > HUGE or self.files > MANY

    def __str__(self) -> str:
        return f"{words.count(self.files, 'file')} ({words.size(self.length)})"


def is_memory(source: str, path: str) -> bool:
    client = client_of(source)
    return client.memory.holds(path) if client else source.startswith(f"{MEMORY}-")


def files(workspace: Workspace) -> list[MemoryFile]:
    """Those that are archived, by path."""
    stages: dict[Key, list[Stage]] = defaultdict(list)
    for version in _versions(workspace):
        stages[version.source, version.path] += workspace.ledger_index.stages(version)
    live = {file.key: file for file in Scan(workspace).files}
    paths = {key: _path(found[0].version) for key, found in stages.items() if found}
    found = [
        MemoryFile(path, stages[key], live.get(key), key not in live and os.path.lexists(path))
        for key, path in paths.items()
    ]
    return sorted(found, key=lambda file: os.path.split(file.path.casefold()))


def find(workspace: Workspace, given: str) -> MemoryFile:
    """By its path, or by enough of the end of that to tell it from the others."""
    known, path = files(workspace), os.path.abspath(os.path.expanduser(given))
    exact = [f for f in known if f.path == path or (f.live and f.live.found.location == path)]
    match exact[:1] or [file for file in known if file.path.endswith(os.sep + given)]:
        case [file]:
            return file
        case []:
            advice = "is no archived memory file. “reprieve memory list” shows them all."
        case several:
            advice = f"fits {len(several)} memory files. Give more of the path."
    raise ReprieveError(f"“{words.one_line(given)}” {advice}")


def recogniser(workspace: Workspace, project: str) -> Callable[[str], bool]:
    """Tells whether a path that a session read is that of a memory file, now or in the past."""
    live = [file for file in Scan(workspace).files if is_memory(*file.key)]
    paths = {_path(version) for version in _versions(workspace)}
    paths |= {os.path.join(file.source.root, from_text(file.found.path)) for file in live}
    paths = {os.path.normpath(path) for path in paths} | {file.found.location for file in live}
    return functools.cache(lambda path: os.path.normpath(os.path.join(project, path)) in paths)


def _versions(workspace: Workspace) -> list[Version]:
    if not workspace.has_archive():
        return []
    workspace.ledger_index.catch_up()
    versions = (v for v in workspace.ledger_index.versions() if is_memory(v.source, v.path))
    local = workspace.archive.local_machines()  # Last, since only they tell what is here now.
    return sorted(versions, key=lambda v: (v.machine in local, v.number, v.arrival))


def _path(version: Version) -> str:
    return os.path.normpath(os.path.join(from_text(version.root), from_text(version.path)))


def measure(workspace: Workspace, given: str) -> Extent:
    """What adding it would archive. Raises if it cannot be added."""
    path = os.path.abspath(os.path.expanduser(given))
    real = os.path.realpath(path)
    if not os.path.exists(path):
        raise ReprieveError(f"There is no {shown(path)}. Choose a file or folder that exists.")
    if is_within(os.path.realpath(Path.home()), real):
        raise ReprieveError(f"{shown(path)} holds all your files and keys. Choose a folder in it.")
    if any(is_within(real, os.path.realpath(own)) for own in workspace.own_folders):
        raise ReprieveError(f"{shown(path)} is among Reprieve's own files. Choose another.")
    if any(is_within(os.path.realpath(s.root), real) for s in Scan(workspace).trees):
        raise ReprieveError(f"{shown(path)} holds a client's own folder. Choose a part of it.")
    trees = walk_memory([path], workspace.own_folders).values()
    sizes = [file.stamp.size for tree in trees for file in tree.files]
    if is_credential(path) or is_credential(real) or (os.path.isfile(path) and not sizes):
        raise ReprieveError(f"{shown(path)} may hold keys or tokens, which are never archived.")
    return Extent(len(sizes), sum(sizes))


def add(workspace: Workspace, given: str) -> None:
    """The next pass archives it."""
    path = Path(os.path.abspath(os.path.expanduser(given)))
    _set_own(workspace, [*(own for own in workspace.settings.memory if own != path), path])


def remove(workspace: Workspace, given: str) -> None:
    """What is archived of it stays."""
    path = Path(os.path.abspath(os.path.expanduser(given)))
    if path not in workspace.settings.memory:
        raise ReprieveError(f"{shown(path)} is not among the paths that you added.")
    _set_own(workspace, [own for own in workspace.settings.memory if own != path])


def _set_own(workspace: Workspace, paths: list[Path]) -> None:
    if workspace.settings.problems:  # A list that was passed over must not be overwritten.
        raise ReprieveError(workspace.settings.problems[0])
    settings.change(workspace.folders.settings, "memory", list(map(str, paths)))
    workspace.settings = workspace.settings._replace(memory=paths)


def content(workspace: Workspace, stage: Stage) -> Iterator[bytes]:
    listed = workspace.ledger_index.frames(stage.version)
    return reader.contents(workspace.archive, stage.version, listed)


def text(workspace: Workspace, stage: Stage) -> str:
    if stage.version.length > LARGEST_SHOWN:
        raise ReprieveError("Files over 2 MB are not shown or compared. They can be restored.")
    if b"\0" in (whole := b"".join(content(workspace, stage))):
        raise ReprieveError("This file is not UTF-8 text, so it is not shown. It can be restored.")
    return whole.decode("utf-8-sig", "replace")


def diff(workspace: Workspace, file: MemoryFile, old: int, new: int) -> list[str]:
    before, after = (text(workspace, file.stage(number)).splitlines() for number in (old, new))
    if max(len(before), len(after)) > _MOST_COMPARED:
        raise ReprieveError(f"Files of over {_MOST_COMPARED:,} lines are not compared.")
    return list(
        difflib.unified_diff(before, after, f"version {old}", f"version {new}", lineterm="")
    )


def capture_or_fail(workspace: Workspace, live: Sequence[LiveFile]) -> None:
    captured = capture_now(workspace, live)
    unsettled = [f"{file.shown} keeps changing. Try again." for file in captured.unsettled]
    for problem in captured.problems + unsettled:
        raise ReprieveError(f"Nothing was changed, since archiving failed. {problem}")


def restore(workspace: Workspace, file: MemoryFile, number: int) -> Path:
    """What the file holds now is archived first, and so is the result. Returns where it is."""
    version = (stage := file.stage(number)).version
    source = Source(Path(from_text(version.root)), version.source)
    is_own = version.machine == workspace.archive.own_machine() and not is_imported(version.source)
    if not is_own and not file.live:
        # What a mirror or a backup says may not choose where on this machine a file is written.
        if not (client := client_of(version.source)):
            raise ReprieveError(
                f"{shown(file.path)} came from another machine or a backup. "
                "Name a place for it with “reprieve memory restore --to”."
            )
        source = ClientFolder.of(client, client.layout.roots()[-1])
    target, key = inside(source.root, version.path), (source.name, version.path)
    live = [found for found in Scan(workspace).files if found.key == key]
    if os.path.lexists(target) and not live:
        raise ReprieveError(
            f"{shown(target)} is not archived any more, so what it holds now would be lost. "
            "Add it again, or move it away, then restore."
        )
    capture_or_fail(workspace, live)
    try:
        disk.make_folder(target.parent)
        disk.replace_file(target, content(workspace, stage))
    except OSError as error:
        raise ReprieveError(f"{shown(target)} could not be written: {explain(error)}.") from error
    capture_now(workspace, [found for found in Scan(workspace).files if found.key == key])
    activity.note(workspace, f"Put version {number} of {shown(target)} back.")
    return target
