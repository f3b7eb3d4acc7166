"""Handing a lean, carried or mended copy to a client. The original is never changed."""

import itertools
import tempfile
import uuid
from collections.abc import Callable, Iterable
from typing import BinaryIO

from reprieve import words
from reprieve.actions import marks as marking
from reprieve.actions.restore.destination import Destination, source_for, write_side_files
from reprieve.actions.restore.run import Restored
from reprieve.archive.marks import Mark
from reprieve.capture.run import capture_now
from reprieve.clients.parts import Client
from reprieve.clients.types import Move
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Label
from reprieve.errors import ArchiveUnusableError, ReprieveError
from reprieve.sessions import describe, lookup
from reprieve.sessions.moved_projects import new_place
from reprieve.sessions.resume import Resume, resume_at
from reprieve.sessions.session import MarkName, Session, SessionKey
from reprieve.system import disk
from reprieve.workspace import Workspace, activity

LONGEST_TITLE = 60
_LINKS = (MarkName.COPY_OF, MarkName.CARRIED_FROM)


def new_label(workspace: Workspace, session: Session, kind: str, client: Client) -> Label:
    """A title that no other copy has, so that the client's picker tells them apart."""
    stem = words.one_line(session.title, LONGEST_TITLE)
    copies = lookup.marked(workspace, _LINKS.__contains__)
    taken = {copy.title for copy in copies if copy.client.name == client.name}
    numbered = (f"{stem} ({kind} {number})" for number in itertools.count(2))
    titles = itertools.chain([f"{stem} ({kind})"], numbered)
    id = client.require_restorer().new_id(uuid.uuid4())
    return Label(id, next(title for title in titles if title not in taken))


def hand_over(
    workspace: Workspace,
    session: Session,
    client: Client,
    label: Label,
    content: Iterable[bytes],
    is_whole: Callable[[Thread], bool],
    *,
    with_side_files: bool = False,
) -> Restored:
    """Check the copy, give it to the client, archive it, and link it to the original."""
    destination = _destination(workspace, session, client, label)
    root, path, project = destination.source.root, destination.path, destination.move.project
    disk.make_folder(workspace.folders.cache)
    # The system removes such a file even if this process is killed.
    with tempfile.TemporaryFile(dir=workspace.folders.cache) as draft:
        draft.writelines(content)
        draft.flush()

        def reopen() -> BinaryIO:
            return open(draft.fileno(), "rb", closefd=False)

        thread = Thread(client.transcripts.reader, reopen)
        if thread.faults or not is_whole(thread):
            fault = next(iter(thread.faults), "some of its text is missing")
            raise ReprieveError(
                f"The copy of {session.quoted_title} failed its check ({fault}), "
                "so it was not made. The original is as it was. Please report this."
            )
        problems = write_side_files(
            workspace, session.side_files if with_side_files else (), destination
        )
        with reopen() as stream:
            stream.seek(0)
            destination.write_transcript(workspace, disk.chunks(stream))
    activity.note(workspace, f"Made the copy “{label.title}”.")
    problems += _archive(workspace, session, client, label.session, project)
    if client is session.client:
        resume = resume_at(workspace, session, root, path, label.session, project)
    else:  # The model that wrote it is not this client's to pin.
        restorer = client.require_restorer()
        resume = Resume(restorer.resume(root, path, label.session, project), None, restorer.program)
    notes = describe.resume_notes(client, project)
    return Restored(label.session, destination.location(workspace), resume, False, notes, problems)


def _destination(
    workspace: Workspace, session: Session, client: Client, label: Label
) -> Destination:
    """Beside the original, unless the label names a project."""
    if client is not session.client:
        preferred = path = ""
    elif session.live:
        preferred, path = session.files[0].source.name, session.copies[0].transcript.path
    else:
        preferred, path = session.transcript().version.source, session.transcript().version.path
    project = label.project or new_place(session, workspace.settings) or session.project
    has_moved = bool(label.project) or (not session.live and project != session.summary.project)
    source = source_for(workspace, client, preferred)
    move = Move(
        source.root, session.id if path else "", label.session, project, has_moved, label.title
    )
    return Destination(source, move, client.require_restorer().transcript_path(move, path))


def _archive(
    workspace: Workspace, session: Session, client: Client, id: str, project: str
) -> list[str]:
    key, is_carried = SessionKey(client.name, id), client is not session.client
    inherited = {
        MarkName.COPY_OF: not is_carried and session.id,
        MarkName.CARRIED_FROM: is_carried and str(session.key),
        MarkName.PROJECT: project != session.summary.project and project,
        MarkName.LABELS: session.labels,
        MarkName.STARS: not is_carried and session.stars,
    }
    marks = [Mark(*key, name.value, v) for name, v in inherited.items() if v]
    try:
        copies = lookup.load(workspace, [key])
        captured = capture_now(workspace, [file for copy in copies for file in copy.files])
        marking.record(workspace, marks)
    except ArchiveUnusableError as error:
        return [f"The copy was made, but is not archived yet. {error}"]
    return captured.problems
