"""Moving from another computer, a step at a time: the copy, its key, and where things go."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from reprieve import api, words
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog, bullets
from reprieve.ui.dialogs.file_pickers import choose_file
from reprieve.ui.dialogs.mirror_place import PlaceForm
from reprieve.ui.dialogs.mirror_words import KEY_FILE
from reprieve.ui.dialogs.moving_places import PlacesPage
from reprieve.ui.jobs import Jobs


class MoveDialog(Dialog):
    def __init__(self, controller: Controller, parent: QWidget | None, folder: str = "") -> None:
        super().__init__("Move from another computer", parent, width=660)
        self._controller, self._jobs = controller, Jobs(self)
        self._is_first_run = isinstance(parent, Dialog)
        self._jobs.failed.connect(self._refuse)
        self._jobs.progressed.connect(self._show_progress)
        self._next: Callable[[], object] = self._look
        self._about, self._bar = self.say(""), widgets.ProgressBar()
        self._place, self._key = PlaceForm(joining=True), _KeyPage()
        self._page: QWidget | None = None
        self._pages, self._problem = widgets.column(), widgets.Note(is_warning=True)
        for page in (self._place, self._key):
            self._pages.addWidget(page)
            page.hide()
        self.body.addLayout(self._pages, 1)
        for part in (self._bar, self._problem):
            self.body.addWidget(part)
        self._go = self.add_choice("Continue", lambda: self._next(), closes=False)
        self._back = widgets.button("Choose another copy", self._ask_place)
        self._status = widgets.Note()
        self.body.addLayout(widgets.row(self._back, widgets.STRETCH))
        self.body.insertWidget(self.body.indexOf(self._bar), self._status)
        self._way_out = self.add_way_out()
        self._place.changed.connect(self.fit)
        self._ask_place()
        if folder:
            self._place.fill(folder)
        elif controller.report and controller.report.settings.mirrors:
            self._work(api.plan_migration, self._resume)

    def done(self, result: int) -> None:
        self._jobs.cancel()
        self._controller.look()
        super().done(result)

    def _turn_to(
        self, page: QWidget | None, heading: str, about: str, choice: str, act: Callable[[], object]
    ) -> None:
        if self._page:
            self._page.hide()
        self._page, self._next = page, act
        self.heading.setText(heading)
        self._about.setText(about)
        self._go.setText(choice)
        self._back.setVisible(page not in (None, self._place))
        if page:
            page.show()
        self._refuse("")
        self.shrink()

    def _work(self, action: Callable[[api.Workspace], object], then: Callable[..., object]) -> None:
        self._problem.say("")
        self._set_busy(True)
        self._jobs.run(action, then)

    def _set_busy(self, is_busy: bool) -> None:
        self._bar.setVisible(is_busy)
        self._bar.show_share(None)
        for part in (self._go, self._back, self._page):
            if part:
                part.setEnabled(not is_busy)

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        self._bar.show_share(done / total if total else None)
        self._bar.setAccessibleDescription(doing)

    def _refuse(self, problem: str) -> None:
        self._set_busy(False)
        self._status.say("")
        self._problem.say(problem)
        self._key.offer_file(problem)
        fields: dict[QWidget | None, QWidget] = {
            self._key: self._key.field,
            self._place: self._place.first_field,
        }
        fields.get(self._page, self._go).setFocus()
        self.fit()

    def _ask_place(self) -> None:
        about = (
            "Your old computer kept a mirror of its archive. Choose the drive or place that has it."
        )
        self._turn_to(self._place, "Where is the copy?", about, "Continue", self._look)

    def _resume(self, plan: api.MigrationPlan) -> None:
        """A mirror that was added before may have brought another computer's things already."""
        if plan.is_empty:
            self._refuse("")
        else:
            self._ask_places((), plan)

    def _look(self) -> None:
        self._work(partial(api.probe_mirror, request=self._place.request()), self._ask_key)

    def _ask_key(self, found: api.Probed) -> None:
        mirrors = self._controller.report.settings.mirrors if self._controller.report else {}
        if not found.is_encrypted or any(m.target == found.target for m in mirrors.values()):
            self._fetch()
            return
        about = "The copy is encrypted. You saved or printed this key when you set the mirror up."
        self._turn_to(self._key, "Enter the recovery key", about, "Fetch everything", self._fetch)

    def _fetch(self) -> None:
        def fetch(workspace: api.Workspace) -> tuple[Sequence[str], api.MigrationPlan]:
            return api.fetch_for_move(workspace, request), api.perform(api.plan_migration)

        request = self._key.added_to(self._place.request())
        self._work(fetch, lambda outcome: self._ask_places(*outcome))
        self._status.say("Fetching. If you stop, it goes on later from where it was.")
        self.fit()

    def _ask_places(self, problems: Sequence[str], plan: api.MigrationPlan) -> None:
        self._controller.look()
        if plan.is_empty:
            self._ask_place()
            self._refuse("\n".join(problems) or "That mirror has nothing of another computer.")
            return
        names = words.listed([computer.name for computer in plan.computers] or ["it"])
        about = (
            f"{'Part of what' if problems else 'All that'} {names} had is now in the archive here. "
            "Check where each of its folders is on this computer. No file will be overwritten."
        )
        self._pages.addWidget(page := PlacesPage(plan))
        page.answered.connect(partial(self._guess, page))
        self._turn_to(
            page, "Where do things go?", about, "Put them back", partial(self._move, page)
        )
        self._guess(page, "\n".join(problems[:2]))

    def _guess(self, page: PlacesPage, warning: str = "") -> None:
        def show(guesses: dict[api.OldFolder, api.NewPlace]) -> None:
            page.show_guesses(guesses)
            self._refuse(warning)

        self._work(partial(api.guess_places, plan=page.plan, chosen=dict(page.chosen)), show)

    def _move(self, page: PlacesPage) -> None:
        self._work(partial(api.migrate, plan=page.plan, choices=page.choices), self._conclude)

    def _conclude(self, done: api.Migrated) -> None:
        def show() -> None:
            self.accept()
            self._controller.window_wanted.emit([])

        self._controller.look()
        left = [bullets(why.rstrip("."), names, 4) for why, names in done.left.items()]
        about = "\n\n".join([done.text, *done.notes, *left])
        heading = "Moved, but not all of it" if done.problems else "You have moved"
        self._way_out.setText("Close")
        if self._is_first_run:  # The welcome still has protection to offer.
            self._way_out.hide()
            self._turn_to(None, heading, about, "Continue", self.accept)
        else:
            self._turn_to(None, heading, about, "Show my sessions", show)


class _KeyPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        # In plain sight, since it may have to be typed from paper and checked.
        self.field = widgets.named("Recovery key", QLineEdit(placeholderText="AGE-SECRET-KEY-1…"))
        self._problem = widgets.Note(is_warning=True)
        self._in_file = QCheckBox(f"Keep the key in the file {KEY_FILE} instead")
        self._in_file.hide()
        choose = partial(choose_file, self, "The key's file", "", self._read)
        first = widgets.row(self.field, widgets.button("From a file…", choose))
        self.setLayout(widgets.column(first, self._in_file, self._problem))
        self._jobs = Jobs(self)
        self._jobs.failed.connect(self._problem.say)

    def added_to(self, request: api.MirrorRequest) -> api.MirrorRequest:
        key_file = KEY_FILE if self._in_file.isChecked() else ""
        return request._replace(recovery_key=self.field.text(), key_file=key_file)

    def offer_file(self, problem: str) -> None:
        if "keyring" in problem:
            self._in_file.show()

    def _read(self, path: str) -> None:
        """The file may be on a stick, so its key is copied and the file not used again."""
        self._problem.say("")
        self._jobs.run(lambda _: api.MirrorKey.read(Path(path)).secret, self.field.setText)
