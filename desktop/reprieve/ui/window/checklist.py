"""The checklist at the top of the Safety page."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from reprieve import api
from reprieve.api import Check, ChecklistItem, Cure, Standing
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.mirrors import AddMirrorDialog
from reprieve.ui.health_actions import HealthAction, actions_for, offer_longer_period
from reprieve.ui.standing_mark import StandingMark


class Checklist(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.summary = widgets.quiet_label()
        self.lines = {item: _CheckLine(item) for item in ChecklistItem}
        card = widgets.card(widgets.column(*widgets.ruled(*self.lines.values()), gap=12))
        heading = widgets.label("Safety", scale=1.4, bold=True)
        self.setLayout(widgets.column(heading, self.summary, 8, card, gap=4))
        clock = QTimer(self, interval=30_000)
        clock.timeout.connect(self._refresh)
        clock.start()
        controller.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        health = self._controller.health or api.Health()
        checks = api.checklist(self._controller.report or api.Report(health), health, time.time())
        done = sum(check.standing is Standing.DONE for check in checks.values())
        share = f"All {done}" if done == len(checks) else f"{done} of {len(checks)}"
        self.summary.setText(f"{share} safeguards {'is' if done == 1 else 'are'} in place.")
        curable = (c for c in checks.values() if c.cure and c.standing is not Standing.DONE)
        gravest = max(curable, key=lambda check: check.standing.value, default=None)
        for item, check in checks.items():
            self.lines[item].show_check(check, self._cure(check), is_first=check is gravest)

    def _cure(self, check: Check) -> HealthAction | None:
        controller = self._controller
        match check.cure:
            case None:
                return None
            case api.Reason():
                return actions_for(controller, check.cure)[0]
            case Cure.CHECK:
                return HealthAction("Check now", controller.verify)
            case Cure.ADD_MIRROR:
                return HealthAction("Add a mirror…", self._add_mirror)
            case Cure.SYNC:
                return HealthAction("Sync now", controller.upkeep.sync_now)
            case Cure.START_AT_LOGIN:
                set_up = partial(api.set_up, job=api.Job.AUTOSTART, wanted=True)
                return HealthAction("Start at login", partial(controller.run, set_up))
            case Cure.RAISE_PERIOD:
                if not (survey := controller.survey):
                    return None
                offer = partial(offer_longer_period, controller, self.window())
                return HealthAction(api.longer_period_label(survey), offer)

    def _add_mirror(self) -> None:
        AddMirrorDialog(self._controller, self.window(), api.MirrorKind.FOLDER).present()


class _CheckLine(QWidget):
    def __init__(self, item: ChecklistItem) -> None:
        super().__init__()
        self._item = item
        self._act: Callable[[], object] = self.update
        self.mark, self.heading = StandingMark(), widgets.label(bold=True)
        self.detail, self.button = widgets.quiet_label(), widgets.button("", lambda: self._act())
        text = widgets.column(self.heading, self.detail, gap=2)
        self.setLayout(widgets.row(self.mark, text, self.button, gap=12, grow=text))

    def show_check(self, check: Check, cure: HealthAction | None, *, is_first: bool) -> None:
        """The cure that is to be taken first is the page's one blue button."""
        self.mark.show_standing(check.standing)
        self.heading.setText(f"{self._item}: {check.verdict}")
        self.detail.setText(check.detail)
        self.button.setVisible(bool(cure))
        if cure:
            self._act = cure.act
            self.button.setText(cure.label)
            self.button.setAccessibleDescription(self.heading.text())
        is_flat = check.standing is Standing.DONE
        if (self.button.property("primary"), self.button.isFlat()) != (is_first, is_flat):
            self.button.setProperty("primary", is_first)
            self.button.setFlat(is_flat)
            self.button.style().unpolish(self.button)
            self.button.style().polish(self.button)
