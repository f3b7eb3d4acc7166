"""Adding a file or folder of the user's own to what is archived."""

from functools import partial

from PySide6.QtWidgets import QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import confirm


def add_path(controller: Controller, parent: QWidget, path: str) -> None:
    def add(extent: api.Extent) -> None:
        done = f"Added {shown(path)}: {extent}."
        controller.run(lambda w: api.add_memory(w, path), lambda _: controller.told.emit(done))

    def consider(extent: api.Extent) -> None:
        if extent.is_huge:
            text = (
                f"{shown(path)} holds {extent}. It all stays in the archive, unless you erase it."
            )
            act = partial(add, extent)
            confirm(
                parent, "That is a lot to archive", text, "Add it anyway", act, icon="attention"
            )
        else:
            add(extent)

    controller.run(lambda workspace: api.measure_memory(workspace, path), consider, long=True)
