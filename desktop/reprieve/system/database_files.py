"""Telling that another program's SQLite database has changed, without opening it."""

import contextlib
import os
from pathlib import Path


def stamp_of(database: Path) -> list[list[int]]:
    """The size, time and number of the file and of its log. Empty if there is no such database.

    Raises `OSError` if that cannot be told.
    """
    file, stamps = os.path.realpath(database), []
    with contextlib.suppress(FileNotFoundError):
        for path in (file, f"{file}-wal"):
            if (status := os.stat(path)).st_size:  # A reader may leave an empty log behind.
                stamps.append([status.st_size, status.st_mtime_ns, status.st_ino % 2**63])
    return stamps
