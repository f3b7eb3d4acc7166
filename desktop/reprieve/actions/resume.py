"""Carrying a session on in its client."""

import time
from typing import NamedTuple

from reprieve import advice
from reprieve.actions.restore.run import Restored, restore
from reprieve.errors import ReprieveError
from reprieve.sessions.resume import Resume, resume_live
from reprieve.sessions.retirements import authorship, to_pin
from reprieve.sessions.session import Session
from reprieve.system import terminal
from reprieve.system.command import Command
from reprieve.workspace import Workspace


def check_pin(workspace: Workspace, session: Session) -> None:
    """Raise unless the session can still be resumed with the model that wrote it."""
    if not to_pin(session, workspace.settings, time.time()):
        why = authorship(session, workspace.settings, time.time()) or "It names no model."
        if not session.client.require_restorer().takes_model:
            why = f"{session.client.title} cannot be told which model to use."
        raise ReprieveError(
            f"The model of {session.quoted_title} cannot be pinned. {why} {advice.UNPIN}"
        )


class Ready(NamedTuple):
    """A session that is in its client."""

    resume: Resume
    restored: Restored | None = None
    """How it got there, if it had to be restored."""

    @property
    def needs_a_look(self) -> bool:
        """Whether the restore left something to know or to choose before the client opens."""
        if not (done := self.restored):
            return False
        return bool(
            done.problems or done.can_join or done.can_mend or (done.can_move and done.notes)
        )


def make_ready(workspace: Workspace, session: Session, version: int | None = None) -> Ready:
    """Restore it, unless its client has all of it. A version that is named is always restored."""
    if session.live and not session.needs_restore and not version:
        return Ready(resume_live(workspace, session))
    restored = restore(workspace, session, version=version)
    return Ready(restored.resume, restored)


def open_client(workspace: Workspace, command: Command, *, looks_first: bool = True) -> bool:
    """False, with nothing opened, if a terminal would not find the program."""
    program, *_ = command.argv
    if looks_first and terminal.lacks(program):
        return False
    terminal.open_in_terminal(command, workspace.settings.terminal)
    return True
