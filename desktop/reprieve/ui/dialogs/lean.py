"""A lean copy: what it would be, shown before anything is written."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from reprieve import api, words
from reprieve.api import Session, Workspace, shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog, bullets
from reprieve.ui.dialogs.before_after import Bars
from reprieve.ui.jobs import Jobs


class LeanDialog(Dialog):
    def __init__(
        self,
        controller: Controller,
        session: Session,
        parent: QWidget,
        *,
        until: str = "",
        version: int | None = None,
    ) -> None:
        super().__init__("Continue from here" if until else "Make a lean copy", parent, width=560)
        self._controller = controller
        self._layout: api.LeanLayout | None = None
        self.plan: api.LeanPlan | None = None
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self._refuse)
        extent = "up to this message" if until else "from the start"
        self.say(
            f"A new session with what was said in {session.quoted_title}, {extent}. "
            "The original stays as it is."
        )
        self.file_size = Bars("File size", words.size)
        self.context = Bars("Context, by estimate", lambda tokens: words.count(tokens, "token"))
        self.warning = widgets.Note(is_warning=True)
        for part in (self.file_size, self.context, self.warning, widgets.rule()):
            self.body.addWidget(part)
        self._add_options()
        self.body.addWidget(widgets.rule())
        self.contents = self.say("Reading the session…", quietly=True)
        self.contents.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._make = self.add_choice("Make the copy", self._copy)
        self._make.setEnabled(False)
        self.add_way_out()

        def read(workspace: Workspace) -> api.LeanLayout:
            fresh = api.reload_session(workspace, session)
            return api.lay_out_lean(workspace, fresh, until=until, version=version)

        self._jobs.run(read, self._take_layout)

    def _add_options(self) -> None:
        self.budget = QSpinBox(minimum=api.SMALLEST_BUDGET, maximum=10**7, singleStep=10_000)
        self.budget.setGroupSeparatorShown(True)
        self.budget.setSuffix(" tokens")
        self.budget.setValue(api.BUDGET)
        self.whole_turns = QSpinBox(maximum=9999, prefix="In the last ", suffix=" turns")
        self.whole_turns.setSpecialValueText("Left out")
        self.stubs = QCheckBox("Keep other tool calls, without their output")
        self.images = QCheckBox("Keep images")
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        form.addRow("&Budget", self.budget)
        form.addRow("&Tool output", self.whole_turns)
        for box in (self.budget, self.whole_turns):
            box.setMinimumWidth(190)
            box.valueChanged.connect(self._preview)
        for check in (self.stubs, self.images):
            form.addRow("", check)
            check.toggled.connect(self._preview)
        self.body.addLayout(form)

    def _take_layout(self, layout: api.LeanLayout) -> None:
        self._layout = layout
        self._preview()

    def _preview(self) -> None:
        if not (layout := self._layout):
            return
        stubs, images = self.stubs.isChecked(), self.images.isChecked()
        options = api.LeanOptions(self.budget.value(), stubs, self.whole_turns.value(), images)
        self._make.setEnabled(False)
        self._jobs.run_instead(lambda _: api.plan_lean(layout, options), self._show)

    def _show(self, plan: api.LeanPlan) -> None:
        self.plan, layout, trimmed = plan, plan.layout, plan.trimmed
        self.file_size.compare(layout.size, plan.size)
        self.context.compare(layout.thread.context, trimmed.tokens)
        self.warning.say(plan.warning)
        kept = bullets("Memory files kept, as last read", list(map(shown, trimmed.memory)))
        self.contents.setText(f"{kept}\n\n{bullets('Left out', trimmed.left_out)}".strip())
        self._make.setEnabled(True)
        self.fit()

    def _refuse(self, message: str) -> None:
        self.contents.clear()
        self.warning.say(message)
        self.fit()

    def _copy(self) -> None:
        if plan := self.plan:
            tell = self._controller.restored.emit
            self._controller.run(
                lambda workspace: api.make_lean(workspace, plan),
                lambda copy: tell(plan.layout.session, copy, "Lean copy made"),
            )
