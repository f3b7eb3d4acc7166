"""The small widgets and layouts from which pages and dialogs are built."""

from collections.abc import Callable
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from reprieve.ui import icons, theme

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)

PAGE_WIDTH = 808
"""A column that reads well, with its margins."""
STRETCH = -1
"""In a row or a column, it takes the spare room. Any other number is a gap in pixels."""


class Note(QLabel):
    """A line of plain text that takes no room while it is empty."""

    def __init__(self, *, is_warning: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("warning" if is_warning else "quiet", True)
        selectable(self).hide()

    def say(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class EmptyState(QWidget):
    """What a list says in the place of rows: why there are none, and what to do."""

    def __init__(self, view: QAbstractScrollArea) -> None:
        super().__init__()
        self._act: Callable[[], object] = self.hide
        self._icon, self.heading = QLabel(), label(scale=1.15, bold=True)
        self.advice, self._button = quiet_label(), button("", lambda: self._act())
        for part in (self._icon, self.heading, self.advice):
            part.setAlignment(Qt.AlignmentFlag.AlignCenter)
        way_out = row(STRETCH, self._button, STRETCH)
        parts = self._icon, self.heading, self.advice, 4, way_out
        self.setLayout(column(STRETCH, *parts, STRETCH, 48, gap=8))
        self.setMaximumWidth(440)
        view.viewport().setLayout(row(24, self, 24))
        self.hide()

    def say(
        self,
        icon: str,
        heading: str,
        advice: str,
        *,
        action: tuple[str, Callable[[], object]] | None = None,
    ) -> None:
        name, self._act = action or ("", self.hide)
        self._icon.setPixmap(icons.icon(icon).pixmap(36, 36))
        self.heading.setText(heading)
        self.advice.setText(advice)
        self._button.setText(name)
        self._button.setVisible(bool(action))
        self.show()


class ProgressBar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False, maximum=0)
        self.setAccessibleName("Progress")

    def show_share(self, share: float | None) -> None:
        """With None, it shows only that something is going on."""
        self.setMaximum(0 if share is None else 1000)
        self.setValue(int((share or 0) * 1000))


class CheckList(QListWidget):
    def add(self, text: str, value: object, state: Qt.CheckState = Qt.CheckState.Unchecked) -> None:
        item = _CheckItem(text, self)
        item.value = value
        item.setCheckState(state)

    def values(self, state: Qt.CheckState = Qt.CheckState.Checked) -> list[Any]:
        items = (self.item(row) for row in range(self.count()))
        return [i.value for i in items if isinstance(i, _CheckItem) and i.checkState() is state]


class _CheckItem(QListWidgetItem):
    value: object  # Not in Qt's own data, which would turn a named tuple into a list.


def alive(window: QWidget | None) -> QWidget | None:
    """None if it was closed while its work went on."""
    return window if window and shiboken6.isValid(window) else None


def named(name: str, widget: Widget) -> Widget:
    """The widget, with the name by which a screen reader calls it."""
    widget.setAccessibleName(name)
    return widget


def styled(variant: str, widget: Widget) -> Widget:
    """The widget, in a variant of the style sheet: such as quiet, primary, paper or card."""
    widget.setProperty(variant, True)
    return widget


def label(text: str = "", *, scale: float = 1, bold: bool = False, wrap: bool = True) -> QLabel:
    """A label that never takes its text for markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setFont(theme.font(made, scale=scale, bold=bold))
    return made


def quiet_label(text: str = "", *, wrap: bool = True) -> QLabel:
    return styled("quiet", label(text, wrap=wrap))


def selectable(text: QLabel) -> QLabel:
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return text


def rule() -> QFrame:
    return styled("rule", QFrame())


def ruled(*lines: QWidget | QLayout) -> list[QWidget | QLayout]:
    """The lines, with a rule between each two."""
    return [*lines[:1], *(part for line in lines[1:] for part in (rule(), line))]


def button(text: str, act: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: act())
    return made


def flat_button(text: str, act: Callable[[], object]) -> QPushButton:
    made = button(text, act)
    made.setFlat(True)
    return made


def drop_down(text: str, menu: QMenu | None = None) -> QPushButton:
    """A flat button with an arrow. Without a menu, the caller shows what drops."""
    made = styled("drops", QPushButton(text, flat=True))
    if menu:
        styled("menu", made).setMenu(menu)
    return made


def shows_focus(widget: QWidget) -> bool:
    """A ring is for someone who uses the keyboard."""
    is_by_keys = widget.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
    return widget.hasFocus() and is_by_keys


def toggle(text: str = "") -> QPushButton:
    made = QPushButton(text, flat=True)
    made.setCheckable(True)
    return made


def utf16_length(text: str) -> int:
    """The length of a text as Qt counts it."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def row(*parts: QWidget | QLayout | int, gap: int = 6, grow: object = None) -> QHBoxLayout:
    """Side by side. The part that is to `grow` takes the spare room."""
    return _fill(QHBoxLayout(), parts, gap, grow)


def column(*parts: QWidget | QLayout | int, gap: int = 6, grow: object = None) -> QVBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, grow)


def _fill(box: Box, parts: tuple[QWidget | QLayout | int, ...], gap: int, grow: object) -> Box:
    box.setSpacing(gap)
    box.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        if isinstance(part, QWidget):
            box.addWidget(part, int(part is grow))
        elif isinstance(part, QLayout):
            box.addLayout(part, int(part is grow))
        elif part == STRETCH:
            box.addStretch()
        else:
            box.addSpacing(part)
    return box


def padded(layout: QLayout, left: int, top: int, right: int, bottom: int) -> QWidget:
    layout.setContentsMargins(left, top, right, bottom)
    made = QWidget()
    made.setLayout(layout)
    return made


def card(layout: QLayout) -> QFrame:
    layout.setContentsMargins(14, 10, 14, 10)
    made = styled("card", QFrame())
    made.setLayout(layout)
    return made


def stack(page: QWidget, *parts: QWidget) -> QWidget:
    """Lay parts edge to edge down a page of paper. The last takes the spare room."""
    page.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
    page.setLayout(column(*parts, gap=0, grow=parts[-1]))
    return styled("paper", page)


def section(heading: str, about: str, *parts: QWidget | QLayout) -> QVBoxLayout:
    introduction = [quiet_label(about)] if about else []
    return column(label(heading, scale=1.15, bold=True), *introduction, *parts, gap=8)


def fill_page(area: QScrollArea, *sections: QWidget | QLayout) -> None:
    """Make it a page of one column, no wider than reads well."""
    body = styled("paper", padded(column(*sections, STRETCH, gap=28), 24, 24, 24, 24))
    body.setMaximumWidth(PAGE_WIDTH)
    area.setWidgetResizable(True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    styled("paper", area).setWidget(body)


def side_by_side(left: QWidget, right: QWidget, percent: int) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
    splitter.addWidget(left)
    splitter.addWidget(right)
    splitter.setSizes([percent * 100, (100 - percent) * 100])
    return splitter
