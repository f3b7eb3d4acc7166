"""Writes that are private, and on the disk when they return."""

import contextlib
import errno
import os
import stat
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from reprieve.system import sharing
from reprieve.system.folders import find_folders

TEMPORARY = ".reprieve-"
"""How the name of a half-written file begins. Scans leave such files alone."""
OF_THE_SYSTEM = frozenset(
    {"lost+found", "System Volume Information", "$RECYCLE.BIN", "desktop.ini", "Thumbs.db"}
)
"""Besides hidden names, what an empty drive or folder may hold."""
GARBLED = "What was written did not read back the same"

# On Windows, 0o700 gives a folder to its owner alone. For an elevated process that is the group of
# administrators, which shuts the same user out later. The profile's own rights are private.
_FOLDER_MODE = 0o777 if sys.platform == "win32" else 0o700
_BINARY = getattr(os, "O_BINARY", 0)


class _Writes(threading.local):
    count = 0


writes = _Writes()
"""How many durable writes this thread has made. An action that made any is not run again."""


@contextlib.contextmanager
def opened(path: Path | str, flags: int) -> Iterator[int]:
    descriptor = os.open(path, flags | _BINARY, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def write(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def check_written(descriptor: int, at: int, data: bytes) -> None:
    """Read back what was written at that place. It leaves the file's position after it."""
    os.lseek(descriptor, at, os.SEEK_SET)
    if os.read(descriptor, len(data)) != data:
        raise OSError(errno.EIO, GARBLED)


def chunks(stream: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: stream.read(2**20), b"")


def sync(descriptor: int) -> None:
    writes.count += 1
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # There fsync stops at the drive's cache. Network volumes refuse the stronger call.
        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync_file(path: Path) -> None:
    with opened(path, os.O_RDWR) as descriptor:
        sync(descriptor)


def sync_folder(folder: Path | str) -> None:
    """Make the names in a folder durable. Windows has no such call; NTFS journals them."""
    if sys.platform != "win32":
        with opened(folder, os.O_RDONLY) as descriptor:
            try:
                sync(descriptor)
            except OSError as error:
                # Some network file systems have none either, and leave names to the server.
                if error.errno not in (errno.EINVAL, errno.ENOTSUP):
                    raise


def drop_cache(path: Path) -> None:
    """Make the next read come from the disk instead of memory, where the system allows it."""
    if sys.platform == "linux":
        with opened(path, os.O_RDONLY) as descriptor:
            os.posix_fadvise(descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def make_folder(folder: Path, *, below: Path | None = None) -> None:
    """Make a folder and its parents, all private. `below` itself is never made."""
    if folder == below:
        return
    try:
        folder.mkdir(_FOLDER_MODE, exist_ok=True)
    except FileNotFoundError:
        if folder.parent == folder:
            raise
        make_folder(folder.parent, below=below)
        folder.mkdir(_FOLDER_MODE, exist_ok=True)


def remove_folder(folder: Path) -> None:
    import shutil

    # Windows will not remove a read-only file, such as git makes.
    for file in folder.rglob("*") if sys.platform == "win32" else ():
        with contextlib.suppress(OSError):
            file.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def replace_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Give a file new content, all or nothing, keeping its mode and any link to it."""
    target = Path(os.path.realpath(path))
    with _staged(target, [content] if isinstance(content, bytes) else content) as staged:
        if sys.platform != "win32":  # Its only mode is read-only, which forbids all this.
            with contextlib.suppress(FileNotFoundError):
                staged.chmod(stat.S_IMODE(target.stat().st_mode))
        sharing.replace(staged, target)


def provide_file(path: Path, content: bytes | Iterable[bytes]) -> None:
    """As `replace_file`, and makes the file's folder if need be."""
    make_folder(path.parent)
    replace_file(path, content)


def create_file(path: Path, content: Iterable[bytes]) -> None:
    """Make a file, all or nothing. Raises FileExistsError rather than overwrite."""
    with _staged(path, content) as staged:
        try:
            os.link(staged, path)
        except OSError:
            # Not every file system has hard links, and a rename alone would overwrite.
            if os.path.lexists(path):
                raise FileExistsError(f"{path} already exists") from None
            os.rename(staged, path)


def append_to_log(path: Path, line: bytes, largest: int, older: Path) -> None:
    """Add a line, without a sync. A file that has passed `largest` bytes first becomes `older`."""
    make_folder(path.parent)
    if path.exists() and path.stat().st_size > largest:
        os.replace(path, older)
    with opened(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT) as descriptor:
        write(descriptor, line)


def remove_leftovers() -> None:
    """Remove the half-written files of processes that were killed, wherever they lie."""
    for note in _notes().glob("*"):
        with contextlib.suppress(OSError):
            with note.open("rb") as stream:
                _lock(stream, wait=False)
                staged = Path(os.fsdecode(stream.read()))
            if staged.name != note.name:
                note.unlink()
            elif staged.parent.is_dir():  # Or else its drive may come back.
                note.unlink()  # Windows has no lock, but refuses this while the writer lives.
                staged.unlink()


@contextlib.contextmanager
def _staged(target: Path, content: Iterable[bytes]) -> Iterator[Path]:
    staged = target.absolute().with_name(f"{TEMPORARY}{os.urandom(6).hex()}.tmp")
    with _noted(staged):
        try:
            with opened(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL) as descriptor:
                for chunk in content:
                    write(descriptor, chunk)
                sync(descriptor)
            yield staged
        finally:
            if isinstance(content, Generator):  # Windows cannot replace a file that it holds open.
                content.close()
            staged.unlink(missing_ok=True)
    sync_folder(target.parent)


@contextlib.contextmanager
def _noted(staged: Path) -> Iterator[None]:
    """Keep a locked note of where a temporary file is, for `remove_leftovers`."""
    note = _notes() / staged.name
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # A cache that cannot be written must stop no write.
            make_folder(note.parent)
            stack.callback(remove_quietly, note)
            stream = stack.enter_context(note.open("xb", buffering=0))
            _lock(stream, wait=True)
            stream.write(os.fsencode(staged))
        yield


def _notes() -> Path:
    return find_folders().cache / "unfinished"


def remove_quietly(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _lock(stream: BinaryIO, *, wait: bool) -> None:
    # Not `locks.file_lock`, whose import would slow every command that writes one file.
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(stream, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
