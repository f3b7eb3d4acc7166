"""Making a checkpoint, and going back to one."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QWidget

from reprieve import api, words
from reprieve.api import Session, shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog


class CheckpointDialog(Dialog):
    def __init__(self, controller: Controller, session: Session, parent: QWidget) -> None:
        super().__init__("Make a checkpoint", parent)
        self.close_on_erase(controller.eraser)
        self._controller, self._session = controller, session
        self.say(f"It marks {session.quoted_title} and every memory file as they are now.")
        self.name = QLineEdit(
            maxLength=api.LONGEST_CHECKPOINT_NAME, placeholderText="A name to know it by"
        )
        self.name.setAccessibleName("Name")
        self.body.addWidget(self.name)
        make = self.add_choice("Make the checkpoint", self._make)
        make.setEnabled(False)
        self.name.textChanged.connect(lambda text: make.setEnabled(bool(text.strip())))
        self.add_way_out()
        self.name.setFocus()

    def _make(self) -> None:
        name, tell = self.name.text(), self._controller.told.emit
        self._controller.run_on_one(
            self._session,
            lambda workspace, fresh: api.make_checkpoint(workspace, fresh, name),
            lambda made: tell(f"Made the checkpoint “{made.name}”. It is on the Memory page."),
        )


class GoBackDialog(Dialog):
    def __init__(self, controller: Controller, preview: api.Preview, parent: QWidget) -> None:
        checkpoint = preview.checkpoint
        super().__init__(f"Go back to “{checkpoint.name}”", parent, width=600)
        self.close_on_erase(controller.eraser)
        self._controller, self._preview = controller, preview
        self.say(
            f"You get a lean copy of {checkpoint.session.quoted_title} that continues from "
            f"{api.date_and_time(checkpoint.time)}. {preview.plan.headline} {preview.plan.warning}"
        )
        self.files = widgets.named("Files to put back", widgets.CheckList())
        for change in preview.changes:
            file, _stage = change
            text = shown(file.path) if file.live else f"{shown(file.path)} (deleted)"
            self.files.add(text, change, Qt.CheckState.Checked)
        if preview.changes:
            self.say("These files go back to how they were. What they hold now stays archived.")
            self.body.addWidget(self.files)
        else:
            self.say("No memory file has changed since.")
        if preview.newer:
            newer = words.count(len(preview.newer), "file")
            self.say(f"What was made since is left as it is: {newer}.", quietly=True)
        self.add_choice("Go back", self._go_back)
        self.add_way_out()

    def _go_back(self) -> None:
        chosen = self._preview._replace(changes=self.files.values())
        tell = self._controller.restored.emit
        self._controller.run(
            lambda workspace: api.restore_checkpoint(workspace, chosen),
            lambda copy: tell(chosen.checkpoint.session, copy, "Checkpoint restored"),
        )


def offer_going_back(controller: Controller, checkpoint: api.Checkpoint, parent: QWidget) -> None:
    controller.run(
        lambda workspace: api.preview_checkpoint(workspace, checkpoint),
        lambda preview: GoBackDialog(controller, preview, parent).present(),
    )
