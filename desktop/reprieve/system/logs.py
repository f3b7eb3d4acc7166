"""The log file. It holds what went wrong, and no transcript text."""

import contextlib
import logging
from collections.abc import Callable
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
            disk.append_to_log(self.path, line, _LARGEST, _older(self.path))


def start_logging(path: Path) -> None:
    root = logging.getLogger()
    root.handlers = [h for h in root.handlers if not isinstance(h, _LogFile)] + [_LogFile(path)]
    logging.getLogger("reprieve").setLevel(logging.INFO)


def forget(path: Path, is_unwanted: Callable[[str], bool]) -> None:
    """Take lines out. An error can quote a title."""
    for file in filter(Path.exists, (path, _older(path))):
        lines = file.read_text("utf-8", "replace").splitlines(keepends=True)
        disk.replace_file(file, (line.encode() for line in lines if not is_unwanted(line)))


def _older(path: Path) -> Path:
    return path.with_suffix(".old.log")
