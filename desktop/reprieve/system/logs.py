"""The log file. It holds what went wrong, and no transcript text."""

import contextlib
import logging
import os
from pathlib import Path

from reprieve.system import disk

_LARGEST = 10**6


class _LogFile(logging.Handler):
    """Opens the file for each record: the tray and the commands share it, and records are rare."""

    def __init__(self, path: Path) -> None:
        super().__init__(logging.INFO)
        self.path = path
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # There is nowhere left to say it.
            disk.make_folder(self.path.parent)
            if self.path.exists() and self.path.stat().st_size > _LARGEST:
                os.replace(self.path, self.path.with_suffix(".old.log"))
            with disk.opened(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT) as file:
                disk.write(file, f"{self.format(record)}\n".encode(errors="replace"))


def start_logging(path: Path) -> None:
    root = logging.getLogger()
    root.handlers = [h for h in root.handlers if not isinstance(h, _LogFile)] + [_LogFile(path)]
    logging.getLogger("reprieve").setLevel(logging.INFO)
