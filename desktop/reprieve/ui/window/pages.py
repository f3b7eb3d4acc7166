"""The window's pages, and the sidebar that turns from one to another."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QButtonGroup, QFrame, QStackedWidget, QWidget

from reprieve.api import Category
from reprieve.ui import icons, theme, widgets

_PADDING = 8
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class SidebarLine(QAbstractButton):
    def __init__(self, text: str, icon: str) -> None:
        super().__init__(text=text, checkable=True)
        self._icon, self.count, self._counted = icon, 0, ""
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_count(self, count: int, what: str = "") -> None:
        self.count, self._counted = count, f"{count:,} {what}".strip()
        self.setAccessibleDescription(self._counted)
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        counted = max(self._counted, "888", key=len)
        width = metrics.horizontalAdvance(f"{self.text()} {counted}") + metrics.height()
        return QSize(width + 4 * _PADDING, metrics.height() + 14)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, ink = QPainter(self), self.palette().text().color()
        side = max(16, self.fontMetrics().height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.ACCENT if widgets.shows_focus(self) else Qt.GlobalColor.transparent)
        if self.isChecked() or self.underMouse():
            painter.setBrush(theme.faded(ink, 0.1 if self.isChecked() else 0.05))
        painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        muted = theme.faded(ink, 0.66)
        icon = icons.tinted(self._icon, theme.ACCENT if self.isChecked() else muted, side, self)
        painter.drawPixmap(_PADDING, (self.height() - side) // 2, icon)
        room = self.rect().adjusted(side + 2 * _PADDING, 0, -_PADDING, 0)
        if self.count:
            painter.setPen(muted)
            painter.drawText(room, _MIDDLE | Qt.AlignmentFlag.AlignRight, self._counted)
        painter.setPen(ink)
        painter.drawText(room, _MIDDLE, self.text())


class Pages(QWidget):
    """All the categories of sessions share one page."""

    category_chosen = Signal(object)

    def __init__(
        self, sessions: QWidget, others: Mapping[str, Callable[[], QWidget]], foot: QWidget
    ) -> None:
        """Each of the other pages is asked for only when the user turns to it."""
        super().__init__()
        self._stack, self._category = QStackedWidget(), Category.ALL
        self._stack.addWidget(sessions)
        self.categories = {c: SidebarLine(c.value, c.name.lower()) for c in Category}
        for category, line in self.categories.items():
            line.clicked.connect(partial(self._show_category, category))
        lines = {name: SidebarLine(name, name.lower()) for name in others}
        for name, line in lines.items():
            line.clicked.connect(partial(self._show_page, others[name]))
        self.tabs = {line.text(): line for line in self.categories.values()} | lines
        group = QButtonGroup(self)
        for line in self.tabs.values():
            group.addButton(line)
        parts = widgets.column(
            *self.categories.values(), 16, *lines.values(), widgets.STRETCH, foot, gap=2
        )
        parts.setContentsMargins(8, 12, 8, 8)
        self.sidebar = widgets.styled("sidebar", QFrame())
        self.sidebar.setLayout(parts)
        self.setLayout(widgets.row(self.sidebar, self._stack, gap=0, grow=self._stack))
        self.categories[Category.ALL].setChecked(True)
        self.categories[Category.LOST].hide()

    def show_counts(self, counts: Mapping[Category, int], *, has_lost: bool) -> None:
        for category, line in self.categories.items():
            line.show_count(counts[category])
        self.categories[Category.LOST].setVisible(has_lost or self._category is Category.LOST)

    def turn_to_sessions(self) -> None:
        self.categories[self._category].click()

    def _show_page(self, get: Callable[[], QWidget]) -> None:
        if self._stack.indexOf(page := get()) < 0:
            self._stack.addWidget(page)
        self._stack.setCurrentWidget(page)

    def _show_category(self, category: Category) -> None:
        self._stack.setCurrentIndex(0)
        self.categories[category].show()
        if category is not self._category:
            self._category = category
            self.category_chosen.emit(category)
