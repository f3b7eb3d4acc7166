"""Carrying a session on in its client."""

import time

from reprieve import advice
from reprieve.errors import ReprieveError
from reprieve.sessions.retirements import authorship, to_pin
from reprieve.sessions.session import Session
from reprieve.system import terminal
from reprieve.system.command import Command
from reprieve.workspace import Workspace


def check_pin(workspace: Workspace, session: Session) -> None:
    """Raise unless the session can still be resumed with the model that wrote it."""
    if not to_pin(session, workspace.settings, time.time()):
        why = authorship(session, workspace.settings, time.time()) or "It names no model."
        raise ReprieveError(
            f"The model of {session.quoted_title} cannot be pinned. {why} {advice.UNPIN}"
        )


def open_in_terminal(workspace: Workspace, command: Command) -> None:
    terminal.open_in_terminal(command, workspace.settings.terminal)
