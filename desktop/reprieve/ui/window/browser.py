"""The left side of the window: search, filters, and the sessions that pass them."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from reprieve import api
from reprieve.api import Session
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.indexer import Indexer
from reprieve.ui.window.filters import WHEN_EMPTY, FilterBar
from reprieve.ui.window.panel import StartingPoint
from reprieve.ui.window.results import ResultList
from reprieve.ui.window.search_bar import SearchBar
from reprieve.ui.window.session_table import SessionTable
from reprieve.ui.window.timeline import Timeline


class Browser(QWidget):
    chosen = Signal()

    def __init__(self, controller: Controller, indexer: Indexer) -> None:
        super().__init__()
        self._controller, self._indexer = controller, indexer
        self._answered = ""
        self._passing: Sequence[Session] | None = None
        self._listed: Sequence[Session] = ()
        self.search, self.filters, self.timeline = SearchBar(), FilterBar(), Timeline()
        self.table, self.results = SessionTable(), ResultList()
        self.index_note = widgets.Note()
        self._lists = QStackedWidget()
        self._lay_out()
        self.table.placeholder = ("Looking for sessions", "They appear here once they are safe.")
        self.filters.changed.connect(self._filter)
        for part in (self.search, self.timeline):
            part.changed.connect(self._narrow)
        for view in (self.table, self.results):
            view.chosen.connect(self.chosen)
        self.search.found.connect(self._show_results)
        self.search.left_downwards.connect(self.enter_list)
        self.search.jobs.failed.connect(controller.failed)
        self.results.more_wanted.connect(self.search.want_more)
        controller.reported.connect(self._take_survey)
        indexer.advanced.connect(self._take_index)
        self._take_survey()
        self._take_index()

    def _lay_out(self) -> None:
        top = widgets.column(self.search, self.index_note, self.filters, self.timeline, gap=8)
        head = widgets.padded(top, 12, 12, 12, 2)
        self._lists.addWidget(self.table)
        self._lists.addWidget(self.results)
        widgets.stack(self, head, self._lists)
        self.timeline.hide()

    @property
    def view(self) -> QAbstractItemView:
        return self.results if self.search.query else self.table

    def selected(self) -> tuple[list[Session], StartingPoint | None]:
        if self.view is self.table:
            return self.table.selected(), None
        return self.results.selected()

    def enter_list(self) -> None:
        self.view.setFocus()
        if not self.view.selectionModel().hasSelection():
            self.view.setCurrentIndex(self.view.model().index(0, 0))

    def reveal(self, sessions: Sequence[Session]) -> None:
        wanted = {session.key for session in sessions}
        self.search.field.clear()
        if not wanted <= {session.key for session in self.table.rows.sessions}:
            self.filters.reset()
            self.timeline.choose(None)
        self.table.select(wanted)
        self.table.setFocus()

    def _take_survey(self) -> None:
        if survey := self._controller.survey:
            self.table.survey = survey
            self.filters.offer(survey)
            self._filter()

    def _take_index(self) -> None:
        done, problem = self._indexer.share_done, self._indexer.problem
        note = problem if done is None else f"Preparing search, {done:.0%}. Latest sessions first."
        self.index_note.say(note if done is not None or self.search.query else "")
        if self.search.query:
            self._narrow()

    def _filter(self) -> None:
        if survey := self._controller.survey:
            self._passing = self.filters.passing(survey)
            self._listed = [s for s in self._passing if self.filters.category.holds(s, survey)]
            self.timeline.show_sessions(self._listed)
            self._narrow()

    def _narrow(self) -> None:
        if (sessions := self._passing) is None:
            return
        self.search.search(sessions, days := self.timeline.days)
        if self.view is self.table:
            self._list([s for s in self._listed if not days or api.was_active(s, days)])

    def _list(self, sessions: Sequence[Session]) -> None:
        heading, advice = WHEN_EMPTY[self.filters.category]
        if self.timeline.days or self.filters.is_narrowed:
            heading, advice = "No session fits", "Try another label, project or date."
        self.table.placeholder = heading, advice
        self.table.rows.show(sessions)
        self.table.viewport().update()
        self.chosen.emit()

    def _show_results(self, results: api.Results) -> None:
        if results.is_rebuilding:
            self._indexer.look()
        advice = "Try fewer words, or check the filters. Quotes find an exact phrase."
        if self._indexer.share_done is not None:
            advice = "Older sessions are still being prepared for search."
        self.results.placeholder = "Nothing found", advice
        self.results.show_results(results, is_same_query=self.search.query == self._answered)
        self._answered = self.search.query
        self._lists.setCurrentWidget(self.view)
        self.chosen.emit()
