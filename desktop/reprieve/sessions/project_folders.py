"""Whether a path lies in one of some project folders, on whichever machine it was written."""

import os
import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from reprieve.sessions.moved_projects import home_of
from reprieve.sessions.session import Session
from reprieve.system.paths import plain

Relocation = tuple[str, str | Path]
"""A folder of another machine, and where it is on this one."""

_OF_WINDOWS = re.compile(r"[A-Za-z]:|\\\\")


class ProjectFolders:
    def __init__(
        self,
        folders: Iterable[str | Path],
        moves: Iterable[Relocation] = (),
        *,
        any_case: bool = sys.platform != "linux",
    ) -> None:
        self._any_case = any_case
        own = {self._plain(p) for given in folders for p in (given, os.path.realpath(given))}
        self._spellings = set(own)
        for old, new in {(self._plain(old), self._plain(new)) for old, new in moves}:
            for folder in own:
                if folder.startswith(new):
                    self._spellings.add(old + folder.removeprefix(new))
                elif new.startswith(folder):
                    self._spellings.add(old)

    def holds(self, path: str) -> bool:
        """Whether it is one of the folders, or lies below one."""
        return bool(path) and self._plain(path).startswith(tuple(self._spellings))

    def names(self, path: str) -> bool:
        """Whether it is one of the folders itself."""
        return bool(path) and self._plain(path) in self._spellings

    def _plain(self, path: str | Path) -> str:
        """It ends in a slash, so that `app` is not taken for the start of `apple`."""
        text = unicodedata.normalize("NFC", plain(str(path)))
        if self._any_case or _OF_WINDOWS.match(text):
            text = text.casefold().replace("\\", "/")
        return posixpath.normpath(text).rstrip("/") + "/"


def other_homes(sessions: Iterable[Session]) -> list[Relocation]:
    """A guess at the home folders of other machines: those that hold a client's folder."""
    by_root = {t.version.root: t.version for s in sessions for t in s.transcripts}
    return [(home_of(version).as_posix(), Path.home()) for version in by_root.values()]
