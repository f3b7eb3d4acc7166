"""The cards that the Settings page is made of."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QLayout, QPushButton, QWidget

from reprieve.api import Workspace
from reprieve.ui import widgets
from reprieve.ui.controller import Controller


class ListedPath(NamedTuple):
    shown: str
    about: str
    act: Callable[[Workspace], object] | None
    verb: str = "Remove"


def group(*lines: QWidget | QLayout) -> QFrame:
    """A card of lines, with a rule between each two."""
    return widgets.card(widgets.column(*widgets.ruled(*lines), gap=10))


class PathList(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shown: list[tuple[str, str]] = []
        self._card: QFrame | None = None
        self._holder = widgets.column()
        self.setLayout(self._holder)
        self.hide()

    def fill(self, places: list[ListedPath], below: QWidget) -> None:
        texts = [(place.shown, place.about) for place in places]
        if texts == self._shown:
            return
        self._shown = texts
        if self._card:
            self._card.deleteLater()
        self._card = group(*map(self._line, places)) if places else None
        if self._card:
            self._holder.addWidget(self._card)
            for button in self._card.findChildren(QPushButton):
                self.setTabOrder(below, button)
                self.setTabOrder(button, below)
        self.setVisible(bool(places))

    def _line(self, place: ListedPath) -> QLayout:
        path = widgets.label(place.shown)
        line = widgets.row(path, widgets.quiet_label(place.about, wrap=False), gap=12, grow=path)
        if place.act:
            button = widgets.button(place.verb, partial(self._controller.run, place.act))
            line.addWidget(widgets.named(f"{place.verb} {place.shown}", button))
        return line
