"""The frame that all dialogs share."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QPushButton, QWidget

from reprieve.ui import icons, widgets
from reprieve.ui.eraser import Eraser
from reprieve.ui.theme import style

MARGIN = 22

_Role = QDialogButtonBox.ButtonRole

# A dialog with no parent would be collected as soon as it is shown.
_open: set["Dialog"] = set()


def bullets(heading: str, lines: Sequence[str], most: int = 8) -> str:
    more = [f"and {len(lines) - most:,} more"] if len(lines) > most else []
    return "\n•  ".join([f"{heading}:", *lines[:most], *more]) if lines else ""


class Dialog(QDialog):
    def __init__(
        self, title: str, parent: QWidget | None, *, icon: str = "", width: int = 520
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        style(self)
        self._width = width
        self.body = widgets.column(gap=12)
        self._buttons = QDialogButtonBox()
        self._buttons.accepted.connect(self.accept)
        self._buttons.rejected.connect(self.reject)
        self._picture = QLabel()
        self.show_icon(icon)
        self.heading = widgets.label(title, scale=1.2, bold=True)
        heading = widgets.row(self._picture, self.heading, gap=10, grow=self.heading)
        layout = widgets.column(heading, self.body, self._buttons, gap=14, grow=self.body)
        layout.setContentsMargins(MARGIN, 20, MARGIN, 18)
        self.setLayout(layout)

    def show_icon(self, name: str) -> None:
        if name:
            self._picture.setPixmap(icons.icon(name).pixmap(24, 24))
            if self._picture.parent():  # Until then it would be a window of its own.
                self._picture.show()
        else:
            self._picture.hide()

    def say(self, text: str, *, quietly: bool = False) -> QLabel:
        made = widgets.quiet_label(text) if quietly else widgets.label(text)
        self.body.addWidget(widgets.selectable(made))
        return made

    def add_choice(
        self, text: str, act: Callable[[], object], *, closes: bool = True
    ) -> QPushButton:
        """The first one is what Return does."""
        is_first = not any(button.property("primary") for button in self._buttons.buttons())
        button = QPushButton(text)
        button.setProperty("primary", is_first)  # First, since adding it applies the style sheet.
        self._buttons.addButton(button, _Role.AcceptRole if closes else _Role.ActionRole)
        button.setDefault(is_first)
        button.clicked.connect(lambda: act())
        return button

    def add_deliberate_choice(self, text: str, act: Callable[[], object]) -> QPushButton:
        """One that Return never makes. It leaves the dialog open."""
        button = widgets.button(text, act)
        self._buttons.addButton(button, _Role.DestructiveRole)
        return button

    def add_way_out(self, text: str = "Cancel") -> QPushButton:
        return self._buttons.addButton(text, _Role.RejectRole)

    def close_on_erase(self, eraser: Eraser) -> None:
        """For a dialog about a session. Any erase may take that, or a secret out of its title."""
        eraser.began.connect(self.reject)
        eraser.erased.connect(self.reject)

    def fit(self) -> None:
        """Grow to what it holds. It never shrinks, which would move buttons under the pointer."""
        self.body.invalidate()
        self.resize(self.width(), max(self.heightForWidth(self.width()), self.height()))

    def shrink(self) -> None:
        """For a new page, which needs none of the last one's room."""
        self.body.invalidate()
        if layout := self.layout():
            layout.activate()  # Until then, the last page's smallest size still holds.
        self.resize(self.width(), self.heightForWidth(self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """It grows downwards, which must not take its buttons off the screen."""
        super().resizeEvent(event)
        room, frame = self.screen().availableGeometry(), self.frameGeometry()
        if self.isVisible() and frame.bottom() > room.bottom():
            self.move(frame.left(), max(room.top(), frame.top() + room.bottom() - frame.bottom()))

    def present(self) -> None:
        _open.add(self)
        self.destroyed.connect(lambda: _open.discard(self))
        self.ensurePolished()
        self.resize(self._width, self.minimumHeight())
        self.fit()
        self.open()
        self.raise_()
        self.activateWindow()


def confirm(
    parent: QWidget | None,
    title: str,
    text: str,
    choice: str,
    act: Callable[[], object],
    *,
    icon: str = "",
) -> None:
    dialog = Dialog(title, parent, icon=icon)
    dialog.say(text)
    dialog.add_choice(choice, act)
    dialog.add_way_out()
    dialog.present()
