"""Whether another process is at work on some files."""

import contextlib
import os
import sys
from collections.abc import Collection


def is_running(pid: int, since: float) -> bool:
    """Whether the process that had this id at that time is still there."""
    import psutil  # Only an erase needs it.

    try:
        process = psutil.Process(pid)
        return bool(process.create_time() <= since + 2 and process.status() != psutil.STATUS_ZOMBIE)
    except (psutil.Error, ValueError, OverflowError):
        return False


def open_for_writing(paths: Collection[str]) -> set[str]:
    """Those of the real paths that a process has open. Only Linux tells whether it writes."""
    import psutil

    found: set[str] = set()
    # Windows can hang on asking about a handle.
    for process in psutil.process_iter() if paths and sys.platform != "win32" else ():
        with contextlib.suppress(psutil.Error):
            if process.pid != os.getpid():
                files = process.open_files()
                found.update(file.path for file in files if getattr(file, "mode", "w") != "r")
    return found.intersection(paths)
