"""Adding a file or folder of the user's own to what is archived."""

from PySide6.QtWidgets import QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog


def add_path(controller: Controller, parent: QWidget, path: str) -> None:
    def add(extent: api.Extent) -> None:
        done = f"Added {shown(path)}: {extent}."
        controller.run(lambda w: api.add_memory(w, path), lambda _: controller.told.emit(done))

    def consider(extent: api.Extent) -> None:
        if not extent.is_huge:
            add(extent)
            return
        dialog = Dialog("That is a lot to archive", parent, icon="attention")
        dialog.say(f"{shown(path)} holds {extent}. The archive never deletes anything.")
        dialog.add_choice("Add it anyway", lambda: add(extent))
        dialog.add_way_out()
        dialog.present()

    controller.run(lambda workspace: api.measure_memory(workspace, path), consider, long=True)
