"""The middle of the window: search, filters, and the sessions that pass them."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QStackedWidget, QWidget

from reprieve import api
from reprieve.api import Category, Session, SessionKey
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.indexer import Indexer
from reprieve.ui.window.filters import FilterBar
from reprieve.ui.window.panel import StartingPoint
from reprieve.ui.window.results import ResultList
from reprieve.ui.window.search_bar import SearchBar
from reprieve.ui.window.session_table import SessionTable

_INCOMPLETE = "Preparing search, {:.0%}. Until then it finds only some, the latest sessions first."
_WHEN_EMPTY = {
    Category.ALL: (
        "No sessions yet",
        "Talk to Claude Code or another assistant as you always do. "
        "Each conversation appears here within seconds, already archived.",
    ),
    Category.EXPIRING: ("Nothing is about to be deleted", "You will be told before anything is."),
    Category.GONE: (
        "No session is only in the archive",
        "When a client deletes a session, it waits here. A double-click brings it back.",
    ),
    Category.KEPT: (
        "No session is kept",
        "Select a session and choose Keep. It then stays in its client, ready to resume.",
    ),
    Category.LOST: (
        "Nothing is known to be lost",
        "No client has traces of a session that is gone.",
    ),
}


class Browser(QWidget):
    chosen = Signal()
    counted = Signal(object)
    """How many sessions of each category pass the filters."""
    period_wanted = Signal()

    def __init__(self, controller: Controller, indexer: Indexer) -> None:
        super().__init__()
        self._controller, self._indexer = controller, indexer
        self._answered = ""
        self._searched: Sequence[Session] = ()
        self._listed: Sequence[Session] = ()
        self._lingering: set[SessionKey] = set()
        self.search, self.filters = SearchBar(), FilterBar()
        self.table, self.results = SessionTable(), ResultList()
        self.correction = widgets.Note()
        self.index_note, self._period = widgets.Note(), widgets.quiet_label()
        self._lists = QStackedWidget()
        self._lay_out()
        self._no_sessions.say("all", "Looking for sessions", "They appear here once they are safe.")
        self.filters.changed.connect(self._start_over)
        self.search.changed.connect(self._narrow)
        for view in (self.table, self.results):
            view.chosen.connect(self.chosen)
        self.search.found.connect(self._show_results)
        self.search.left_downwards.connect(self.enter_list)
        self.search.jobs.failed.connect(controller.failed)
        self.results.more_wanted.connect(self.search.want_more)
        controller.reported.connect(self.take_survey)
        indexer.advanced.connect(self._take_index)
        controller.eraser.began.connect(self._forget_query)
        controller.eraser.erased.connect(self._forget_results)

    def _lay_out(self) -> None:
        self._head = widgets.padded(widgets.column(self.search, self.filters, gap=4), 8, 12, 8, 4)
        self._lists.addWidget(self.table)
        self._lists.addWidget(self.results)
        self._no_sessions = widgets.EmptyState(self.table)
        self._no_results = widgets.EmptyState(self.results)
        change = widgets.button("Change…", self.period_wanted.emit)
        widgets.named("Change how long clients keep sessions", change)
        period = widgets.row(self._period, change, gap=8, grow=self._period)
        self._cure = widgets.padded(period, 16, 4, 16, 8)
        self._cure.hide()
        for note in (self.index_note, self.correction):
            note.setContentsMargins(16, 0, 16, 4)
        widgets.stack(self, self._head, self.index_note, self.correction, self._cure, self._lists)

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

    def lists(self, sessions: Sequence[Session]) -> bool:
        """Whether the category and the filters let all of them through."""
        return {session.key for session in sessions} <= {session.key for session in self._listed}

    def reveal(self, sessions: Sequence[Session]) -> None:
        self.search.field.clear()
        if not self.lists(sessions):
            self.filters.reset()
        self.table.select({session.key for session in sessions})
        self.table.setFocus()

    def take_survey(self) -> None:
        if survey := self._controller.survey:
            # The session that is being read stays, even if a restore takes it out of the category.
            if len(selected := self.table.selected()) == 1:
                self._lingering.add(selected[0].key)
            self.table.survey = self.results.survey = survey
            self._head.setVisible(bool(survey.sessions or survey.lost))
            self._period.setText(api.describe_shortest_period(survey))
            self.filters.offer(survey)
            self._filter()

    def _forget_query(self, preview: "api.ErasePreview") -> None:
        if preview.is_text:  # The query may be the secret.
            self.search.field.setText("")
        self._forget_results()

    def _forget_results(self) -> None:
        self.search.jobs.cancel()
        self.results.show_results(api.Results(), is_same_query=False)

    def _take_index(self) -> None:
        if self.search.query:
            self._narrow()

    def _start_over(self) -> None:
        self._lingering.clear()
        self._filter()
        self.table.start_at_top()

    @api.collector_paused()
    def _filter(self) -> None:
        if not (survey := self._controller.survey):
            return
        filters, category = self.filters, self.filters.category
        passing = filters.passing(filters.chosen)
        members = {each: each.among(passing, survey) for each in Category}
        self.counted.emit({each: len(sessions) for each, sessions in members.items()})
        self._listed = members[category]
        if self._lingering and category is not Category.ALL:
            keys = self._lingering.union(session.key for session in self._listed)
            self._listed = [session for session in passing if session.key in keys]
        # Under “All”, a search should find the lost ones too.
        self._searched = passing if category is Category.ALL else self._listed
        self._cure.setVisible(category is Category.EXPIRING and bool(self._period.text()))
        self._narrow()

    def _narrow(self) -> None:
        if not self._controller.survey:
            return
        done, problem = self._indexer.share_searchable, self._indexer.problem
        note = problem if done is None else _INCOMPLETE.format(done)
        self.index_note.say(note if self.search.query else "")
        self.filters.show_searching(bool(self.search.query))
        if not (self.search.query and self._controller.eraser.is_outdated):
            self.search.search(self._searched, self.filters.for_search)
        if self.view is self.table:
            self._list()

    def _list(self) -> None:
        table, filters = self.table, self.filters
        table.order, table.is_reversed = filters.order, filters.reverse.isChecked()
        table.shows_projects = not filters.chosen.project
        table.show_sessions(self._listed)
        if self._listed:
            self._no_sessions.hide()
        elif filters.is_narrowed:
            advice = f"None under “{filters.category.value}” passes the filters."
            way_out = "Clear the filters", filters.reset
            self._no_sessions.say("search", "No session fits", advice, action=way_out)
        else:
            self._no_sessions.say(filters.category.name.lower(), *_WHEN_EMPTY[filters.category])
        self.chosen.emit()

    def _show_results(self, results: api.Results) -> None:
        if results.is_rebuilding:
            self._indexer.look()
        advice = "No session or memory file has any of these words. Try others."
        if self._indexer.share_searchable is not None:
            advice = "Older sessions are still being prepared for search."
        elif self.filters.is_narrowed or self.filters.category is not Category.ALL:
            advice = f"Only the sessions listed under “{self.filters.category.value}” were searched"
            advice += ", with the filters above." if self.filters.is_narrowed else "."
        elif '"' in self.search.query:
            advice = "Quotes find an exact phrase. Try it without them."
        self.correction.say(results.correction)
        if results.groups:
            self._no_results.hide()
        else:
            self._no_results.say("search", "Nothing found", advice)
        self.results.show_results(results, is_same_query=self.search.query == self._answered)
        self._answered = self.search.query
        self._lists.setCurrentWidget(self.view)
        self.chosen.emit()
