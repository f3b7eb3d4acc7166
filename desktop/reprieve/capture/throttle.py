"""Rationing the versions of a file that is rewritten whole again and again.

Between versions its latest state is held in `state/held/`. A held state is dropped only for one
that has all of its text. Otherwise it is archived first.
"""

import contextlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from reprieve import words
from reprieve.archive.versions import Version
from reprieve.capture.changes import Change
from reprieve.capture.guard import Guard, key_tag
from reprieve.capture.sources import Key, LiveFile, SourceFolder
from reprieve.system import disk, sharing
from reprieve.system.paths import from_text
from reprieve.system.walk import Found, Stamp
from reprieve.workspace import Workspace

INTERVAL = 10 * words.MINUTE

# The name says all that is needed, so no index can be lost. The first release wrote only the tag.
_NAME = re.compile(r"(?P<tag>[0-9a-f]{16})( (?P<size>\d+)( -?\d+){3})?")
# Clients stamp each rewrite with the time, as a JSON value, and move brackets and commas about.
_TIME = re.compile(rb'": ?(?:"\d{4}-\d\d-\d\dT[\d:.]+Z"|1\d{12}\b)')
_TEXT = re.compile(rb'[^\s"{}\[\],][^\r\n"{}\[\],]*')
_CHUNK = 2**20


class Throttle:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._folder = workspace, workspace.folders.state / "held"
        self._names: dict[str, list[str]] = defaultdict(list)
        self._superseded: dict[Key, Stamp] = {}
        with contextlib.suppress(OSError):
            for found in filter(None, map(_NAME.fullmatch, os.listdir(self._folder))):
                self._names[found["tag"]].append(found.string)

    def is_holding(self, file: LiveFile) -> bool:
        """Whether the file's present state is held."""
        return _name(file.key, file.found.stamp) in self._held(file.key) if self._names else False

    def among(self, keys: Iterable[Key]) -> set[Key]:
        """The keys that have a held state."""
        return set(filter(self._held, keys)) if self._names else set()

    def hold(self, change: Change) -> bool:
        """Keep a copy of the file instead of archiving it, if it can wait. Says whether it did."""
        if change.shared or not is_rationed(change.newest):
            return False
        guard = Guard(self._workspace.erasures())
        name = _name(change.file.key, change.stamp)
        if name in self._held(change.file.key):
            return True
        try:
            disk.make_folder(self._folder)
            disk.replace_file(self._folder / name, _content(guard, change))
            os.utime(self._folder / name, ns=(change.stamp.mtime_ns, change.stamp.mtime_ns))
        except OSError:
            return False
        if not self._workspace.archive.is_steady():  # What it holds may just have been erased.
            disk.remove_quietly(self._folder / name)
            return False
        self.release(change)
        return True

    def held(self) -> list[LiveFile]:
        """Every held state of a file that is archived."""
        versions = self._workspace.ledger_index.versions() if self._names else []
        return self.endangered([], self.among({(v.source, v.path) for v in versions}))

    def drop_strays(self) -> None:
        """Drop the held states of files that the archive no longer has."""
        known = {Path(file.found.location).name for file in self.held()}
        for name in (name for names in self._names.values() for name in names):
            if name not in known:
                (self._folder / name).unlink(missing_ok=True)

    def endangered(self, files: Iterable[LiveFile], gone: Iterable[Key]) -> list[LiveFile]:
        """The held states that have text which their files no longer have."""
        at_risk = [copy for key in gone for copy in self._copies(key)]
        for file in files if self._names else ():
            if copies := self._copies(file.key):
                if stamp := _stamp_if_superseding(file, copies):
                    self._superseded[file.key] = stamp
                else:
                    at_risk += copies
        return at_risk

    def release(self, change: Change) -> None:
        """Drop the held states that this change, now archived or held itself, makes needless."""
        key, path = change.file.key, Path(change.file.found.location)
        if path.parent == self._folder:
            self._drop(key, path.name)
        elif self._superseded.get(key) == change.stamp:
            for name in list(self._held(key)):
                self._drop(key, name)

    def _drop(self, key: Key, name: str) -> None:
        self._held(key).remove(name)
        disk.remove_quietly(self._folder / name)  # If it stays, it is archived, which is harmless.

    def _held(self, key: Key) -> list[str]:
        return self._names.get(key_tag(key), [])

    def _copies(self, key: Key) -> list[LiveFile]:
        """The held states of a file, each as a stand-in for it. Damaged ones are dropped."""
        copies = []
        for name in list(self._held(key)):
            newest, found = self._workspace.ledger_index.newest(*key), _NAME.fullmatch(name)
            with contextlib.suppress(OSError):
                stamp = Stamp.of(os.stat(location := str(self._folder / name)))
                if found and found["size"] not in (None, str(stamp.size)):
                    self._drop(key, name)
                elif newest:
                    source = SourceFolder(Path(from_text(newest.root)), newest.source)
                    copies.append(LiveFile(source, Found(newest.path, location, stamp, "")))
        return copies


def is_rationed(newest: Version | None) -> bool:
    """Whether it is too soon for another version after this one."""
    return newest is not None and newest.number > 1 and 0 <= time.time() - newest.began < INTERVAL


def _content(guard: Guard, change: Change) -> Iterator[bytes]:
    with guard.open(change.file.key, change.file.found.location) as source:
        yield from disk.chunks(source)
        if Stamp.of(os.fstat(source.fileno())) != change.stamp:
            raise OSError("It changed while it was copied")


def _stamp_if_superseding(file: LiveFile, copies: Iterable[LiveFile]) -> Stamp | None:
    """The live file's stamp, if it is no smaller than any copy and has all their text in order."""
    with contextlib.suppress(OSError), sharing.open_to_read(file.found.location) as live:
        stamp = Stamp.of(os.fstat(live.fileno()))
        for copy in copies:
            if copy.found.stamp.size > stamp.size:
                return None
            with sharing.open_to_read(copy.found.location) as held:
                rest = _texts(live)
                if not all(text in rest for text in _texts(held)):
                    return None
        return stamp
    return None


def _texts(stream: BinaryIO) -> Iterator[bytes]:
    stream.seek(0)
    while chunk := stream.read(_CHUNK) + stream.readline(16 * _CHUNK):
        yield from _TEXT.findall(_TIME.sub(b'"', chunk))


def _name(key: Key, stamp: Stamp) -> str:
    return f"{key_tag(key)} {stamp.text}"
