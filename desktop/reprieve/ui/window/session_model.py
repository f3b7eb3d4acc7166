"""Sessions as the rows of a list: their order, and what each row says."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt

from reprieve import api, words
from reprieve.api import Session, describe
from reprieve.ui import escaping

Index = QModelIndex | QPersistentModelIndex

_TOP = QModelIndex()


def _messages(session: Session) -> str:
    if session.is_lost:
        return words.count(session.prompts, "prompt") if session.prompts else ""
    return words.count(session.summary.message_count, "message")


def _size(session: Session) -> str:
    return "" if session.is_lost else words.size(session.size)


def _model(session: Session) -> str:
    return describe.model_name(session.model)


def _project(session: Session) -> str:
    return words.one_line(describe.project_name(session.project), 24)


class SortOrder(NamedTuple):
    name: str
    reverse_name: str
    key: Callable[[Session], Any]
    fact: Callable[[Session], str] = _messages
    """What the rows tell after the date, so that the order can be seen."""


ORDERS = (
    SortOrder("Newest", "Oldest", lambda session: -(session.last_activity or 0)),
    SortOrder("Time left", "Most time", api.most_urgent_first),
    SortOrder("Title", "Title, Z to A", lambda session: session.title.casefold()),
    SortOrder("Project", "Project, Z to A", lambda session: _project(session).casefold()),
    SortOrder("Longest", "Shortest", lambda session: -session.summary.message_count),
    SortOrder("Largest", "Smallest", lambda session: -session.size, _size),
    SortOrder("Model", "Model, Z to A", lambda session: _model(session).casefold(), _model),
)


def facts(session: Session, order: SortOrder = ORDERS[0], *, with_project: bool = True) -> str:
    moment, project = session.last_activity, _project(session) if with_project else ""
    date = "" if moment is None else words.when_briefly(moment, time.time())
    return " · ".join(filter(None, [project, session.computer, date, order.fact(session)]))


class SessionModel(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.sessions: Sequence[Session] = ()

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.sessions)

    def data(self, index: Index, role: int = 0) -> Any:
        """What a screen reader says, and the tooltip. The list paints the rows itself."""
        if role == Qt.ItemDataRole.DisplayRole and index.isValid():
            session = self.sessions[index.row()]
            standing = describe.standing(session, time.time())
            return ", ".join([session.title, *session.labels, facts(session), standing])
        if role == Qt.ItemDataRole.ToolTipRole and index.isValid():
            session = self.sessions[index.row()]
            about = filter(None, [session.client.title, _model(session), _size(session)])
            outlook = describe.outlook(session, time.time())
            lines = session.title, session.project, " · ".join(about), outlook
            return escaping.tip("\n".join(filter(None, lines)))
        return None
