"""Where the user stopped reading each session, on this computer."""

from typing import NamedTuple

from reprieve.sessions.session import SessionKey
from reprieve.workspace import Workspace
from reprieve.workspace.state import ReadingRecord

_MOST_SESSIONS = 500


class ReadingPlace(NamedTuple):
    entry: str
    """The key of the entry at the top of the page, which stays as the session grows."""
    row: int
    """Which of that entry's rows."""
    share: float
    """How much of that row lies above the page, so that width and text size may change."""


def reading_place(workspace: Workspace, session: SessionKey) -> ReadingPlace | None:
    places = workspace.state.reading.get().places
    return next((ReadingPlace(*place) for name, *place in places if name == str(session)), None)


def note_reading_place(workspace: Workspace, session: SessionKey, place: ReadingPlace) -> None:
    def put_first(record: ReadingRecord) -> ReadingRecord:
        others = ([name, *rest] for name, *rest in record.places if name != str(session))
        return ReadingRecord([[str(session), *place], *others][:_MOST_SESSIONS])

    workspace.state.reading.change(put_first)
