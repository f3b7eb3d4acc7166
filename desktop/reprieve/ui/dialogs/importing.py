"""Importing an old backup: what it holds, then how far it has come, then what was new."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from reprieve import api, words
from reprieve.api import Workspace, shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog, bullets
from reprieve.ui.dialogs.file_pickers import choose_file, choose_folder
from reprieve.ui.jobs import Jobs

_KINDS = "Backups (*.zip *.tar *.tgz *.gz *.xz *.bz2 *.zst *.jsonl *.json);;All files (*)"


def choose_backup(controller: Controller, window: QWidget) -> Dialog:
    def begin(place: str) -> None:
        ImportDialog(controller, place, window).present()

    dialog = Dialog("Import an old backup", window, width=560)
    dialog.say(
        "Reprieve finds sessions and memory files at any depth in a backup drive, an old home "
        "folder, a git repository with all its history, another archive, or a zip or tar file."
    )
    dialog.say("The backup is only read, and you see what it holds first.", quietly=True)
    dialog.add_choice("Choose a folder…", partial(choose_folder, window, "Import", begin))
    dialog.add_choice("Choose a file…", partial(choose_file, window, "Import", _KINDS, begin))
    dialog.add_way_out()
    dialog.present()
    return dialog


def offer_import(controller: Controller, mirror: str, window: QWidget) -> None:
    dialog = Dialog("This repository has other content", window)
    dialog.say("If you kept sessions in it by hand, Reprieve can import all that it ever held.")
    dialog.add_choice(
        "Look for sessions", lambda: ImportDialog(controller, mirror, window).present()
    )
    dialog.add_way_out("Not now")
    dialog.present()


class ImportDialog(Dialog):
    def __init__(self, controller: Controller, place: str, parent: QWidget) -> None:
        super().__init__("Import", parent, width=560)
        self._controller = controller
        self._plans: list[api.ImportPlan] = []
        self._jobs = Jobs(controller)  # It outlives the dialog, to close the backup.
        self._jobs.failed.connect(self._end)
        self._jobs.progressed.connect(self._show_progress)
        self.say(shown(place), quietly=True)
        self.found, self.state = self.say(""), self.say("Looking through the backup…")
        self.found.hide()
        self.bar = widgets.ProgressBar()
        self.body.addWidget(self.bar)
        self.body.addStretch()
        self.go = self.add_choice("Import", self._take, closes=False)
        self.go.setEnabled(False)
        self.way_out = self.add_way_out()
        plans = self._plans

        def look(workspace: Workspace) -> api.ImportPlan:
            plans.append(api.plan_import(workspace, place))
            return plans[-1]

        self._jobs.run(look, self._preview)

    def done(self, result: int) -> None:
        jobs, plans = self._jobs, self._plans

        def close(workspace: Workspace) -> None:
            for made in plans:
                made.backup.close()

        if plans and not jobs.is_idle():
            self._controller.told.emit("The import was stopped. What it had taken stays.")
        jobs.cancel()
        jobs.run(close, lambda _: jobs.deleteLater())
        self._controller.look()
        super().done(result)

    def _preview(self, found: api.ImportPlan) -> None:
        self.found.setText(bullets(f"It holds {words.size(found.length)}", found.lines))
        self.found.show()
        unread = list(found.backup.problems.values())
        notes = [*found.notes, bullets("Could not be read", unread, 3)]
        self._rest("\n".join(["What the archive has already is passed over.", *notes]))
        self.go.setEnabled(True)
        self.go.setFocus()

    def _take(self) -> None:
        self.go.setEnabled(False)
        self.state.setText("Importing…")
        self.bar.show()
        self._jobs.run(partial(api.take_import, plan=self._plans[-1]), self._conclude)

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        self.state.setText(f"{doing}…")
        self.bar.show_share(done / total if total else None)

    def _conclude(self, done: api.Imported) -> None:
        titles = [words.one_line(session.title, 60) for session in done.recovered]
        lists = bullets("No longer lost", titles, 5), bullets("Problems", done.problems, 3)
        self.found.hide()
        self._end("\n\n".join(filter(None, [done.text, *lists])))
        self._controller.look()

    def _end(self, text: str) -> None:
        self.go.hide()
        self.way_out.setText("Close")
        self._rest(text)

    def _rest(self, text: str) -> None:
        self.state.setText(text.strip())
        self.bar.hide()
        self.fit()
