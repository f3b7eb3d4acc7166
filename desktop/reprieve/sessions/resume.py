"""The command that carries on a session that is in its client."""

import dataclasses
import time
from pathlib import Path
from typing import NamedTuple

from reprieve.clients.parts import Program
from reprieve.sessions import retirements
from reprieve.sessions.session import Session
from reprieve.system.command import Command
from reprieve.workspace import Workspace


class Resume(NamedTuple):
    command: Command
    pinned: Command | None
    """The same with the model that wrote the session, while that model lasts."""
    program: Program

    def chosen(self, *, same_model: bool) -> Command:
        return (same_model and self.pinned) or self.command


def resume_at(
    workspace: Workspace, session: Session, root: Path, path: str, id: str, project: str
) -> Resume:
    """How to resume the session at this path, or a copy of it under another id."""
    restorer = session.client.require_restorer()
    command = restorer.resume(root, path, id, project)
    model = retirements.to_pin(session, workspace.settings, time.time())
    pinned = dataclasses.replace(command, argv=(*command.argv, f"--model={model}"))
    return Resume(command, pinned if model else None, restorer.program)


def resume_live(workspace: Workspace, session: Session) -> Resume:
    copy = session.copies[0]
    path = copy.transcript.path
    return resume_at(workspace, session, copy.root, path, copy.session, session.project)
