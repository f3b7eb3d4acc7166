"""Quitting while nothing else would archive."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication

from reprieve import api
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog


def offer_to_quit(controller: Controller, warning: str, leave: Callable[[], object]) -> None:
    """If the nightly job is wanted and cannot be set up, Reprieve says so and stays."""
    dialog = Dialog("Quit Reprieve?", QApplication.activeWindow(), icon="attention")
    dialog.say(warning)
    dialog.say("Your computer can archive each night instead, with Reprieve closed.", quietly=True)
    nightly = partial(api.set_up, job=api.Job.NIGHTLY, wanted=True)
    dialog.add_choice("Quit", leave)
    dialog.add_choice(
        "Archive each night, and quit", partial(controller.run, nightly, lambda _: leave())
    )
    dialog.add_way_out()
    dialog.present()
