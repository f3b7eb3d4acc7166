"""The tick or warning sign beside a safeguard, a mirror or a check of this computer."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QLabel

from reprieve.api import Standing
from reprieve.ui import icons

_MARKS = {
    Standing.DONE: ("done", "In place"),
    Standing.PENDING: ("pending", "Waiting"),
    Standing.TO_DO: ("to-do", "Not in place"),
    Standing.ATTENTION: ("attention", "Needs attention"),
    Standing.DANGER: ("danger", "In danger"),
}


class StandingMark(QLabel):
    """A standing as a shape, which a screen reader is told in words."""

    def show_standing(self, standing: Standing, called: str = "") -> None:
        icon, usual = _MARKS[standing]
        name = called or usual
        self.setPixmap(icons.icon(icon).pixmap(QSize(20, 20), self.devicePixelRatioF()))
        self.setAccessibleName(name)
        self.setToolTip(name)
