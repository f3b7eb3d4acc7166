"""Which archived versions of a transcript a restore takes, and their bytes."""

from collections.abc import Iterator, Sequence

from reprieve.actions.cat import archived_bytes
from reprieve.actions.restore.destination import Destination
from reprieve.archive import reader
from reprieve.conversation.copies.types import Label
from reprieve.conversation.streams import unpacked
from reprieve.errors import DamageError
from reprieve.sessions.open import source_of
from reprieve.sessions.session import ArchivedTranscript, Session, last_continuation, newest_first
from reprieve.workspace import Workspace


def choose_versions(
    workspace: Workspace, session: Session, number: int | None, join: bool
) -> tuple[list[ArchivedTranscript], list[str]]:
    """The versions to restore, each read through first so that nothing is half restored."""
    chosen, notes, damage = [], [], None
    candidates = [session.transcript(number)] if number else last_continuation(session.transcripts)
    for transcript in candidates:
        try:
            for _ in archived_bytes(workspace, session, transcript.number):
                pass
        except DamageError as error:
            damage = damage or error
            notes.append(f"Version {transcript.number} is damaged, and was passed over.")
            continue
        chosen.append(transcript)
        if not join:
            break
    if damage and not chosen:
        raise damage
    if not (number or join or damage) and chosen[0] != session.transcript():
        notes.append(f"This is version {chosen[0].number}, since a later one lost messages.")
    return newest_first(chosen)[::-1], notes


def messages_in(versions: Sequence[ArchivedTranscript]) -> set[bytes]:
    return set().union(*(transcript.summary.messages for transcript in versions))


def content_of(
    workspace: Workspace,
    session: Session,
    chosen: Sequence[ArchivedTranscript],
    destination: Destination,
) -> Iterator[bytes]:
    if len(chosen) > 1:
        versions = [source_of(workspace, session, transcript.number) for transcript in chosen]
        yield from session.client.require_copier().mend(versions).write(Label(destination.id, ""))
        return
    version = chosen[0].version
    stored = reader.open_version(workspace.archive, version, workspace.ledger_index.frames(version))
    with unpacked(stored, version.path) as stream:
        yield from session.client.require_restorer().content(
            destination.move, stream, destination.path
        )
