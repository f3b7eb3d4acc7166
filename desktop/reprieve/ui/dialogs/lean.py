"""A lean copy: what it would leave out, shown before anything is written."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QCheckBox, QGridLayout, QRadioButton, QSpinBox, QWidget

from reprieve import api, words
from reprieve.api import Session, Workspace, shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.before_after import Bars
from reprieve.ui.jobs import Jobs


class LeanDialog(Dialog):
    """`CarryDialog` is this with a choice of client. The public methods are there for it."""

    heading_text, choice_text = "Make a lean copy", "Make the copy"
    custom_text = "Set the size, and keep tool calls or images."

    def __init__(
        self,
        controller: Controller,
        session: Session,
        parent: QWidget | None,
        *,
        until: str = "",
        version: int | None = None,
    ) -> None:
        title = "Continue from here" if until else self.heading_text
        letters = QFontMetrics(parent.font() if parent else QApplication.font())
        super().__init__(title, parent, width=letters.horizontalAdvance("0" * 80))
        self.close_on_erase(controller.eraser)
        self.controller = controller
        self.laid_out: api.LeanLayout | None = None
        self.plan: api.LeanPlan | None = None
        self.jobs = Jobs(self)
        self.jobs.failed.connect(self._refuse)
        extent = ", up to this message" if until else ""
        self.say(f"A new session made from {session.quoted_title}{extent}.", quietly=True)
        self.add_target()
        self.headline = widgets.label("Reading the session…", scale=1.1, bold=True)
        self._instead, self.warning = widgets.label(), widgets.Note(is_warning=True)
        self._instead.setAlignment(Qt.AlignmentFlag.AlignTop)
        # Room for its longest text, so that the choices below do not move under the pointer.
        self._instead.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        lead = widgets.column(self.headline, self._instead, gap=4)
        self.body.addWidget(widgets.card(lead))
        self._add_presets()
        self._add_options()
        self.context = Bars("Context in use, by estimate", lambda n: words.count(n, "token"))
        self.body.addWidget(self.context)
        self.body.addWidget(self.warning)
        self.contents = self.say("", quietly=True)
        self.body.addStretch()
        self.go = self.add_choice(self.choice_text, self._copy)
        self.go.setEnabled(False)
        self.add_way_out()

        self._lay_out = partial(api.lay_out_lean, until=until, version=version)
        self.begin(session)

    def add_target(self) -> None:
        """A lean copy stays in its client, so there is nothing to choose."""

    def begin(self, session: Session) -> None:
        self.read(session)

    def read(self, session: Session, to: str = "") -> None:
        def lay_out(workspace: Workspace) -> api.LeanLayout:
            return self._lay_out(workspace, api.reload_session(workspace, session), to=to)

        self.jobs.run(lay_out, self.take_layout)

    def take_layout(self, layout: api.LeanLayout) -> None:
        self.laid_out = layout
        if chosen := [preset for preset, button in self._presets.items() if button.isChecked()]:
            self._choose(*chosen)
        else:
            self.jobs.run(lambda _: api.plan_lean(layout), self._show)

    def describe_size(self, plan: api.LeanPlan) -> str:
        return f"The file goes from {words.size(plan.layout.size)} to {words.size(plan.size)}."

    def make(self, plan: api.LeanPlan) -> None:
        tell = self.controller.restored.emit
        self.controller.run(
            lambda workspace: api.make_lean(workspace, plan),
            lambda copy: tell(plan.layout.session, copy, "Lean copy made"),
        )

    def _add_presets(self) -> None:
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(8)
        grid.setColumnStretch(1, 1)
        self._presets: dict[api.LeanPreset | None, QRadioButton] = {}
        for row, preset in enumerate([*api.LeanPreset, None]):
            about = preset.about if preset else self.custom_text
            button = self._presets[preset] = QRadioButton(preset.label if preset else "Custom")
            button.setAccessibleDescription(about)
            button.setEnabled(False)
            button.clicked.connect(partial(self._choose, preset))
            grid.addWidget(button, row, 0)
            grid.addWidget(widgets.quiet_label(about), row, 1)
        self.body.addLayout(grid)

    def _add_options(self) -> None:
        self.budget = QSpinBox(minimum=api.SMALLEST_BUDGET, maximum=10**7, singleStep=10_000)
        self.budget.setGroupSeparatorShown(True)
        self.budget.setPrefix("At most ")
        self.budget.setSuffix(" tokens")
        self.budget.setValue(api.BUDGET)
        self.whole_turns = QSpinBox(
            maximum=9999, prefix="Tool output of the last ", suffix=" turns"
        )
        self.whole_turns.setSpecialValueText("No tool output")
        self.stubs = QCheckBox("Keep other tool calls, without their output")
        self.images = QCheckBox("Keep images")
        for name, box in (("Budget", self.budget), ("Tool output", self.whole_turns)):
            widgets.named(name, box).valueChanged.connect(lambda: self._choose(None))
        for check in (self.stubs, self.images):
            check.toggled.connect(lambda: self._choose(None))
        boxes = widgets.row(self.budget, self.whole_turns, widgets.STRETCH, gap=8)
        checks = widgets.row(self.stubs, self.images, widgets.STRETCH, gap=16)
        self._options = widgets.padded(widgets.column(boxes, checks, gap=8), 24, 0, 0, 0)
        self.body.addWidget(self._options)
        self._options.hide()

    def _choose(self, preset: api.LeanPreset | None) -> None:
        if not (layout := self.laid_out):
            return
        stubs, images = self.stubs.isChecked(), self.images.isChecked()
        options = api.LeanOptions(self.budget.value(), stubs, self.whole_turns.value(), images)
        self._options.setVisible(not preset)
        self.go.setEnabled(False)
        self.jobs.run_instead(lambda _: api.plan_lean(layout, preset or options), self._show)

    def _show(self, plan: api.LeanPlan) -> None:
        self.plan, trimmed = plan, plan.trimmed
        self.headline.setText(plan.headline)
        self.headline.show()
        self._instead.setText(plan.instead or "The original stays as it is.")
        self.warning.say(plan.warning)
        self.context.compare(plan.layout.thread.context, trimmed.tokens)
        also = "Also left out" if trimmed.dropped.messages else "Left out"
        lines = [f"{also}: {' '.join(trimmed.left_out)}"]
        if trimmed.memory:
            lines.append(f"Kept, as last read: {words.listed(list(map(shown, trimmed.memory)))}.")
        self.contents.setText("\n".join([*lines, self.describe_size(plan)]))
        self.go.setEnabled(True)
        if not any(button.isChecked() for button in self._presets.values()):
            self._offer_presets()
            self._presets[plan.preset].setChecked(True)
            self._presets[plan.preset].setFocus()
        self.fit()

    def _offer_presets(self) -> None:
        for button in self._presets.values():
            button.setEnabled(self.laid_out is not None)

    def _refuse(self, message: str) -> None:
        self.headline.hide()
        self._instead.setText("No copy can be made in this way.")
        self.contents.clear()
        self.warning.say(message)
        self._offer_presets()
        self.fit()

    def _copy(self) -> None:
        if plan := self.plan:
            self.make(plan)
