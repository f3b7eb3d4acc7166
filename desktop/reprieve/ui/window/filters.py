"""Narrowing the list: by standing, label, project and date."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QWidget

from reprieve import api, words
from reprieve.api import Category, Session, Survey, describe
from reprieve.ui import widgets

WHEN_EMPTY = {
    Category.ALL: (
        "No sessions yet",
        "Reprieve is waiting for Claude Code, Gemini CLI or Codex CLI. "
        "A new session appears here within seconds, already archived.",
    ),
    Category.EXPIRING: ("Nothing is near the cutoff", "You will be told before anything is."),
    Category.GONE: (
        "Nothing has been deleted",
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


class Choice(QComboBox):
    """A filter that is off while its first line is chosen."""

    def __init__(self, anything: str) -> None:
        super().__init__()
        self.setProperty("quiet", True)
        self.setAccessibleName(anything)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(anything) + 44)
        self.addItem(anything, "")
        self._options: dict[str, str] = {}

    @property
    def value(self) -> str:
        return str(self.currentData())

    def offer(self, options: dict[str, str]) -> None:
        """The text for each value."""
        if options == self._options:
            return
        self._options, chosen = options, self.value
        self.blockSignals(True)
        self.model().removeRows(1, self.count() - 1)
        for value, text in options.items():
            self.addItem(text, value)
            self.setItemData(self.count() - 1, widgets.tip(text), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(max(0, self.findData(chosen)))
        self.blockSignals(False)
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 30))


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.categories = {category: widgets.toggle(category.value) for category in Category}
        self.label, self.project = Choice("Any label"), Choice("Any project")
        self.client = Choice("Any client")
        self._choices = self.label, self.project, self.client
        group = QButtonGroup(self)
        self.setLayout(
            widgets.row(*self.categories.values(), widgets.STRETCH, *self._choices, gap=2)
        )
        for category, button in self.categories.items():
            button.setChecked(category is Category.ALL)
            button.toggled.connect(lambda checked: self.changed.emit() if checked else None)
            group.addButton(button)
        for choice in self._choices:
            choice.hide()
            choice.currentIndexChanged.connect(self.changed)

    @property
    def category(self) -> Category:
        return next(category for category, button in self.categories.items() if button.isChecked())

    @property
    def is_narrowed(self) -> bool:
        return any(choice.value for choice in self._choices)

    def reset(self) -> None:
        self.categories[Category.ALL].setChecked(True)
        for choice in self._choices:
            choice.setCurrentIndex(0)

    def offer(self, survey: Survey) -> None:
        for category, button in self.categories.items():
            count = sum(category.holds(session, survey) for session in survey.with_lost)
            button.setVisible(bool(count) or category is not Category.LOST or button.isChecked())
            button.setText(f"{category.value}  {count:,}" if count else category.value)
        self.label.offer({label.casefold(): label for label in api.known_labels(survey.sessions)})
        self.label.setVisible(self.label.count() > 1)
        self.project.offer(_projects(survey.with_lost))
        clients = {session.client.key: session.client.title for session in survey.with_lost}
        self.client.offer(dict(sorted(clients.items())))
        for choice in (self.project, self.client):
            choice.setVisible(choice.count() > 2)

    def passing(self, survey: Survey) -> list[Session]:
        """Under “All”, that includes the lost ones, which a search should find."""
        return api.SessionFilter(
            categories=() if self.category is Category.ALL else [self.category],
            label=self.label.value or None,
            project=self.project.value or None,
            client=self.client.value or None,
        ).apply(survey)


def _projects(sessions: Sequence[Session]) -> dict[str, str]:
    """Editors spell one Windows folder in different cases. Namesakes are shown by their paths."""
    paths = {session.project.casefold(): session.project for session in sessions if session.project}
    names = [describe.project_name(key) for key in paths]
    texts = {
        key: describe.project_name(path) + (f"  ({path})" if names.count(name) > 1 else "")
        for (key, path), name in zip(paths.items(), names, strict=True)
    }
    return {
        key: words.one_line(texts[key]) for key in sorted(texts, key=lambda k: texts[k].lower())
    }
