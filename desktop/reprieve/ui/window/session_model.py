"""Sessions as the rows of a table."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from reprieve import api, words
from reprieve.api import Session, describe
from reprieve.ui import widgets

Index = QModelIndex | QPersistentModelIndex

_Role = Qt.ItemDataRole
_TOP = QModelIndex()


class TableColumn(NamedTuple):
    heading: str
    text: Callable[[Session, float], str]
    order: Callable[[Session], Any]
    widest: str = ""
    is_number: bool = False


def _model(session: Session) -> str:
    return describe.model_name(session.model)


def _project(session: Session) -> str:
    return words.one_line(describe.project_name(session.project))


COLUMNS = (
    TableColumn("Title", lambda s, _: s.title, lambda s: s.title.casefold()),
    TableColumn(
        "Project", lambda s, _: _project(s), lambda s: _project(s).casefold(), "project-na"
    ),
    TableColumn(
        "Last activity",
        describe.last_activity,
        lambda s: s.summary.last_activity or 0,
        "28 May 2026",
    ),
    TableColumn(
        "Size",
        lambda s, _: "" if s.is_lost else words.size(s.size),
        lambda s: s.size,
        "888 MB",
        is_number=True,
    ),
    TableColumn("Model", lambda s, _: _model(s), lambda s: _model(s).casefold(), "Sonnet 4.5"),
    TableColumn("Time left", describe.brief_standing, api.most_urgent_first, "May go any time"),
)
TITLE, PROJECT, ACTIVITY, SIZE, MODEL, TIME_LEFT = range(len(COLUMNS))


class SessionModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.sessions: list[Session] = []
        self._column, self._order = ACTIVITY, Qt.SortOrder.DescendingOrder

    def show(self, sessions: Sequence[Session]) -> None:
        """Whatever is selected stays so, wherever it moves."""
        descending = self._order is Qt.SortOrder.DescendingOrder
        ordered = sorted(sessions, key=COLUMNS[self._column].order, reverse=descending)
        wanted = {session.key for session in ordered}
        had = {session.key for session in self.sessions}
        self._append([session for session in ordered if session.key not in had])
        self._arrange(ordered + [session for session in self.sessions if session.key not in wanted])
        if len(self.sessions) > len(ordered):
            self.beginRemoveRows(_TOP, len(ordered), len(self.sessions) - 1)
            self.sessions = ordered
            self.endRemoveRows()

    def _append(self, sessions: list[Session]) -> None:
        if sessions:
            self.beginInsertRows(_TOP, len(self.sessions), len(self.sessions) + len(sessions) - 1)
            self.sessions = self.sessions + sessions
            self.endInsertRows()

    def _arrange(self, sessions: list[Session]) -> None:
        before = [session.key for session in self.sessions]
        if before == [session.key for session in sessions]:
            self.sessions = sessions
            if sessions:
                self.dataChanged.emit(self.index(0, 0), self.index(len(sessions) - 1, TIME_LEFT))
            return
        self.layoutAboutToBeChanged.emit()
        self.sessions = sessions
        rows = {session.key: row for row, session in enumerate(sessions)}
        held = self.persistentIndexList()
        moved = [self.createIndex(rows[before[index.row()]], index.column()) for index in held]
        self.changePersistentIndexList(held, moved)
        self.layoutChanged.emit()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._order = column, order
        self.show(self.sessions)

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.sessions)

    def columnCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        if role == _Role.TextAlignmentRole:
            return alignment(section)
        if role == _Role.InitialSortOrderRole and section in (ACTIVITY, SIZE):
            return Qt.SortOrder.DescendingOrder.value
        return COLUMNS[section].heading if role == _Role.DisplayRole else None

    def data(self, index: Index, role: int = 0) -> Any:
        if not index.isValid() or role not in (_Role.DisplayRole, _Role.ToolTipRole):
            return None
        session, column = self.sessions[index.row()], index.column()
        text = COLUMNS[column].text(session, time.time())
        if role == _Role.DisplayRole:
            return text
        more = {
            PROJECT: session.project,
            MODEL: "\n".join(session.summary.models),
            TIME_LEFT: describe.outlook(session, time.time()),
        }
        return widgets.tip(told) if (told := more.get(column, text)) else None


def alignment(column: int) -> Qt.AlignmentFlag:
    side = Qt.AlignmentFlag.AlignRight if COLUMNS[column].is_number else Qt.AlignmentFlag.AlignLeft
    return side | Qt.AlignmentFlag.AlignVCenter
