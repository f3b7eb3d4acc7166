"""The user's own titles and labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from reprieve import api, words
from reprieve.api import Session
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog

_Check = Qt.CheckState


class TitleDialog(Dialog):
    def __init__(self, controller: Controller, session: Session, parent: QWidget | None) -> None:
        super().__init__("Rename session", parent)
        self.close_on_erase(controller.eraser)
        self.text = widgets.named("Title", QLineEdit(session.title, maxLength=api.LONGEST_TITLE))
        self.text.setPlaceholderText(session.summary.title)
        self.text.selectAll()
        self.body.addWidget(self.text)
        self.say(
            f"The title is yours, and the transcript stays as it is. "
            f"Leave it empty to use the one from {session.client.title}.",
            quietly=True,
        )
        self.add_choice(
            "Rename",
            lambda: controller.run_on_one(session, partial(api.retitle, title=self.text.text())),
        )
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
        self.close_on_erase(controller.eraser)
        uses = Counter(label.casefold() for session in sessions for label in session.labels)
        self.labels = widgets.named("Labels", widgets.CheckList())
        for label in known:
            used = uses[label.casefold()]
            some = _Check.Checked if used == len(sessions) else _Check.PartiallyChecked
            self.labels.add(label, label, some if used else _Check.Unchecked)
        self.new = widgets.named("New label", QLineEdit(maxLength=api.LONGEST_LABEL))
        self.new.setPlaceholderText("New label, such as an assistant or a topic")
        self.body.addWidget(self.new)
        self.body.addWidget(self.labels)
        self.labels.setVisible(self.labels.count() > 0)
        self.add_choice("Apply", lambda: controller.run_on(sessions, self._changes()))
        self.add_way_out()
        self.new.setFocus()

    def _changes(self) -> Callable[[api.Workspace, list[Session]], object]:
        """A label that only some have is left as it is."""
        add = [*self.labels.values(), self.new.text()]
        return partial(api.relabel, add=add, remove=self.labels.values(_Check.Unchecked))
