"""The clients' own files: whether an erase may touch them now, and doing so."""

import contextlib
import io
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import BinaryIO

import zstandard

from reprieve.archive.erasures import Span, blanked, name_tag
from reprieve.archive.fingerprints import Finder, search
from reprieve.capture.guard import live_tag
from reprieve.capture.sources import ClientFolder, LiveFile, client_of, is_memory, role_of
from reprieve.clients.types import UUID, Role
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.sessions.session import Session
from reprieve.system import disk, in_use, sharing
from reprieve.system.paths import inside
from reprieve.system.walk import Stamp

QUIET = 2.0
"""A file that is not written to for this many seconds counts as at rest."""

_ATTEMPTS = 5


def is_clients_own(file: LiveFile) -> bool:
    """If not, it is the user's: a memory file elsewhere, or whatever a stray link leads to."""
    source, link = file.source, file.found.link
    if not isinstance(source, ClientFolder) or (link and is_memory(*file.key)):
        return False
    is_shared_folder = "/" not in link or link == source.client.layout.folder_of(file.found.path)
    return is_shared_folder or role_of(*file.key) in (Role.TRANSCRIPT, Role.HISTORY_FILE)


def is_extract(file: LiveFile) -> bool:
    """Whether it only stands for rows in a client's database."""
    return isinstance(file.source, ClientFolder) and file.source.client.database is not None


def name_of(file: LiveFile) -> str:
    if (client := client_of(file.source.name)) and client.database:
        return f"The session {PurePosixPath(file.found.path).stem} in {client.title}"
    return file.shown


def state_tag(file: LiveFile) -> str:
    """It changes if the user goes on with the session, so that no new work is deleted."""
    if (client := client_of(file.source.name)) and client.database:
        messages = client.database.count_messages(file.source.root, file.found.path)
        return name_tag(f"{live_tag(file)} {messages}")
    return live_tag(file, as_it_is=True)


def in_use_now(sessions: Iterable[Session]) -> list[Session]:
    """Those that their clients have open, or are writing to."""
    copies = [(session, copy) for session in sessions for copy in session.copies]
    files = [(s, found) for s, copy in copies for found in (copy.transcript, *copy.side_files)]
    newest = max(
        (found.stamp.mtime for _, found in files if found.stamp.mtime < time.time()), default=0
    )
    time.sleep(max(0, newest + QUIET - time.time()))
    opened = in_use.open_for_writing({os.path.realpath(found.location) for _, found in files})
    busy = {
        session.key: session
        for session, found in files
        if os.path.realpath(found.location) in opened or _has_changed(found.location, found.stamp)
    }
    roots = {(session.client, copy.root) for session, copy in copies}
    running = {(client, id) for client, root in roots for id in client.layout.running(root)}
    return list((busy | {s.key: s for s, _ in copies if (s.client, s.id) in running}).values())


def _has_changed(location: str, stamp: Stamp) -> bool:
    with contextlib.suppress(OSError):
        return Stamp.of(os.stat(location))[:2] != stamp[:2]
    return False


def delete(file: LiveFile) -> None:
    """With the session's own folders, once they are empty."""
    path, client, beside = inside(file.source.root, file.found.path), client_of(file.key[0]), []
    if client and client.database:
        client.database.delete(file.source.root, file.found.path)
        Path(file.found.location).unlink(missing_ok=True)
        return
    if client and role_of(*file.key) is Role.TRANSCRIPT:
        beside = list(client.remains.beside(path))
    for each in (*beside, Path(file.found.location), path):  # The last two differ if it is a link.
        each.unlink(missing_ok=True)
    disk.sync_folder(Path(file.found.location).parent)
    for folder in PurePosixPath(file.found.path).parents:
        with contextlib.suppress(OSError):
            if UUID.search(str(folder)) and len(folder.parts) > 1:
                inside(file.source.root, str(folder)).rmdir()


def read(location: str, path: str) -> Iterator[bytes]:
    with unpacked(sharing.open_to_read(location), path) as stream:
        yield from disk.chunks(stream)


def blank_text(location: str, path: str, finders: Sequence[Finder]) -> None:
    if not is_packed(path):
        blank(location, lambda stream: sorted(set(search(disk.chunks(stream), finders))))
    elif any(search(read(location, path), finders)):
        before = os.stat(location)
        disk.replace_file(Path(location), repacked(Path(location).read_bytes(), path, finders))
        _keep_time(location, before)


def repacked(content: bytes, path: str, finders: Sequence[Finder]) -> bytes:
    """A file that its client compressed, with filler for the secrets in it."""

    def chunks() -> Iterator[bytes]:
        return disk.chunks(unpacked(io.BytesIO(content), path))

    spans, packer = list(search(chunks(), finders)), zstandard.ZstdCompressor().compressobj()
    pieces, offset = [], 0
    for chunk in chunks():
        pieces.append(packer.compress(blanked(chunk, offset, spans)))
        offset += len(chunk)
    return b"".join([*pieces, packer.flush()])


def blank(location: str, find: Callable[[BinaryIO], Sequence[Span]]) -> None:
    """Write filler where it belongs. A new file in its place would lose what a client appends."""
    for _ in range(_ATTEMPTS):
        with sharing.open_to_read(location) as stream:
            before = os.fstat(stream.fileno())
            if not (spans := find(stream)):
                return
            # Unless the client has written it anew meanwhile, the same places are found again.
            if _has_changed(location, Stamp.of(before)):
                stream.seek(0)
                if not set(spans).issubset(find(stream)):
                    continue
        with disk.opened(location, os.O_WRONLY) as file:
            if os.fstat(file).st_ino == before.st_ino:
                for span in spans:
                    os.lseek(file, span.offset, os.SEEK_SET)
                    disk.write(file, span.filler.encode() * span.length)
                disk.sync(file)
        _keep_time(location, before)
    raise OSError("It keeps changing")


def _keep_time(location: str, before: os.stat_result) -> None:
    """Clients go by it to expire or continue a session. An instant more shows that it changed."""
    if is_packed(location) or os.stat(location).st_size == before.st_size:
        os.utime(location, ns=(before.st_atime_ns, before.st_mtime_ns + 1000))
