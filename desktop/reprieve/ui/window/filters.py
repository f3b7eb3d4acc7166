"""Narrowing the list: by standing, label, project and date."""

import enum
from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QHBoxLayout, QWidget

from reprieve import words
from reprieve.api import Session, Survey, describe
from reprieve.ui import look


class Shelf(enum.Enum):
    """Its name, and what to say when nothing is on it."""

    ALL = (
        "All",
        "No sessions yet",
        "Reprieve is waiting for Claude Code, Gemini CLI or Codex CLI. "
        "A new session appears here within seconds, already archived.",
    )
    EXPIRING = ("Expiring", "Nothing is near the cutoff", "You will be told before anything is.")
    GONE = (
        "Only in archive",
        "Nothing has been deleted",
        "When a client deletes a session, it waits here. A double-click brings it back.",
    )
    KEPT = (
        "Kept",
        "No session is kept",
        "Select a session and choose Keep. It then stays in its client, ready to resume.",
    )
    LOST = (
        "Lost",
        "Nothing is known to be lost",
        "No client has traces of a session that is gone.",
    )

    def holds(self, session: Session, survey: Survey) -> bool:
        if self is Shelf.LOST or session.is_lost:
            return self is Shelf.LOST and session.is_lost
        if self is Shelf.EXPIRING:
            return survey.is_expiring(session)
        return self is Shelf.ALL or (session.kept if self is Shelf.KEPT else not session.live)


def known_labels(sessions: Iterable[Session]) -> list[str]:
    labels = {label.casefold(): label for session in sessions for label in session.labels}
    return [labels[key] for key in sorted(labels)]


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
            self.setItemData(self.count() - 1, look.tip(text), Qt.ItemDataRole.ToolTipRole)
        self.setCurrentIndex(max(0, self.findData(chosen)))
        self.blockSignals(False)
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 30))


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.shelves = {shelf: look.toggle(shelf.value[0]) for shelf in Shelf}
        self.label, self.project = Choice("Any label"), Choice("Any project")
        self.client = Choice("Any client")
        self._choices = self.label, self.project, self.client
        group, layout = QButtonGroup(self), QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for shelf, button in self.shelves.items():
            button.setChecked(shelf is Shelf.ALL)
            button.toggled.connect(lambda checked: self.changed.emit() if checked else None)
            group.addButton(button)
            layout.addWidget(button)
        layout.addStretch()
        for choice in self._choices:
            choice.hide()
            choice.currentIndexChanged.connect(self.changed)
            layout.addWidget(choice)

    @property
    def shelf(self) -> Shelf:
        return next(shelf for shelf, button in self.shelves.items() if button.isChecked())

    @property
    def is_narrowed(self) -> bool:
        return any(choice.value for choice in self._choices)

    def reset(self) -> None:
        self.shelves[Shelf.ALL].setChecked(True)
        for choice in self._choices:
            choice.setCurrentIndex(0)

    def offer(self, survey: Survey) -> None:
        for shelf, button in self.shelves.items():
            count = sum(shelf.holds(session, survey) for session in survey.with_lost)
            button.setVisible(bool(count) or shelf is not Shelf.LOST or button.isChecked())
            button.setText(f"{shelf.value[0]}  {count:,}" if count else shelf.value[0])
        self.label.offer({label.casefold(): label for label in known_labels(survey.sessions)})
        self.label.setVisible(self.label.count() > 1)
        self.project.offer(_projects(survey.with_lost))
        clients = {session.client.key: session.client.title for session in survey.with_lost}
        self.client.offer(dict(sorted(clients.items())))
        for choice in (self.project, self.client):
            choice.setVisible(choice.count() > 2)

    def passing(self, survey: Survey) -> list[Session]:
        """Under “All”, that includes the lost ones, which a search should find."""
        shelf, label, project = self.shelf, self.label.value, self.project.value
        client = self.client.value
        return [
            session
            for session in survey.with_lost
            if (shelf is Shelf.ALL or shelf.holds(session, survey))
            and (not client or session.client.key == client)
            and (not label or label in map(str.casefold, session.labels))
            and (not project or session.project.casefold() == project)
        ]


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
