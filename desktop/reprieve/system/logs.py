"""The log file. It holds what went wrong, and no transcript text."""

import contextlib
import logging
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
            line = f"{self.format(record)}\n".encode(errors="replace")
            disk.append_to_log(self.path, line, _LARGEST, self.path.with_suffix(".old.log"))


def start_logging(path: Path) -> None:
    root = logging.getLogger()
    root.handlers = [h for h in root.handlers if not isinstance(h, _LogFile)] + [_LogFile(path)]
    logging.getLogger("reprieve").setLevel(logging.INFO)
