"""What a restore or a copy came to, and how to resume."""

from functools import partial

from PySide6.QtWidgets import QWidget

from reprieve import api
from reprieve.api import Session
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.resume_bar import ResumeBar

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
        super().__init__(copy_title or title, parent, icon=icon, width=720)
        client = session.client.title
        if copy_title:
            self.say(
                f"The copy is in {client}, and {session.quoted_title} is as it was. To carry on:"
            )
        else:
            self.say(f"{session.quoted_title} is in {client}. To carry on:")
        self.resume = ResumeBar(controller.open_in_terminal)
        self.body.addWidget(self.resume)
        self.resume.offer(restored.resume)
        for problem in restored.problems[:_MOST_PROBLEMS]:
            self.say(problem)
        for note in restored.notes:
            self.say(note, quietly=True)
        if restored.can_join:
            self.add_choice("Make a joined copy", lambda: controller.restore(session, join=True))
        elif restored.can_mend:
            self.add_choice("Make a mended copy", lambda: controller.repair([session]))
        elif restored.can_move and parent:

            def move(project: str) -> None:
                controller.restore(session, project=project)

            choose = partial(choose_folder, parent, "Restore to this project folder", move)
            self.add_choice("Restore to another folder…", choose)
        self.add_way_out("Close")
