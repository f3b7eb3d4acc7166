"""The command that carries on a session that is in its client."""

import dataclasses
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
    """The same with the model that wrote the session, while that model lasts."""


def resume_at(
    workspace: Workspace, session: Session, root: Path, path: str, id: str, project: str
) -> Resume:
    """How to resume the session at this path, or a copy of it under another id."""
    command = session.client.require_restorer().resume(root, path, id, project)
    if not (model := retirements.to_pin(session, workspace.settings, time.time())):
        return Resume(command, None)
    return Resume(command, dataclasses.replace(command, argv=(*command.argv, f"--model={model}")))


def resume_live(workspace: Workspace, session: Session) -> Resume:
    copy = session.copies[0]
    path = copy.transcript.path
    return resume_at(workspace, session, copy.root, path, copy.session, session.project)
