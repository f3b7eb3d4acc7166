"""Carrying a conversation to another client, or to the clipboard for a web chat."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from reprieve import api, words
from reprieve.api import Session
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.lean import LeanDialog

_COPIED = "The conversation is copied. Paste it into a new chat to carry on."


class CarryDialog(LeanDialog):
    heading_text, choice_text = "Carry on elsewhere", "Carry it over"
    custom_text = "Set the size, and keep the output of tool calls."

    def __init__(
        self,
        controller: Controller,
        session: Session,
        parent: QWidget | None,
        *,
        to: str = "",
        until: str = "",
        version: int | None = None,
    ) -> None:
        self._first_target, self._project = to, ""
        self._read: api.LeanLayout | None = None
        super().__init__(controller, session, parent, until=until, version=version)
        for needless in (self.context, self.stubs, self.images):
            needless.hide()

    def add_target(self) -> None:
        self.target = widgets.named("Continue in", QComboBox())
        self.target.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.target.setEnabled(False)
        self.target.activated.connect(self._redirect)
        self._change = widgets.button("Choose a folder…", self._choose_folder)
        self._change.setEnabled(False)
        choice = widgets.label("Continue in", wrap=False), self.target
        self.body.addLayout(widgets.row(*choice, widgets.STRETCH, self._change, gap=8))
        self._about_folder, self._about_memory = widgets.Note(), widgets.Note()
        self.with_memory = QCheckBox()
        self.with_memory.hide()
        about = self._about_folder, self.with_memory, self._about_memory
        self.body.addLayout(widgets.column(*about, gap=6))

    def begin(self, session: Session) -> None:
        def offer(choices: list[api.TargetChoice]) -> None:
            for choice in choices:
                self.target.addItem(choice.title, choice.name)
            self.target.setCurrentIndex(max(0, self.target.findData(self._first_target)))
            self.read(session, self.target.currentData())

        self.jobs.run(partial(api.target_choices, session=session), offer)

    def take_layout(self, layout: api.LeanLayout) -> None:
        self._read, target = layout, layout.target
        free = [file.offer for file in target.memory if not file.is_taken]
        about = [f"Copies {offer}." for offer in free]
        about += [file.refusal for file in target.memory if file.is_taken]
        self.target.setEnabled(True)
        self._change.setEnabled(True)
        self._change.setVisible(bool(target.client))
        self.with_memory.setText(f"Bring the memory file{'s' if free[1:] else ''} along")
        self.with_memory.setVisible(bool(free))
        self._about_memory.say("\n".join(about))
        self._about_folder.say(" ".join([*target.notes, target.place]))
        self.go.setText(self.choice_text if target.client else "Copy to the clipboard")
        super().take_layout(layout)

    def describe_size(self, plan: api.LeanPlan) -> str:
        return f"It takes about {words.count(plan.trimmed.tokens, 'token')} of context."

    def make(self, plan: api.LeanPlan) -> None:
        controller, layout = self.controller, plan.layout

        def copy(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            controller.told.emit(_COPIED)

        if not layout.target.client:
            controller.run(lambda _: plan.document(), copy)
            return
        with_memory = self.with_memory.isChecked() and not self.with_memory.isHidden()
        controller.run(
            lambda workspace: api.make_lean(workspace, plan, with_memory=with_memory),
            lambda made: controller.restored.emit(layout.session, made, "Carried over"),
        )

    def _choose_folder(self) -> None:
        def take(project: str) -> None:
            self._project = project
            self._redirect()

        choose_folder(self, "Carry on in this project folder", take)

    def _redirect(self) -> None:
        if layout := self._read:
            to, project = self.target.currentData(), self._project
            self.go.setEnabled(False)
            self.laid_out = None  # So that no plan is made for the target that was left.
            redirect = partial(api.redirect_lean, layout=layout, to=to, project=project)
            self.jobs.run_instead(redirect, self.take_layout)
