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

    def among(self, sessions: Iterable[Session], found: Survey) -> list[Session]:
        """A lost session is in no category but its own."""
        match self:
            case Category.ALL:
                return [session for session in sessions if not session.is_lost]
            case Category.EXPIRING:
                return list(filter(found.is_expiring, sessions))
            case Category.GONE:
                return [s for s in sessions if not s.live and not s.is_lost]
            case Category.KEPT:
                return [s for s in sessions if s.kept and not s.is_lost]
            case Category.LOST:
                return [session for session in sessions if session.is_lost]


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
            passing = category.among(passing, found)
        if self.label is not None:
            passing = [s for s in passing if self.label.casefold() in map(str.casefold, s.labels)]
        if self.project is not None:
            passing = [s for s in passing if s.project.casefold() == self.project.casefold()]
        return [s for s in passing if self.client in (None, s.client.key)]


class Project(NamedTuple):
    path: str
    name: str
    sessions: int


def projects(sessions: Collection[Session]) -> list[Project]:
    """By name, with namesakes told apart by their paths.

    Editors spell one Windows folder in different cases, so letter case does not count.
    """
    spellings = [session.project for session in sessions]
    paths = {path.casefold(): path for path in spellings if path}
    counts = Counter(map(str.casefold, spellings))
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
