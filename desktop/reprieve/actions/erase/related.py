"""What else belongs with the sessions that are to be erased: their copies, or their project."""

import os
from collections.abc import Collection, Iterable, Sequence

from reprieve import advice, words
from reprieve.actions.memory import MemoryFile, memory_files
from reprieve.capture.sources import client_of
from reprieve.clients.types import DIGEST
from reprieve.errors import ReprieveError
from reprieve.sessions.session import Session
from reprieve.system.paths import full_path, is_within, shown
from reprieve.workspace import Workspace


def copies_of(sessions: Sequence[Session], known: Sequence[Session]) -> list[Session]:
    """Those that are sure to have been made from these, and theirs in turn."""
    seen, new, copies = {session.key for session in sessions}, list(sessions), []
    while new:
        keys, ids = {session.key for session in new}, {session.id for session in new}
        # A fork begins at a later message of its source. A lean copy's source can seem to.
        originals = [session for session in new if not session.original]
        later = set().union(*(s.summary.messages - {s.summary.digests[:DIGEST]} for s in originals))
        new = [
            session
            for session in known
            if session.key not in seen
            and (
                session.original in keys or builds_on(session, ids) or _opens_within(session, later)
            )
        ]
        seen.update(session.key for session in new)
        copies += new
    return copies


def alike(
    sessions: Sequence[Session], copies: Sequence[Session], known: Sequence[Session]
) -> list[Session]:
    """Others that begin with the same messages. Any of them may be the original."""
    named, firsts = {s.key for s in (*sessions, *copies)}, set(map(_opening, sessions)) - {b""}
    return [
        session for session in known if session.key not in named and _opening(session) in firsts
    ]


def builds_on(session: Session, ids: Collection[str]) -> bool:
    """Whether its beginning is not in its own file, but in that of one of these."""
    return any(ancestor.summary.session in ids for ancestor in session.lineage.values())


def of_project(
    workspace: Workspace, given: str, known: Sequence[Session]
) -> tuple[list[Session], list[MemoryFile]]:
    """A project in a folder inside it stays, so that naming the home folder is safe."""
    # A project of another computer need not be a path on this one.
    names = {_plain(given), _plain(full_path(given))} if given.strip() else set()
    theirs = [session for session in known if session.project and _plain(session.project) in names]
    if not theirs:
        named = shown(given) if given.strip() else "“”"
        raise ReprieveError(f"No session has the project {words.one_line(named)}. {advice.LIST}")
    project, others = theirs[0].project, [s for s in known if _plain(s.project) not in names]
    folders = _folders(theirs) - _folders(others)
    apart = {s.project for s in others if s.project and is_within(s.project, project)}
    apart.update(map(str, workspace.settings.memory))

    def is_its(file: MemoryFile) -> bool:
        if client_of(file.key[0]):
            return _folder(*file.key) in folders
        return is_within(file.path, project) and not any(is_within(file.path, a) for a in apart)

    return theirs, list(filter(is_its, memory_files(workspace)))


def _plain(path: str) -> str:
    return os.path.normcase(os.path.normpath(path))


def _opening(session: Session) -> bytes:
    """A prompt with its answer. Some clients' messages have no ids, and many begin with “Hi”."""
    opening = session.summary.digests[: 2 * DIGEST]
    return opening if len(opening) == 2 * DIGEST else b""


def _opens_within(session: Session, messages: Collection[bytes]) -> bool:
    opening = _opening(session)
    return opening[:DIGEST] in messages and opening[DIGEST:] in messages


def _folders(sessions: Iterable[Session]) -> set[tuple[str, str]]:
    stored = (transcript.version for session in sessions for transcript in session.transcripts)
    return {folder for version in stored if (folder := _folder(version.source, version.path))[1]}


def _folder(source: str, path: str) -> tuple[str, str]:
    client = client_of(source)
    return (client.key, client.layout.folder_of(path)) if client else ("", "")
