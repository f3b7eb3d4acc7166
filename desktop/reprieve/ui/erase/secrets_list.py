"""The part of the Safety page that lists the likely keys in the archive, masked."""

from __future__ import annotations

from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from reprieve import api, words
from reprieve.ui import theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.erase import asking
from reprieve.ui.jobs import Jobs

_ABOUT = (
    "Keys and passwords that were pasted into a session are archived with it. Reprieve goes by "
    "their look, so it can miss one, or list something harmless."
)
_AT_FIRST, _MORE = 4, 25


class SecretsList(QWidget):
    """It looks whenever it comes into sight, and holds no secret while it is out of sight."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._found, self._limit = api.SecretsFound(), _AT_FIRST
        self._rows: list[QWidget] = []
        self._jobs = Jobs(self)
        self.state, self.problem = widgets.label(), widgets.Note(is_warning=True)
        self._bar, self._list = widgets.ProgressBar(), widgets.column()
        self.typed = widgets.button(
            "Erase a secret…", lambda: asking.ask_for_secret(controller, self.window())
        )
        self.more = widgets.flat_button("", self._show_more)
        top = widgets.row(self.state, self.typed, grow=self.state)
        parts = top, self._bar, self.problem, self._list, widgets.row(self.more, widgets.STRETCH)
        self.setLayout(widgets.section("Secrets", _ABOUT, *parts))
        self._jobs.progressed.connect(self._show_progress)
        self._jobs.failed.connect(self._fail)
        controller.eraser.began.connect(self._forget)
        controller.eraser.erased.connect(self._look)
        self._forget()

    def showEvent(self, event: QShowEvent) -> None:
        self._look()

    def hideEvent(self, event: QHideEvent) -> None:
        self._forget()

    def _look(self) -> None:
        self._forget()
        if self.isVisible() and not self._controller.eraser.is_outdated:
            self._jobs.run(api.likely_secrets, self._take)

    def _forget(self) -> None:
        self._jobs.cancel()
        self._take(api.SecretsFound())
        self.state.setText("Looking through the archive…")
        self._bar.show_share(0)
        self._bar.show()

    def _show_progress(self, doing: str, done: int, total: int) -> None:
        self._bar.show_share(done / max(1, total))

    def _fail(self, message: str) -> None:
        self._take(api.SecretsFound(problems=[message]))
        self.state.setText("The archive could not be looked through.")

    def _show_more(self) -> None:
        self._limit += _MORE
        self._take(self._found)

    def _take(self, found: api.SecretsFound) -> None:
        self._found = found
        self._bar.hide()
        self.state.setText(found.text)
        self.problem.say(" ".join(found.problems))
        for row in self._rows:
            row.hide()
            row.deleteLater()
        self._rows = list(map(self._row, found.secrets[: self._limit]))
        before = self.typed
        for row in self._rows:
            self._list.addWidget(row)
            for button in row.findChildren(QPushButton):  # Or Tab would reach them last.
                QWidget.setTabOrder(before, before := button)
        left = len(found.secrets) - len(self._rows)
        self.more.setText(f"Show {min(left, _MORE):,} more")
        self.more.setVisible(bool(left))

    def _row(self, kept: api.KeptSecret) -> QWidget:
        secret, name = kept.secret, f"{kept.secret.kind}  {kept.secret.masked}"
        masked = widgets.label(secret.masked, wrap=False)
        theme.use_mono(masked)
        what = widgets.row(
            widgets.label(secret.kind, bold=True, wrap=False), masked, widgets.STRETCH, gap=10
        )
        places = widgets.quiet_label(f"In {words.listed(kept.places)}")
        places.setMinimumWidth(1)  # A long path cannot wrap, and must not widen the page.
        text = widgets.column(what, places, gap=2)
        row = widgets.row(text, grow=text)
        if kept.sessions:
            show = partial(self._controller.window_wanted.emit, kept.sessions)
            row.addWidget(
                widgets.flat_button(
                    "Go to sessions" if kept.sessions[1:] else "Go to session", show
                )
            )
        erase = partial(asking.erase_secret, self._controller, self.window(), secret.text, name)
        row.addWidget(widgets.button("Erase…", erase))
        card = widgets.card(row)
        for button in card.findChildren(QPushButton):
            button.setAccessibleDescription(name)
        return card
