"""Finding the files under a folder by allow-list, through links and without looping."""

import contextlib
import operator
import os
import stat
import sys
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from reprieve.errors import explain
from reprieve.system.credentials import MAY_HOLD_KEYS, is_credential
from reprieve.system.disk import TEMPORARY
from reprieve.system.paths import comparable, is_within, plain, real_path, to_text, unbounded

# A folder of notes or skills is often a repository or a project as well.
TOOLS_FOLDERS = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})
# People keep shared notes and sessions beside the client's own files, which are of other kinds.
_DOCUMENTS = (".md", ".jsonl")


class Stamp(NamedTuple):
    """What says when to look at a file again. It proves nothing about the content."""

    size: int
    mtime_ns: int
    ctime_ns: int
    inode: int

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        # On Windows it is when the file was made, but from Python 3.12 not for an open file.
        changed = 0 if sys.platform == "win32" else status.st_ctime_ns
        return cls(status.st_size, status.st_mtime_ns, changed, status.st_ino)

    @property
    def mtime(self) -> float:
        return self.mtime_ns / 1e9

    def changed_within(self, seconds: float) -> bool:
        """A time in the future, as after a jump of the clock, is not recent."""
        now = time.time()
        return any(abs(now - moment / 1e9) < seconds for moment in (self.mtime_ns, self.ctime_ns))

    @property
    def text(self) -> str:
        return f"{self.size} {self.mtime_ns} {self.ctime_ns} {self.inode}"


class Found(NamedTuple):
    path: str
    """Relative to the root, with `/`, as `paths.to_text` writes it."""
    location: str
    """The file itself, past any links."""
    stamp: Stamp
    link: str
    """The path of the last link on the way there, if any."""


@dataclass
class Tree:
    by_path: dict[str, Found] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    """Watching these and all below them covers every file but the singly linked ones."""
    unavailable: list[str] = field(default_factory=list)
    """Links whose target is out of reach. The root itself is the empty path."""
    unreadable: dict[str, str] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    """The reason for each file or folder that lies in an allowed place and was left out."""

    @property
    def files(self) -> Collection[Found]:
        return self.by_path.values()


class _Reached(NamedTuple):
    path: str
    location: str
    link: str = ""
    top: str = ""
    """The folder above the allowed path or the link's target that it lies in."""


class Walk:
    """One walk of the `allowed` paths under `root`, and of what it `admits` below them.

    Each real folder is entered once, by its own name in preference to a link's. No link leads to
    a file in `secrets` under any name, to keys, or into `own` folders. From the rest of the root,
    links bring in only documents. In what `is_memory`, keys and tools' folders are passed over.
    """

    def __init__(
        self,
        root: str,
        allowed: Collection[str],
        secrets: Collection[str],
        own: Collection[str],
        is_memory: Callable[[str], bool],
        admits: Callable[[str], bool] = bool,
    ) -> None:
        self.tree = Tree()
        self.root = os.path.realpath(root)
        self._is_memory, self._admits = is_memory, admits
        self._allowed = {path: os.path.join(self.root, *path.split("/")) for path in allowed}
        self._secrets = set(map(comparable, secrets))
        self._secret_files = set(_identities(root, secrets))
        self._own = [comparable(os.path.realpath(folder)) for folder in own]
        self._by_location: dict[str, _Reached] = {}
        self._by_path: dict[str, _Reached] = {}
        self._links: deque[_Reached] = deque()
        self._skip: Callable[[str], bool] | None = None
        if os.path.islink(root) and not os.path.exists(self.root):
            self.tree.unavailable.append("")

    def run(self, skip: Callable[[str], bool] | None = None) -> Tree:
        """`skip` names files and folders that this walk need not look at."""
        self._skip = skip
        for path, location in self._allowed.items():
            if not (skip and skip(path)):
                self._visit(_Reached(path, location))
        self._follow_links([])
        self._skip = None
        return self.tree

    def path_of(self, location: str) -> str:
        """The path of something in a folder that was entered. Empty for anything else."""
        folder, name = os.path.split(location)
        if entered := self._by_location.get(folder):
            return f"{entered.path}/{name}"
        return next((path for path, known in self._allowed.items() if known == location), "")

    def revisit(self, path: str) -> list[Found]:
        """Look at one file, or one new folder, as the walk would. Returns the files found."""
        found: list[Found] = []
        self.tree.by_path.pop(to_text(path), None)
        parent, _, name = path.rpartition("/")
        if path in self._allowed:
            found += self._visit(_Reached(path, self._allowed[path]))
        elif folder := self._by_path.get(parent):
            entry = _Reached(
                path, unbounded(os.path.join(folder.location, name)), folder.link, folder.top
            )
            if not self._leaves_out(entry, name, self._is_notes(folder)):
                found += self._visit(entry)
        return self._follow_links(found)

    def _visit(self, entry: _Reached) -> list[Found]:
        if comparable(os.path.basename(entry.location)) in self._secrets:
            self.tree.passed_over[to_text(entry.path)] = MAY_HOLD_KEYS
            return []
        if plain(real_path(entry.location)) == plain(entry.location):
            return self._descend(entry)
        self._links.append(entry)
        return []

    def _follow_links(self, found: list[Found]) -> list[Found]:
        while self._links:
            link = self._links.popleft()
            path, target = to_text(link.path), os.path.realpath(link.location)
            if not os.path.exists(target):
                if os.path.lexists(link.location) and path not in self.tree.unavailable:
                    self.tree.unavailable.append(path)
            elif refusal := self._refusal(link.location, target):
                self.tree.passed_over[path] = refusal
            else:
                found += self._descend(_Reached(link.path, target, path))
        return found

    def _refusal(self, link: str, target: str) -> str:
        if is_within(link, target) or is_within(self.root, target):
            return "It is a link to a folder above itself."
        if is_credential(target) or comparable(os.path.basename(target)) in self._secrets:
            return MAY_HOLD_KEYS
        if any(is_within(target, folder) for folder in self._own):
            return "It is a link into Reprieve's own folders."
        return ""

    def _may_take(self, entry: _Reached, status: os.stat_result) -> bool:
        if (status.st_dev, status.st_ino) in self._secret_files:
            return False
        if not entry.link or entry.link in self._allowed:
            return True
        is_a_clients_folder = self.root != os.path.dirname(self.root)
        if not (is_a_clients_folder and is_within(entry.location, self.root)):
            return True
        return entry.location.endswith(_DOCUMENTS) or any(
            is_within(entry.location, allowed) for allowed in self._allowed.values()
        )

    def _descend(self, top: _Reached) -> list[Found]:
        found, pending = [], [top]
        while pending:
            entry = pending.pop()
            path = to_text(entry.path)
            try:
                status = os.stat(entry.location)
                if stat.S_ISDIR(status.st_mode):
                    pending += self._enter(entry, is_top=entry is top)
                elif not stat.S_ISREG(status.st_mode):
                    self.tree.passed_over[path] = "It is a device, a pipe or a socket."
                elif self._may_take(entry, status):
                    file = Found(path, entry.location, Stamp.of(status), entry.link)
                    self.tree.by_path[path] = file
                    found.append(file)
                else:
                    self.tree.passed_over[path] = MAY_HOLD_KEYS
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self.tree.unreadable[path] = explain(error)
        return found

    def _enter(self, folder: _Reached, *, is_top: bool) -> list[_Reached]:
        if folder.location in self._by_location or comparable(folder.location) in self._own:
            return []
        above = os.path.dirname(folder.location)
        if is_top and above not in self._by_location:
            self.tree.folders.append(folder.location)
        if not folder.top:
            folder = folder._replace(top=above)
        self._by_location[folder.location] = self._by_path[folder.path] = folder
        children, is_notes, skip = [], self._is_notes(folder), self._skip
        for child in sorted(os.scandir(folder.location), key=operator.attrgetter("name")):
            path = f"{folder.path}/{child.name}"
            if skip and skip(path):
                continue
            entry = _Reached(path, unbounded(child.path), folder.link, folder.top)
            if self._leaves_out(entry, child.name, is_notes):
                continue
            if _is_link(child):
                self._links.append(entry)
            else:
                children.append(entry)
        return children

    def _is_notes(self, folder: _Reached) -> bool:
        return "/" in folder.link or self._is_memory(folder.path)

    def _leaves_out(self, entry: _Reached, name: str, is_notes: bool) -> bool:
        path = entry.path
        if name.startswith(TEMPORARY) or not self._admits(path):
            return True
        is_secret = comparable(name) in self._secrets
        if is_secret or (is_notes and is_credential(entry.location, entry.top)):
            self.tree.passed_over[to_text(path)] = MAY_HOLD_KEYS
        elif is_notes and name in TOOLS_FOLDERS:
            self.tree.passed_over[to_text(path)] = "It is a programming tool's own folder."
        else:
            return False
        return True


def _identities(root: str, names: Collection[str]) -> Iterator[tuple[int, int]]:
    """Of the files with these names in and beside the root, which may be links themselves."""
    for folder in (root, os.path.dirname(root)):
        for name in names:
            with contextlib.suppress(OSError):
                status = os.stat(os.path.join(folder, name))
                if status.st_ino:  # Some file systems give every file the number 0.
                    yield status.st_dev, status.st_ino


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":
        tag = entry.stat(follow_symlinks=False).st_reparse_tag
        return tag in (stat.IO_REPARSE_TAG_SYMLINK, stat.IO_REPARSE_TAG_MOUNT_POINT)
    return entry.is_symlink()
