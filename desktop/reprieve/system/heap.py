"""Keeping an idle process small."""

import contextlib
import sys

_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Before any thread starts. glibc never returns the end of a thread's own heap."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """glibc holds on to freed memory until it is told to return it."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        import ctypes

        with contextlib.suppress(AttributeError):  # Other C libraries have no such calls.
            getattr(ctypes.CDLL(None), name)(*arguments)
