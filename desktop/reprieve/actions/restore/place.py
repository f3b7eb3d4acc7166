"""Where a restored transcript goes: into its old place, or beside what is there under a new id."""

import contextlib
import posixpath
import uuid
from collections.abc import Iterable, Sequence

from reprieve.actions.restore.destination import Destination, source_for
from reprieve.actions.restore.versions import messages_in
from reprieve.archive import prefix
from reprieve.capture.guard import session_tag
from reprieve.capture.sources import ClientFolder
from reprieve.clients.types import Copy, Move
from reprieve.sessions import lookup
from reprieve.sessions.session import ArchivedTranscript, Session, SessionKey, newest_first
from reprieve.system import sharing
from reprieve.workspace import Workspace

_COPIES = uuid.UUID("3f1c0b7e-5a52-4c8d-9a35-6f0e2d7b9c14")


def find_place(
    workspace: Workspace,
    session: Session,
    chosen: Sequence[ArchivedTranscript],
    project: str,
    *,
    exactly: bool,
) -> Destination:
    """Without a project, it goes back to its own. Unless `exactly`, a longer file there will do."""
    client, continuation = session.client, chosen[-1].summary.continuation
    restorer = client.require_restorer()
    source = source_for(workspace, client, chosen[-1].version.source)
    old_folder, old_project = _origin(session, chosen, source)
    title = session.summary.title
    move = Move(source.root, session.id, session.id, project or old_project, bool(project), title)
    here = [
        c
        for c in session.copies
        if c.root == source.root and c.summary.continuation >= continuation
    ]
    paths = [*(copy.transcript.path for copy in here), *_old_paths(session, chosen)]
    in_origin = (path for path in paths if client.layout.folder_of(path) == old_folder)
    path = restorer.transcript_path(move, next(in_origin, paths[0]))
    folder = client.layout.folder_of(path)
    recorded = [project] if project and restorer.records_project else []

    def already_there(copies: Iterable[Copy]) -> Destination | None:
        for copy in copies:
            is_in_place = client.layout.folder_of(copy.transcript.path) == folder
            is_in_place &= all(copy.summary.project == wanted for wanted in recorded)
            if is_in_place and _holds(workspace, session, copy, chosen, exactly=exactly):
                same = move._replace(new_session=copy.session)
                return Destination(source, same, copy.transcript.path, True)
        return None

    if there := already_there(
        copy for copy in here if copy.summary.continuation == here[0].summary.continuation
    ):
        return there
    if not here and not restorer.is_taken(source.root, path):
        return Destination(source, move, path)
    # The same request gives the same id, so a second click makes no second copy.
    request = " ".join([folder, *recorded, *(transcript.version.file for transcript in chosen)])
    erased = workspace.erasures().subjects
    while True:
        new = restorer.new_id(uuid.uuid5(_COPIES, request))
        if copy := known_session(workspace, session, new):
            if there := already_there(copy.copies):
                return there
            had = [transcript.summary.messages for transcript in copy.transcripts]
            if not copy.live and had == [messages_in(chosen)]:
                break
        elif session_tag(client.name, new) not in erased:
            break
        request += " again"
    move = move._replace(new_session=new)
    return Destination(source, move, restorer.transcript_path(move, path))


def known_session(workspace: Workspace, like: Session, id: str) -> Session | None:
    found = lookup.load(workspace, [SessionKey(like.client.name, id)])
    return next((session for session in found if not session.is_lost), None)


def _origin(
    session: Session, chosen: Sequence[ArchivedTranscript], source: ClientFolder
) -> tuple[str, str]:
    """The folder and project where the chosen messages are now, or else where they were last.

    One id may lie in two projects' folders, and a client resumes the one where it is started.
    """
    holding = (
        (copy.transcript.path, copy.summary)
        for copy in session.copies
        if copy.root == source.root and messages_in(chosen) <= copy.summary.messages
    )
    path, summary = next(holding, (chosen[-1].version.path, chosen[-1].summary))
    worked_in = [session.project, summary.project, *summary.folders]
    owners = (project for project in worked_in if source.is_folder_of(path, project))
    return session.client.layout.folder_of(path), next(owners, session.project)


def _old_paths(session: Session, chosen: Sequence[ArchivedTranscript]) -> list[str]:
    """Where that file has been, the latest first. Its name goes with its format."""

    def name(transcript: ArchivedTranscript) -> str:
        return posixpath.basename(transcript.version.path).removesuffix(".zst")

    paths = [
        t.version.path for t in newest_first(session.transcripts) if name(t) == name(chosen[-1])
    ]
    copy_path = session.client.require_restorer().copy_path
    return list(map(copy_path, paths)) if len(chosen) > 1 else paths


def _holds(
    workspace: Workspace,
    session: Session,
    copy: Copy,
    chosen: Sequence[ArchivedTranscript],
    *,
    exactly: bool,
) -> bool:
    """Whether a live transcript is what would be restored, or that with more."""
    wanted, there = messages_in(chosen), copy.summary.messages
    if wanted and not exactly and wanted <= there:
        return True
    if wanted and copy.session != session.id and wanted == there:
        return True  # A new id may have changed its bytes.
    with contextlib.suppress(OSError), sharing.open_to_read(copy.transcript.location) as live:
        return all(
            prefix.starts_with(live, workspace.ledger_index.frames(t.version)) for t in chosen
        )
    return False
