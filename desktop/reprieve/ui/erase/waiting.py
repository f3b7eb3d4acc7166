"""Answering what other computers have erased, one erase at a time."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from reprieve import api, words
from reprieve.api import Workspace
from reprieve.errors import ReprieveError
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.erase.dialog import EraseDialog

_CHOICE = "If you decline, this computer keeps it, but sends it to no mirror."


class WaitingDialog(EraseDialog):
    def __init__(self, controller: Controller, parent: QWidget | None) -> None:
        super().__init__(controller, parent, "Accept and erase")
        self._id, self._others = "", 0
        self.decline = self.add_deliberate_choice("Decline", self._decline)
        self.next = self.add_deliberate_choice("Review the next…", self._review)
        self._review()

    def turned(self) -> None:
        for control in (self.decline, self.next, self.subject):
            control.hide()

    def erased(self, done: api.ErasePreview) -> None:
        super().erased(done)
        self._controller.upkeep.sync_now()
        self.next.setVisible(bool(self._others))

    def _review(self) -> None:
        self.look(api.waiting_erasures, self._show)

    def _show(self, waiting: dict[str, api.ErasePreview]) -> None:
        if not waiting:
            self.conclude("No erase is waiting", "They have all been answered.")
            self._controller.look()
            return
        (self._id, preview), self._others = next(iter(waiting.items())), len(waiting) - 1
        self.offer(preview, partial(_accept, id=self._id))
        more = f" {words.count(self._others, 'more erase')} to review after this one."
        self.subject.say(_CHOICE + (more if self._others else ""))
        self.decline.show()
        self.way_out.setText("Not now")
        self.fit()

    def _decline(self) -> None:
        self._controller.run(partial(api.decline_erasures, ids=[self._id]), self._declined)
        self.conclude("Declining")

    def _declined(self, count: int) -> None:
        self._controller.upkeep.sync_now()
        if widgets.alive(self):
            self.conclude(
                "Declined", "This computer keeps it, and sends it to no mirror.", icon="done"
            )
            self.next.setVisible(bool(self._others))


def _accept(workspace: Workspace, id: str) -> api.ErasePreview:
    match api.accept_erasures(workspace, [id]):
        case [done] if done.is_done:
            return done
        case [refused]:
            raise ReprieveError(" ".join(refused.refusals))
    raise ReprieveError("This erase was answered meanwhile.")
