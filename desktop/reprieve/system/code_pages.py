"""Evicting library code that an idle process has finished with."""

import ctypes
import sys
from pathlib import Path

_MADV_PAGEOUT = 21


def evict(folder: Path) -> None:
    """Have Linux free the pages of the libraries in this folder, which it reads again on use.

    Pages that another process maps are left alone, and so is everything before Linux 5.4.
    """
    if sys.platform != "linux":
        return
    madvise = ctypes.CDLL(None).madvise
    madvise.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        span, access, *_ = line.split()
        if b"w" not in access and bytes(folder) in line:
            start, end = (int(address, 16) for address in span.split(b"-"))
            madvise(start, end - start, _MADV_PAGEOUT)
