"""Lists of sessions, and the filters that narrow them, for the window and the commands alike."""

import enum
import functools
from collections import Counter
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from reprieve import words
from reprieve.clients.types import Prompt
from reprieve.sessions import describe, lost
from reprieve.sessions.session import Session
from reprieve.sessions.survey import Survey, survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace
from reprieve.workspace.settings import Settings


class Category(enum.Enum):
    ALL = "All"
    EXPIRING = "Expiring"
    GONE = "Only in archive"
    KEPT = "Kept"
    LOST = "Lost"

    def holds(self, session: Session, found: Survey) -> bool:
        """A lost session is in no category but its own."""
        if self is Category.LOST or session.is_lost:
            return self is Category.LOST and session.is_lost
        if self is Category.EXPIRING:
            return found.is_expiring(session)
        return self is Category.ALL or (session.kept if self is Category.KEPT else not session.live)


class SessionFilter(NamedTuple):
    """A field that is left out lets everything through. Letter case does not count."""

    categories: Collection[Category] = ()
    """A session must be in all of them."""
    label: str | None = None
    project: str | None = None
    client: str | None = None

    def apply(self, found: Survey) -> list[Session]:
        passing = found.with_lost
        for category in self.categories:
            passing = [session for session in passing if category.holds(session, found)]
        if self.label is not None:
            passing = [s for s in passing if self.label.casefold() in map(str.casefold, s.labels)]
        if self.project is not None:
            passing = [s for s in passing if s.project.casefold() == self.project.casefold()]
        return [s for s in passing if self.client in (None, s.client.key)]


class Project(NamedTuple):
    path: str
    name: str
    sessions: int


def count_categories(sessions: Collection[Session], found: Survey) -> dict[Category, int]:
    return {category: sum(category.holds(s, found) for s in sessions) for category in Category}


def projects(sessions: Collection[Session]) -> list[Project]:
    """By name, with namesakes told apart by their paths.

    Editors spell one Windows folder in different cases, so letter case does not count.
    """
    paths = {session.project.casefold(): session.project for session in sessions if session.project}
    counts = Counter(session.project.casefold() for session in sessions)
    namesakes = Counter(map(describe.project_name, paths))
    found = []
    for key, path in paths.items():
        name = describe.project_name(path)
        if namesakes[describe.project_name(key)] > 1:
            name += f" ({shown(path)})"
        found.append(Project(path, words.one_line(name), counts[key]))
    return sorted(found, key=lambda project: project.name.casefold())


def list_sessions(workspace: Workspace) -> tuple[Survey, Settings]:
    found = survey(workspace, tray_running=workspace.is_tray_running(), checks_sizes=False)
    return found, workspace.settings


def lost_sessions(workspace: Workspace) -> tuple[Survey, dict[str, list[Prompt]]]:
    """The survey, and the prompts that survive of each of its lost sessions, by id."""
    found = survey(workspace)
    return found, lost.prompts(workspace, found.lost)


def known_labels(sessions: Iterable[Session]) -> list[str]:
    labels = {label.casefold(): label for session in sessions for label in session.labels}
    return [labels[key] for key in sorted(labels)]


@functools.lru_cache(maxsize=2**15)
def local_day(moment: float) -> int:
    """The day on the user's calendar, as an ordinal."""
    return datetime.fromtimestamp(moment, UTC).astimezone().toordinal()


def was_active(session: Session, days: range) -> bool:
    if (last := session.last_activity) is not None and local_day(last) in days:
        return True
    return any(local_day(slot) in days for slot, _ in session.summary.activity)
