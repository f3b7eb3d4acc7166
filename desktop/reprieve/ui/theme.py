"""Colours, fonts and the style sheet. They follow the desktop from light to dark."""

import zlib
from importlib.resources import files
from string import Template

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from reprieve import api
from reprieve.ui import icons

ACCENT = QColor("#2f7fe0")

# Each has a contrast of 4.5 or more as text.
_ON_LIGHT = {"safe": "#0b7a59", "attention": "#9a5b00", "danger": "#c22a2a"}
_ON_DARK = {"safe": "#4fd1a5", "attention": "#f5b544", "danger": "#ff8a80"}
# Qt's own choice is Courier New on Windows.
_MONO_FAMILIES = ("SF Mono", "Menlo", "Cascadia Mono", "Consolas", "DejaVu Sans Mono")
_TEMPLATE = Template((files("reprieve_resources") / "styles" / "window.qss").read_text("utf-8"))


def is_dark(palette: QPalette) -> bool:
    return palette.base().color().lightness() < palette.text().color().lightness()


def ink(level: "api.Level | str", palette: QPalette) -> QColor:
    return QColor((_ON_DARK if is_dark(palette) else _ON_LIGHT)[str(level)])


def marker(palette: QPalette) -> QColor:
    """The background of the words that a search found."""
    return faded(QColor("#ffd000"), 0.3 if is_dark(palette) else 0.45)


def colour_of(label: str) -> QColor:
    """The same for a label wherever it appears."""
    return QColor.fromHsl(zlib.crc32(label.casefold().encode()) % 360, 170, 128)


def faded(colour: QColor, opacity: float) -> QColor:
    colour = QColor(colour)
    colour.setAlphaF(opacity)
    return colour


def tint(paper: QColor, colour: QColor, share: float) -> QColor:
    """The opaque colour that `faded` would give on this paper."""
    return QColor.fromRgbF(
        paper.redF() + (colour.redF() - paper.redF()) * share,
        paper.greenF() + (colour.greenF() - paper.greenF()) * share,
        paper.blueF() + (colour.blueF() - paper.blueF()) * share,
    )


def font(widget: QWidget, *, scale: float = 1, bold: bool = False) -> QFont:
    made = QFont(widget.font())
    made.setPointSizeF(made.pointSizeF() * scale)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def mono_family() -> str:
    fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    return next(filter(QFontDatabase.hasFamily, _MONO_FAMILIES), fixed)


def use_mono(widget: QWidget) -> None:
    made = font(widget, scale=0.95)
    made.setFamily(mono_family())
    widget.setFont(made)


def style(window: QWidget) -> None:
    """Give a window the style sheet, and renew that whenever the desktop's colours change."""
    _apply(window)
    window.installEventFilter(_PaletteWatcher(window))


class _PaletteWatcher(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_change = event.type() in (QEvent.Type.ApplicationPaletteChange, QEvent.Type.ThemeChange)
        if is_change and isinstance(watched, QWidget):
            _apply(watched)
        return False


def _apply(window: QWidget) -> None:
    palette = QApplication.palette()
    paper, text = palette.base().color(), palette.text().color()
    colours = {
        "paper": paper,
        "sidebar": faded(text, 0.035),
        "text": text,
        "muted": faded(text, 0.66),
        "disabled": faded(text, 0.35),
        # A translucent border has dots where its rounded sides overlap.
        "edge": tint(paper, text, 0.22),
        "rule": tint(paper, text, 0.13),
        "hover": faded(text, 0.07),
        "accent": ACCENT,
        "warning": ink("attention", palette),
        "chosen": faded(ACCENT, 0.22),
        "primary": QColor("#1f6fd0"),
        "primary_hover": QColor("#1a5fb4"),
    }
    names = {name: colour.name(QColor.NameFormat.HexArgb) for name, colour in colours.items()}
    for name in ("arrow", "drop", "drop_white", "tick"):
        names[name] = icons.icon_path(f"{name}.svg").replace("\\", "/")
    sheet = _TEMPLATE.substitute(names)
    if sheet != window.styleSheet():
        window.setStyleSheet(sheet)
