"""The folder into which an import unpacks files. One import at a time holds it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from reprieve.errors import ReprieveError
from reprieve.system import disk, locks

_NAME = ".importing"
_PATIENCE = 2  # An import that was just cancelled may still be tidying up.


@contextlib.contextmanager
def scratch_in(parent: Path, patience: float = _PATIENCE) -> Iterator[Path]:
    folder, lock = parent / _NAME, locks.file_lock(parent / f"{_NAME}.lock")
    try:
        held = lock.acquire(patience)
    except TimeoutError:
        raise ReprieveError("Another import is under way. Try again when it has ended.") from None
    with held:
        try:
            disk.remove_folder(folder)
            disk.make_folder(folder)
            yield folder
        finally:
            disk.remove_folder(folder)


def remove_abandoned(parent: Path) -> None:
    """Remove what an import that was killed had unpacked."""
    with contextlib.suppress(ReprieveError, OSError):
        if (parent / _NAME).exists():
            with scratch_in(parent, patience=0):
                pass
