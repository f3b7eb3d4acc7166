"""Importing an old backup: what would be new, then how far it has come, then what was new."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from reprieve import api, words
from reprieve.api import Workspace, shown
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog, bullets
from reprieve.ui.dialogs.downloads import DownloadsDialog
from reprieve.ui.dialogs.file_pickers import choose_files, choose_folder
from reprieve.ui.dialogs.moving import MoveDialog
from reprieve.ui.jobs import Jobs

_KINDS = "Backups (*.zip *.tar *.tgz *.gz *.xz *.bz2 *.zst *.jsonl *.json);;All files (*)"


def choose_backup(controller: Controller, window: QWidget) -> Dialog:
    def begin(folder: str) -> None:
        begin_import(controller, window, [folder])

    dialog = Dialog("Import an old backup", window, width=560)
    dialog.say(
        "Reprieve finds sessions and memory files at any depth in a backup drive, an old home "
        "folder, a git repository with all its history, another archive, or a zip or tar file."
    )
    dialog.say("It also takes your chats from a data export of claude.ai or ChatGPT.")
    dialog.say("The backup is only read, and you see what would be new first.", quietly=True)
    dialog.add_choice("Choose a folder…", partial(choose_folder, window, "Import", begin))
    dialog.add_choice("Choose files…", partial(_choose_files, controller, window))
    dialog.add_way_out()
    dialog.present()
    return dialog


def _choose_files(controller: Controller, window: QWidget) -> None:
    choose_files(window, "Import", _KINDS, partial(begin_import, controller, window))


def begin_import(controller: Controller, window: QWidget, places: Sequence[str]) -> None:
    """Several places are the parts of one backup."""

    def begin(downloads: Sequence[api.Download]) -> None:
        jobs.deleteLater()
        if downloads and len(places) == 1:
            DownloadsDialog(downloads, window, partial(_choose_files, controller, window)).present()
        else:
            ImportDialog(controller, places[0], window, more=places[1:]).present()

    jobs = Jobs(window)
    jobs.failed.connect(controller.told)
    jobs.run(lambda _: api.downloads_in(Path(places[0])), begin)


def offer_import(controller: Controller, mirror: str, window: QWidget) -> None:
    dialog = Dialog("This repository has other content", window)
    dialog.say("If you kept sessions in it by hand, Reprieve can import all that it ever held.")
    dialog.add_choice(
        "Look for sessions", lambda: ImportDialog(controller, mirror, window).present()
    )
    dialog.add_way_out("Not now")
    dialog.present()


class ImportDialog(Dialog):
    def __init__(
        self, controller: Controller, place: str, parent: QWidget, *, more: Sequence[str] = ()
    ) -> None:
        super().__init__("Import", parent, width=560)
        self._controller = controller
        self._plans: list[api.ImportPlan] = []
        self._done: api.Imported | None = None
        self._is_importing = False
        self._jobs = Jobs(controller)  # It outlives the dialog, to close the backup.
        self._jobs.failed.connect(self._end)
        self._jobs.progressed.connect(self._show_progress)
        self.say(shown(place) + (f" and {len(more):,} more" if more else ""), quietly=True)
        self.news = widgets.label(scale=1.1, bold=True)
        self.body.addWidget(self.news)
        self.news.hide()
        self.state, self.bar = self.say("Looking through the backup…"), widgets.ProgressBar()
        self.found, self.passed_over = widgets.Note(), widgets.Note(is_warning=True)
        self.left_out = widgets.Note()
        self.bring_back = QCheckBox("Bring back what I erased")
        self.bring_back.toggled.connect(self._preview_again)
        for part in (self.bar, self.found, self.left_out, self.passed_over, self.bring_back):
            self.body.addWidget(part)
        self.bring_back.hide()
        self.body.addStretch()
        self.go = self.add_choice("Import", self._go_on, closes=False)
        self.go.setEnabled(False)
        self._move = self.add_choice("Move from another computer…", self._lead_to_move)
        self._move.hide()
        self._mirror = ""
        self.way_out = self.add_way_out()
        controller.reported.connect(self._offer_showing)
        plans = self._plans

        def look(workspace: Workspace) -> api.ImportNews:
            plans.append(api.plan_import(workspace, place, *more))
            return api.preview_import(workspace, plans[-1])

        self._jobs.run(lambda _: api.mirror_in(place), self._offer_move)
        self._jobs.run(look, self._preview)

    def _offer_move(self, mirror: str) -> None:
        self._mirror = mirror
        self._move.setVisible(bool(mirror))

    def _lead_to_move(self) -> None:
        MoveDialog(self._controller, self.parentWidget(), self._mirror).present()

    def done(self, result: int) -> None:
        jobs, plans = self._jobs, self._plans

        def close(workspace: Workspace) -> None:
            for made in plans:
                made.backup.close()

        if self._is_importing:
            self._controller.told.emit("The import was stopped. What it had taken stays.")
        jobs.cancel()
        jobs.run(close, lambda _: jobs.deleteLater())
        self._controller.look()
        super().done(result)

    @property
    def _plan(self) -> api.ImportPlan:
        return self._plans[-1].with_erased() if self.bring_back.isChecked() else self._plans[-1]

    def _preview_again(self) -> None:
        self.go.setEnabled(False)
        self._jobs.run(partial(api.preview_import, plan=self._plan), self._preview)

    def _preview(self, news: api.ImportNews) -> None:
        plan = self._plan
        self.bring_back.setVisible(bool(self._plans[-1].erased))
        size = f"{words.size(plan.length)}: " if plan.finds else ""
        self.found.say(f"The backup holds {size}{', '.join(plan.lines)}.")
        self._show_news(news, list(plan.backup.problems.values()), is_done=False)
        self._offer(None if news.is_nothing else "Import")

    def _go_on(self) -> None:
        if done := self._done:
            self.accept()
            if (wanted := done.sessions) and (survey := self._controller.survey):
                self._controller.window_wanted.emit([s for s in survey.sessions if s.key in wanted])
            else:
                self._controller.page_wanted.emit("Memory")
            return
        self._is_importing = True
        self.go.setEnabled(False)
        self._show_progress("Importing", 0, 0)
        self.bring_back.setEnabled(False)
        self._jobs.run(partial(api.take_import, plan=self._plan), self._conclude)

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        self.state.setText(f"{doing}…")
        self.state.show()
        self.bar.show()
        self.bar.show_share(done / total if total else None)

    def _conclude(self, done: api.Imported) -> None:
        self._done, self._is_importing = done, False
        if not done.news.is_nothing:
            self.found.say(f"Imported {words.size(done.length)}. The backup is unchanged.")
        self._show_news(done.news, done.problems, is_done=True)
        self._offer(None)
        self._controller.look()
        self._offer_showing()

    def _offer_showing(self) -> None:
        """Sessions can be selected only once the list has them."""
        done, survey = self._done, self._controller.survey
        if done and survey and (done.sessions or done.news.memory_files) and self.go.isHidden():
            listed = {session.key for session in survey.sessions}
            if done.sessions <= listed:
                self._offer("Show them")

    def _show_news(self, news: api.ImportNews, problems: Sequence[str], *, is_done: bool) -> None:
        self.news.setText("\n".join(news.lines(is_done=is_done)))
        self.news.show()
        titles = [words.one_line(session.title, 60) for session in news.recovered]
        notes = [*self._plan.notes, bullets("Could not be read", problems, 3)]
        self.left_out.say(self._plans[-1].private)
        self.passed_over.say("\n\n".join(filter(None, notes)))
        self._rest(bullets("No longer lost" if is_done else "Lost until now", titles, 5))

    def _end(self, problem: str) -> None:
        self._is_importing = False
        self.news.hide()
        self._rest(problem)
        self._offer(None)

    def _offer(self, choice: str | None) -> None:
        self.way_out.setText("Cancel" if choice and not self._done else "Close")
        self.go.setText(choice or "")
        self.go.setVisible(bool(choice))
        self.go.setEnabled(bool(choice))
        (self.go if choice else self._move if self._mirror else self.way_out).setFocus()

    def _rest(self, text: str) -> None:
        self.state.setText(text)
        self.state.setVisible(bool(text))
        self.bar.hide()
        self.fit()
