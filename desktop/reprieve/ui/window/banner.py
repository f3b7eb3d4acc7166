"""What needs attention, at the top of the window: what is so, why, and what can be done."""

from collections.abc import Sequence

from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QWidget

from reprieve import words
from reprieve.api import Reason
from reprieve.ui import escaping, icons, theme, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.health_actions import HealthAction, actions_for

_TINTS = {"attention": "#eb9a0c", "danger": "#e03131", "paused": "#76808f"}
_ICON = 24


class _ReasonRow(QWidget):
    """One reason, with a button for each of its first two actions and a menu of the others."""

    def __init__(self, *, is_first: bool) -> None:
        super().__init__()
        self._offers: Sequence[HealthAction] = ()
        self._icon = QLabel()
        self.headline, self.detail = widgets.label(bold=True), widgets.quiet_label()
        widgets.selectable(self.detail)
        main = widgets.button("", lambda: self._offers[0].act())
        main.setProperty("primary", is_first)
        self._buttons = [main, widgets.button("", lambda: self._offers[1].act())]
        self._menu = QMenu(self)
        self._menu.aboutToShow.connect(self._fill_menu)
        self.others = widgets.drop_down("Other choices", self._menu)
        text = widgets.column(self.headline, self.detail, gap=0)
        choices = widgets.row(*self._buttons, self.others, gap=8)
        self.setLayout(widgets.row(self._icon, text, choices, gap=12, grow=text))

    def fill(self, reason: Reason, offers: Sequence[HealthAction]) -> None:
        self._offers = offers
        self._icon.setPixmap(icons.icon(icons.icon_of(reason)).pixmap(_ICON, _ICON))
        self._icon.setAccessibleName(icons.icon_of(reason).capitalize())
        self.headline.setText(reason.headline)
        self.detail.setText(reason.detail)
        for place, button in enumerate(self._buttons):
            button.setVisible(place < len(offers))
        for button, offer in zip(self._buttons, offers, strict=False):
            button.setText(escaping.caption(offer.label))
            button.setAccessibleDescription(offer.about or reason.headline)
        self.others.setVisible(len(offers) > len(self._buttons))

    def _fill_menu(self) -> None:
        self._menu.clear()
        for offer in self._offers[len(self._buttons) :]:
            action = self._menu.addAction(escaping.caption(offer.explained))
            action.triggered.connect(lambda _=False, act=offer.act: act())


class Banner(QWidget):
    """The gravest reason shows, and the others unfold below it."""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self.lines = [_ReasonRow(is_first=True)]
        self.more = widgets.toggle()
        self.more.toggled.connect(self.refresh)
        self._column = widgets.column(
            widgets.row(*self.lines, self.more, grow=self.lines[0]), gap=12
        )
        self._column.setContentsMargins(16, 12, 16, 12)
        self.setLayout(self._column)
        controller.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        health = self._controller.health
        reasons = health.reasons if health else ()
        shown = reasons if self.more.isChecked() else reasons[:1]
        while len(self.lines) < len(shown):
            last = self.lines[-1].others if len(self.lines) > 1 else self.more
            self.lines.append(line := _ReasonRow(is_first=False))
            self._column.addWidget(line)
            for button in line.findChildren(QPushButton):
                self.setTabOrder(last, button)
                last = button
        for line, reason in zip(self.lines, shown, strict=False):
            line.fill(reason, actions_for(self._controller, reason))
        for place, line in enumerate(self.lines):
            line.setVisible(place < len(shown))
        self.more.setVisible(len(reasons) > 1)
        self.more.setText(words.count(len(reasons) - 1, "more warning"))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), self.palette().base())
        if tint := _TINTS.get(icons.state_of(self._controller)):
            painter.fillRect(self.rect(), theme.faded(QColor(tint), 0.11))
