"""The first run: what was found, and what more can be done. Nothing is done without a click."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QMenu, QPushButton

from reprieve import api, words
from reprieve.api import Level, Survey
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.add_memory import add_path
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.importing import choose_backup
from reprieve.ui.dialogs.mirrors import AddMirrorDialog
from reprieve.ui.dialogs.retention import RetentionDialog

_FIGURES = ("found", "would have been deleted this week", "already lost")
_WAITING = (
    "No sessions of Claude Code, Gemini CLI or Codex CLI were found on this computer. "
    "Reprieve waits, and archives each one within seconds of its being written."
)


class WelcomeDialog(Dialog):
    def __init__(self, controller: Controller) -> None:
        super().__init__("Welcome to Reprieve", None, icon="app", width=680)
        self._controller = controller
        self.state = self.say("")
        self._bar = widgets.ProgressBar()
        self.body.addWidget(self._bar)
        self.body.addLayout(cards := QHBoxLayout())
        self.figures = [_figure(cards, caption) for caption in _FIGURES]
        self._lost = widgets.Note()
        self.body.addWidget(self._lost)
        self.body.addLayout(offers := QGridLayout())
        offers.setColumnStretch(0, 1)
        offers.setVerticalSpacing(10)
        self._offer_all(partial(_offer, offers))
        self.say(
            "All of this can wait. You are protected for as long as Reprieve runs.", quietly=True
        )
        self.body.addStretch()
        self.add_choice("Show my sessions", lambda: controller.window_wanted.emit([])).setFocus()
        self.add_way_out("Close")
        controller.changed.connect(self._refresh)
        self._refresh()

    def _offer_all(self, offer: Callable[[str, str, QPushButton], QLabel]) -> None:
        controller = self._controller
        self.switches = {
            job: widgets.button("", partial(self._switch, job))
            for job in (api.Job.AUTOSTART, api.Job.NIGHTLY)
        }
        offer(
            "Start at login",
            "So that no session goes while Reprieve is closed.",
            self.switches[api.Job.AUTOSTART],
        )
        offer(
            "Run each night",
            "It archives and checks, even if Reprieve is closed.",
            self.switches[api.Job.NIGHTLY],
        )
        self._longer = widgets.button("Keep longer…", self._offer_period)
        self._period = offer("Have sessions kept longer", "", self._longer)
        mirror = QPushButton("Add a mirror…", autoDefault=False)
        mirror.setMenu(menu := QMenu(mirror))
        for text, git in (("In a folder…", False), ("In a git repository…", True)):
            menu.addAction(text, partial(self._add_mirror, git))
        self._mirrors = offer("Keep a copy elsewhere", "", mirror)
        add = partial(
            choose_folder, self, "Archive this folder", partial(add_path, controller, self)
        )
        self._own = offer("Protect folders of your own", "", widgets.button("Add a folder…", add))
        backup = widgets.button("Import…", partial(choose_backup, controller, self))
        offer(
            "Bring back what was deleted",
            "From a backup drive, an old home or a repository.",
            backup,
        )

    def _refresh(self) -> None:
        controller, work = self._controller, self._controller.work
        report, survey = controller.report, controller.survey
        self._bar.setVisible(bool(work) or not report)
        self._bar.show_share(work.share if work else None)
        self.state.setText(self._state())
        for job, switch in self.switches.items():
            is_on = bool(report and job in report.jobs)
            switch.setCheckable(True)
            switch.setChecked(is_on)
            switch.setText("✓ On" if is_on else "Turn on")
        period = api.describe_shortest_period(survey) if survey else ""
        self._period.setText(period or "Clients delete them after 30 days, unless told otherwise.")
        self._longer.setEnabled(bool(period))
        mirrors = ", ".join(report.settings.mirrors) if report else ""
        self._mirrors.setText(
            f"Mirrors: {mirrors}." if mirrors else "Encrypted, on a drive or in git."
        )
        own = ", ".join(path.name for path in report.settings.memory) if report else ""
        self._own.setText(
            f"Added: {words.one_line(own, 60)}."
            if own
            else "Profiles, journals or a vault, with their history."
        )
        if survey:
            self._count(survey)
        self.fit()

    def _state(self) -> str:
        health, survey = self._controller.health, self._controller.survey
        if not health or not survey or self._controller.work:
            return f"{self._controller.headline}…"
        if health.reasons and (health.unarchived or health.level is Level.DANGER):
            return health.reasons[0].text
        size = words.size(api.totals(survey).size)
        return (
            f"Your sessions are archived, {size} in all. New ones follow within seconds."
            if survey.sessions
            else _WAITING
        )

    def _count(self, survey: Survey) -> None:
        totals = api.totals(survey)
        numbers = len(survey.sessions), totals.expiring_this_week, len(survey.lost)
        for label, number in zip(self.figures, numbers, strict=True):
            label.setText(words.count(number, "session"))
        prompts = words.count(totals.lost_prompts, "prompt")
        text = f"Of the lost ones, {prompts} of yours can still be read, under “Lost”."
        self._lost.say(text if totals.lost_prompts else "")

    def _switch(self, job: api.Job) -> None:
        wanted = not (self._controller.report and job in self._controller.report.jobs)
        self._controller.run(lambda workspace: api.set_up(workspace, job, wanted))

    def _offer_period(self) -> None:
        if survey := self._controller.survey:
            RetentionDialog(self._controller, survey, self).present()

    def _add_mirror(self, git: bool) -> None:
        AddMirrorDialog(self._controller, self, git=git).present()


def _figure(cards: QHBoxLayout, caption: str) -> QLabel:
    number = widgets.label("…", scale=1.45, bold=True, wrap=False)
    cards.addWidget(
        widgets.card(widgets.column(number, widgets.quiet_label(caption, wrap=False), gap=0))
    )
    return number


def _offer(grid: QGridLayout, heading: str, about: str, button: QPushButton) -> QLabel:
    """Returns the line below the heading."""
    below, place = widgets.quiet_label(about), grid.rowCount()
    text = widgets.column(widgets.label(heading, bold=True, wrap=False), below, gap=0)
    button.setAccessibleDescription(heading)
    grid.addLayout(text, place, 0)
    grid.addWidget(button, place, 1)
    return below
