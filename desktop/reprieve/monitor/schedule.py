"""When the tray's next pass is due. Times are from a clock that never jumps."""

from reprieve import words

QUIET = 2.0
BUSY = 10.0
PERIOD = 5 * words.MINUTE
RETRY = 30.0
UNWATCHED = 10.0

_MOST_PATHS = 1000
_ANYTHING = ""


class Schedule:
    def __init__(self, now: float) -> None:
        self._next = now
        self._changes: dict[str, tuple[float, float]] = {}

    def note_change(self, path: str, now: float) -> None:
        """Each file has its own wait, so that a busy one never holds up a quiet one."""
        if path not in self._changes and len(self._changes) >= _MOST_PATHS:
            path = _ANYTHING
        first, _ = self._changes.get(path, (now, now))
        self._changes[path] = first, now

    def bring_forward(self, moment: float) -> None:
        """Have the next pass over everything by then."""
        self._next = min(self._next, moment)

    def begin_pass(self, now: float) -> list[str] | None:
        """Returns the paths that changed, or None if the pass must look at everything."""
        changes, self._changes = self._changes, {}
        if now < self._next and _ANYTHING not in changes:
            return list(changes)
        self._next = now + PERIOD
        return None

    @property
    def due(self) -> float:
        waits = (min(last + QUIET, first + BUSY) for first, last in self._changes.values())
        return min(self._next, min(waits, default=self._next))
