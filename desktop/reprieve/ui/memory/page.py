"""The list of memory files, beside the history of the chosen one."""

import itertools
import os
import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from reprieve import api, words
from reprieve.api import Session, shown
from reprieve.ui import theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.add_memory import add_path
from reprieve.ui.dialogs.checkpoints import offer_going_back
from reprieve.ui.dialogs.file_pickers import choose_file, choose_folder
from reprieve.ui.jobs import Jobs
from reprieve.ui.memory.history import FileHistory

_PLACE = Qt.ItemDataRole.UserRole
_NONE_YET = (
    "No memory files yet",
    "Instructions, memory folders and skills appear here once they are archived. "
    "You can add a profile or a journal of your own.",
)


class MemoryPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._files: list[api.MemoryFile] = []
        self._moment: float | None = None
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self._show_failure)
        self.filter = widgets.named(
            "Filter", QLineEdit(clearButtonEnabled=True, placeholderText="Filter by name or folder")
        )
        self.filter.textChanged.connect(lambda: self._list())
        self.then = QPushButton(flat=True)
        self.then.hide()
        self.then.clicked.connect(lambda: self.show_as_of(None))
        self.tree, self.history = _FileTree(), FileHistory(controller)
        self.tree.currentItemChanged.connect(self._choose)
        self._lay_out()
        controller.reported.connect(self._refresh)

    def _lay_out(self) -> None:
        row = widgets.row(self.filter, grow=self.filter)
        for text, fill in (("Add…", self._offer_adding), ("Checkpoints…", self._offer_checkpoints)):
            button = QPushButton(text)
            button.setMenu(menu := QMenu(button))
            menu.aboutToShow.connect(menu.clear)
            menu.aboutToShow.connect(partial(fill, menu))
            row.addWidget(button)
        then = widgets.row(self.then, widgets.STRETCH)
        head = widgets.padded(widgets.column(row, then), 12, 12, 12, 4)
        files = widgets.stack(QWidget(), head, self.tree)
        widgets.stack(self, widgets.side_by_side(files, self.history, 42))

    def show_as_of(self, session: Session | None) -> None:
        self._moment = session.summary.last_activity if session else None
        self.then.setVisible(self._moment is not None)
        self.then.setText(f"As it was on {api.date_and_time(self._moment)}.  Back to today")
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._jobs.run_instead(api.memory_files, self._take)

    def _take(self, files: list[api.MemoryFile]) -> None:
        if files != self._files or not files:
            chosen = self._chosen()
            self._files = files
            self._list(keep=chosen.key if chosen else None)

    def _show_failure(self, message: str) -> None:
        self._take([])
        self.tree.placeholder = "The files cannot be listed", message

    def _list(self, *, keep: object = None) -> None:
        wanted, now = self.filter.text().strip().casefold(), time.time()
        passing = [
            (place, file, number)
            for place, file in enumerate(self._files)
            if (number := self._number(file)) and wanted in shown(file.path).casefold()
        ]
        self.tree.clear()
        self.tree.placeholder = _NONE_YET
        if self._files:
            self.tree.placeholder = "No file fits", "Files are known from when Reprieve first ran."
        rows: dict[object, QTreeWidgetItem] = {}
        for folder, group in itertools.groupby(passing, lambda row: os.path.dirname(row[1].path)):
            heading = self.tree.add_folder(shown(folder))
            for place, file, number in group:
                changed = file.absence or words.when(file.stage(number).written, now)
                name = words.storable(os.path.basename(file.path))
                rows[file.key] = row = QTreeWidgetItem(heading, [name, changed, f"{number:,}"])
                row.setData(0, _PLACE, place)
        self.tree.expandAll()
        if current := rows.get(keep) or next(iter(rows.values()), None):
            self.tree.setCurrentItem(current)

    def _number(self, file: api.MemoryFile) -> int | None:
        return len(file.stages) if self._moment is None else file.number_at(self._moment)

    def _chosen(self) -> api.MemoryFile | None:
        place = item.data(0, _PLACE) if (item := self.tree.currentItem()) else None
        return self._files[place] if place is not None and place < len(self._files) else None

    def _choose(self) -> None:
        file = self._chosen()
        self.history.show_file(file, self._number(file) if file and self._moment else None)

    def _offer_adding(self, menu: QMenu) -> None:
        controller, window = self._controller, self.window()
        add = partial(add_path, controller, window)
        menu.addAction("A folder…", lambda: choose_folder(window, "Archive this folder", add))
        menu.addAction("A file…", lambda: choose_file(window, "Archive this file", "", add))
        menu.addSeparator()
        for path in map(str, controller.report.settings.memory if controller.report else ()):
            stop = partial(controller.run, partial(api.remove_memory, given=path))
            menu.addAction(f"Stop archiving {shown(path)}".replace("&", "&&"), stop)

    def _offer_checkpoints(self, menu: QMenu) -> None:
        survey = self._controller.survey
        for checkpoint in api.checkpoints_of(survey.sessions if survey else ()):
            text = f"{checkpoint.name}  ·  {api.date_and_time(checkpoint.time)}".replace("&", "&&")
            go_back = partial(offer_going_back, self._controller, checkpoint, self.window())
            menu.addAction(text, go_back)
        if menu.isEmpty():
            menu.addAction("None yet. Make one from a session's menu.").setEnabled(False)


class _FileTree(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setItemsExpandable(False)
        self.setUniformRowHeights(True)
        self.placeholder = "", ""
        self.setAccessibleName("Memory files")
        self.setProperty("paper", True)
        self.setIndentation(0)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHeaderLabels(["File", "Changed", "Versions"])
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def add_folder(self, name: str) -> QTreeWidgetItem:
        heading = QTreeWidgetItem(self, [name])
        heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
        heading.setFirstColumnSpanned(True)
        heading.setFont(0, theme.font(self, scale=0.9, bold=True))
        heading.setForeground(0, theme.faded(self.palette().text().color(), 0.6))
        return heading

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.topLevelItemCount():
            widgets.paint_placeholder(self.viewport(), *self.placeholder)
