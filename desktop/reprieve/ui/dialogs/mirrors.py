"""Adding a mirror, and saving its recovery key."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.ui import theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder, choose_new_file
from reprieve.ui.dialogs.importing import offer_import
from reprieve.ui.jobs import Jobs

_KEEPING = ("In the system's keyring", "In a key file", "Do not encrypt")
_KEYRING, _FILE, _PLAIN = range(3)
_PLAIN_WARNING = "Transcripts can hold secrets. Whoever can read the mirror could read them all."


class AddMirrorDialog(Dialog):
    def __init__(self, controller: Controller, parent: QWidget, *, git: bool) -> None:
        super().__init__(f"Add a mirror in {'git' if git else 'a folder'}", parent, width=600)
        self._controller, self._window, self._git = controller, parent, git
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self._refuse)
        self.say(
            "Use a private repository. Reprieve adds a branch of its own, and touches no other."
            if git
            else "Use an empty folder on another drive, a NAS or a sync service."
        )
        hidden = QLineEdit.EchoMode.Password
        self.name = QLineEdit("Git" if git else "Drive", maxLength=40)
        self.target = QLineEdit(placeholderText="For SSH or HTTPS" if git else "")
        self.token = QLineEdit(echoMode=hidden, placeholderText="Only if git cannot sign in itself")
        self.key = QLineEdit(echoMode=hidden, placeholderText="Only to join an existing mirror")
        self.keeping = QComboBox()
        self.keeping.addItems(_KEEPING)
        self.key_file = QLineEdit("~/reprieve-key.txt")
        self.leaves_out = QCheckBox("Leave some projects out")
        self.projects = widgets.named("Projects to leave out", widgets.CheckList())
        self._lay_out()
        self.problem = widgets.Note(is_warning=True)
        self.body.addWidget(self.problem)
        self._add = self.add_choice("Add the mirror", self._try, closes=False)
        self.add_way_out()
        self.keeping.currentIndexChanged.connect(self._adjust)
        self.leaves_out.toggled.connect(self._adjust)
        self.target.textChanged.connect(self._adjust)
        self._adjust()
        self.target.setFocus()

    def _lay_out(self) -> None:
        self._form = form = QFormLayout()
        form.addRow("&Name", self.name)
        if self._git:
            form.addRow("&Address", self.target)
            form.addRow("Access &token", self.token)
        else:
            choose = partial(choose_folder, self, "Mirror to", self.target.setText)
            field = widgets.named("Folder", self.target)
            form.addRow("Folder", widgets.row(field, widgets.button("Choose…", choose)))
        form.addRow("&Keep the key", self.keeping)
        form.addRow("Key &file", self.key_file)
        form.addRow("&Recovery key", self.key)
        form.addRow("", self.leaves_out)
        form.addRow("", self.projects)
        sessions = self._controller.survey.sessions if self._controller.survey else ()
        for project in sorted({s.project for s in sessions if Path(s.project).is_absolute()}):
            self.projects.add(shown(project), project)
        self.body.addLayout(form)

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
        self._controller.upkeep.sync_now()
        offer = partial(offer_import, self._controller, added.mirror.name, self._window)
        if added.new_key:
            dialog = KeyDialog(self._controller, added.new_key, self._window, is_new=True)
            dialog.finished.connect(lambda: offer() if added.can_import else None)
            dialog.present()
        elif added.can_import:
            offer()


class KeyDialog(Dialog):
    def __init__(
        self, controller: Controller, key: api.MirrorKey, parent: QWidget, *, is_new: bool
    ) -> None:
        icon = "attention" if is_new else ""
        super().__init__("Save the recovery key", parent, icon=icon, width=700)
        self._controller, self._key = controller, key
        self.say(api.KEY_ADVICE)
        self.text = widgets.named("Recovery key", QLineEdit(key.secret, readOnly=True))
        theme.use_mono(self.text)
        self.body.addWidget(self.text)
        self.saved = QCheckBox("I have saved it somewhere else")
        self.body.addWidget(self.saved)
        self.saved.setVisible(is_new)
        self.saved.setChecked(not is_new)
        done = self.add_choice("Done", lambda: None)
        done.setEnabled(not is_new)
        self.saved.toggled.connect(done.setEnabled)
        self.add_choice(
            "Copy", lambda: QGuiApplication.clipboard().setText(key.secret), closes=False
        )
        self.add_choice("Save to a file…", self._save, closes=False)

    def reject(self) -> None:
        """Escape is no way round saving it."""
        if self.saved.isChecked():
            super().reject()
        else:
            self.saved.setFocus()

    def _save(self) -> None:
        def write(path: str) -> None:
            controller.run(lambda _: key.write(Path(path)), lambda _: tell(f"Saved {shown(path)}."))

        controller, key, tell = self._controller, self._key, self._controller.told.emit
        choose_new_file(self, "Save the recovery key", "reprieve-recovery-key.txt", write)
