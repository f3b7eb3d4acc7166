"""Paths as text that JSON, SQLite and Qt can all hold, whatever bytes the names are made of."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote_to_bytes

from reprieve.errors import ReprieveError
from reprieve.words import storable

_UNFIT = re.compile("[%\ud800-\udfff]")
# Windows would take these for a separator, a stream or a device, or drop the end of the name.
_NO_NAME_ON_WINDOWS = r"(?i)[\\:\0]|[. ]\Z|\A(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\.|\Z)"
_NO_NAME = re.compile(_NO_NAME_ON_WINDOWS if sys.platform == "win32" else r"\0")

_UNBOUNDED, _UNBOUNDED_SHARE = "\\\\?\\", "\\\\?\\UNC\\"
# Short of Windows' 260 by enough for a temporary name beside it.
_LONG = 220


def to_text(path: str | Path) -> str:
    """Write `%` and each byte that is not UTF-8 as `%XX`."""
    text = plain(str(path))
    return _UNFIT.sub(lambda m: "".join(f"%{b:02X}" for b in os.fsencode(m[0])), text)


def from_text(text: str) -> str:
    name = unquote_to_bytes(text)
    try:
        return os.fsdecode(name)
    except UnicodeDecodeError:  # On Windows, of a name from another system.
        return name.decode(errors="surrogateescape")


def unbounded(path: str, *, and_below: bool = False) -> str:
    """An absolute path in a form that works at any length. Clients write long ones on Windows."""
    is_short = len(path) < _LONG and not and_below
    if sys.platform != "win32" or is_short or path.startswith(_UNBOUNDED):
        return path
    path = os.path.abspath(path)
    return _UNBOUNDED_SHARE + path[2:] if path.startswith("\\\\") else _UNBOUNDED + path


def plain(path: str) -> str:
    """Undoes `unbounded`."""
    if sys.platform != "win32" or not path.startswith(_UNBOUNDED):
        return path
    return path.replace(_UNBOUNDED_SHARE, "\\\\", 1).removeprefix(_UNBOUNDED)


def inside(root: Path, text: str) -> Path:
    """Where a recorded relative path lies under `root`. It cannot point anywhere else."""
    parts = from_text(text).split("/")
    if any(part in ("", ".", "..") or _NO_NAME.search(part) for part in parts):
        raise ReprieveError(f"The path {text!r} cannot be written inside {root}.")
    return Path(unbounded(str(root.joinpath(*parts))))


def comparable(path: str) -> str:
    """The same for all spellings that the system's usual disk takes for one name."""
    if sys.platform == "darwin":
        return unicodedata.normalize("NFD", path).casefold()
    return plain(path).lower() if sys.platform == "win32" else path


def is_within(path: str, folder: str) -> bool:
    path, folder = comparable(path), comparable(folder)
    return path == folder or path.startswith(os.path.join(folder, ""))


def ends_with(path: str, end: str) -> bool:
    """Whether `end` is its last whole names. Windows takes either separator and any letter case."""
    return os.path.normcase(path).endswith(os.path.normcase(os.sep + end))


def real_path(path: str | Path) -> str:
    """With all links followed. Windows fails to name some files that it can read all the same."""
    try:
        return os.path.realpath(path)
    except OSError:
        if os.path.islink(path):
            raise
        folder, name = os.path.split(os.path.abspath(path))
        return os.path.join(real_path(folder), name) if name else folder


def containing(path: str | Path, folders: Iterable[str | Path]) -> str | None:
    """The first of the folders that holds the path, once all links are followed."""
    real = real_path(path)
    return next((str(f) for f in folders if is_within(real, real_path(f))), None)


def full_path(given: str) -> str:
    """The absolute form of a path that the user typed, which may begin with `~`."""
    return os.path.abspath(os.path.expanduser(given))


def shown(path: str | Path) -> str:
    """A path for people to read, with `~` for the home folder."""
    text, home = plain(str(path)), os.path.expanduser("~")
    if sys.platform != "win32" and os.path.join(text, "").startswith(os.path.join(home, "")):
        text = "~" + text[len(home.rstrip("/")) :]
    return storable(text)
