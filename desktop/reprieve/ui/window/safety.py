"""The Safety page: mirrors, and what runs while the tray is closed."""

import time
from functools import partial

from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
)

from reprieve import api, words
from reprieve.api import shown
from reprieve.ui import icons, look
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.mirrors import AddMirrorDialog, KeyDialog

_JOBS = {
    api.Job.AUTOSTART: (
        "Start Reprieve when I log in",
        "It then archives each session within seconds, and warns you in time.",
    ),
    api.Job.NIGHTLY: (
        "Run each night",
        "The system archives, renews kept sessions, checks the archive and syncs the mirrors.",
    ),
    api.Job.HOOKS: (
        "Archive when Claude Code starts, compacts or ends a session",
        "Adds three hooks to its settings, and leaves yours as they are.",
    ),
}


class SafetyPage(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._cards: dict[str, _Card] = {}
        self._list = QVBoxLayout()
        self.sync = QPushButton("Sync now")
        self.sync.clicked.connect(controller.upkeeper.sync_now)
        self.switches = {job: QCheckBox(text) for job, (text, _) in _JOBS.items()}
        self._lay_out()
        controller.reported.connect(self._refresh)
        controller.upkeeper.changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        column = look.column_in(self)
        about = "An archive on one disk is one failure from gone. A mirror is a copy elsewhere."
        look.section(column, "Mirrors", about)
        column.addLayout(self._list)
        folder, git = partial(self._add, False), partial(self._add, True)
        column.addLayout(
            look.row(("Add a folder…", folder), ("Add a git repository…", git), self.sync)
        )
        look.section(column, "Running by itself")
        for job, switch in self.switches.items():
            switch.clicked.connect(partial(self._set_up, job))
            column.addWidget(switch)
            column.addWidget(detail := look.quiet_label(_JOBS[job][1]))
            detail.setIndent(22)
        column.addStretch()

    def _refresh(self) -> None:
        report, is_running = self._controller.report, self._controller.upkeeper.is_running()
        mirror_statuses = report.mirrors if report else ()
        if [found.mirror.name for found in mirror_statuses] != list(self._cards):
            for card in self._cards.values():
                card.deleteLater()
            self._cards = {
                found.mirror.name: _Card(self._controller, found.mirror)
                for found in mirror_statuses
            }
            for card in self._cards.values():
                self._list.addWidget(card)
        for card, found in zip(self._cards.values(), mirror_statuses, strict=True):
            card.show_standing(found)
        self.sync.setVisible(bool(mirror_statuses))
        self.sync.setEnabled(not is_running)
        self.sync.setText("Syncing…" if is_running else "Sync now")
        if self._controller.is_idle():
            for job, switch in self.switches.items():
                switch.setChecked(bool(report and job in report.jobs))

    def _add(self, git: bool) -> None:
        AddMirrorDialog(self._controller, self.window(), git=git).present()

    def _set_up(self, job: api.Job) -> None:
        wanted = self.switches[job].isChecked()
        self._controller.run(lambda workspace: api.set_up(workspace, job, wanted))


class _Card(QFrame):
    def __init__(self, controller: Controller, mirror: api.Mirror) -> None:
        super().__init__()
        self.setProperty("card", True)
        self._controller, self._mirror = controller, mirror
        self._icon, self._state, self._problem = QLabel(), look.label(), look.label()
        self._problem.setProperty("warning", True)
        facts = [shown(mirror.target), "encrypted" if mirror.public_key else "not encrypted"]
        facts += [f"{words.count(len(mirror.leave_out), 'project')} left out"] * bool(
            mirror.leave_out
        )
        text = QVBoxLayout()
        text.setSpacing(2)
        name, about = look.label(mirror.name, bold=True), look.quiet_label("  ·  ".join(facts))
        for label in (name, about, self._state, self._problem):
            text.addWidget(label)
        row = QHBoxLayout(self)
        row.setContentsMargins(14, 10, 14, 10)
        row.setSpacing(10)
        row.addWidget(self._icon)
        row.addLayout(text, 1)
        choices = [("Recovery key…", self._show_key)] * bool(mirror.public_key)
        for caption, act in [*choices, ("Remove…", self._remove)]:
            row.addWidget(button := QPushButton(caption))
            button.clicked.connect(act)

    def show_standing(self, found: api.MirrorStatus) -> None:
        is_troubled = found.last.problem or found.is_stale(time.time())
        state = "attention" if is_troubled else "safe" if found.last.succeeded else "working"
        self._icon.setPixmap(icons.icon(state).pixmap(24, 24))
        self._state.setText(found.text(time.time()))
        self._problem.setText(found.last.problem or found.last.warning)
        self._problem.setVisible(bool(self._problem.text()))

    def _show_key(self) -> None:
        controller, mirror, window = self._controller, self._mirror, self.window()
        controller.run(
            lambda workspace: api.recovery_key(workspace, mirror.name),
            lambda key: KeyDialog(controller, key, window, is_new=False).present(),
            long=True,  # A keyring may wait for its password.
        )

    def _remove(self) -> None:
        run, name = self._controller.run, self._mirror.name
        dialog = Dialog(f"Remove “{name}”?", self.window())
        dialog.say("Nothing more is sent to it. What it holds stays there, and its key stays here.")
        dialog.add_choice(
            "Remove", lambda: run(lambda workspace: api.remove_mirror(workspace, name))
        )
        dialog.add_way_out()
        dialog.present()
