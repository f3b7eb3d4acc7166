"""What has become of one memory file: whole, cut short, deleted, or only away."""

import contextlib
import enum
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.archive import reader
from reprieve.capture.memory_text import LARGEST_READ, Content, is_halved, lost_most
from reprieve.capture.sources import ClientFolder, Key, LiveFile
from reprieve.errors import ReprieveError
from reprieve.system import sharing
from reprieve.system.paths import from_text, is_within, plain, to_text
from reprieve.workspace import Workspace

# Cuts that follow each other within this time add up.
_ONE_CUT = 7 * words.DAY
# What editors and file managers make and remove by themselves.
_SCRATCH = re.compile(r"(?i)[.~#].*|.*(~|\.(bak|lock|swp|tmp)(\.\w+)*)|thumbs\.db|desktop\.ini")


class Fate(enum.StrEnum):
    WHOLE = enum.auto()
    CUT = enum.auto()
    DELETED = enum.auto()
    DISMISSED = enum.auto()
    UNWATCHED = enum.auto()  # It is not archived any more, or it has a new name.


class Watch(NamedTuple):
    """Paths are as `to_text` writes them, and stages go by their names."""

    path: str
    added: str
    """The path in the settings that it is archived for, if any."""
    home: str
    """While this folder is missing, the file is away with it, and not deleted."""
    drive: str
    """The same holds while nothing is mounted here."""
    seen: str
    """The newest stage that has been judged."""
    last: str
    """The stage that a change is measured against, and that a loss goes back to."""
    full: str
    """The last stage before it began to shrink."""
    peak: int
    """Its length then."""
    shrinking_since: float = 0
    stamp: str = ""
    fate: str = Fate.WHOLE
    noticed: float = 0

    @property
    def is_lost(self) -> bool:
        return self.fate in (Fate.CUT, Fate.DELETED)


def judged(workspace: Workspace, watch: Watch | None, file: LiveFile, now: float) -> Watch | None:
    stamp = file.found.stamp.text
    if watch and watch.stamp == stamp and watch.fate in (Fate.WHOLE, Fate.CUT):
        return watch
    history = _History(workspace, file.key)
    if not watch or watch.fate == Fate.DISMISSED or not history.knows(watch):
        place = place_of(workspace, file)
        return place and history.first_watch(place, file)
    watch = history.followed(watch)
    if not history.is_cut(watch, _live_content(file)):
        return watch._replace(stamp=stamp, fate=Fate.WHOLE)
    noticed = watch.noticed if watch.is_lost else now
    return watch._replace(stamp=stamp, last=watch.full, fate=Fate.CUT, noticed=noticed)


def deleted(workspace: Workspace, watch: Watch, key: Key, now: float) -> Watch | None:
    if not (history := _History(workspace, key)).knows(watch):
        return None
    watch = history.followed(watch)
    if history.content(watch.last).is_blank:
        return None
    return watch._replace(fate=Fate.DELETED, noticed=watch.noticed if watch.is_lost else now)


class Place(NamedTuple):
    path: str
    added: str
    home: str


class _History:
    """The stages of one file that were archived on this computer."""

    def __init__(self, workspace: Workspace, key: Key) -> None:
        self._workspace, index = workspace, workspace.ledger_index
        local = workspace.archive.local_machines()
        versions = [version for version in index.versions_of([key]) if version.machine in local]
        versions.sort(key=lambda version: (version.number, version.place))
        self._stages = {stage.name: stage for v in versions for stage in index.stages(v)}

    def knows(self, watch: Watch) -> bool:
        return self._stages.keys() >= {watch.seen, watch.last, watch.full}

    def first_watch(self, place: Place, file: LiveFile) -> Watch | None:
        if not (name := next(reversed(self._stages), "")):
            return None
        drive = to_text(_drive_of(plain(file.found.location)))
        length, stamp = self._stages[name].version.length, file.found.stamp.text
        return Watch(*place, drive, name, name, name, length, stamp=stamp)

    def followed(self, watch: Watch) -> Watch:
        """The watch after the stages that were archived since it last looked."""
        is_old = watch.shrinking_since and abs(time.time() - watch.shrinking_since) > _ONE_CUT
        if is_old and not watch.is_lost:
            watch = watch._replace(full=watch.last, peak=self._length(watch.last))
            watch = watch._replace(shrinking_since=0)
        names = list(self._stages)
        for name in names[names.index(watch.seen) + 1 :]:
            watch = self._after(watch, name)._replace(seen=name)
        return watch

    def is_cut(self, watch: Watch, content: Content) -> bool:
        is_small = is_halved(watch.peak, content.length)
        return is_small or lost_most(self.content(watch.last), content)

    def content(self, name: str) -> Content:
        stage = self._stages[name]
        if stage.version.length <= LARGEST_READ:
            listed = self._workspace.ledger_index.frames(stage.version)
            with contextlib.suppress(ReprieveError):  # Health tells of damage.
                whole = reader.contents(self._workspace.archive, stage.version, listed)
                return Content.of(b"".join(whole))
        return Content(stage.version.length)

    def _after(self, watch: Watch, name: str) -> Watch:
        length = self._length(name)
        if self.is_cut(watch, self.content(name)):
            return watch._replace(last=watch.full)
        if length >= watch.peak:
            return watch._replace(last=name, full=name, peak=length, shrinking_since=0)
        # A correction leaves it full, and so does writing on after a tidy-up.
        least = 0.75 if length > self._length(watch.last) else 0.9
        full = name if length >= least * watch.peak else watch.full
        since = watch.shrinking_since or time.time()
        return watch._replace(last=name, full=full, shrinking_since=since)

    def _length(self, name: str) -> int:
        return self._stages[name].version.length


def place_of(workspace: Workspace, file: LiveFile) -> Place | None:
    """None for a file whose loss would be no news."""
    path = os.path.normpath(os.path.join(file.source.root, from_text(file.found.path)))
    added = min((str(p) for p in workspace.settings.memory if is_within(path, str(p))), default="")
    # By counting, since on macOS the two may spell a folder differently.
    below = Path(path).parts[len(Path(added).parts) if added else -1 :]
    if any(_SCRATCH.fullmatch(part) for part in below if part != ".claude"):
        return None
    if isinstance(file.source, ClientFolder):
        home = str(file.source.root)
    else:  # A project's own files go with it, when it is moved or cleared away.
        home = os.path.dirname(added or path).partition(f"{os.sep}.claude{os.sep}")[0]
        home = home.removesuffix(f"{os.sep}.claude")
    return Place(to_text(path), to_text(added), to_text(home))


def is_away(watch: Watch) -> bool:
    path, drive = Path(from_text(watch.path)), from_text(watch.drive)
    is_cut_off = any(os.path.islink(p) and not os.path.exists(p) for p in path.parents)
    is_mounted = os.path.isdir(drive) and os.path.ismount(drive)
    return is_cut_off or not is_mounted or not os.path.isdir(from_text(watch.home))


def _drive_of(location: str) -> Path:
    return next(filter(os.path.ismount, Path(location).parents), Path(Path(location).anchor))


def _live_content(file: LiveFile) -> Content:
    if file.found.stamp.size <= LARGEST_READ:
        with contextlib.suppress(OSError), sharing.open_to_read(file.found.location) as stream:
            return Content.of(stream.read())
    return Content(file.found.stamp.size)
