"""“Check this computer”: one line for each thing that is tried, filled in as its result comes."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from reprieve import api
from reprieve.api import Probe, ProbeResult, Standing, Verdict
from reprieve.ui import widgets
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.doctor.notice_trial import NoticeTrial
from reprieve.ui.jobs import Jobs
from reprieve.ui.notifier import Notifier
from reprieve.ui.standing_mark import StandingMark

_STANDINGS = {
    Verdict.PASSED: Standing.DONE,
    Verdict.FAILED: Standing.ATTENTION,
    Verdict.SKIPPED: Standing.TO_DO,
}


class DoctorDialog(Dialog):
    _found = Signal(object)

    def __init__(self, notifier: Notifier, parent: QWidget | None) -> None:
        super().__init__("Check this computer", parent, width=640)
        self._results: list[ProbeResult] = []
        self._summary = self.say(
            "Reprieve is trying all that it does on a sample session. Your own are not touched."
        )
        self._lines = {probe: _ProbeLine(probe) for probe in Probe}
        self._area = QScrollArea(widgetResizable=True)
        self._area.setFrameShape(QScrollArea.Shape.NoFrame)
        lines = widgets.column(*self._lines.values(), widgets.STRETCH, gap=14)
        self._area.setWidget(widgets.card(lines))
        self._area.setMinimumHeight(420)
        self.body.addWidget(widgets.named("Checks", self._area), 1)
        self.add_way_out("Close")

        self._found.connect(self._show)
        self.trial = trial = NoticeTrial(notifier, self)
        trial.shown.connect(self._summary.setText)
        trial.ended.connect(self._conclude)
        jobs = Jobs(self)
        jobs.failed.connect(self._summary.setText)
        jobs.run(partial(api.check_computer, tell=self._found.emit), lambda _: trial.start())
        self.finished.connect(jobs.cancel)
        self.finished.connect(trial.abandon)

    def _show(self, result: ProbeResult) -> None:
        self._results.append(result)
        self._lines[result.probe].show_result(result)

    def _conclude(self) -> None:
        self._show(self.trial.answer.result)
        self._summary.setText(api.conclusion(self._results))


class _ProbeLine(QWidget):
    def __init__(self, probe: Probe) -> None:
        super().__init__()
        self._mark, self._text = StandingMark(), widgets.selectable(widgets.quiet_label())
        self._mark.show_standing(Standing.PENDING)
        name = widgets.label(probe.called, bold=True)
        name.setFixedWidth(name.fontMetrics().horizontalAdvance(Probe.HOOK.called) + 8)
        self.setLayout(widgets.row(self._mark, name, self._text, gap=10, grow=self._text))

    def show_result(self, result: ProbeResult) -> None:
        self._mark.show_standing(_STANDINGS[result.verdict], result.verdict.capitalize())
        self._text.setText(result.text)
