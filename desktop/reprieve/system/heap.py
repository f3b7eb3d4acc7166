"""Keeping an idle process small, and a busy one quick."""

import contextlib
import gc
import sys
from collections.abc import Iterator

_M_ARENA_MAX = -8
_USUAL_THRESHOLD, *_ = gc.get_threshold()


def use_one_heap() -> None:
    """Before any thread starts. glibc never returns the end of a thread's own heap."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """glibc holds on to freed memory until it is told to return it."""
    _call_glibc("malloc_trim", 0)


def collect_seldom(is_wanted: bool) -> None:
    """A command builds few cycles and soon ends, so looking for them is mostly wasted."""
    gc.set_threshold(200_000 if is_wanted else _USUAL_THRESHOLD)


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """For work that builds many objects and no cycles, which the collector would walk in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def keep_until_exit(value: object) -> None:
    """For a command about to end. Freeing a large result piece by piece would take longer."""
    cycle = [value]
    cycle.append(cycle)
    gc.freeze()


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(AttributeError):  # Other C libraries have no such calls.
            getattr(ctypes.CDLL(None), name)(*arguments)
