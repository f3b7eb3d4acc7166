"""The icons. Apart from the rest of the look, so that the tray alone loads no widgets."""

import functools
import sys
from importlib.resources import files
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon, QPaintDevice, QPainter, QPixmap

from reprieve import api

if TYPE_CHECKING:  # The viewer draws icons too, and has no use for the monitor.
    from reprieve.ui.controller import Controller


def icon_path(name: str) -> str:
    return str(files("reprieve_resources") / "icons" / name)


@functools.cache
def icon(name: str) -> QIcon:
    return QIcon(icon_path(f"{name}.svg"))


def tinted(name: str, colour: QColor, side: int, device: QPaintDevice) -> QPixmap:
    """An outline icon in one colour, as sharp as the device can show it."""
    picture = icon(name).pixmap(QSize(side, side), device.devicePixelRatioF())
    with QPainter(picture) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
        painter.fillRect(picture.rect(), colour)
    return picture


def tray_icon(name: str) -> QIcon:
    if sys.platform != "darwin":
        return icon(name)
    mask = icon(f"{name}-mask")  # The menu bar colours it to suit itself.
    mask.setIsMask(True)
    return mask


def state_of(controller: "Controller") -> str:
    """The name of the icon for the present state."""
    health = controller.health
    if controller.is_working or not health:
        return "working"
    return icon_of(health.reasons[0]) if health.reasons else "safe"


def icon_of(reason: "api.Reason") -> str:
    return "paused" if reason.kind is api.ReasonKind.PAUSED else str(reason.level)
