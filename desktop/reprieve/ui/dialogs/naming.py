"""The user's own titles and labels."""

from collections import Counter
from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from reprieve import api, words
from reprieve.api import Session
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog

_Check = Qt.CheckState


class TitleDialog(Dialog):
    def __init__(self, controller: Controller, session: Session, parent: QWidget | None) -> None:
        super().__init__("Rename session", parent)
        self.text = QLineEdit(session.title, maxLength=api.LONGEST_TITLE)
        self.text.setAccessibleName("Title")
        self.text.setPlaceholderText(session.summary.title)
        self.text.selectAll()
        self.body.addWidget(self.text)
        self.say(
            f"The title is yours, and the transcript stays as it is. "
            f"Leave it empty to use the one from {session.client.title}.",
            quietly=True,
        )
        self.add_choice("Rename", lambda: controller.retitle(session, self.text.text()))
        self.add_way_out()
        self.text.setFocus()


class LabelsDialog(Dialog):
    def __init__(
        self,
        controller: Controller,
        sessions: Sequence[Session],
        known: Iterable[str],
        parent: QWidget | None,
    ) -> None:
        super().__init__(f"Label {words.count(len(sessions), 'session')}", parent, width=400)
        uses = Counter(label.casefold() for session in sessions for label in session.labels)
        self.labels = QListWidget()
        self.labels.setAccessibleName("Labels")
        for label in known:
            item, used = QListWidgetItem(label, self.labels), uses[label.casefold()]
            some = _Check.Checked if used == len(sessions) else _Check.PartiallyChecked
            item.setCheckState(some if used else _Check.Unchecked)
        self.new = QLineEdit(maxLength=api.LONGEST_LABEL)
        self.new.setAccessibleName("New label")
        self.new.setPlaceholderText("New label, such as an assistant or a topic")
        self.body.addWidget(self.new)
        self.body.addWidget(self.labels)
        self.labels.setVisible(self.labels.count() > 0)
        self.add_choice("Apply", lambda: controller.relabel(sessions, *self._changes()))
        self.add_way_out()
        self.new.setFocus()

    def _changes(self) -> tuple[list[str], list[str]]:
        """What to add and to remove. A label that only some have is left as it is."""
        items = [self.labels.item(row) for row in range(self.labels.count())]
        add = [item.text() for item in items if item.checkState() is _Check.Checked]
        remove = [item.text() for item in items if item.checkState() is _Check.Unchecked]
        return [*add, self.new.text()], remove
