"""How each mirror stands, by what its last sync left behind. It touches no mirror."""

import time
from typing import NamedTuple

from reprieve import words
from reprieve.workspace import Workspace
from reprieve.workspace.settings import Mirror
from reprieve.workspace.state import MirrorRecord

STALE = 3 * words.DAY
SAME_DISK = (
    "It is on the same disk as the archive, so if that disk fails, both are lost. "
    "Choose another drive, unless a service such as Dropbox copies this folder elsewhere."
)
_QUIET = 2 * words.MINUTE
_LONGEST_WAIT = words.HOUR
_FETCH_EVERY = 6 * words.HOUR
_LONGEST_BACKOFF = 30 * words.MINUTE


class MirrorStatus(NamedTuple):
    mirror: Mirror
    last: MirrorRecord
    """What its last sync left on record."""
    waiting: int
    """How many entries it has not been sent."""
    waiting_bytes: int
    is_on_same_disk: bool | None = None
    """None until it has been reached with the archive where it is now."""
    is_clean: bool = True
    """False while it may still hold something that was erased here."""
    withholds: bool = False
    """Whether this archive has something that another computer erased, and so does not send."""

    def is_stale(self, now: float) -> bool:
        is_behind = self.waiting or self.last.problem or not self.last.succeeded
        return now - (self.last.succeeded or self.last.added) > STALE and bool(is_behind)

    def is_due(self, now: float, last_change: float) -> bool:
        if self.last.failures:
            pause = min(words.MINUTE * 2 ** min(self.last.failures, 10), _LONGEST_BACKOFF)
            return abs(now - self.last.tried) >= pause
        if self.is_on_same_disk is None or not self.is_clean:
            return True
        age = abs(now - (self.last.succeeded or 0))
        is_quiet = abs(now - last_change) >= _QUIET
        return age > _FETCH_EVERY or bool(self.waiting and (is_quiet or age > _LONGEST_WAIT))

    def text(self, now: float) -> str:
        synced = self.last.succeeded
        done = f"Synced {words.when(synced, now)}" if synced else "Not synced yet"
        amount = words.size(self.waiting_bytes) if self.waiting_bytes else "A little"
        cleaning = "" if self.is_clean else " What you erased is not taken out of it yet."
        cleaning += " What another computer erased is not sent." if self.withholds else ""
        return f"{done}. {amount if self.waiting else 'Nothing'} is waiting.{cleaning}"


def mirror_statuses(workspace: Workspace) -> list[MirrorStatus]:
    found, mirrors = [], workspace.settings.mirrors.values()
    erased = {erasure.id for erasure in workspace.erasures().accepted} if mirrors else set()
    withholds = bool(mirrors and workspace.state.erase.get().withholds)
    for mirror in mirrors:
        last = workspace.state.mirror(mirror.target).get()
        waiting = workspace.entries.beyond(last.reached, workspace.ledger_index.reached())
        same_disk = last.same_disk.get(workspace.archive_name)
        found.append(
            MirrorStatus(mirror, last, *waiting, same_disk, erased <= set(last.cleaned), withholds)
        )
    return found


def due_mirrors(workspace: Workspace) -> list[Mirror]:
    if not workspace.settings.mirrors:
        return []
    workspace.ledger_index.catch_up()
    now, last_change = time.time(), workspace.ledger_index.last_capture()
    return [found.mirror for found in mirror_statuses(workspace) if found.is_due(now, last_change)]
