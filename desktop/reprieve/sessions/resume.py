"""How a session that is in its client is carried on."""

import time
from pathlib import Path
from typing import NamedTuple

from reprieve.sessions import retirements
from reprieve.sessions.session import Session
from reprieve.system.command import Command
from reprieve.workspace import Workspace


class Resume(NamedTuple):
    command: Command
    pinned: Command | None
    """With the model that wrote the session, while that lasts."""


def resume_at(
    workspace: Workspace, session: Session, root: Path, path: str, id: str, project: str
) -> Resume:
    """Of the session, or of a copy of it under another id."""
    model, resume = (
        retirements.to_pin(session, workspace.settings, time.time()),
        session.client.resume,
    )
    pinned = resume(root, path, id, project, model) if model else None
    return Resume(resume(root, path, id, project), pinned)


def resume_live(workspace: Workspace, session: Session) -> Resume:
    root, id, transcript, *_ = session.copies[0]
    return resume_at(workspace, session, root, transcript.path, id, session.project)
