"""The first run: the good news, and one step that protects. Nothing is done without a click."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSystemTrayIcon,
    QWidget,
)

from reprieve import api, words
from reprieve.api import Safeguard, Survey
from reprieve.ui import icons, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.add_memory import add_path
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.importing import choose_backup
from reprieve.ui.dialogs.mirrors import AddMirrorDialog
from reprieve.ui.dialogs.moving import MoveDialog

_PROTECT = "Protect my sessions"
_MORE = "More you can do"
_NOTHING_FOUND = (
    "No sessions of Claude Code or another assistant are on this computer yet. "
    "Reprieve archives each one within seconds of its being written."
)


class WelcomeDialog(Dialog):
    def __init__(self, controller: Controller) -> None:
        # Larger text makes it wider, since it could not be much taller on a small screen.
        width = 42 * QFontMetrics(QApplication.font()).height()
        super().__init__("Welcome to Reprieve", None, icon="app", width=width)
        self._controller = controller
        self._remarks: dict[Safeguard, str] = {}
        self._is_switching = self._has_protected = self._is_closed = False
        self._news, self._bar = self.say(""), widgets.ProgressBar()
        self._lead = widgets.label(bold=True)
        self._steps = {safeguard: _Step(self._refresh) for safeguard in Safeguard}
        self._card = widgets.card(widgets.column(self._lead, *self._steps.values(), gap=8))
        self._more = widgets.styled("drops", widgets.flat_button(_MORE, self._show_more))
        self._extras = _Extras(controller, self)
        self._extras.hide()
        for part in (self._bar, self._card):
            self.body.addWidget(part)
        move = widgets.button("I am moving from another computer…", self._move)
        self.body.addLayout(widgets.row(self._more, widgets.STRETCH, move))
        self.body.addWidget(self._extras)
        if QSystemTrayIcon.isSystemTrayAvailable():
            place = "menu bar" if sys.platform == "darwin" else "tray"
            self.say(f"When you close this, Reprieve carries on in the {place}.", quietly=True)
        self._main = self.add_choice(_PROTECT, self._go_on, closes=False)
        self._way_out = self.add_way_out("Not now")
        self._way_out.setAutoDefault(False)
        self.setFocus()  # Return is then the main button's, as soon as that is enabled.
        controller.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        controller, work = self._controller, self._controller.work
        report, survey = controller.report, controller.survey
        self._bar.setVisible(bool(work) or not report or self._is_switching)
        self._bar.show_share(work.share if work else None)
        heading, news = _news(controller)
        health = controller.health
        self.show_icon(
            icons.state_of(controller) if health and not health.is_all_archived else "app"
        )
        self.heading.setText(heading)
        self._news.setText(news)
        is_in_danger = bool(health and health.level is api.Level.DANGER)
        advised = {}
        if report and survey and not is_in_danger:  # Danger comes first, and is met in the window.
            advised = api.recommendations(survey, report.jobs)
        for safeguard, step in self._steps.items():
            if safeguard in advised and self._remarks.get(safeguard) == "":  # Ahead of the report.
                advised[safeguard] = advised[safeguard]._replace(is_on=True)
            step.fill(advised.get(safeguard), self._remarks.get(safeguard, ""))
        is_all_on = all(each.is_on for each in advised.values())
        self._card.setVisible(bool(advised))
        self._lead.setText(self._lead_in(is_all_on))
        is_done = bool(report) and not self._wanted()
        show = "Show my sessions" if health and health.good_news else "Open Reprieve"
        self._main.setText(show if is_done else _PROTECT)
        self._main.setEnabled(bool(report) and not self._is_switching)
        self._way_out.setText("Close" if is_done else "Not now")

    def event(self, event: QEvent) -> bool:
        """Its parts come and go, and it is always just as tall as they are."""
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self.resize(self.width(), self.heightForWidth(self.width()))
        return is_handled

    def done(self, result: int) -> None:
        self._is_closed = True
        super().done(result)

    def _move(self) -> None:
        MoveDialog(self._controller, self).present()

    def _show_more(self) -> None:
        self._extras.show()
        self._more.hide()

    def _lead_in(self, is_all_on: bool) -> str:
        if is_all_on:
            return "Protection is on"
        if self._has_protected and not self._wanted():
            return "Done. What is still off can be switched on later, under Safety"
        return f"Recommended: “{_PROTECT}” will"

    def _wanted(self) -> list[Safeguard]:
        return [safeguard for safeguard, step in self._steps.items() if step.is_wanted()]

    def _go_on(self) -> None:
        if self._main.text() != _PROTECT:
            self.accept()
            self._controller.window_wanted.emit([])
            return
        self._is_switching = True
        self._controller.run(partial(api.switch_on, wanted=self._wanted()), self._take_remarks)
        self._refresh()

    def _take_remarks(self, remarks: dict[Safeguard, str]) -> None:
        if self._is_closed:
            self._controller.conclude(
                "Your sessions are protected.", [*filter(None, remarks.values())]
            )
            return
        self._remarks, self._is_switching, self._has_protected = remarks, False, True
        for safeguard in remarks:
            self._steps[safeguard].untick()  # Or one that failed would look as if it were on.
        self._show_more()
        self._refresh()
        self._main.setFocus()


class _Step(QWidget):
    """A safeguard: a box that can be unticked while it is off, and a line of text once it is on."""

    def __init__(self, on_toggled: Callable[[], object]) -> None:
        super().__init__()
        self._box = QCheckBox()
        self._box.setChecked(True)
        self._box.clicked.connect(lambda: on_toggled())
        self._tick, self._done = QLabel(pixmap=icons.icon("safe").pixmap(16, 16)), widgets.label()
        self._tick.setAccessibleName("On")
        self._about, self._remark = widgets.Note(), widgets.Note(is_warning=True)
        first = widgets.row(self._box, self._tick, self._done, gap=8, grow=self._done)
        below = widgets.column(self._about, self._remark, gap=0)
        below.setContentsMargins(20, 0, 0, 0)
        self.setLayout(widgets.column(first, below, gap=0))

    def fill(self, advised: api.Recommendation | None, remark: str) -> None:
        self.setVisible(advised is not None)
        if advised:
            self._box.setText(advised.text)
            self._box.setAccessibleDescription(advised.about)
            self._box.setVisible(not advised.is_on)
            self._done.setText(advised.text)
            for part in (self._tick, self._done):
                part.setVisible(advised.is_on)
            self._about.say("" if advised.is_on or remark else advised.about)
            self._remark.say(remark)

    def untick(self) -> None:
        self._box.setChecked(False)

    def is_wanted(self) -> bool:
        return not self.isHidden() and not self._box.isHidden() and self._box.isChecked()


class _Extras(QWidget):
    """What takes a choice of the user's, and so cannot be done in one step."""

    def __init__(self, controller: Controller, dialog: QWidget) -> None:
        super().__init__()
        self._controller = controller
        self._own, self._mirrors = widgets.quiet_label(), widgets.quiet_label()
        add = partial(add_path, controller, dialog)
        folder = partial(choose_folder, dialog, "Archive this folder", add)
        mirror = QPushButton("Add a mirror…", autoDefault=False)
        mirror.setMenu(menu := QMenu(mirror))
        menu.addAction("In a folder…", partial(self._add_mirror, api.MirrorKind.FOLDER))
        menu.addAction("In a bucket…", partial(self._add_mirror, api.MirrorKind.BUCKET))
        menu.addAction("In a git repository…", partial(self._add_mirror, api.MirrorKind.GIT))
        backup = widgets.button("Import…", partial(choose_backup, controller, dialog))
        old = widgets.quiet_label("From a backup drive or an old computer.")
        rows = (
            _extra("Archive your own notes", self._own, widgets.button("Add a folder…", folder)),
            _extra("Keep a copy elsewhere", self._mirrors, mirror),
            _extra("Bring back what was deleted", old, backup),
        )
        self.setLayout(
            widgets.column(
                widgets.card(widgets.column(widgets.label(_MORE, bold=True), *rows, gap=8))
            )
        )
        controller.changed.connect(self._refresh)
        self._refresh()

    def _add_mirror(self, kind: api.MirrorKind) -> None:
        AddMirrorDialog(self._controller, self.window(), kind).present()

    def _refresh(self) -> None:
        report = self._controller.report
        own = ", ".join(path.name for path in report.settings.memory) if report else ""
        mirrors = ", ".join(report.settings.mirrors) if report else ""
        self._own.setText(_added(own) or "Journals or profiles, with every version.")
        self._mirrors.setText(_added(mirrors) or "Encrypted, in case this disk fails.")


def _added(names: str) -> str:
    return f"Added: {words.one_line(names, 60)}." if names else ""


def _extra(heading: str, about: QLabel, button: QPushButton) -> QLayout:
    button.setAccessibleDescription(heading)
    text = widgets.column(widgets.label(heading), about, gap=0)
    return widgets.row(text, button, grow=text)


def _news(controller: Controller) -> tuple[str, str]:
    """A heading and its text. The good news leads whenever it is true."""
    health, survey = controller.health, controller.survey
    if not health or (controller.work and not health.good_news):
        return "Welcome to Reprieve", f"{controller.headline}…"
    if not survey or not health.is_all_archived:
        return health.reasons[0].headline, health.reasons[0].detail
    if not survey.sessions:
        return "Reprieve is ready", " ".join([_NOTHING_FOUND, *_losses(survey)])
    totals = api.totals(survey)
    said = [f"That is {words.size(totals.size)}, and new ones follow within seconds."]
    if saved := totals.expiring_this_week:
        said.append(f"Without Reprieve, {saved:,} could have been gone within a week.")
    return health.good_news, " ".join([*said, *_losses(survey)])


def _losses(survey: Survey) -> list[str]:
    if not survey.lost:
        return []
    gone = f"{words.count(len(survey.lost), 'older session')} had been deleted already"
    return [f"{gone}: what is left is under “Lost”."]
