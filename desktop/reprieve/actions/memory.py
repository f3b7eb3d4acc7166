"""Memory files: which there are, what they held when, and putting an earlier state back."""

import difflib
import functools
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import advice, words
from reprieve.archive import reader
from reprieve.archive.versions import Version, in_order
from reprieve.capture import memory_watch
from reprieve.capture.run import capture_now
from reprieve.capture.scan import Scan
from reprieve.capture.sources import (
    ClientFolder,
    Key,
    LiveFile,
    SourceFolder,
    client_of,
    is_imported,
    is_memory,
)
from reprieve.catalog.ledger_index import Stage
from reprieve.errors import ReprieveError, explain
from reprieve.sessions.computers import computer_names
from reprieve.sessions.moved_projects import full_path_of
from reprieve.system import disk
from reprieve.system.paths import ends_with, from_text, full_path, inside, shown
from reprieve.workspace import Workspace, activity

LARGEST_SHOWN = 2 * 10**6
MOST_COMPARED = 20_000


class MemoryFile(NamedTuple):
    path: str
    """Its full path on the machine that has it."""
    stages: Sequence[Stage]
    """Oldest first. The user knows them as versions, counted from 1."""
    live: LiveFile | None
    is_dropped: bool
    """It is still there, but no longer archived."""
    computer: str = ""
    """The name of the computer that has it, if it was never archived on this one."""

    @property
    def key(self) -> Key:
        return self.stages[-1].version.source, self.stages[-1].version.path

    @property
    def is_imported(self) -> bool:
        return is_imported(self.stages[-1].version.source)

    @property
    def absence(self) -> str:
        """Why it has no live file, if it has none."""
        if self.is_imported:
            return "imported"
        if self.live:
            return ""
        if self.computer:
            return f"from {self.computer}"
        return "no longer archived" if self.is_dropped else "deleted"

    @property
    def is_deleted(self) -> bool:
        return not (self.live or self.is_imported or self.computer or self.is_dropped)

    @property
    def current(self) -> int | None:
        """The version that the live file holds. None if it has changed since its last one."""
        last, stamp = self.stages[-1], self.live and self.live.found.stamp
        is_same = stamp and stamp.size == last.version.length and stamp.mtime < last.written + 1
        return len(self.stages) if is_same else None

    def stage(self, number: int) -> Stage:
        if not 1 <= number <= len(self.stages):
            have = words.count(len(self.stages), "version")
            raise ReprieveError(f"{shown(self.path)} has {have}, and no version {number}.")
        return self.stages[number - 1]

    def number_of(self, stage: str) -> int | None:
        """The version with that `Stage.name`."""
        return next((n for n, each in enumerate(self.stages, 1) if each.name == stage), None)

    def number_at(self, moment: float | None) -> int | None:
        """The version that it had then, or has now. None if nothing archived is that old."""
        if moment is None:
            return len(self.stages)
        numbers = (n for n, stage in enumerate(self.stages, 1) if stage.written <= moment)
        return max(numbers, default=None)


class Reversal(NamedTuple):
    """A file, and the version that it would go back to."""

    file: MemoryFile
    number: int


class _Destination(NamedTuple):
    key: Key
    path: Path


def memory_files(workspace: Workspace) -> list[MemoryFile]:
    """The memory files that are archived, in the order of their paths."""
    stages: dict[Key, list[Stage]] = defaultdict(list)
    for version in _versions(workspace):
        stages[version.source, version.path] += workspace.ledger_index.stages(version)
    live = {file.key: file for file in Scan(workspace).files}
    names, local, found = computer_names(workspace), workspace.archive.local_machines(), []
    for key, history in stages.items():
        if history:
            path, machine = memory_path(history[0].version), history[-1].version.machine
            is_dropped = key not in live and os.path.lexists(path)
            computer = "" if machine in local else names.get(machine, "another computer")
            found.append(MemoryFile(path, history, live.get(key), is_dropped, computer))
    return sorted(found, key=lambda file: os.path.split(file.path.casefold()))


def stages_of(workspace: Workspace, key: Key) -> list[Stage]:
    """The same as `MemoryFile.stages`, without a look at the other files."""
    versions = _in_order(workspace, workspace.ledger_index.versions_of([key]))
    return [stage for version in versions for stage in workspace.ledger_index.stages(version)]


def memory_file(workspace: Workspace, key: Key) -> MemoryFile | None:
    return next((file for file in memory_files(workspace) if file.key == key), None)


def find_memory(workspace: Workspace, given: str) -> MemoryFile:
    """The memory file with this path, or with enough of its end to tell it from the others."""
    known, path = memory_files(workspace), full_path(given)
    exact = [
        f for f in known if f.path in (path, given) or (f.live and f.live.found.location == path)
    ]
    match exact[:1] or [file for file in known if ends_with(file.path, given)]:
        case [file]:
            return file
        case []:
            why = f"is no archived memory file. {advice.LIST_MEMORY}"
        case several:
            why = f"fits {len(several)} memory files. Give more of the path."
    raise ReprieveError(f"“{words.one_line(given)}” {why}")


def recogniser(workspace: Workspace, project: str) -> Callable[[str], bool]:
    """Tells whether a path that a session read is that of a memory file, now or in the past."""
    live = live_memory(workspace)
    paths = {memory_path(version) for version in _versions(workspace)}
    paths |= {os.path.join(file.source.root, from_text(file.found.path)) for file in live}
    paths = {os.path.normpath(path) for path in paths} | {file.found.location for file in live}
    return functools.cache(lambda path: os.path.normpath(os.path.join(project, path)) in paths)


def _versions(workspace: Workspace) -> list[Version]:
    if not workspace.has_archive():
        return []
    workspace.ledger_index.catch_up()
    every = workspace.ledger_index.versions()
    return _in_order(workspace, [v for v in every if is_memory(v.source, v.path)])


def _in_order(workspace: Workspace, versions: Sequence[Version]) -> list[Version]:
    local = workspace.archive.local_machines()  # Last, since only they tell what is here now.
    return sorted(in_order(versions), key=lambda version: version.machine in local)


def memory_path(version: Version) -> str:
    """With this system's separators, whichever wrote it."""
    return os.path.normpath(full_path_of(version).as_posix())


def content(workspace: Workspace, stage: Stage) -> Iterator[bytes]:
    listed = workspace.ledger_index.frames(stage.version)
    return reader.contents(workspace.archive, stage.version, listed)


def memory_text(workspace: Workspace, stage: Stage) -> str:
    if stage.version.length > LARGEST_SHOWN:
        raise ReprieveError("Files over 2 MB are not shown or compared. They can be restored.")
    if b"\0" in (whole := b"".join(content(workspace, stage))):
        raise ReprieveError("This file is not UTF-8 text, so it is not shown. It can be restored.")
    return whole.decode("utf-8-sig", "replace")


def diff_memory(workspace: Workspace, file: MemoryFile, old: int, new: int) -> list[str]:
    before, after = (
        memory_text(workspace, file.stage(number)).splitlines() for number in (old, new)
    )
    if max(len(before), len(after)) > MOST_COMPARED:
        raise ReprieveError(f"Files of over {MOST_COMPARED:,} lines are not compared.")
    return list(
        difflib.unified_diff(before, after, f"version {old}", f"version {new}", lineterm="")
    )


def diff_memory_now(
    workspace: Workspace, given: str, old: int | None, new: int | None
) -> list[str]:
    """Compare two versions, by default the last two, of which the last is what it holds now."""
    if live := find_memory(workspace, given).live:
        capture_now(workspace, [live])
    file = find_memory(workspace, given)
    if (last := len(file.stages)) == 1:
        raise ReprieveError(f"{shown(file.path)} has only one version so far.")
    return diff_memory(workspace, file, old or last - 1, new or last)


def copy_memory(workspace: Workspace, file: MemoryFile, number: int, to: str) -> None:
    """Write a version to a new file."""
    if os.path.lexists(to):
        raise ReprieveError(f"{shown(to)} already exists. Choose another name.")
    disk.create_file(Path(to).absolute(), content(workspace, file.stage(number)))


def live_memory(workspace: Workspace) -> list[LiveFile]:
    return [file for file in Scan(workspace).files if is_memory(*file.key)]


def capture_or_fail(workspace: Workspace, live: Sequence[LiveFile]) -> None:
    captured = capture_now(workspace, live)
    unsettled = [f"{file.shown} keeps changing. Try again." for file in captured.unsettled]
    for problem in captured.problems + unsettled:
        raise ReprieveError(f"Nothing was changed, since archiving failed. {problem}")


def usual_place(workspace: Workspace, file: MemoryFile, number: int) -> Path:
    return _destination(workspace, file, number).path


def restore_several(
    workspace: Workspace, reversals: Sequence[Reversal], place: Path | None = None
) -> list[str]:
    """Returns a problem for each file that could not be put back, which stops no other.

    One file can be given another `place` than its usual one.
    """
    before, problems, keys = Scan(workspace), [], []
    for file, number in reversals:
        try:
            to = _at(before, place) if place else _destination(workspace, file, number)
            _put_back(workspace, before, Reversal(file, number), to)
            keys.append(to.key)
        except ReprieveError as error:
            problems.append(str(error))
    after = Scan(workspace)
    if place and keys:  # A file in a new place has no key until it is there.
        keys = [_at(after, place).key]
    live = list(filter(None, map(after.file, keys)))
    capture_now(workspace, live)
    memory_watch.accept(workspace, keys, live)
    return problems


def _at(scan: Scan, place: Path) -> _Destination:
    real = os.path.realpath(place)
    keys = (file.key for file in scan.files if os.path.realpath(file.found.location) == real)
    return _Destination(next(keys, ("", "")), place)


def _put_back(workspace: Workspace, scan: Scan, reversal: Reversal, to: _Destination) -> None:
    (file, number), (key, target) = reversal, to
    live = scan.file(key)
    if os.path.lexists(target) and not live:
        raise ReprieveError(
            f"{shown(target)} is not archived any more, so what it holds now would be lost. "
            "Add it again, or move it away, then restore."
        )
    capture_or_fail(workspace, [live] if live else [])
    try:
        disk.provide_file(target, content(workspace, file.stage(number)))
    except OSError as error:
        raise ReprieveError(f"{shown(target)} could not be written: {explain(error)}.") from error
    activity.note(workspace, f"Put version {number} of {shown(target)} back.")


def _destination(workspace: Workspace, file: MemoryFile, number: int) -> _Destination:
    version = file.stage(number).version
    source = SourceFolder(Path(from_text(version.root)), version.source)
    is_own = version.machine == workspace.archive.own_machine() and not is_imported(version.source)
    if not is_own and not file.live:
        # What a mirror or a backup says may not choose where on this machine a file is written.
        if not (client := client_of(version.source)) or client.export:
            raise ReprieveError(
                f"{shown(file.path)} came from another computer or a backup. "
                f"{advice.RESTORE_MEMORY_TO}"
            )
        source = ClientFolder.of(client, client.layout.roots()[-1])
    return _Destination((source.name, version.path), inside(source.root, version.path))
