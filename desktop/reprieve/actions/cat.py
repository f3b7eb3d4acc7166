"""An archived transcript, byte for byte."""

from collections.abc import Iterator

from reprieve.archive import reader
from reprieve.sessions.session import Session
from reprieve.workspace import Workspace


def archived_bytes(workspace: Workspace, session: Session, number: int | None) -> Iterator[bytes]:
    """That version, or the newest. The bytes can still be read once the workspace has closed."""
    version = session.transcript(number).version
    return reader.contents(workspace.archive, version, workspace.ledger_index.frames(version))
