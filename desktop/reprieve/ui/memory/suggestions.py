"""The card that offers notes which are not archived yet."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QSizePolicy, QWidget

from reprieve import api
from reprieve.ui import escaping, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.add_memory import add_path

_MOST_SHOWN = 2


class Suggestions(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        heading = widgets.label("These notes are not archived yet", bold=True)
        self._more = widgets.quiet_label(wrap=False)
        self._lines = [_Line(controller) for _ in range(_MOST_SHOWN)]
        top = widgets.row(heading, self._more, grow=heading)
        layout = widgets.column(widgets.card(widgets.column(top, *self._lines, gap=4)))
        layout.setContentsMargins(16, 12, 16, 12)
        self.setLayout(layout)
        self.offer(())

    def offer(self, found: Sequence[api.Suggestion]) -> None:
        self.setVisible(bool(found))
        rest = len(found) - _MOST_SHOWN
        self._more.setText(f"{rest} more after these" if rest > 0 else "")
        for place, line in enumerate(self._lines):
            line.setVisible(place < len(found))
            if place < len(found):
                line.offer(found[place])


class _Line(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._path = ""
        self._name, self._reason = widgets.label(wrap=False), widgets.quiet_label(wrap=False)
        self._reason.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._name.setMinimumWidth(1)
        self._add = widgets.button(
            "Archive it", lambda: add_path(controller, self.window(), self._path)
        )
        self._decline = widgets.flat_button(
            "No, thanks",
            lambda: controller.run(partial(api.decline_suggestions, paths=[self._path])),
        )
        for button in (self._add, self._decline):
            button.installEventFilter(self)
        parts = self._name, self._reason, self._add, self._decline
        self.setLayout(widgets.row(*parts, gap=8, grow=self._reason))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The second click of a double one would answer for the note that moves up."""
        return event.type() is QEvent.Type.MouseButtonDblClick

    def offer(self, note: api.Suggestion) -> None:
        self._path = note.path
        self._name.setText(note.shown)
        self._reason.setText(note.reason)
        self.setToolTip(escaping.tip(f"{note.shown}\n{note.reason}"))
        self._add.setAccessibleName(f"Archive {note.shown}")
        self._decline.setAccessibleName(f"Do not archive {note.shown}")
