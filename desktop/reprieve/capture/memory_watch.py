"""Noticing that a memory file is deleted, or has lost most of its text.

Only a file that a pass has seen on this computer is watched. So the files of other machines and of
backups, and those that were gone before, raise nothing. Text is read only when a stamp has changed.
"""

import contextlib
import functools
import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from reprieve.capture.memory_fate import Fate, Watch, deleted, is_away, judged, place_of
from reprieve.capture.projects import is_excluded
from reprieve.capture.scan import Scan
from reprieve.capture.sources import Key, LiveFile, is_memory
from reprieve.errors import ReprieveError
from reprieve.system import consent
from reprieve.system.paths import from_text, shown, to_text, unbounded
from reprieve.workspace import Workspace

SETTLING = 3.0
"""The seconds for which the tray lets a loss stand first, since an editor may be saving."""


class MemoryLoss(NamedTuple):
    key: Key
    path: str
    is_deleted: bool
    stage: str
    """The `Stage.name` of its last full version."""
    noticed: float
    """When a pass first saw it, or 0 if none has."""

    def is_settling(self, now: float) -> bool:
        return abs(now - self.noticed) < SETTLING


class MemoryFindings(NamedTuple):
    losses: Sequence[MemoryLoss] = ()
    deleted_paths: Collection[str] = ()
    """The user's own paths, as shown, that are deleted if they are missing, and not just away."""


_Watches = dict[str, Watch]


def look(workspace: Workspace, scan: Scan) -> MemoryFindings:
    """As things are now, whether or not a pass has seen them. It writes nothing."""
    watches = _parsed(workspace.state.memory.get().files)
    with contextlib.suppress(ReprieveError):  # Health tells what is wrong with the archive.
        watches = _reviewed(workspace, scan, watches, now=0)
    return _findings(watches)


def note_pass(workspace: Workspace, scan: Scan) -> None:
    """After a pass over everything."""

    def review(watches: _Watches) -> _Watches:
        known = _reviewed(workspace, scan, watches, time.time())
        new = (file for file in _live(scan) if _name(file.key) not in known)
        return _with_files(workspace, known, new)

    _change(workspace, review)


def note_files(workspace: Workspace, files: Sequence[LiveFile]) -> MemoryFindings:
    """After a pass over only these memory files."""
    return _findings(_change(workspace, lambda watches: _with_files(workspace, watches, files)))


def accept(workspace: Workspace, keys: Iterable[Key], live: Sequence[LiveFile]) -> None:
    """Take these files as they are now to be what the user wants. `live` must be archived."""
    names = set(map(_name, keys))

    def start_anew(watches: _Watches) -> _Watches:
        gone = {n: watches[n]._replace(fate=Fate.DISMISSED) for n in names if n in watches}
        return _with_files(workspace, watches | gone, live)

    _change(workspace, start_anew)


def forget(workspace: Workspace, keys: Iterable[Key]) -> None:
    names = set(map(_name, keys))
    _change(workspace, lambda watches: {n: w for n, w in watches.items() if n not in names})


def _change(workspace: Workspace, how: Callable[[_Watches], _Watches]) -> _Watches:
    """Text is compared outside the transaction, in which another's change to a file wins."""
    slot = workspace.state.memory
    before = _parsed(slot.get().files)
    if (after := how(before)) != before:

        def merged(saved: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
            now = _parsed(saved)
            names = {*after, *now}
            chosen = {n: (after if now.get(n) == before.get(n) else now).get(n) for n in names}
            return {name: list(watch) for name, watch in chosen.items() if watch}

        slot.change(lambda record: record._replace(files=merged(record.files)))
    return after


def _parsed(saved: Mapping[str, Sequence[Any]]) -> _Watches:
    return {name: Watch(*fields) for name, fields in saved.items()}


def _findings(watches: _Watches) -> MemoryFindings:
    losses = [
        MemoryLoss(_key(name), from_text(w.path), w.fate == Fate.DELETED, w.last, w.noticed)
        for name, w in watches.items()
        if w.is_lost
    ]
    gone = {w.added for w in watches.values() if w.fate in (Fate.DELETED, Fate.DISMISSED)}
    gone -= {w.added for w in watches.values() if w.fate == Fate.WHOLE}
    return MemoryFindings(sorted(losses), {shown(from_text(path)) for path in gone if path})


def _reviewed(workspace: Workspace, scan: Scan, watches: _Watches, now: float) -> _Watches:
    @functools.cache
    def present() -> set[tuple[str, ...]]:
        return {_identity(f.found.stamp.text) for f in _live(scan) if place_of(workspace, f)}

    reviewed, own = {}, set(map(to_text, workspace.settings.memory))
    for name, watch in watches.items():
        if file := scan.file(_key(name)):
            found = judged(workspace, watch, file, now)
        elif watch.added and watch.added not in own:
            found = None
        elif consent.closed_folder(from_text(watch.path)):
            found = watch
        elif _exists(from_text(watch.path)):
            found = watch._replace(fate=Fate.UNWATCHED, stamp="")
        elif watch.fate == Fate.UNWATCHED:
            found = None
        elif watch.fate == Fate.DISMISSED:
            found = watch if watch.added and not _exists(from_text(watch.added)) else None
        elif is_away(watch) or is_excluded(from_text(watch.path), workspace.settings.exclude):
            found = watch._replace(fate=Fate.WHOLE, stamp="")
        elif watch.fate == Fate.DELETED:
            found = watch
        elif _identity(watch.stamp) in present():
            found = watch._replace(fate=Fate.UNWATCHED, stamp="")
        else:
            found = deleted(workspace, watch, _key(name), now)
        if found:
            reviewed[name] = found
    return reviewed


def _with_files(workspace: Workspace, watches: _Watches, files: Iterable[LiveFile]) -> _Watches:
    result = dict(watches)
    for file in files:
        if watch := judged(workspace, watches.get(_name(file.key)), file, time.time()):
            result[_name(file.key)] = watch
    return result


def _exists(path: str) -> bool:
    """A file in a folder that cannot be read may well be there."""
    try:
        os.lstat(unbounded(path))
    except OSError as error:
        return not isinstance(error, FileNotFoundError | NotADirectoryError)
    return True


def _identity(stamp: str) -> tuple[str, ...]:
    """What a rename leaves of a stamp."""
    size, modified, _changed, inode = stamp.split() or [""] * 4
    return size, modified, inode


def _live(scan: Scan) -> list[LiveFile]:
    return [file for file in scan.files if is_memory(*file.key)]


def _name(key: Key) -> str:
    return "/".join(key)


def _key(name: str) -> Key:
    source, _, path = name.partition("/")
    return source, path
