"""The Safety page: the checklist, mirrors, secrets, what runs by itself, and what is left out."""

import time
from functools import partial

from PySide6.QtWidgets import QCheckBox, QPushButton, QScrollArea, QWidget

from reprieve import api, words
from reprieve.ui import escaping, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import confirm
from reprieve.ui.dialogs.bucket_fields import AccessKeysDialog
from reprieve.ui.dialogs.mirror_words import place_of, same_disk_warning
from reprieve.ui.dialogs.mirrors import AddMirrorDialog
from reprieve.ui.dialogs.recovery_key import KeyDialog
from reprieve.ui.erase.secrets_list import SecretsList
from reprieve.ui.standing_mark import StandingMark
from reprieve.ui.window.checklist import Checklist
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
_MIRRORS = "A mirror is a copy of the archive that Reprieve keeps up to date."


class SafetyPage(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.checklist = Checklist(controller)
        self._cards: list[_MirrorCard] = []
        self._list = widgets.column()
        self.sync = widgets.button("Sync now", controller.upkeep.sync_now)
        self.switches = {job: QCheckBox(text) for job, (text, _) in _JOBS.items()}
        self.secrets, self.passed_over = SecretsList(controller), PassedOverList()
        self._lay_out()
        controller.reported.connect(self._refresh)
        controller.upkeep.changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        adding = widgets.row(
            widgets.button("Add a folder…", partial(self._add, api.MirrorKind.FOLDER)),
            widgets.button("Add a bucket…", partial(self._add, api.MirrorKind.BUCKET)),
            widgets.button("Add a git repository…", partial(self._add, api.MirrorKind.GIT)),
            self.sync,
            widgets.STRETCH,
        )
        jobs = widgets.section("Running by itself", "")
        for job, (_, about) in _JOBS.items():
            self.switches[job].clicked.connect(partial(self._set_up, job))
            detail = widgets.row(22, widgets.quiet_label(about), gap=0)
            jobs.addLayout(widgets.column(self.switches[job], detail, gap=2))
        mirrors = widgets.section("Mirrors", _MIRRORS, self._list, adding)
        widgets.fill_page(self, self.checklist, mirrors, self.secrets, jobs, self.passed_over)

    def _refresh(self) -> None:
        if not (report := self._controller.report):
            return
        mirrors = [found.mirror for found in report.mirrors]
        if mirrors != [card.mirror for card in self._cards]:
            self._replace_cards(mirrors)
        for card, found in zip(self._cards, report.mirrors, strict=True):
            card.show_status(found)
        is_running = self._controller.upkeep.is_running()
        self.sync.setVisible(bool(report.mirrors))
        self.sync.setEnabled(not is_running)
        self.sync.setText("Syncing…" if is_running else "Sync now")
        if report.survey:
            self.passed_over.show_survey(report.survey, has_suggestions=bool(report.suggestions))
        if self._controller.is_idle():
            for job, switch in self.switches.items():
                switch.setChecked(job in report.jobs)

    def _replace_cards(self, mirrors: list[api.Mirror]) -> None:
        for card in self._cards:
            card.deleteLater()
        self._cards = [_MirrorCard(self._controller, mirror) for mirror in mirrors]
        *_, before = self.checklist.findChildren(QPushButton)
        for card in self._cards:
            self._list.addWidget(card)
            for button in card.findChildren(QPushButton):  # Or Tab would reach them last.
                QWidget.setTabOrder(before, before := button)

    def _add(self, kind: api.MirrorKind) -> None:
        AddMirrorDialog(self._controller, self.window(), kind).present()

    def _set_up(self, job: api.Job) -> None:
        wanted = self.switches[job].isChecked()
        self._controller.run(lambda workspace: api.set_up(workspace, job, wanted))


class _MirrorCard(QWidget):
    def __init__(self, controller: Controller, mirror: api.Mirror) -> None:
        super().__init__()
        self._controller, self.mirror = controller, mirror
        self._mark, self._state = StandingMark(), widgets.label()
        self._problem = widgets.Note(is_warning=True)
        facts = [place_of(mirror), "encrypted" if mirror.public_key else "not encrypted"]
        if mirror.leave_out:
            facts.append(f"{words.count(len(mirror.leave_out), 'project')} left out")
        name, about = (
            widgets.label(mirror.name, bold=True),
            widgets.quiet_label("  ·  ".join(facts)),
        )
        text = widgets.column(name, about, self._state, self._problem, gap=2)
        about.setMinimumWidth(1)  # A long path cannot wrap, and must not widen the page.
        about.setToolTip(escaping.tip(place_of(mirror)))
        row = widgets.row(self._mark, text, gap=12, grow=text)
        if mirror.kind is api.MirrorKind.BUCKET:
            row.addWidget(widgets.button("Access keys…", self._change_access_keys))
        if mirror.public_key:
            row.addWidget(widgets.button("Recovery key…", self._show_key))
        row.addWidget(widgets.flat_button("Remove…", self._remove))
        self.setLayout(widgets.column(widgets.card(row)))
        for button in self.findChildren(QPushButton):
            button.setAccessibleDescription(mirror.name)

    def show_status(self, found: api.MirrorStatus) -> None:
        self._mark.show_standing(api.mirror_standing(found, time.time()))
        self._state.setText(found.text(time.time()))
        same_disk = same_disk_warning(self.mirror) if found.is_on_same_disk else ""
        notes = [found.last.problem or found.last.warning, same_disk]
        self._problem.say("\n".join(filter(None, notes)))

    def _change_access_keys(self) -> None:
        AccessKeysDialog(self._controller, self.mirror, self.window()).present()

    def _show_key(self) -> None:
        controller, mirror, window = self._controller, self.mirror, self.window()
        controller.run(
            lambda workspace: api.recovery_key(workspace, mirror.name),
            lambda key: KeyDialog(mirror, key, window, is_new=False).present(),
            long=True,  # A keyring may wait for its password.
        )

    def _remove(self) -> None:
        name = self.mirror.name
        text = "Nothing more is sent to it. What it holds stays there, and its key stays here."
        remove = partial(self._controller.run, lambda workspace: api.remove_mirror(workspace, name))
        confirm(self.window(), f"Remove “{name}”?", text, "Remove", remove)
