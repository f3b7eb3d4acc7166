"""The theme and the text size. They are settings, and hold for every window at once."""

import functools
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QFont, QKeySequence, QPalette
from PySide6.QtWidgets import QApplication

from reprieve import api

if TYPE_CHECKING:
    from reprieve.ui.controller import Controller

THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}
USUAL_SIZE = 100

# Beyond this only conversations grow, or the three panes would not fit a small screen.
_LARGEST_CONTROLS = 130
_Role = QPalette.ColorRole
_SCHEMES = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
# Many Linux desktops ignore a request for a scheme, so the colours are given as well.
_COLOURS = {
    "light": {_Role.Window: "#f4f5f6", _Role.Base: "#ffffff", _Role.Text: "#1b1d21"},
    "dark": {_Role.Window: "#2a2c30", _Role.Base: "#1e1f22", _Role.Text: "#e6e7e9"},
}


class Appearance(QObject):
    changed = Signal()
    chosen = Signal(str, object)
    """A setting's name, and the value that the user gave it."""

    def __init__(self) -> None:
        super().__init__(QApplication.instance())
        self.theme, self.text_size = "system", USUAL_SIZE
        self._usual_font = QApplication.font()
        self.size_actions = [
            self._action("Larger text", 1, "Ctrl++", "Ctrl+="),
            self._action("Smaller text", -1, "Ctrl+-"),
            self._action("Usual text size", 0, "Ctrl+0"),
        ]

    def choose_theme(self, theme: str) -> None:
        self.show(theme, self.text_size)
        self.chosen.emit("theme", theme)

    def choose_size(self, percent: int) -> None:
        self.show(self.theme, percent)
        self.chosen.emit("text_size", percent)

    def step_size(self, steps: int) -> None:
        """No steps is back to the usual size."""
        sizes = api.TEXT_SIZES
        place = max(0, min(sizes.index(self.text_size) + steps, len(sizes) - 1))
        self.choose_size(sizes[place] if steps else USUAL_SIZE)

    def show(self, theme: str, text_size: int) -> None:
        if (theme, text_size) == (self.theme, self.text_size):
            return
        if theme != self.theme:
            QApplication.styleHints().setColorScheme(_SCHEMES.get(theme, Qt.ColorScheme.Unknown))
            QApplication.setPalette(_palette(theme) if theme in _COLOURS else QPalette())
        before, after = (min(size, _LARGEST_CONTROLS) for size in (self.text_size, text_size))
        self.theme, self.text_size = theme, text_size
        if after != before:
            self._resize(before, after)
        self.changed.emit()

    def for_reading(self, font: QFont) -> QFont:
        """A widget's font at the full text size."""
        return _scaled(font, max(1, self.text_size / _LARGEST_CONTROLS))

    def _resize(self, before: int, after: int) -> None:
        """Under a style sheet a widget does not follow the application's font by itself."""
        ratio = after / before
        fonts = {widget: _scaled(widget.font(), ratio) for widget in QApplication.allWidgets()}
        QApplication.setFont(_scaled(self._usual_font, after / USUAL_SIZE))
        for widget, font in fonts.items():
            widget.setFont(font)

    def _action(self, text: str, steps: int, *keys: str) -> QAction:
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: self.step_size(steps))
        return action


@functools.cache
def current() -> Appearance:
    return Appearance()


class Keeper(QObject):
    """Writes each choice to the settings, and shows what is changed in their file."""

    def __init__(self, controller: "Controller") -> None:
        super().__init__(controller)
        self._controller = controller
        self._written: tuple[str, int] | None = None
        current().chosen.connect(self._write)
        controller.reported.connect(self._take_report)
        controller.run(lambda workspace: workspace.settings, self._take)

    def _write(self, name: str, value: object) -> None:
        self._controller.run(functools.partial(api.set_value, name=name, value=value))

    def _take_report(self, report: "api.Report") -> None:
        if self._controller.is_idle():  # Or a choice on its way would be undone.
            self._take(report.settings)

    def _take(self, settings: "api.Settings") -> None:
        if (written := (settings.theme, settings.text_size)) != self._written:
            self._written = written
            current().show(*written)


def _scaled(font: QFont, ratio: float) -> QFont:
    made = QFont(font)
    made.setPointSizeF(font.pointSizeF() * ratio)
    return made


def _palette(theme: str) -> QPalette:
    colours = {role: QColor(name) for role, name in _COLOURS[theme].items()}
    palette, text = QPalette(colours[_Role.Window]), colours[_Role.Text]
    palette.setColor(_Role.Base, colours[_Role.Base])
    palette.setColor(_Role.Highlight, QColor("#1f6fd0"))
    palette.setColor(_Role.HighlightedText, QColor("white"))
    palette.setColor(_Role.Link, QColor("#8ab8f5" if theme == "dark" else "#1a5fb4"))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(role, text)
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#868c96"))
    return palette
