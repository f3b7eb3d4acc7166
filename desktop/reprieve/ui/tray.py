"""The tray icon and its menu."""

import sys
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from reprieve import api, words
from reprieve.api import describe
from reprieve.ui import icons
from reprieve.ui.controller import Controller
from reprieve.ui.remedies import remedies

_NEAREST = 5
_NEAR = 90 * words.DAY
# These have a line of their own at all times.
_STANDING = ("Rescue", "Archive now", "Resume archiving", "Try again")

_Item = tuple[str, Callable[[], object] | None]
"""A line of the menu. Without an action it is greyed out, and without text a separator."""


class Tray(QSystemTrayIcon):
    def __init__(self, controller: Controller, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._controller = controller
        self._state = ""
        self._items: list[_Item] = []
        self.menu = QMenu()
        self.setContextMenu(self.menu)
        self.activated.connect(self._on_click)
        controller.changed.connect(self._refresh)
        clock = QTimer(self, interval=30_000)
        clock.timeout.connect(self._refresh)
        clock.start()
        self._refresh()

    def _on_click(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        # On macOS any click opens the menu.
        if reason is QSystemTrayIcon.ActivationReason.Trigger and sys.platform != "darwin":
            self._controller.window_wanted.emit([])

    def _refresh(self) -> None:
        if (state := icons.state_of(self._controller)) != self._state:
            self._state = state
            self.setIcon(icons.tray_icon(state))
        if self.toolTip() != self._controller.headline:
            self.setToolTip(self._controller.headline)
        self._items = self._compose()
        # Lines are changed in place, so that an open menu stays open.
        while len(self.menu.actions()) < len(self._items):
            line = len(self.menu.actions())
            self.menu.addAction("").triggered.connect(partial(self._choose, line))
        for action in self.menu.actions()[len(self._items) :]:
            self.menu.removeAction(action)
            action.deleteLater()
        for action, (text, act) in zip(self.menu.actions(), self._items, strict=True):
            action.setSeparator(not text)
            action.setText(text.replace("&", "&&"))
            action.setEnabled(act is not None or not text)

    def _choose(self, line: int) -> None:
        if act := self._items[line][1]:
            act()

    def _compose(self) -> list[_Item]:
        controller = self._controller
        paused = bool(controller.report and controller.report.paused)
        show = partial(controller.window_wanted.emit, [])
        return [
            (controller.headline, show),
            *self._first_remedies(),
            ("", None),
            *self._countdown(),
            ("", None),
            ("Open Reprieve", show),
            ("Archive now", controller.archive_now),
            (f"{'Resume' if paused else 'Pause'} archiving", partial(controller.pause, not paused)),
            ("", None),
            ("Quit", controller.quit_wanted.emit),
        ]

    def _first_remedies(self) -> list[_Item]:
        health = self._controller.health
        first = (
            [r for r in health.reasons[:1] if r.kind is not api.ReasonKind.EXPIRING]
            if health
            else []
        )
        offered = [remedy for reason in first for remedy in remedies(self._controller, reason)]
        return [remedy for remedy in offered if remedy.label not in _STANDING]

    def _countdown(self) -> list[_Item]:
        controller, now = self._controller, time.time()
        survey, health = controller.survey, controller.health
        if not survey or not health:
            return [("Rescue", None)]
        counting = [s for s in survey.sessions if s.deadline and not s.kept and not s.archive_only]
        counting = [session for session in counting if session.expires_by(now + _NEAR)]
        counting.sort(key=lambda session: session.deadline or ())
        items: list[_Item] = [("Nearest the cutoff", None)] if counting else []
        for session in counting[:_NEAREST]:
            text = f"{words.one_line(session.title, 40)}  ·  {describe.standing(session, now)}"
            items.append((text, partial(controller.window_wanted.emit, [session])))
        if due := [session for session in survey.expiring if not session.archive_only]:
            items.append(
                (f"Rescue {words.count(len(due), 'session')}", partial(controller.rescue, due))
            )
        else:
            items.append(("Nothing to rescue", None))
        if asking := health.reason(api.ReasonKind.EXPIRING):
            items += remedies(controller, asking)[1:]
        return items
