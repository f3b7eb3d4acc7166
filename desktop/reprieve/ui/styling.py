"""The windows' style sheet, in the desktop's own colours, following it from light to dark."""

from importlib.resources import files
from string import Template

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QWidget

from reprieve.api import Level
from reprieve.ui import icons, look


class _Styling(QObject):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._apply()
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ApplicationPaletteChange, QEvent.Type.ThemeChange):
            self._apply()
        return False

    def _apply(self) -> None:
        palette = QApplication.palette()
        text, accent = palette.text().color(), look.ACCENT
        colours = {
            "paper": palette.base().color(),
            "text": text,
            "muted": look.faded(text, 0.66),
            "disabled": look.faded(text, 0.35),
            "edge": look.faded(text, 0.22),
            "rule": look.faded(text, 0.13),
            "hover": look.faded(text, 0.07),
            "accent": accent,
            "warning": look.ink(Level.ATTENTION, palette),
            "chosen": look.faded(accent, 0.22),
            "primary": QColor("#1f6fd0"),
            "primary_hover": QColor("#1a5fb4"),
        }
        names = {name: colour.name(QColor.NameFormat.HexArgb) for name, colour in colours.items()}
        for name in ("arrow", "tick"):
            names[name] = icons.icon_path(f"{name}.svg").replace("\\", "/")
        sheet = _TEMPLATE.substitute(names)
        if sheet != self._window.styleSheet():
            self._window.setStyleSheet(sheet)


_TEMPLATE = Template((files("reprieve_resources") / "styles" / "window.qss").read_text("utf-8"))


def style(window: QWidget) -> None:
    _Styling(window)
