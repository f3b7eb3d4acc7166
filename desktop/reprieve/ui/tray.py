"""The tray icon and its menu."""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from reprieve import api, words
from reprieve.api import ReasonKind, describe
from reprieve.ui import escaping, icons
from reprieve.ui.controller import Controller
from reprieve.ui.health_actions import HealthAction, actions_for, against_expiry

# The menu has these anyway, as its first line or among its last.
_STANDING = ("Show", "Archive now", "Resume archiving", "Try again")


class _Item(NamedTuple):
    """A line of a menu. With nothing to do it is greyed out, and without text a separator."""

    text: str = ""
    act: Callable[[], object] | None = None
    submenu: Sequence["_Item"] = ()


class _Menu(QMenu):
    def __init__(self, parent: QMenu | None = None) -> None:
        super().__init__(parent)
        self._items: Sequence[_Item] = ()
        self._submenus: dict[int, _Menu] = {}

    def fill(self, items: Sequence[_Item]) -> None:
        """While the lines stay as many, they change in place, so that an open menu stays open."""
        if [bool(item.submenu) for item in items] != [bool(item.submenu) for item in self._items]:
            self._lay_out(items)
        self._items = items
        for action, item in zip(self.actions(), items, strict=True):
            action.setSeparator(not item.text)
            action.setText(escaping.caption(item.text))
            action.setEnabled(bool(item.act or item.submenu or not item.text))
        for line, submenu in self._submenus.items():
            submenu.fill(items[line].submenu)

    def _lay_out(self, items: Sequence[_Item]) -> None:
        for action in self.actions():
            self.removeAction(action)
            action.deleteLater()
        while self._submenus:
            _, submenu = self._submenus.popitem()
            submenu.deleteLater()
        for line, item in enumerate(items):
            if item.submenu:
                self._submenus[line] = _Menu(self)
                self.addMenu(self._submenus[line])
            else:
                self.addAction("").triggered.connect(partial(self._choose, line))

    def _choose(self, line: int) -> None:
        if act := self._items[line].act:
            act()


class Tray(QSystemTrayIcon):
    def __init__(
        self, controller: Controller, is_greeting: Callable[[], bool], parent: QObject
    ) -> None:
        super().__init__(parent)
        self._controller, self._is_greeting = controller, is_greeting
        self.state = ""
        """The name of its icon."""
        self.menu = _Menu()
        self.setContextMenu(self.menu)
        self.activated.connect(self._on_click)
        self.messageClicked.connect(partial(controller.window_wanted.emit, []))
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
        state = icons.state_of(self._controller)
        if state == "attention" and self._is_greeting():
            state = "working"  # The welcome tells of it, and may well put it right.
        if state != self.state:
            self.state = state
            self.setIcon(icons.tray_icon(state))
        # A tooltip guesses whether it is markup, and a headline may hold a title.
        if self.toolTip() != (tip := self._controller.headline.replace("<", "\u2039")):
            self.setToolTip(tip)
        sections = [self._about_health(), self._countdown(), self._commands()]
        lines = [item for section in sections if section for item in (*section, _Item())]
        self.menu.fill([*lines, _Item("Quit", self._controller.quit_wanted.emit)])

    def _about_health(self) -> list[_Item]:
        """The gravest reason, whether the sessions are archived even so, and what can be done."""
        controller, health = self._controller, self._controller.health
        if not health or not health.reasons:
            return [_Item(controller.headline, partial(controller.window_wanted.emit, []))]
        reason = health.reasons[0]
        items = [_Item(reason.headline, partial(controller.window_wanted.emit, reason.sessions))]
        if health.good_news:
            items.append(_Item(health.good_news, partial(controller.page_wanted.emit, "Safety")))
        return items + _offer(actions_for(controller, reason))

    def _countdown(self) -> list[_Item]:
        controller, now = self._controller, time.time()
        survey, health = controller.survey, controller.health
        if not survey or not health:
            return []
        nearest = survey.nearest
        items = [_Item("Next to expire")] if nearest else []
        for session in nearest:
            text = f"{words.one_line(session.title, 40)}  ·  {describe.standing(session, now)}"
            items.append(_Item(text, partial(controller.window_wanted.emit, [session])))
        gravest = health.reasons[0].kind if health.reasons else None
        is_offered_above = gravest in (ReasonKind.EXPIRING, ReasonKind.UNPROTECTED)
        if (due := api.worth_rescuing(survey)) and not is_offered_above:
            items += _offer(against_expiry(controller, due))
        if kept := api.kept_sessions(survey):
            text = f"✓ Kept for good: {describe.named(kept)}"
            items.append(_Item(text, partial(controller.page_wanted.emit, "Kept")))
        return items

    def _commands(self) -> list[_Item]:
        controller = self._controller
        paused = bool(controller.report and controller.report.paused)
        verb = "Resume" if paused else "Pause"
        return [
            _Item("Open Reprieve", partial(controller.window_wanted.emit, [])),
            _Item("Archive now", controller.archive_now),
            _Item(f"{verb} archiving", partial(controller.pause, not paused)),
        ]


def _offer(actions: Sequence[HealthAction]) -> list[_Item]:
    items = [_Item(a.explained, a.act) for a in actions if a.label not in _STANDING]
    return [*items[:2], _Item("Other choices", submenu=items[2:])] if items[2:] else items
