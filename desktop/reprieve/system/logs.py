"""The log file. It holds what went wrong, and no transcript text."""

import contextlib
import logging
from collections.abc import Collection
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


def forget(path: Path, texts: Collection[str]) -> None:
    """Take out the lines that have any of these texts. An error can quote a title."""
    unwanted = [text.encode() for text in texts]
    for file in filter(Path.exists, (path, _older(path))):
        lines = file.read_bytes().splitlines(keepends=True)
        disk.replace_file(file, (line for line in lines if not any(t in line for t in unwanted)))


def _older(path: Path) -> Path:
    return path.with_suffix(".old.log")
