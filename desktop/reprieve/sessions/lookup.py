"""Finding some sessions without surveying all of them."""

from collections.abc import Iterable
from typing import NamedTuple

from reprieve.sessions.session import Session, SessionKey
from reprieve.sessions.survey import survey
from reprieve.workspace import Workspace


class Heading(NamedTuple):
    """One of the names that a session goes by: a title that it has or had, or its labels."""

    key: SessionKey
    text: str
    project: str


def find(workspace: Workspace, given: str) -> Session:
    """The session with this id, or the only one whose id starts so. `client:` may come first."""
    return survey(workspace).find(given)


def find_readable(workspace: Workspace, given: str) -> Session:
    """As `find`, but it may be a lost one."""
    return survey(workspace).find_readable(given)


def load(workspace: Workspace, keys: Iterable[SessionKey]) -> list[Session]:
    """These sessions as they are now, lost ones too, the latest first. They have no deadline."""
    wanted = set(keys)
    return [session for session in survey(workspace).with_lost if session.key in wanted]


def reload(workspace: Workspace, session: Session) -> Session:
    return find(workspace, session.id)


def headings(workspace: Workspace) -> list[Heading]:
    """Enough to tell which sessions are worth loading for a title, a label or a project."""
    sessions = survey(workspace).with_lost
    return [Heading(s.key, " · ".join([s.title, *s.labels]), s.project) for s in sessions]


def count_unarchived(workspace: Workspace) -> int:
    """How many sessions have bytes in their client that the archive lacks."""
    return sum(not session.archived for session in survey(workspace).sessions)
