"""How each mirror stands, by what its last sync left behind. It touches no mirror."""

import time
from typing import NamedTuple

from reprieve import words
from reprieve.workspace import Workspace
from reprieve.workspace.settings import Mirror

STALE = 3 * words.DAY
_QUIET = 2 * words.MINUTE
_LONGEST_WAIT = words.HOUR
_FETCH_EVERY = 6 * words.HOUR
_LONGEST_BACKOFF = 30 * words.MINUTE


class MirrorStatus(NamedTuple):
    mirror: Mirror
    succeeded: float | None
    since: float
    """When it last succeeded, or else was added."""
    tried: float
    failures: int
    problem: str
    warning: str
    waiting: int
    waiting_bytes: int
    is_ahead: bool

    def is_stale(self, now: float) -> bool:
        return now - self.since > STALE and bool(self.waiting or self.problem or not self.succeeded)

    def is_due(self, now: float, last_change: float) -> bool:
        if self.failures:
            pause = min(words.MINUTE * 2 ** min(self.failures, 10), _LONGEST_BACKOFF)
            return abs(now - self.tried) >= pause
        age = abs(now - (self.succeeded or 0))
        is_quiet = abs(now - last_change) >= _QUIET
        return age > _FETCH_EVERY or bool(self.waiting and (is_quiet or age > _LONGEST_WAIT))

    def text(self, now: float) -> str:
        done = f"Synced {words.when(self.succeeded, now)}" if self.succeeded else "Not synced yet"
        amount = words.size(self.waiting_bytes) if self.waiting_bytes else "A little"
        return f"{done}. {amount if self.waiting else 'Nothing'} is waiting."


def mirror_statuses(workspace: Workspace) -> list[MirrorStatus]:
    found = []
    for mirror in workspace.settings.mirrors.values():
        last = workspace.state.mirror(mirror.target).get()
        waiting, waiting_bytes = workspace.entries.beyond(
            last.reached, workspace.ledger_index.reached()
        )
        found.append(
            MirrorStatus(
                mirror,
                succeeded=last.succeeded,
                since=last.succeeded or last.added,
                tried=last.tried,
                failures=last.failures,
                problem=last.problem,
                warning=last.warning,
                waiting=waiting,
                waiting_bytes=waiting_bytes,
                is_ahead=last.is_ahead,
            )
        )
    return found


def due_mirrors(workspace: Workspace) -> list[Mirror]:
    if not workspace.settings.mirrors:
        return []
    workspace.ledger_index.catch_up()
    now, last_change = time.time(), workspace.ledger_index.last_capture()
    return [found.mirror for found in mirror_statuses(workspace) if found.is_due(now, last_change)]
