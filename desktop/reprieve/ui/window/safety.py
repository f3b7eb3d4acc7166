"""The Safety page: mirrors, what runs while the tray is closed, and what is not archived."""

import time
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLabel, QScrollArea, QWidget

from reprieve import api, words
from reprieve.api import shown
from reprieve.ui import icons, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import confirm
from reprieve.ui.dialogs.mirrors import AddMirrorDialog, KeyDialog
from reprieve.ui.window.passed_over import PassedOverList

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
_MIRRORS = "An archive on one disk is one failure from gone. A mirror is a copy elsewhere."


class SafetyPage(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._cards: dict[str, _MirrorCard] = {}
        self._list = widgets.column()
        self.sync = widgets.button("Sync now", controller.upkeep.sync_now)
        self.switches = {job: QCheckBox(text) for job, (text, _) in _JOBS.items()}
        self.passed_over = PassedOverList()
        self._lay_out()
        controller.reported.connect(self._refresh)
        controller.upkeep.changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        adding = widgets.row(
            widgets.button("Add a folder…", partial(self._add, False)),
            widgets.button("Add a git repository…", partial(self._add, True)),
            self.sync,
            widgets.STRETCH,
        )
        jobs = widgets.section("Running by itself", "")
        for job, (_, about) in _JOBS.items():
            self.switches[job].clicked.connect(partial(self._set_up, job))
            detail = widgets.row(22, widgets.quiet_label(about), gap=0)
            jobs.addLayout(widgets.column(self.switches[job], detail, gap=2))
        mirrors = widgets.section("Mirrors", _MIRRORS, self._list, adding)
        widgets.fill_page(self, mirrors, jobs, self.passed_over)

    def _refresh(self) -> None:
        if not (report := self._controller.report):
            return
        if [found.mirror.name for found in report.mirrors] != list(self._cards):
            while self._cards:
                _, card = self._cards.popitem()
                card.deleteLater()
            for found in report.mirrors:
                self._cards[found.mirror.name] = card = _MirrorCard(self._controller, found.mirror)
                self._list.addWidget(card)
        for found in report.mirrors:
            self._cards[found.mirror.name].show_standing(found)
        is_running = self._controller.upkeep.is_running()
        self.sync.setVisible(bool(report.mirrors))
        self.sync.setEnabled(not is_running)
        self.sync.setText("Syncing…" if is_running else "Sync now")
        if report.survey:
            self.passed_over.show_survey(report.survey)
        if self._controller.is_idle():
            for job, switch in self.switches.items():
                switch.setChecked(job in report.jobs)

    def _add(self, git: bool) -> None:
        AddMirrorDialog(self._controller, self.window(), git=git).present()

    def _set_up(self, job: api.Job) -> None:
        wanted = self.switches[job].isChecked()
        self._controller.run(lambda workspace: api.set_up(workspace, job, wanted))


class _MirrorCard(QWidget):
    def __init__(self, controller: Controller, mirror: api.Mirror) -> None:
        super().__init__()
        self._controller, self._mirror = controller, mirror
        self._icon, self._state = QLabel(), widgets.label()
        self._problem = widgets.Note(is_warning=True)
        facts = [shown(mirror.target), "encrypted" if mirror.public_key else "not encrypted"]
        if mirror.leave_out:
            facts.append(f"{words.count(len(mirror.leave_out), 'project')} left out")
        name, about = (
            widgets.label(mirror.name, bold=True),
            widgets.quiet_label("  ·  ".join(facts)),
        )
        text = widgets.column(name, about, self._state, self._problem, gap=2)
        row = widgets.row(self._icon, text, gap=10, grow=text)
        if mirror.public_key:
            row.addWidget(widgets.button("Recovery key…", self._show_key))
        row.addWidget(widgets.button("Remove…", self._remove))
        self.setLayout(widgets.column(widgets.card(row)))

    def show_standing(self, found: api.MirrorStatus) -> None:
        level = api.mirror_level(found, time.time())
        self._icon.setPixmap(icons.icon("working" if level is None else str(level)).pixmap(24, 24))
        self._state.setText(found.text(time.time()))
        self._problem.say(found.last.problem or found.last.warning)

    def _show_key(self) -> None:
        controller, mirror, window = self._controller, self._mirror, self.window()
        controller.run(
            lambda workspace: api.recovery_key(workspace, mirror.name),
            lambda key: KeyDialog(controller, key, window, is_new=False).present(),
            long=True,  # A keyring may wait for its password.
        )

    def _remove(self) -> None:
        name = self._mirror.name
        text = "Nothing more is sent to it. What it holds stays there, and its key stays here."
        remove = partial(self._controller.run, lambda workspace: api.remove_mirror(workspace, name))
        confirm(self.window(), f"Remove “{name}”?", text, "Remove", remove)
