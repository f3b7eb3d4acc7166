"""The window's pages, and the tabs above them that turn from one to another."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QStackedWidget, QWidget

from reprieve.ui import widgets


class Pages(QWidget):
    def __init__(self, pages: Mapping[str, QWidget]) -> None:
        super().__init__()
        self._stack = QStackedWidget()
        self.tabs = {name: widgets.toggle(name) for name in pages}
        group = QButtonGroup(self)
        for name, tab in self.tabs.items():
            self._stack.addWidget(pages[name])
            tab.setProperty("tab", True)
            tab.toggled.connect(partial(self._show, pages[name]))
            group.addButton(tab)
        bar = widgets.padded(widgets.row(*self.tabs.values(), widgets.STRETCH, gap=4), 12, 0, 12, 0)
        widgets.stack(self, bar, widgets.rule(), self._stack)
        group.buttons()[0].setChecked(True)

    def turn_to(self, part: QWidget) -> None:
        """To the page that holds it."""
        for place, tab in enumerate(self.tabs.values()):
            if (page := self._stack.widget(place)) and page.isAncestorOf(part):
                tab.setChecked(True)

    def _show(self, page: QWidget, is_chosen: bool) -> None:
        if is_chosen:
            self._stack.setCurrentWidget(page)
