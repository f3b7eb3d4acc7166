"""Keeping the search index up with the archive. It holds no lock but the index's own."""

import contextlib
import functools
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reprieve.archive.versions import Version
from reprieve.capture.sources import MEMORY, Key, client_of, is_memory
from reprieve.catalog.search import index
from reprieve.catalog.search.index import Bookmark, IndexDamagedError
from reprieve.clients.parts import Client
from reprieve.sessions import lookup, lost
from reprieve.sessions.classify import Classification
from reprieve.sessions.session import Session, SessionKey
from reprieve.sessions.summaries import Summariser, keep_summaries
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
    """For a transcript that is not the one which opens by default, its version's number."""
    side_name: str = ""
    is_output: bool = False
    """Whether it is a tool's output as plain text, and no transcript."""


class _Due(NamedTuple):
    client: Client | None
    """None for a memory file."""
    session: str
    file: Searchable
    lost: Session | None = None
    bookmark: Bookmark = Bookmark()

    @property
    def is_new(self) -> bool:
        """If not, it was damaged, and may have been repaired since."""
        return self.bookmark.length < self.file.version.length

    @property
    def length(self) -> int:
        return max(1, self.file.version.length - self.bookmark.position)


def memory_name(key: Key) -> str:
    """What the index calls a memory file. No client has the name that it begins with."""
    return ":".join([MEMORY, *key])


def memory_key(name: str) -> Key | None:
    """The reverse. None for the name of a session."""
    kind, _, rest = name.partition(":")
    source, _, path = rest.partition(":")
    return (source, path) if kind == MEMORY else None


def side_files(client: Client, versions: Iterable[Version]) -> list[Searchable]:
    return [
        Searchable(version, side_name=name, is_output=not client.layout.is_subagent(name))
        for version in versions
        if (name := client.layout.side_name(version.path))
    ]


def lost_prompts(session: Session) -> Searchable:
    """What stands in for the file of a lost session."""
    return Searchable(Version(f"lost/{session.prompts}", "", "", "", 0, session.prompts))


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
    """Whether nothing was archived since all was last indexed."""
    if not workspace.has_archive():
        return True
    with contextlib.suppress(IndexDamagedError), index.opened(workspace.folders.cache) as opened:
        return index.complete_at(opened) == _stamp(workspace)
    return False


def _stamp(workspace: Workspace) -> str:
    workspace.ledger_index.catch_up()
    return f"{workspace.archive_name} {workspace.ledger_index.fingerprint()}"


def _stored(workspace: Workspace) -> Iterator[_Due]:
    """Nearly all from the ledger alone, so that indexing need not wait for the list of sessions."""
    archived = lookup.archived(workspace)
    attached = _attached(workspace, archived)
    for key, files in archived.sessions.items():
        transcripts = [Searchable(version) for version, _ in files.transcripts]
        if transcripts or files.evidence:
            beside = [*files.side_files, *attached.get(key, ())]
            for file in transcripts + side_files(files.client, beside):
                yield _Due(files.client, str(SessionKey(*key)), file)
    for (_, id), files in archived.lost().items():
        session = lost.lost_session(files, id, archived.history, {})
        yield _Due(session.client, str(session.key), lost_prompts(session), session)
    for version in workspace.ledger_index.versions():
        if is_memory(version.source, version.path):
            yield _Due(None, memory_name((version.source, version.path)), Searchable(version))


def _attached(
    workspace: Workspace, archived: Classification
) -> dict[tuple[str, str], set[Version]]:
    """Only its transcript tells which files an imported chat has."""
    loose = archived.loose_versions
    clients = ((source, client_of(source), path) for source, path in loose)
    sources = {s for s, c, path in clients if c and c.export and c.layout.side_name(path)}
    sessions = archived.sessions.items() if sources else ()
    chats = [
        (key, v) for key, files in sessions for v, _ in files.transcripts if v.source in sources
    ]
    if not chats:
        return {}
    summaries = Summariser(workspace).of_versions([version for _, version in chats])
    attached: dict[tuple[str, str], set[Version]] = defaultdict(set)
    for key, version in chats:
        for path in summaries[version.file].needs:
            attached[key].update(loose.get((version.source, path), ()))
    return attached


def _due(workspace: Workspace) -> list[_Due]:
    """The files that have more to index, the latest first."""
    bookmarks, due = {}, []
    with contextlib.suppress(IndexDamagedError), index.opened(workspace.folders.cache) as opened:
        bookmarks = index.bookmarks(opened)
    for stored in _stored(workspace):
        version = stored.file.version
        bookmark = bookmarks.get(index.file_key(stored.session, version), stored.bookmark)
        if (bookmark.position if bookmark.is_damaged else bookmark.length) < version.length:
            due.append(stored._replace(bookmark=bookmark))
    return sorted(due, key=lambda due: due.file.version.place, reverse=True)


@contextlib.contextmanager
def _turn(workspace: Workspace) -> Iterator[None]:
    """While another process is indexing, its progress is reported as ours."""
    lock, total = index.writer_lock(workspace.folders.cache), 0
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
    # Slow to load, and most searches find the index up to date.
    from reprieve.catalog.search.batches import FileToIndex, batches
    from reprieve.catalog.search.writer import IndexWriter
    from reprieve.conversation import lost_transcript

    stamp = _stamp(workspace)  # First, or what comes meanwhile would count as indexed.
    due, problems, summariser = _due(workspace), [], Summariser(workspace)
    typed = lost.prompts(workspace, [file.lost for file in due if file.lost])

    def to_index(due: _Due) -> FileToIndex:
        version, start = due.file.version, due.bookmark.position
        frames = workspace.ledger_index.frames(version)
        if not due.client:
            written = max((s.written for s in workspace.ledger_index.stages(version)), default=None)
            return FileToIndex("", due.session, version, frames, start, written=written)
        client = client_of(version.source) or due.client  # Two clients may share a session.
        file = FileToIndex(client.key, due.session, version, frames, start, due.file.is_output)
        if due.lost:
            content = lost_transcript.written("", ((p.time, p.text) for p in typed[due.lost.id]))
            return file._replace(start=0, lost_transcript=content)
        return file if due.file.side_name else file._replace(summary=summariser.begun(version))

    meter = Meter(workspace.progress, _DOING, sum(file.length for file in due))
    reading = batches(workspace.archive, list(map(to_index, due)))
    with index.opened(workspace.folders.cache) as connection, contextlib.closing(reading):
        writer = IndexWriter(connection)
        for batch in reading:
            if not workspace.archive.is_steady():  # An erase is waiting to empty the index.
                return Indexed()
            writer.add(batch)
            # Here an error of the catalog's would be taken for one of the index's.
            workspace.retrying(functools.partial(keep_summaries, workspace, batch.summaries))
            problems += batch.problems
            meter.advance(batch.read)
        if not problems:  # A damaged file is tried again, since it may have been repaired.
            index.note_complete(connection, stamp)
    new = [file.length for file in due if file.is_new]
    return Indexed(len(new), sum(new), problems)
