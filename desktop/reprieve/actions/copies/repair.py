"""Repair: a copy of a damaged session in which the client reaches every message."""

from reprieve.actions.copies.handover import hand_over, new_label
from reprieve.actions.marks import dismiss
from reprieve.actions.restore.run import Restored
from reprieve.capture.run import capture_now
from reprieve.conversation.copies.thread import Thread
from reprieve.conversation.copies.types import Sort
from reprieve.conversation.source import Source
from reprieve.errors import ReprieveError
from reprieve.sessions import lookup
from reprieve.sessions.open import source_of
from reprieve.sessions.session import Session, last_continuation
from reprieve.workspace import Workspace


def repair(workspace: Workspace, session: Session) -> Restored:
    """The notes of the result say what was mended."""
    if not session.archived:  # Its side files are copied from the archive.
        capture_now(workspace, session.files)
        session = lookup.reload(workspace, session)
    copier, parts = session.client.require_copier(), _parts(workspace, session)
    mending = copier.mend(parts)
    if not mending.fixes:
        advice = " Restore it instead." if session.needs_restore else ""
        raise ReprieveError(f"{session.quoted_title} needs no repair.{advice}")
    # An earlier part may end on a branch that a later one rewound.
    said = _words(copier.thread(parts[-1]))
    label = new_label(workspace, session, "mended", session.client)
    copy = hand_over(
        workspace,
        session,
        session.client,
        label,
        mending.write(label),
        lambda thread: said <= _words(thread),
        with_side_files=True,
    )
    if not copy.problems:
        dismiss(workspace, [session])
    return copy._replace(notes=list(mending.fixes))


def _parts(workspace: Workspace, session: Session) -> list[Source]:
    """The fewest versions that hold every message, oldest first."""
    held: set[bytes] = set()
    numbers: list[int] = []
    for transcript in last_continuation(session.transcripts):
        if not numbers or not transcript.summary.messages <= held:
            held |= transcript.summary.messages
            numbers.append(transcript.number)
    return [source_of(workspace, session, number) for number in sorted(numbers)]


def _words(thread: Thread) -> set[int]:
    return {piece.fingerprint for piece in thread if piece.sort is Sort.REPLY}
