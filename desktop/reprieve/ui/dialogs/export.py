"""Exporting one session or many."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QRadioButton, QWidget

from reprieve import api, words
from reprieve.api import Session, Workspace, shown
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.file_pickers import choose_folder, choose_new_file


class ExportDialog(Dialog):
    def __init__(
        self,
        controller: Controller,
        sessions: Sequence[Session],
        version: int | None,
        parent: QWidget,
    ) -> None:
        super().__init__(f"Export {words.count(len(sessions), 'session')}", parent, width=440)
        self._controller, self._sessions, self._version = controller, sessions, version
        self._window = parent
        self.formats = {
            api.Format.HTML: QRadioButton("A web page, to read or print anywhere"),
            api.Format.MARKDOWN: QRadioButton("Markdown, for notes and editors"),
            api.Format.JSON: QRadioButton("JSON, for programs"),
        }
        for button in self.formats.values():
            self.body.addWidget(button)
        self.formats[api.Format.HTML].setChecked(True)
        self.redact = QCheckBox("Redact keys and tokens")
        self.body.addSpacing(4)
        self.body.addWidget(self.redact)
        self.say("That finds the common kinds. Read an export before you share it.", quietly=True)
        self.add_choice("Export…", self._choose_place)
        self.add_way_out()

    def _choose_place(self) -> None:
        # This dialog is gone by the time a place is chosen.
        controller, window = self._controller, self._window
        sessions, version, redact = self._sessions, self._version, self.redact.isChecked()
        format = next(format for format, button in self.formats.items() if button.isChecked())
        options = api.ExportOptions(format, redact)

        subjects = partial(api.subjects_of, sessions=sessions, version=version)

        def one(workspace: Workspace, path: Path) -> Sequence[str]:
            api.export_to_file(workspace, subjects(workspace)[0], path, options, overwrite=True)
            return []

        def many(workspace: Workspace, path: Path) -> Sequence[str]:
            return api.export_to_folder(workspace, subjects(workspace), path, options).problems

        def run(write: Callable[[Workspace, Path], Sequence[str]], place: str) -> None:
            controller.run(
                lambda workspace: write(workspace, Path(place)),
                lambda problems: controller.conclude(f"Exported to {shown(place)}.", problems),
                long=True,
            )

        if len(sessions) > 1:
            choose_folder(window, "Export to this folder", lambda place: run(many, place))
            return
        controller.run(
            lambda workspace: api.export_name(subjects(workspace)[0], options),
            lambda name: choose_new_file(window, "Export", name, lambda place: run(one, place)),
        )
