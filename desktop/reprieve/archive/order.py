"""The one order of all entries, which every computer works out alike.

A writer stamps its entries with a `clock` above that of every entry which it has seen. The stamp
is the time of day where that is high enough, so wall clocks decide only between entries whose
writers had not seen each other's.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

CLOCK = "clock"
LOCAL = "local"
_MOST = 2**53


def next_clock(seen: int, now: float) -> int:
    return max(seen + 1, int(now * 1000))


def clock_of(entry: Mapping[str, Any], before: int) -> int:
    """`before` is the highest clock earlier in its ledger. The first release wrote no stamp."""
    if isinstance(stamp := entry.get(CLOCK), int) and 0 < stamp < _MOST:
        return stamp
    return max(before, round(datetime.fromisoformat(entry["time"]).timestamp() * 1000))


def is_local(entry: Mapping[str, Any]) -> bool:
    """Whether it is true of one archive alone: where a repair put a frame, for example."""
    is_project = (entry["kind"], entry.get("name")) == ("mark", "project")
    return "mended" in entry or LOCAL in entry or is_project


def place(clock: int, machine: str, number: int) -> str:
    """A text that sorts as the entry does."""
    return f"{clock:014x}{machine}{number:010x}"
