"""Raising the period for which clients keep sessions."""

from PySide6.QtWidgets import QSpinBox, QWidget

from reprieve import api, words
from reprieve.api import Survey, shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog


class RetentionDialog(Dialog):
    def __init__(self, controller: Controller, survey: Survey, parent: QWidget | None) -> None:
        super().__init__("Keep sessions longer", parent, width=560)
        limited = {source: found for source, found in survey.retention.items() if found.periods}
        for source, retention in limited.items():
            place = f" in {shown(source.root)}" if len(limited) > 1 else ""
            first, *others = map(api.describe_period, retention.periods)
            self.say(f"{source.client.title}{place} deletes sessions after {first}.")
            for note in [*(f"Elsewhere: {other}." for other in others[:4]), *retention.problems]:
                self.say(note, quietly=True)
        shortest = min((found.periods[0].days for found in limited.values()), default=1)
        self.days = QSpinBox(
            minimum=min(shortest, api.LONGEST_PERIOD), maximum=api.LONGEST_PERIOD, suffix=" days"
        )
        self.days.setValue(api.SUGGESTED_PERIOD)
        self.days.setAccessibleName("Days to keep sessions")
        caption = widgets.label("Keep them for", wrap=False)
        self._years = widgets.quiet_label(wrap=False)
        self.days.valueChanged.connect(self._show_years)
        self._show_years()
        self.body.addLayout(widgets.row(caption, self.days, self._years, widgets.STRETCH, gap=8))
        self.say(
            "Sessions then need no rescue until that time is up. Only this number changes, in "
            "your own settings and in those of any project with a shorter period. Each file is "
            "backed up first. Reprieve archives every session either way.",
            quietly=True,
        )
        self.add_choice("Keep them longer", lambda: _raise(controller, self.days.value()))
        self.add_way_out()

    def _show_years(self) -> None:
        years = self.days.value() // 365
        self._years.setText(f"about {words.count(years, 'year')}" if years else "")


def _raise(controller: Controller, days: int) -> None:
    def conclude(raised: api.Raised) -> None:
        limits = [f"Sessions may still go after {api.describe_period(p)}." for p in raised.limits]
        controller.conclude(f"Sessions are now kept for {days:,} days.", raised.problems + limits)

    controller.run(lambda workspace: api.raise_period(workspace, days, projects=True), conclude)
