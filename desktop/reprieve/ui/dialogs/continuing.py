"""The last step of Continue: opening the client, or saying that it is not there."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QWidget

from reprieve import api, words
from reprieve.ui import toast, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog

COPIED = "The command is copied. Paste it into a terminal to continue."


def copy_command(command: api.Command) -> None:
    QGuiApplication.clipboard().setText(words.storable(command.text()))


def open_client(
    controller: Controller,
    window: QWidget | None,
    program: api.Program,
    command: api.Command,
    notes: Sequence[str] = (),
) -> None:
    def attempt(*, looks_first: bool) -> None:
        controller.run(partial(api.open_client, command=command, looks_first=looks_first), conclude)

    def conclude(is_open: bool) -> None:
        if is_open:
            toast.tell(window, " ".join([f"{program.title} is opening in a terminal.", *notes]))
            return
        dialog = Dialog(
            f"{program.title} is not installed", widgets.alive(window), icon="attention"
        )
        dialog.say(
            f"The session is ready, but {program.title} was not found on this computer. "
            "Install it, then press Continue again."
        )
        dialog.say(f"{program.website} says how.", quietly=True)
        dialog.add_choice(
            "How to install it", lambda: QDesktopServices.openUrl(QUrl(program.website))
        )
        dialog.add_choice("Try anyway", partial(attempt, looks_first=False))
        dialog.add_way_out("Close")
        dialog.present()

    attempt(looks_first=True)
