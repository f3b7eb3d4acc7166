"""The files and folders of their own that a user has archived as memory."""

import os
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions.configure import changed_list, set_value
from reprieve.actions.erase.allow import allow_memory
from reprieve.capture.run import capture
from reprieve.capture.scan import Scan, walk_memory
from reprieve.errors import ReprieveError
from reprieve.system.credentials import is_credential
from reprieve.system.paths import full_path, is_within, shown
from reprieve.workspace import Workspace

HUGE = 200 * 10**6
MANY = 5000


class Extent(NamedTuple):
    files: int
    length: int

    @property
    def is_huge(self) -> bool:
        return self.length > HUGE or self.files > MANY

    def __str__(self) -> str:
        return f"{words.count(self.files, 'file')} ({words.size(self.length)})"


def measure_memory(workspace: Workspace, given: str) -> Extent:
    """What adding a path would archive. Raises if it cannot be added."""
    path = full_path(given)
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


def add_memory(workspace: Workspace, given: str, *, at_once: bool = False) -> list[str]:
    """Archive a path from the next pass on, or at once. Returns the problems."""
    _set_own(workspace, Path(full_path(given)), True)
    allow_memory(workspace, os.path.realpath(full_path(given)))
    return capture(workspace, Scan(workspace)).problems if at_once else []


def remove_memory(workspace: Workspace, given: str) -> None:
    """Stop archiving a path. What is archived of it stays."""
    path = Path(full_path(given))
    if path not in workspace.settings.memory:
        raise ReprieveError(f"{shown(path)} is not among the paths that you added.")
    _set_own(workspace, path, False)


def _set_own(workspace: Workspace, path: Path, wanted: bool) -> None:
    paths = changed_list(workspace, workspace.settings.memory, path, wanted)
    set_value(workspace, "memory", paths)
    workspace.settings = workspace.settings._replace(memory=list(map(Path, paths)))
