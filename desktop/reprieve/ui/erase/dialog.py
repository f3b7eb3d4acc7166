"""The one dialog through which everything is erased: preview, confirmation, and outcome."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from reprieve import advice, api
from reprieve.api import Workspace
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import MARGIN, Dialog
from reprieve.ui.erase.summary import EraseSummary
from reprieve.ui.jobs import Jobs

Result = TypeVar("Result")

_WIDTH = 640
_CLEAN = "It is out of the mirrors too."
_FAULT = "Reprieve met a fault of its own. An erase that had begun is finished by itself."


class EraseDialog(Dialog):
    """It has no default button, and the one that erases is dead until a box is ticked."""

    def __init__(
        self, controller: Controller, parent: QWidget | None, label: str = "Erase"
    ) -> None:
        super().__init__("Erase", parent, width=_WIDTH)
        self._controller = controller
        self._offer: tuple[api.ErasePreview, Callable[[Workspace], api.ErasePreview]] | None = None
        self._done: api.ErasePreview | None = None
        self._look_again: Callable[[], object] = self.reject
        self._is_erasing = False
        self._jobs = Jobs(self)
        self._follow(self._jobs)
        self.subject, self.status = widgets.Note(), widgets.Note()
        self.problem, self.mirrors = widgets.Note(is_warning=True), widgets.Note()
        for note in (self.status, self.mirrors):
            note.setProperty("quiet", False)
        self.bar, self.summary = widgets.ProgressBar(), EraseSummary()
        self.options = widgets.column(gap=8)
        self.sure = QCheckBox("I understand that this cannot be undone")
        self.options.addWidget(self.sure)
        for part in (self.subject, self.status, self.bar, self.problem, self.summary, self.mirrors):
            self.body.addWidget(part)
        self.body.addStretch(1)
        self.body.addLayout(self.options)
        self.again = self.add_deliberate_choice("Check again", lambda: self._look_again())
        self.sync = self.add_deliberate_choice("Sync now", controller.upkeep.sync_now)
        self.erase = widgets.styled("danger", self.add_deliberate_choice(label, self._erase))
        self.erase.style().polish(self.erase)
        self.way_out = self.add_way_out()
        self.way_out.setAutoDefault(False)
        self.sure.toggled.connect(self.erase.setEnabled)
        controller.reported.connect(self._show_mirrors)
        controller.upkeep.changed.connect(self._show_mirrors)

    def look(self, action: Callable[[Workspace], Result], then: Callable[[Result], object]) -> None:
        """Work something out that changes nothing."""
        self._look_again = lambda: self.look(action, then)
        self._turn("Looking at what would go", is_busy=True)
        self._jobs.run_instead(action, then)

    def offer(
        self,
        preview: api.ErasePreview,
        erase: Callable[[Workspace], api.ErasePreview],
        cautions: Sequence[str] = (),
    ) -> None:
        can_erase = not (preview.refusals or preview.is_nothing)
        self._turn(preview.headline, icon="attention", way_out="Cancel" if can_erase else "Close")
        self._offer = (preview, erase) if can_erase else None
        self.sure.setVisible(can_erase)
        self.erase.setVisible(can_erase)
        self.again.setVisible(bool(preview.refusals))
        self._summarise(preview, cautions)

    def conclude(self, heading: str, text: str = "", *, icon: str = "") -> None:
        self._turn(heading, icon=icon, way_out="Close")
        self.status.say(text)
        self.shrink()

    def done(self, result: int) -> None:
        """An erase that has begun cannot be left."""
        if not self._is_erasing:
            self._jobs.cancel()
            super().done(result)

    def turned(self) -> None:
        """For a subclass to hide what belongs to the last step."""

    def erased(self, done: api.ErasePreview) -> None:
        is_whole = not (done.unfinished or done.is_nothing)
        heading = "Erased, but not everywhere yet" if done.unfinished else done.headline
        self._turn(heading, icon="done" if is_whole else "attention", way_out="Close")
        self._done = done
        self._summarise(done, [advice.FINISH_ERASE] if done.unfinished else [])
        self._show_mirrors()

    def _turn(
        self, heading: str, *, icon: str = "", way_out: str = "Cancel", is_busy: bool = False
    ) -> None:
        """Each step begins with nothing confirmed, and with the keys where they do no harm."""
        self._offer = self._done = None
        self.heading.setText(heading.removesuffix("."))
        self.show_icon(icon)
        self.way_out.setText(way_out)
        self.way_out.setEnabled(not self._is_erasing)
        self.sure.setChecked(False)
        self.erase.setEnabled(False)
        self.summary.clear()
        for part in (self.status, self.problem, self.mirrors):
            part.say("")
        for control in (self.sure, self.erase, self.again, self.sync):
            control.hide()
        self.bar.show_share(None)
        self.bar.setVisible(is_busy)
        self.turned()
        self._rest_focus()

    def _rest_focus(self) -> None:
        """It is set again once the step is laid out, since showing a button moves the focus."""
        safe = self if self._is_erasing else self.way_out
        safe.setFocus()
        QTimer.singleShot(0, safe, safe.setFocus)

    def _summarise(self, preview: api.ErasePreview, cautions: Sequence[str]) -> None:
        width = (self.width() if self.isVisible() else _WIDTH) - 2 * MARGIN
        self.summary.show_preview(preview, width, cautions)
        self.shrink()

    def _follow(self, jobs: Jobs) -> None:
        jobs.progressed.connect(self._show_progress)
        jobs.failed.connect(self._fail)
        jobs.crashed.connect(self._crash)

    def _erase(self) -> None:
        if not (self._offer and self.sure.isChecked()):
            return
        (preview, erase), self._is_erasing = self._offer, True
        self._turn("Erasing", is_busy=True)
        self.subject.say("")
        self.status.say("This cannot be stopped half way.")
        self.shrink()
        self._follow(self._controller.eraser.run(preview, erase, self._finish))

    def _finish(self, done: api.ErasePreview) -> None:
        self._is_erasing = False
        if widgets.alive(self):
            self.erased(done)

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        self.bar.show_share(done / total if done < total else None)

    def _fail(self, message: str) -> None:
        heading = "The erase did not go through" if self._is_erasing else "This cannot be erased"
        was_erasing, self._is_erasing = self._is_erasing, False
        self._turn(heading, icon="attention", way_out="Close")
        self.problem.say(message)
        self.again.setVisible(was_erasing)
        self.shrink()

    def _crash(self) -> None:
        self._fail(_FAULT)

    def _show_mirrors(self) -> None:
        done, controller = self._done, self._controller
        if not (done and done.about_mirrors and controller.report):
            return
        statuses, is_syncing = controller.report.mirrors, controller.upkeep.is_running()
        left = [s for s in statuses if controller.eraser.is_outdated or not s.is_clean]
        names = [status.mirror.name for status in left]
        state = f"{api.not_cleaned(names)} The next sync does that." if left else _CLEAN
        problems = [f"“{s.mirror.name}”: {s.last.problem}" for s in left if s.last.problem]
        self.mirrors.say("\n".join([f"{state} {api.OLD_COPIES}", *problems]))
        if self.sync.isVisible() != bool(left) or (is_syncing and self.sync.hasFocus()):
            self._rest_focus()
        self.sync.setVisible(bool(left))
        self.sync.setEnabled(not is_syncing)
        self.sync.setText("Syncing…" if is_syncing else "Sync now")
        self.fit()
