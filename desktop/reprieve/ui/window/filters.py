"""The line above the list, which narrows it by project, date, label and client, and sorts it."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from reprieve import api, words
from reprieve.api import Category, Session, SessionFilter, Survey, describe
from reprieve.ui import escaping, widgets
from reprieve.ui.window.project_picker import ALL_PROJECTS, ProjectPicker
from reprieve.ui.window.search_bar import SPEAKERS
from reprieve.ui.window.session_model import ORDERS, SortOrder
from reprieve.ui.window.timeline import Timeline


class FilterBar(QWidget):
    changed = Signal()
    erase_wanted = Signal(str)
    """With a project's path."""

    def __init__(self) -> None:
        super().__init__()
        self._speakers: list[api.Voice] = []
        self._survey: Survey | None = None
        self.category, self.chosen, self.order = Category.ALL, SessionFilter(), ORDERS[0]
        self.project = widgets.named("Project", widgets.drop_down(ALL_PROJECTS))
        self.dates, self.timeline = widgets.toggle("Dates"), Timeline()
        self.more = widgets.drop_down("Filter", QMenu(self))
        self.sort = widgets.named(
            "Sort by", widgets.drop_down(self.order.name, QMenu("Sort by", self))
        )
        self._offer_orders(self.sort.menu())
        self.speaker = widgets.named("Speaker", widgets.drop_down("Anyone", QMenu(self)))
        voices = {name: partial(self._hear, name, [voice]) for voice, name in SPEAKERS.items()}
        _offer_one_of(self.speaker.menu(), {"Anyone": partial(self._hear, "Anyone", []), **voices})
        self._summary = widgets.quiet_label()
        clear = widgets.named("Clear the filters", widgets.flat_button("Clear", self.reset))
        summary = widgets.row(self._summary, clear, grow=self._summary)
        self._in_force = widgets.padded(summary, 8, 0, 0, 0)
        left = self.project, self.dates, self.more
        line = widgets.row(*left, widgets.STRETCH, self.sort, self.speaker, gap=0)
        days = widgets.row(8, self.timeline, 8, gap=0)
        self.setLayout(widgets.column(line, days, self._in_force, gap=4))
        self.project.clicked.connect(self._offer_projects)
        self.more.menu().aboutToShow.connect(self._offer_more)
        self.dates.toggled.connect(self._show_timeline)
        self.timeline.changed.connect(self._announce)
        for part in (self.timeline, self._in_force, self.speaker):
            part.hide()

    @property
    def is_narrowed(self) -> bool:
        return self.chosen != SessionFilter() or bool(self.timeline.days)

    @property
    def for_search(self) -> api.Filters:
        """The sessions are filtered already. A memory file has no label, and is in no category."""
        chosen, days = self.chosen, self.timeline.days
        is_of_sessions = self.category is not Category.ALL or chosen.label is not None
        spellings = {s.project for s in self.passing(chosen)} if chosen.project else set()
        clients = [api.CLIENTS[chosen.client].name] if chosen.client else []
        return api.Filters(spellings, clients, self._speakers, days, () if is_of_sessions else None)

    def reset(self) -> None:
        self.chosen = SessionFilter()
        self.dates.setChecked(False)
        self._announce()

    def offer(self, survey: Survey) -> None:
        self._survey = survey
        has_labels = any(session.labels for session in survey.sessions if session.marks)
        has_clients = len({session.client.key for session in survey.sessions}) > 1
        self.more.setVisible(has_labels or has_clients)
        self._draw_timeline()

    def show_searching(self, is_searching: bool) -> None:
        """Results have their own order, and can be narrowed by speaker."""
        self.sort.setVisible(not is_searching)
        self.speaker.setVisible(is_searching)

    def show_category(self, category: Category) -> None:
        self.category = category
        self._announce()

    def passing(self, chosen: SessionFilter) -> list[Session]:
        """The sessions that pass `chosen` and the dates, lost ones too."""
        sessions, days = chosen.apply(self._survey) if self._survey else [], self.timeline.days
        return [s for s in sessions if api.was_active(s, days)] if days else sessions

    def _listed(self, chosen: SessionFilter) -> list[Session]:
        return self.passing(chosen._replace(categories=[self.category]))

    def _choose(self, field: str, value: str) -> None:
        self.chosen = self.chosen._replace(**{field: value or None})  # type: ignore[arg-type]
        self._announce()

    def _announce(self) -> None:
        chosen = self.chosen
        name = words.one_line(describe.project_name(chosen.project or ALL_PROJECTS), 14)
        self.project.setText(escaping.caption(name))
        self.project.setAccessibleDescription(name)
        client = api.CLIENTS[chosen.client].title if chosen.client else ""
        label = f"labelled “{chosen.label}”" if chosen.label else ""
        self._summary.setText(" ".join(filter(None, ["Only", client, "sessions", label])))
        self._in_force.setVisible(bool(client or label))
        self._draw_timeline()
        self.changed.emit()

    def _show_timeline(self, wanted: bool) -> None:
        """Hidden dates filter nothing."""
        self.timeline.setVisible(wanted)
        self.timeline.choose(None)
        self._draw_timeline()

    def _draw_timeline(self) -> None:
        if self._survey and self.dates.isChecked():
            sessions = self.chosen._replace(categories=[self.category]).apply(self._survey)
            self.timeline.show_sessions(sessions)

    def _offer_projects(self) -> None:
        sessions, path = self._listed(self.chosen._replace(project=None)), self.chosen.project
        picker = ProjectPicker(self.project, api.projects(sessions), len(sessions), path or "")
        picker.picked.connect(partial(self._choose, "project"))
        picker.erase_wanted.connect(self.erase_wanted)

    def _offer_more(self) -> None:
        self.more.menu().clear()
        sessions = self._listed(self.chosen._replace(client=None))
        counts = Counter(session.client.key for session in sessions)
        clients = {key: f"{api.CLIENTS[key].title}  ({counts[key]:,})" for key in sorted(counts)}
        self._offer_values("client", {"": "Any client", **clients})
        sessions = self._listed(self.chosen._replace(label=None))
        counts = Counter(label.casefold() for session in sessions for label in session.labels)
        labels = {
            label: f"{label}  ({counts[label.casefold()]:,})"
            for label in api.known_labels(sessions)
        }
        if labels or self.chosen.label:
            self.more.menu().addSeparator()
            self._offer_values("label", {"": "Any label", **labels})

    def _offer_values(self, field: str, texts: Mapping[str, str]) -> None:
        for value, text in texts.items():
            choose = partial(self._choose, field, value)
            action = self.more.menu().addAction(escaping.caption(text), choose)
            action.setCheckable(True)
            action.setChecked(value == (getattr(self.chosen, field) or ""))

    def _offer_orders(self, menu: QMenu) -> None:
        _offer_one_of(menu, {order.name: partial(self._sort, order) for order in ORDERS})
        menu.addSeparator()
        self.reverse = menu.addAction("In reverse", lambda: self._sort(self.order))
        self.reverse.setCheckable(True)

    def _hear(self, name: str, speakers: list[api.Voice]) -> None:
        self._speakers = speakers
        self.speaker.setText(name)
        self.speaker.setAccessibleDescription(name)
        self.changed.emit()

    def _sort(self, order: SortOrder) -> None:
        if order is not self.order:
            self.order = order
            self.reverse.setChecked(False)
        self.sort.setText(order.reverse_name if self.reverse.isChecked() else order.name)
        self.sort.setAccessibleDescription(self.sort.text())
        self.changed.emit()


def _offer_one_of(menu: QMenu, choices: Mapping[str, Callable[[], object]]) -> None:
    """The first is chosen."""
    group = QActionGroup(menu)
    for text, act in choices.items():
        group.addAction(menu.addAction(text, act)).setCheckable(True)
    group.actions()[0].setChecked(True)
