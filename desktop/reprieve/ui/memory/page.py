"""The list of memory files, beside the history of the chosen one."""

from __future__ import annotations

import os
import time
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from reprieve import api, words
from reprieve.api import Session, shown
from reprieve.ui import escaping, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.add_memory import add_path
from reprieve.ui.dialogs.checkpoints import offer_going_back
from reprieve.ui.dialogs.file_pickers import choose_file, choose_folder
from reprieve.ui.jobs import Jobs
from reprieve.ui.memory.history import FileHistory
from reprieve.ui.memory.rows import Rows
from reprieve.ui.memory.suggestions import Suggestions

_NONE_YET = (
    "Instructions, memory folders and skills appear here once they are archived. "
    "You can add a profile or a journal of your own."
)


class MemoryPage(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._files: list[api.MemoryFile] = []
        self._listed: list[api.MemoryFile] = []
        self._losses: dict[object, api.MemoryLoss] = {}
        self._moment: float | None = None
        self._has_searched = False
        self._jobs, self._search = Jobs(self), Jobs(self)
        self._jobs.failed.connect(self._show_failure)
        self.filter = widgets.named(
            "Filter", QLineEdit(clearButtonEnabled=True, placeholderText="Find a file")
        )
        self.filter.textChanged.connect(lambda: self._list())
        self.then = widgets.Note(is_warning=True)
        self.today = widgets.button("Back to today", lambda: self.show_as_of(None))
        self.today.hide()
        self.suggestions = Suggestions(controller)
        self.rows, self.history = Rows("Memory files"), FileHistory(controller)
        self.rows.currentRowChanged.connect(self._choose)
        self.empty = widgets.EmptyState(self.rows)
        self._lay_out()
        controller.reported.connect(self._refresh)
        controller.eraser.erased.connect(self._forget)

    def _lay_out(self) -> None:
        buttons = []
        for text, fill in (("Add", self._offer_adding), ("Checkpoints", self._offer_checkpoints)):
            buttons.append(widgets.drop_down(text, menu := QMenu(self)))
            menu.aboutToShow.connect(menu.clear)
            menu.aboutToShow.connect(partial(fill, menu))
        tools = widgets.row(*buttons, widgets.STRETCH, gap=4)
        head = widgets.column(self.filter, tools, self.then, self.today, gap=4)
        files = widgets.stack(QWidget(), widgets.padded(head, 12, 12, 12, 4), self.rows)
        self._rule = widgets.rule()
        self._rule.hide()
        both = widgets.side_by_side(files, self.history, 27)
        widgets.stack(self, self.suggestions, self._rule, both)

    def show_as_of(self, session: Session | None) -> None:
        self._moment = session.summary.last_activity if session else None
        self.then.say(f"As it was on {api.date_and_time(self._moment)}" if self._moment else "")
        self.today.setVisible(self._moment is not None)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._controller.look()  # A project's files are not watched, so they may have changed.
        if not self._has_searched:
            self._has_searched = True
            self._search.run(api.find_notes, self._take_search)

    def _take_search(self, found: list[api.Suggestion]) -> None:
        report = self._controller.report
        if not report or found != report.suggestions:
            self._controller.look()

    def _forget(self) -> None:
        """A file that has lost a secret is listed as before, but must be read again."""
        self._files = []

    def _refresh(self) -> None:
        if self.isVisible() and not self._controller.eraser.is_outdated:
            self._jobs.run_instead(api.memory_files, self._take)

    def _take(self, files: list[api.MemoryFile]) -> None:
        report, health = self._controller.report, self._controller.health
        self.suggestions.offer(report.suggestions if report else ())
        self._rule.setVisible(not self.suggestions.isHidden())
        reason = health.reason(api.ReasonKind.MEMORY) if health else None
        losses: dict[object, api.MemoryLoss] = {x.key: x for x in (reason.memory if reason else ())}
        if (files, losses) != (self._files, self._losses) or not files:
            # A new loss is what the user has come for.
            chosen = None if losses.keys() - self._losses.keys() else self._chosen()
            self._files, self._losses = files, losses
            self._list(chosen)

    def _show_failure(self, message: str) -> None:
        self._take([])
        self.empty.say("memory", "The files cannot be listed", message)

    def _list(self, chosen: api.MemoryFile | None = None) -> None:
        """Those that lost text come first, and then the latest changes."""
        wanted, now = self.filter.text().strip().casefold(), time.time()
        written = {
            file.key: file.stage(number).written
            for file in self._files
            if (number := file.number_at(self._moment)) and wanted in shown(file.path).casefold()
        }
        self._listed = sorted(
            (file for file in self._files if file.key in written),
            key=lambda file: (file.key not in self._losses, not file.live, -written[file.key]),
        )
        keys = [file.key for file in self._listed]
        self.rows.blockSignals(True)
        self.rows.clear()
        for file in self._listed:
            folder, name = map(words.one_line, os.path.split(shown(file.path)))
            is_lost = file.key in self._losses
            badge = file.absence or ("lost text" if is_lost else words.when(written[file.key], now))
            self.rows.add(name, folder, badge, is_warning=is_lost)
        self.rows.setCurrentRow(keys.index(chosen.key) if chosen and chosen.key in keys else 0)
        self.rows.blockSignals(False)
        self._choose()
        self._explain_absence()

    def _explain_absence(self) -> None:
        for part in (self.filter, self.history):
            part.setVisible(bool(self._files))
        if self._listed:
            self.empty.hide()
        elif self._files:
            self.empty.say(
                "search", "No file fits", "Files are known from when Reprieve first ran."
            )
        else:
            add = "Add a folder…", self._add_folder
            self.empty.say("memory", "No memory files yet", _NONE_YET, action=add)

    def _chosen(self) -> api.MemoryFile | None:
        row = self.rows.currentRow()
        return self._listed[row] if 0 <= row < len(self._listed) else None

    def _choose(self) -> None:
        if file := self._chosen():
            loss = self._losses.get(file.key)
            then = file.number_at(self._moment) if self._moment else None
            self.history.show_file(file, then, file.number_of(loss.stage) if loss else None)
        else:
            self.history.show_file(None)

    def _add_folder(self) -> None:
        add = partial(add_path, self._controller, self.window())
        choose_folder(self.window(), "Archive this folder", add)

    def _offer_adding(self, menu: QMenu) -> None:
        controller, window = self._controller, self.window()
        add = partial(add_path, controller, window)
        menu.addAction("A folder…", self._add_folder)
        menu.addAction("A file…", lambda: choose_file(window, "Archive this file", "", add))
        menu.addSeparator()
        for path in map(str, controller.report.settings.memory if controller.report else ()):
            stop = partial(controller.run, partial(api.remove_memory, given=path))
            menu.addAction(escaping.caption(f"Stop archiving {shown(path)}"), stop)

    def _offer_checkpoints(self, menu: QMenu) -> None:
        survey = self._controller.survey
        for checkpoint in api.checkpoints_of(survey.sessions if survey else ()):
            text = escaping.caption(f"{checkpoint.name}  ·  {api.date_and_time(checkpoint.time)}")
            go_back = partial(offer_going_back, self._controller, checkpoint, self.window())
            menu.addAction(text, go_back)
        if menu.isEmpty():
            menu.addAction("None yet. Make one from a session's menu.").setEnabled(False)
