"""The tray icon and its menu."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from reprieve import api, words
from reprieve.api import describe
from reprieve.ui import icons
from reprieve.ui.controller import Controller
from reprieve.ui.health_actions import actions_for

# These have a line of their own at all times.
_STANDING = ("Rescue", "Archive now", "Resume archiving", "Try again")


class _Item(NamedTuple):
    """A line of the menu. Without an action it is greyed out, and without text a separator."""

    text: str = ""
    act: Callable[[], object] | None = None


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
        if act := self._items[line].act:
            act()

    def _compose(self) -> list[_Item]:
        controller = self._controller
        paused = bool(controller.report and controller.report.paused)
        show = partial(controller.window_wanted.emit, [])
        verb = "Resume" if paused else "Pause"
        return [
            _Item(controller.headline, show),
            *self._about_health(),
            _Item(),
            *self._countdown(),
            _Item(),
            _Item("Open Reprieve", show),
            _Item("Archive now", controller.archive_now),
            _Item(f"{verb} archiving", partial(controller.pause, not paused)),
            _Item(),
            _Item("Quit", controller.quit_wanted.emit),
        ]

    def _about_health(self) -> list[_Item]:
        """What can be done about the gravest reason, unless the menu has that anyway."""
        health = self._controller.health
        if not health or not health.reasons or health.reasons[0].kind is api.ReasonKind.EXPIRING:
            return []
        offered = actions_for(self._controller, health.reasons[0])
        return [_Item(*action) for action in offered if action.label not in _STANDING]

    def _countdown(self) -> list[_Item]:
        controller, now = self._controller, time.time()
        survey, health = controller.survey, controller.health
        if not survey or not health:
            return [_Item("Rescue")]
        nearest = survey.nearest
        items = [_Item("Nearest the cutoff")] if nearest else []
        for session in nearest:
            text = f"{words.one_line(session.title, 40)}  ·  {describe.standing(session, now)}"
            items.append(_Item(text, partial(controller.window_wanted.emit, [session])))
        if due := api.worth_rescuing(survey):
            text = f"Rescue {words.count(len(due), 'session')}"
            items.append(_Item(text, partial(controller.rescue, due)))
        else:
            items.append(_Item("Nothing to rescue"))
        if asking := health.reason(api.ReasonKind.EXPIRING):
            _rescue, *others = actions_for(controller, asking)
            items += [_Item(*action) for action in others]
        return items
