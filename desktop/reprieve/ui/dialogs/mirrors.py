"""Adding a mirror."""

from __future__ import annotations

import contextlib
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.errors import ReprieveError
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.importing import offer_import
from reprieve.ui.dialogs.recovery_key import KeyDialog
from reprieve.ui.jobs import Jobs

_KEEPING = ("In the system's keyring", "In a key file", "Do not encrypt")
_KEYRING, _FILE, _PLAIN = range(3)
_PLAIN_WARNING = "Transcripts can hold secrets. Whoever can read the mirror could read them all."
_TYPING_MS = 300


class AddMirrorDialog(Dialog):
    def __init__(self, controller: Controller, parent: QWidget, *, git: bool) -> None:
        super().__init__(f"Add a mirror in {'git' if git else 'a folder'}", parent, width=600)
        self._controller, self._window, self._git = controller, parent, git
        self._jobs, self._looks = Jobs(self), Jobs(self)
        self._jobs.failed.connect(self._refuse)
        self.say(
            "Use a private repository. Reprieve adds a branch of its own, and touches no other."
            if git
            else "Choose another drive or a network folder. Other files there are left as they are."
        )
        hidden = QLineEdit.EchoMode.Password
        self.name = QLineEdit("Git" if git else "Drive", maxLength=40)
        self.target = QLineEdit(placeholderText="For SSH or HTTPS" if git else "")
        self.token = QLineEdit(echoMode=hidden, placeholderText="Only if git cannot sign in itself")
        self.key = QLineEdit(echoMode=hidden, placeholderText="Only to join an existing mirror")
        self.keeping = widgets.named("Keep the key", QComboBox())
        self.keeping.addItems(_KEEPING)
        self.key_file = QLineEdit("~/reprieve-key.txt")
        self.leaves_out = QCheckBox("Leave some projects out")
        self.projects = widgets.named("Projects to leave out", widgets.CheckList())
        self.place, self.same_disk = widgets.Note(), widgets.Note(is_warning=True)
        self._lay_out()
        self.problem = widgets.Note(is_warning=True)
        self.body.addWidget(self.problem)
        self._add = self.add_choice("Add the mirror", self._try, closes=False)
        self.add_way_out()
        self.keeping.currentIndexChanged.connect(self._adjust)
        self.leaves_out.toggled.connect(self._adjust)
        self.target.textChanged.connect(self._adjust)
        pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        pause.timeout.connect(self._look)
        self.target.textChanged.connect(lambda: pause.start())
        self._adjust()
        self.target.setFocus()

    def _lay_out(self) -> None:
        self._form = form = QFormLayout()
        if self._git:
            form.addRow("&Address", self.target)
        else:
            choose = partial(choose_folder, self, "Mirror to", self.target.setText)
            field = widgets.named("Folder", self.target)
            form.addRow("Folder", widgets.row(field, widgets.button("Choose…", choose)))
        form.addRow(self.place)
        form.addRow(self.same_disk)
        if self._git:
            form.addRow("Access &token", self.token)
        form.addRow("&Name", self.name)
        form.addRow("&Keep the key", self.keeping)
        form.addRow("Key &file", self.key_file)
        form.addRow("&Recovery key", self.key)
        form.addRow("", self.leaves_out)
        form.addRow("", self.projects)
        sessions = self._controller.survey.sessions if self._controller.survey else ()
        for project in sorted({s.project for s in sessions if Path(s.project).is_absolute()}):
            self.projects.add(shown(project), project)
        self.body.addLayout(form)
        self.body.addStretch(1)
        self._show_location(None)

    def _look(self) -> None:
        """A path that is refused may be only half typed, so that is told when it is added."""

        def locate(workspace: api.Workspace) -> api.MirrorLocation | None:
            with contextlib.suppress(ReprieveError, OSError):
                return api.locate_mirror(workspace, given, git=git)
            return None

        given, git = self.target.text(), self._git
        self._looks.run_instead(locate, self._show_location)

    def _show_location(self, found: api.MirrorLocation | None) -> None:
        place = ""
        if found and found.is_begun:
            place = f"There is a mirror in {shown(found.target)}. This computer will join it."
        elif found and found.is_subfolder:
            place = f"It holds other files, so the mirror goes into {shown(found.target)}."
        self.place.say(place)
        self.same_disk.say(api.SAME_DISK if found and found.is_on_same_disk else "")
        for note in (self.place, self.same_disk):
            self._form.setRowVisible(note, bool(note.text()))
        self.fit()

    def _adjust(self) -> None:
        keeping = self.keeping.currentIndex()
        self._form.setRowVisible(self.key_file, keeping == _FILE)
        self._form.setRowVisible(self.key, keeping != _PLAIN)
        self._form.setRowVisible(self.projects, self.leaves_out.isChecked())
        self._refuse(_PLAIN_WARNING if keeping == _PLAIN else "")

    def _refuse(self, message: str) -> None:
        self.problem.say(message)
        self._add.setEnabled(bool(self.target.text().strip()))
        self.fit()

    def _try(self) -> None:
        keeping = self.keeping.currentIndex()
        request = api.MirrorRequest(
            self.name.text(),
            self.target.text(),
            self._git,
            keeping != _PLAIN,
            self.key_file.text() if keeping == _FILE else "",
            self.key.text(),
            self.token.text(),
            self.projects.values() if self.leaves_out.isChecked() else [],
        )
        self._add.setEnabled(False)
        self._jobs.run(lambda workspace: api.add_mirror(workspace, request), self._finish)

    def _finish(self, added: api.Added) -> None:
        self.accept()
        self._controller.look()
        self._controller.upkeep.sync_now()
        offer = partial(offer_import, self._controller, added.mirror.name, self._window)
        if added.new_key:
            dialog = KeyDialog(added.mirror, added.new_key, self._window, is_new=True)
            dialog.finished.connect(lambda: offer() if added.can_import else None)
            dialog.present()
        elif added.can_import:
            offer()
