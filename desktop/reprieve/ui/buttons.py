"""Buttons that stand for an action or a menu."""

from PySide6.QtGui import QAction, QMouseEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from reprieve.ui import escaping, widgets


class ActionButton(QPushButton):
    """It follows its action, whose `iconText` is its short name."""

    def __init__(self, action: QAction, *, flat: bool = False) -> None:
        super().__init__(flat=flat)
        self._action = action
        self.setCheckable(action.isCheckable())
        self.clicked.connect(action.trigger)
        action.changed.connect(self._follow)
        self._follow()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It counts as one click, or it would open two terminals or undo a Keep."""

    def _follow(self) -> None:
        action = self._action
        self.setText(action.iconText())
        self.setToolTip(escaping.tip(action.toolTip()))
        self.setAccessibleDescription(action.toolTip())
        self.setEnabled(action.isEnabled())
        self.setChecked(action.isChecked())


class MenuButton(QPushButton):
    def __init__(self, text: str, name: str, *, flat: bool = False) -> None:
        super().__init__(text, flat=flat)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setProperty("drops", flat)
        self.setProperty("menu", flat)
        self.setMenu(QMenu(self, toolTipsVisible=True))


class SplitButton(QWidget):
    """An action, with its variants in a menu at its side. Tab stops at both halves."""

    def __init__(self, action: QAction, name_of_menu: str) -> None:
        super().__init__()
        self.main, self.side = ActionButton(action), MenuButton("", name_of_menu)
        self.main.setProperty("half", "main")
        self.side.setProperty("half", "side")
        self.setLayout(widgets.row(self.main, self.side, gap=0))

    def set_primary(self, is_primary: bool) -> None:
        for half in (self.main, self.side):
            half.setProperty("primary", is_primary)
            half.style().polish(half)
