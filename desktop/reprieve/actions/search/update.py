"""Keeping the search index up with the archive. It holds no lock but the index's own."""

import contextlib
import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.catalog.search import index
from reprieve.catalog.search.batches import Job, batches
from reprieve.catalog.search.index import Bookmark, IndexDamagedError
from reprieve.catalog.search.writing import Writer
from reprieve.clients.parts import Client
from reprieve.clients.types import Prompt, Role
from reprieve.conversation import lost_transcript
from reprieve.sessions import lost
from reprieve.sessions.classify import Classifier
from reprieve.sessions.session import Session, SessionKey
from reprieve.system import disk, locks
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)

_DOING = "Indexing for search"
_BETWEEN_LOOKS = 0.5


class Indexed(NamedTuple):
    files: int = 0
    length: int = 0
    problems: Sequence[str] = ()
    """One for each damaged file, which is indexed up to its damage."""


class Searchable(NamedTuple):
    """A stored file of a session."""

    version: Version
    number: int | None = None
    """Of the transcript's version."""
    side_name: str = ""

    @property
    def is_output(self) -> bool:
        return bool(self.side_name) and not self.side_name.lower().endswith(".jsonl")


class _Due(NamedTuple):
    client: Client
    session: str
    file: Searchable
    key: int
    start: int
    is_new: bool
    """Otherwise it was damaged, and may have been mended since."""
    lost: Session | None

    @property
    def length(self) -> int:
        return max(1, self.file.version.length - self.start)


def name_of(key: SessionKey) -> str:
    """What the index calls a session."""
    return f"{key.client}/{key.id}"


def searchable(session: Session) -> Iterator[Searchable]:
    if session.is_lost:  # Its prompts stand in for a file.
        yield Searchable(Version(f"lost/{session.prompts}", "", "", "", 0, session.prompts))
        return
    for transcript in session.transcripts:
        yield Searchable(transcript.version, transcript.number)
    for version in session.side_files:
        if name := session.client.layout.side_name(version.path):
            yield Searchable(version, side_name=name)


def pending(workspace: Workspace) -> int:
    """The archived bytes that are not indexed yet. It never waits for whoever is indexing."""
    return 0 if _is_complete(workspace) else sum(d.length for d in _due(workspace) if d.is_new)


def update_index(workspace: Workspace) -> Indexed:
    """Index what is new, the latest first. What is done stays done if this is stopped."""
    if _is_complete(workspace):
        return Indexed()
    with _turn(workspace):
        try:
            return _update(workspace)
        except IndexDamagedError as error:
            log.warning("The search index will be rebuilt: %s", error.__cause__)
            return _update(workspace)


def _is_complete(workspace: Workspace) -> bool:
    """Whether nothing was archived since all was last indexed. It costs the same at any size."""
    if not workspace.has_archive():
        return True
    with contextlib.suppress(IndexDamagedError), index.opened(workspace.folders.cache) as opened:
        return index.complete_at(opened) == _stamp(workspace)
    return False


def _stamp(workspace: Workspace) -> str:
    workspace.ledger_index.catch_up()
    return f"{workspace.archive_name} {sorted(workspace.ledger_index.reached().items())}"


def _stored(workspace: Workspace) -> Iterator[tuple[Client, str, Searchable, Session | None]]:
    """Nearly all from the ledger alone, so that indexing need not wait for the list of sessions."""
    sorting = Classifier(workspace, workspace.ledger_index.versions())
    filed = sorted(sorting.versions, key=lambda pair: -pair[0].arrival)
    known = {(f.client.name, f.place.session) for _, f in filed if f.place.role is Role.TRANSCRIPT}
    for version, (client, place, _) in filed:
        side_name = client.layout.side_name(version.path) if place.role is Role.SIDE_FILE else ""
        if (client.name, place.session) in known and (side_name or place.role is Role.TRANSCRIPT):
            yield (
                client,
                f"{client.name}/{place.session}",
                Searchable(version, None, side_name),
                None,
            )
    for name, id in set(sorting.registers.with_evidence()) - known:
        session = lost.lost_session(sorting.registers.of(name, id)[0].client, id, sorting.registers)
        yield from ((session.client, name_of(session.key), f, session) for f in searchable(session))


def _due(workspace: Workspace) -> list[_Due]:
    try:
        with index.opened(workspace.folders.cache) as connection:
            bookmarks = index.bookmarks(connection)
    except IndexDamagedError:
        bookmarks = {}
    due = []
    for client, session, file, if_lost in _stored(workspace):
        key = index.file_key(session, file.version)
        position, length, is_damaged = bookmarks.get(key, Bookmark())
        is_new = length < file.version.length
        if is_new or (is_damaged and position < file.version.length):
            due.append(_Due(client, session, file, key, position, is_new, if_lost))
    return due


@contextlib.contextmanager
def _turn(workspace: Workspace) -> Iterator[None]:
    """While another process is indexing, its progress is reported as ours."""
    disk.make_folder(workspace.folders.cache)
    lock, total = locks.file_lock(workspace.folders.cache / "search.lock"), 0
    while not lock.is_locked:
        try:
            lock.acquire(_BETWEEN_LOOKS)
        except TimeoutError:
            left = pending(workspace)
            total = max(total, left)
            workspace.progress(_DOING, total - left, total)
    try:
        yield
    finally:
        lock.release()


def _update(workspace: Workspace) -> Indexed:
    stamp = _stamp(workspace)  # First, or what comes meanwhile would count as indexed.
    due, problems = _due(workspace), []
    typed = lost.prompts(workspace, [file.lost for file in due if file.lost])
    jobs = [_job(workspace, file, typed) for file in due]
    meter = Meter(workspace.progress, _DOING, sum(file.length for file in due))
    reading = batches(workspace.archive, jobs)
    with index.opened(workspace.folders.cache) as connection, contextlib.closing(reading):
        writer = Writer(connection)
        for batch in reading:
            writer.add(batch)
            problems += batch.problems
            meter.advance(batch.read)
        if not problems:  # A damaged file is tried again, since it may have been mended.
            index.note_complete(connection, stamp)
    new = [file.length for file in due if file.is_new]
    return Indexed(len(new), sum(new), problems)


def _job(workspace: Workspace, due: _Due, typed: Mapping[str, Sequence[Prompt]]) -> Job:
    client, session, file, key = due.client, due.session, due.file, due.key
    if due.lost:
        content = lost_transcript.written("", ((p.time, p.text) for p in typed[due.lost.id]))
        reader = lost_transcript.LostReader(client.transcripts.reader)
        return Job(session, key, file.version, (), 0, reader, content)
    frames = workspace.ledger_index.frames(file.version)
    chosen = None if file.is_output else client.transcripts.reader
    return Job(session, key, file.version, frames, due.start, chosen)
