"""The choice of a project: a list with counts, which a search box narrows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from reprieve import words
from reprieve.api import Project
from reprieve.ui import escaping, widgets

ALL_PROJECTS = "All projects"

_PATH = Qt.ItemDataRole.UserRole
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
_MOST_LINES = 12


class ProjectPicker(QFrame):
    picked = Signal(str)
    """The project's path, or nothing for all of them."""
    erase_wanted = Signal(str)

    def __init__(self, opener: QWidget, projects: Sequence[Project], total: int, path: str) -> None:
        super().__init__(opener, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.field = widgets.named("Find a project", QLineEdit(placeholderText="Find a project"))
        self.list = widgets.named("Projects", widgets.styled("paper", QTreeWidget(columnCount=2)))
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._items = [self._add(each) for each in (Project("", ALL_PROJECTS, total), *projects)]
        chosen = (item for item in self._items if item.data(0, _PATH).casefold() == path.casefold())
        self.list.setCurrentItem(current := next(chosen, self._items[0]))
        self._nothing = widgets.Note()
        self.field.textChanged.connect(self._narrow)
        self.list.itemClicked.connect(self._pick)
        self.setLayout(layout := widgets.column(self.field, self._nothing, self.list, gap=8))
        layout.setContentsMargins(8, 8, 8, 8)
        if own := current.data(0, _PATH):
            name = escaping.caption(words.one_line(current.text(0), 36))
            erase = widgets.flat_button(f"Erase “{name}”…", partial(self._erase, own))
            layout.addLayout(widgets.row(erase, widgets.STRETCH))
        widgets.styled("popup", self).ensurePolished()
        lines = min(len(self._items), _MOST_LINES) * self.list.sizeHintForRow(0)
        self.list.setFixedHeight(lines + 4)
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * 60)
        self.move(opener.mapToGlobal(QPoint(0, opener.height() + 4)))
        self.show()
        self.field.setFocus()

    def _add(self, project: Project) -> QTreeWidgetItem:
        item = QTreeWidgetItem(self.list, [project.name, f"{project.sessions:,}"])
        item.setData(0, _PATH, project.path)
        item.setToolTip(0, escaping.tip(project.path or ALL_PROJECTS))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _narrow(self, text: str) -> None:
        for item in self._items:
            item.setHidden(text.strip().casefold() not in item.text(0).casefold())
        first = next((item for item in self._items if not item.isHidden()), None)
        self._nothing.say("" if first else "No project has that in its name.")
        if first:
            self.list.setCurrentItem(first)

    def _erase(self, path: str) -> None:
        self.close()
        self.erase_wanted.emit(path)

    def _pick(self) -> None:
        if (item := self.list.currentItem()) and not item.isHidden():
            self.close()
            self.picked.emit(item.data(0, _PATH))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick()
        elif event.key() in _MOVES and self.field.hasFocus():
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)
