"""Adding a mirror."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.importing import offer_import
from reprieve.ui.dialogs.mirror_place import PlaceForm
from reprieve.ui.dialogs.mirror_words import KEY_FILE
from reprieve.ui.dialogs.recovery_key import KeyDialog
from reprieve.ui.jobs import Jobs

_KEEPING = ("In the system's keyring", "In a key file", "Do not encrypt")
_FILE, _PLAIN = 1, 2  # Lines of `_KEEPING`.
_PLAIN_WARNING = "Transcripts can hold secrets. Whoever can read the mirror could read them all."


class AddMirrorDialog(Dialog):
    def __init__(self, controller: Controller, parent: QWidget, kind: api.MirrorKind) -> None:
        super().__init__("Add a mirror", parent, width=640)
        self._controller, self._window, self._jobs = controller, parent, Jobs(self)
        self._jobs.failed.connect(self._refuse)
        self._search, self._exposed = Jobs(self), ""
        self._search.failed.connect(self._tell_of_secrets)
        self.finished.connect(self._search.cancel)
        self.place = PlaceForm(kind)
        self.name = QLineEdit(maxLength=40)
        self.key = QLineEdit(placeholderText="Only to join an existing mirror")
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.keeping = widgets.named("Encryption key", QComboBox())
        self.keeping.addItems(_KEEPING)
        self.key_file = QLineEdit(KEY_FILE)
        self.leaves_out = QCheckBox("Leave some projects out")
        self.projects = widgets.named("Projects to leave out", widgets.CheckList())
        self.problem = widgets.Note(is_warning=True)
        self._lay_out()
        self._add = self.add_choice("Add the mirror", self._try, closes=False)
        self.add_way_out()
        self.keeping.currentIndexChanged.connect(self._adjust)
        self.leaves_out.toggled.connect(self._adjust)
        self.place.changed.connect(self._adjust)
        self._adjust()

    def _lay_out(self) -> None:
        form = self.place.form
        form.addRow("&Name", self.name)
        form.addRow("Encryption &key", self.keeping)
        form.addRow("Key &file", self.key_file)
        form.addRow("&Recovery key", self.key)
        form.addRow("", self.leaves_out)
        form.addRow("", self.projects)
        QWidget.setTabOrder(self.projects, self.place.test)
        sessions = self._controller.survey.sessions if self._controller.survey else ()
        for project in sorted({s.project for s in sessions if Path(s.project).is_absolute()}):
            self.projects.add(shown(project), project)
        self.body.addWidget(self.place)
        self.body.addStretch(1)
        self.body.addWidget(self.problem)

    def _adjust(self) -> None:
        keeping, form = self.keeping.currentIndex(), self.place.form
        if not self.name.isModified():
            self.name.setText(self.place.request().name)
        form.setRowVisible(self.key_file, keeping == _FILE)
        form.setRowVisible(self.key, keeping != _PLAIN)
        form.setRowVisible(self.projects, self.leaves_out.isChecked())
        if keeping == _PLAIN and not self._exposed:
            self._exposed = "Looking for keys and passwords in the archive…"
            self._search.run(api.likely_secrets, self._take_secrets)
        if self._jobs.is_idle():
            self._refuse(f"{_PLAIN_WARNING} {self._exposed}" if keeping == _PLAIN else "")

    def _take_secrets(self, found: api.SecretsFound) -> None:
        self._tell_of_secrets(found.mirror_warning or found.text)

    def _tell_of_secrets(self, text: str) -> None:
        self._exposed = text
        self._adjust()

    def _refuse(self, message: str) -> None:
        self.problem.say(message)
        self._add.setEnabled(self.place.is_filled)
        self.fit()

    def _try(self) -> None:
        keeping = self.keeping.currentIndex()
        request = self.place.request()._replace(
            name=self.name.text(),
            encrypt=keeping != _PLAIN,
            key_file=self.key_file.text() if keeping == _FILE else "",
            recovery_key=self.key.text(),
            leave_out=self.projects.values() if self.leaves_out.isChecked() else [],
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
