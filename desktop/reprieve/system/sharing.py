"""Files that another process has open. Only Windows makes one wait for the other."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

_PATIENCE = 3.0


def open_to_read(path: str | Path, buffering: int = -1) -> BinaryIO:
    """The file's owner can still delete or rename it meanwhile."""
    return open(path, "rb", buffering, opener=_open)


def replace(source: Path, target: Path) -> None:
    _patiently(lambda: os.replace(source, target))


def remove(path: Path) -> None:
    """It need not be there."""
    _patiently(lambda: path.unlink(missing_ok=True))


def _patiently(change: Callable[[], None]) -> None:
    """Windows refuses to rename or delete a file that is open, if only in a virus scanner."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            return change()
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _GENERIC_READ, _SHARE_ALL, _OPEN_EXISTING = 0x80000000, 7, 3
    _create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    _create.restype = wintypes.HANDLE

    def _open(path: str, flags: int) -> int:
        access = wintypes.DWORD(_GENERIC_READ)
        handle = _create(os.fspath(path), access, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle == wintypes.HANDLE(-1).value:
            error = ctypes.WinError(ctypes.get_last_error())
            error.filename = os.fspath(path)
            raise error
        return msvcrt.open_osfhandle(handle, flags)

else:

    def _open(path: str, flags: int) -> int:
        # Without blocking, in case a pipe has taken the file's place.
        return os.open(path, flags | os.O_NONBLOCK)
