"""What a restore or a copy came to, with the way to continue it."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from reprieve import api
from reprieve.api import Session, describe
from reprieve.ui import escaping, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs import continuing
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder

_MOST_PROBLEMS = 3


class RestoredDialog(Dialog):
    def __init__(
        self,
        controller: Controller,
        session: Session,
        restored: api.Restored,
        copy_title: str,
        parent: QWidget | None,
    ) -> None:
        title = "Session already there" if restored.was_there else "Session restored"
        icon = "attention" if restored.problems else "safe"
        super().__init__(copy_title or title, parent, icon=icon, width=560)
        self.close_on_erase(controller.eraser)
        self._resume, client = restored.resume, session.client.title
        if copy_title:
            program = restored.resume.program.title
            self.say(f"The copy is ready for {program}, and {session.quoted_title} is as it was.")
        else:
            self.say(f"{session.quoted_title} is in {client}.")
        for problem in restored.problems[:_MOST_PROBLEMS]:
            self.say(problem)
        for note in restored.notes:
            self.say(note, quietly=True)
        model = escaping.caption(describe.model_name(session.model))
        self.same_model = QCheckBox(f"Use the same model ({model})")
        self._copied = widgets.Note()
        self.body.addWidget(self.same_model)
        self.body.addWidget(self._copied)
        self.same_model.setVisible(bool(restored.resume.pinned))

        def carry_on() -> None:
            continuing.open_client(controller, parent, self._resume.program, self._command())

        # Where continuing would leave messages behind, the cure is the first choice.
        if restored.can_join:
            self.add_choice("Make a joined copy", lambda: controller.restore(session, join=True))
        elif restored.can_mend:
            self.add_choice("Make a mended copy", lambda: controller.repair([session]))
        self.add_choice("Continue", carry_on)
        self.add_choice("Copy the command", self._copy, closes=False)
        if restored.can_move and parent and not (restored.can_join or restored.can_mend):

            def move(project: str) -> None:
                controller.restore(session, project=project)

            choose = partial(choose_folder, parent, "Restore to this project folder", move)
            self.add_choice("Restore to another folder…", choose)
        self.add_way_out("Close")

    def _command(self) -> api.Command:
        return self._resume.chosen(same_model=self.same_model.isChecked())

    def _copy(self) -> None:
        continuing.copy_command(self._command())
        self._copied.say(continuing.COPIED)
        self.fit()
