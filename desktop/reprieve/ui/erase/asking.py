"""What the user can ask to have erased."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from reprieve import api, words
from reprieve.api import Session, Workspace
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.erase.dialog import EraseDialog

_FORMATTING = (
    "The page hides marks such as those for bold text, links and lists, so a text can be stored "
    "otherwise than it looks. Select only the secret itself, within one line. "
    "“Show raw record” shows how it is stored."
)
_MISTYPED = "It must match exactly, capitals too. If you erased it before, it is gone."


class RequestDialog(EraseDialog):
    def __init__(
        self,
        controller: Controller,
        parent: QWidget | None,
        request: Callable[[Workspace], api.EraseRequest],
        subject: str = "",
        seen_in: Sequence[Session] | None = None,
    ) -> None:
        """`seen_in` is for a text that was taken from the screen."""
        super().__init__(controller, parent)
        self._request, self._seen_in = request, seen_in
        self.subject.say(subject)
        self.copies = QCheckBox("Erase the copies too")
        self.options.insertWidget(0, self.copies)
        QWidget.setTabOrder(self.summary, self.copies)
        QWidget.setTabOrder(self.copies, self.sure)
        self.copies.toggled.connect(self._preview)
        self._preview()

    def turned(self) -> None:
        self.copies.hide()

    def _preview(self) -> None:
        make, with_copies = self._request, self.copies.isChecked()

        def preview(workspace: Workspace) -> tuple[api.EraseRequest, api.ErasePreview]:
            request = make(workspace)._replace(with_copies=with_copies)
            return request, api.preview_erase(workspace, request)

        self.look(preview, lambda found: self._show(*found))

    def _show(self, request: api.EraseRequest, preview: api.ErasePreview) -> None:
        if preview.is_nothing and preview.is_text:
            why = _MISTYPED if self._seen_in is None else _FORMATTING
            text = "\n\n".join([f"Nothing was erased. {why}", *preview.problems])
            self.conclude("That text was not found", text, icon="attention")
            return
        changed = {session.key for session in preview.changed}
        is_missed = any(s.key not in changed and not s.is_lost for s in self._seen_in or ())
        cautions = [f"It was not found in this session, and would stay there. {_FORMATTING}"]
        erase = partial(api.erase, request=preview.confirmed(request))
        self.offer(preview, erase, cautions if is_missed else [])
        self.copies.setVisible(bool(preview.copies) or request.with_copies)
        self.fit()


def erase_sessions(
    controller: Controller, parent: QWidget | None, sessions: Sequence[Session]
) -> None:
    request = api.EraseRequest([session.full_id for session in sessions])
    RequestDialog(controller, parent, lambda _: request).present()


def erase_returned(controller: Controller, parent: QWidget | None) -> None:
    def request(workspace: Workspace) -> api.EraseRequest:
        return api.EraseRequest([session.full_id for session in api.returned_sessions(workspace)])

    RequestDialog(controller, parent, request).present()


def erase_project(controller: Controller, parent: QWidget | None, project: str) -> None:
    request, subject = api.EraseRequest(projects=[project]), f"All of {api.shown(project)}"
    RequestDialog(controller, parent, lambda _: request, words.one_line(subject, 90)).present()


def erase_memory(controller: Controller, parent: QWidget | None, file: api.MemoryFile) -> None:
    request = api.EraseRequest(memory=[file.path])
    RequestDialog(controller, parent, lambda _: request).present()


def erase_secret(
    controller: Controller, parent: QWidget | None, text: str, subject: str = ""
) -> None:
    request = api.EraseRequest(text=text)
    RequestDialog(controller, parent, lambda _: request, subject).present()


def erase_shown_text(
    controller: Controller, parent: QWidget | None, text: str, seen_in: Sequence[Session]
) -> None:
    request, subject = api.EraseRequest(text=text), f"“{words.one_line(text, 70)}”"
    RequestDialog(controller, parent, lambda _: request, subject, seen_in).present()


def ask_for_secret(controller: Controller, parent: QWidget) -> None:
    dialog = Dialog("Erase a secret", parent)
    dialog.say(
        "Paste the key, password or other text. You will see where it is before anything is "
        "erased, and Reprieve keeps no copy of it."
    )
    field = widgets.named("The secret", QLineEdit(echoMode=QLineEdit.EchoMode.Password))
    dialog.body.addWidget(field)
    look = dialog.add_choice("Look for it", lambda: erase_secret(controller, parent, field.text()))
    look.setEnabled(False)
    field.textChanged.connect(lambda text: look.setEnabled(bool(text.strip())))
    dialog.add_way_out()
    dialog.present()
    field.setFocus()
