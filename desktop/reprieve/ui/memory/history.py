"""One memory file: the timeline of its versions, and the text of the chosen one."""

from __future__ import annotations

import os
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from reprieve import api, words
from reprieve.api import shown
from reprieve.ui import escaping, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.deleted_folder import offer_deleted_folder
from reprieve.ui.dialogs.file_pickers import choose_new_file
from reprieve.ui.erase import asking
from reprieve.ui.jobs import Jobs
from reprieve.ui.memory.rows import Rows
from reprieve.ui.memory.text import MemoryText


class FileHistory(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._file: api.MemoryFile | None = None
        self._showing: object = None
        self._is_whole = False
        self._jobs = Jobs(self)
        self._jobs.failed.connect(lambda message: self._show(api.MemoryView("", message)))
        self.title = widgets.label(scale=1.2, bold=True, wrap=False)
        self.place = widgets.quiet_label(wrap=False)
        for label in (self.title, self.place):  # A long name must not widen the window.
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.restore = widgets.button("Restore this version", self._restore)
        self.save = widgets.flat_button("Save a copy…", self._save)
        self.erase = widgets.flat_button("Erase…", self._erase)
        self.folder = widgets.button("Restore its folder…", self._restore_folder)
        self.against = widgets.named("Changes to mark", widgets.styled("quiet", QComboBox()))
        self.against.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.against.activated.connect(self._load)
        self.plain = widgets.toggle("Plain text")
        self.plain.toggled.connect(self._load)
        self.summary, self.text = widgets.Note(), MemoryText()
        self.timeline = Rows("Versions", is_timeline=True)
        self.timeline.currentRowChanged.connect(self._pick_version)
        self._lay_out()
        self._forget()
        controller.eraser.began.connect(self._forget)
        controller.eraser.erased.connect(self._forget)

    def _lay_out(self) -> None:
        names = widgets.column(self.title, self.place, gap=2)
        top = widgets.row(names, self.folder, widgets.styled("primary", self.restore), grow=names)
        for button in (self.folder, self.restore):
            top.setAlignment(button, Qt.AlignmentFlag.AlignTop)
        top.setContentsMargins(8, 0, 0, 0)
        tools = widgets.row(self.against, self.plain, widgets.STRETCH, self.save, self.erase, gap=4)
        header = widgets.padded(widgets.column(top, tools, gap=4), 16, 12, 16, 4)
        self.summary.setContentsMargins(24, 12, 24, 12)
        self.timeline.setViewportMargins(0, 8, 0, 0)
        reading = widgets.stack(QWidget(), self.summary, self.text)
        body = widgets.side_by_side(reading, self.timeline, 73)
        self.timeline.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 26))
        self._content = widgets.stack(QWidget(), header, widgets.rule(), body)
        widgets.stack(self, self._content)

    def show_file(
        self, file: api.MemoryFile | None, number: int | None = None, full: int | None = None
    ) -> None:
        """By default it shows the newest version, or the last `full` one if text was lost."""
        if (file, number, full) == self._showing:
            return  # Another file changed, which must not take the reader's place from them.
        self._file, self._showing = None, (file, number, full)
        self.timeline.clear()
        self._content.setVisible(file is not None)
        if not file:
            self._jobs.cancel()
            self.text.show_html("")
            return
        self.title.setText(words.one_line(os.path.basename(file.path)))
        folder = words.one_line(shown(os.path.dirname(file.path)))
        absence = file.absence[:1].upper() + file.absence[1:]
        self.place.setText(f"{absence}  ·  {folder}" if absence else folder)
        self.folder.setVisible(file.is_deleted)
        self.place.setToolTip(escaping.tip(shown(file.path)))
        last = len(file.stages)
        for each in range(last, 0, -1):
            note = "last full" if each == full else "now" if each == file.current else ""
            when = api.date_and_time(file.stage(each).written)
            self.timeline.add(when, _about(file, each, note))
        self._file, self._is_whole = file, bool(number or full)
        self.timeline.setCurrentRow(last - (number or full or last))
        self._is_whole = False

    def _forget(self) -> None:
        self.show_file(None)

    @property
    def _number(self) -> int:
        return self.timeline.count() - self.timeline.currentRow()

    def _pick_version(self) -> None:
        if not (file := self._file):
            return
        number, last = self._number, len(file.stages)
        self.against.clear()
        self.against.addItem("No changes marked", 0)
        for other in range(last, 0, -1):
            if other != number:
                how = "Changes since" if other < number else "Compared with"
                self.against.addItem(f"{how} version {other}", other)
        self.against.setEnabled(last > 1)
        self.against.setCurrentIndex(self.against.findData(0 if self._is_whole else number - 1))
        is_current = number == file.current
        self.restore.setEnabled(not is_current)
        self.restore.setToolTip(
            "The file holds this version now. Choose an earlier one to go back to."
            if is_current
            else "What the file holds now is archived first, so this can be undone."
        )
        self._load()

    def _load(self) -> None:
        if file := self._file:
            which = self._number, self.against.currentData()
            plain = self.plain.isChecked()
            self._jobs.run_instead(
                lambda w: api.view_memory(w, file, *which, plain=plain), self._show
            )

    def _show(self, view: api.MemoryView) -> None:
        self.summary.say(view.summary)
        self.text.show_html(view.html, view.anchor)

    def _restore(self) -> None:
        if file := self._file:
            number, told = self._number, self._controller.told
            self._controller.run(
                partial(api.restore_memory, file=file, number=number),
                lambda path: told.emit(f"{shown(path)} is back at version {number}."),
            )

    def _restore_folder(self) -> None:
        if file := self._file:
            offer = partial(offer_deleted_folder, self._controller, self.window())
            self._controller.run(partial(api.deleted_with, file=file), offer)

    def _erase(self) -> None:
        if self._file:
            asking.erase_memory(self._controller, self.window(), self._file)

    def _save(self) -> None:
        if not (file := self._file):
            return
        number, controller = self._number, self._controller
        stem, extension = os.path.splitext(self.title.text())

        def save(path: str) -> None:
            controller.run(
                lambda workspace: api.copy_memory(workspace, file, number, path),
                lambda _: controller.told.emit(f"Saved as {shown(path)}."),
            )

        choose_new_file(self.window(), "Save a copy", f"{stem} (version {number}){extension}", save)


def _about(file: api.MemoryFile, number: int, note: str) -> str:
    length = file.stage(number).version.length
    return f"Version {number} · {note or (words.size(length) if length else 'empty')}"
