"""Rationing the versions of a file that is rewritten whole again and again.

Between versions its latest state is held beside the archive, in case the file is deleted.
"""

import contextlib
import hashlib
import os
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from reprieve import words
from reprieve.archive import prefix
from reprieve.capture.changes import Change
from reprieve.capture.sources import Key, LiveFile, Source
from reprieve.system import disk
from reprieve.system.paths import from_text, to_text
from reprieve.system.walk import Found, Stamp
from reprieve.workspace import Workspace

INTERVAL = 10 * words.MINUTE


class Throttle:
    def __init__(self, workspace: Workspace) -> None:
        self._topic = workspace.state.held
        self._folder = workspace.folders.state / "held"
        self._index = self._topic.read()

    def stamps(self) -> dict[Key, str]:
        """The files whose held state is not due yet, and the stamp that each had."""
        return {
            (entry["source"], entry["path"]): entry["stamp"]
            for entry in self._index.values()
            if _is_recent(entry["since"])
        }

    def hold(self, change: Change) -> bool:
        """Says whether the change can wait."""
        newest, file = change.newest, change.file
        name = _name(file.key)
        if change.shared or file.found.location == str(self._folder / name):
            return False
        if not newest or newest.number < 2 or not _is_recent(newest.began):
            return False
        try:
            disk.make_folder(self._folder)
            with prefix.open_source(file.found.location) as source:
                disk.replace_file(self._folder / name, disk.chunks(source))
        except OSError:
            return False
        self._index[name] = {
            "source": file.source.name,
            "root": to_text(file.source.root),
            "path": file.found.path,
            "stamp": change.stamp.text,
            "since": newest.began,
        }
        self._topic.write(self._index)
        return True

    def outliving(self, live: Collection[Key]) -> Iterator[LiveFile]:
        """The held copies of files that are gone, each standing in for its file."""
        for name, entry in self._index.items():
            if (entry["source"], entry["path"]) not in live:
                with contextlib.suppress(OSError):
                    copy = str(self._folder / name)
                    found = Found(entry["path"], copy, Stamp.of(os.stat(copy)), "")
                    yield LiveFile(Source(Path(from_text(entry["root"])), entry["source"]), found)

    def release(self, key: Key) -> None:
        if self._index.pop(_name(key), None):
            self._topic.write(self._index)
            (self._folder / _name(key)).unlink(missing_ok=True)


def _name(key: Key) -> str:
    return hashlib.sha256("/".join(key).encode()).hexdigest()[:16]


def _is_recent(moment: float) -> bool:
    return 0 <= time.time() - moment < INTERVAL
