"""The sessions that a user named for an action."""

from collections.abc import Callable, Iterable

from reprieve.errors import ReprieveError
from reprieve.sessions import lookup
from reprieve.sessions.session import Session
from reprieve.workspace import Workspace


def find_archived(workspace: Workspace, given: str) -> Session:
    """For an action that needs the archive. A missing archive is told of before a wrong id."""
    workspace.has_archive()
    return lookup.find(workspace, given)


def find_several(
    workspace: Workspace,
    names: Iterable[str],
    find: Callable[[Workspace, str], Session] = lookup.find,
) -> tuple[list[Session], list[str]]:
    """Each session once, and a problem for each wrong name, which stops no other."""
    sessions, problems = {}, []
    for given in names:
        try:
            session = find(workspace, given)
            sessions[session.key] = session
        except ReprieveError as error:
            problems.append(str(error))
    return list(sessions.values()), problems
