"""A line at the foot of a window that tells of a result, and goes by itself."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from reprieve.ui import widgets

_READING_MS, _ACTING_MS = 6_000, 15_000
_MARGIN = 24
_WIDEST = 560


def tell(
    window: QWidget | None, text: str, *, action: tuple[str, Callable[[], object]] | None = None
) -> None:
    """In the window that asked, if it is still there."""
    if window := widgets.alive(window):
        Toast.of(window).say(text, action=action)


class Toast(QFrame):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._act: Callable[[], object] = self.hide
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._expire)
        self.text = widgets.label()
        self.button = widgets.button("", self._accept)
        close = widgets.named("Close the message", widgets.button("\u00d7", self.hide))
        layout = widgets.row(self.text, self.button, close, gap=4, grow=self.text)
        layout.setContentsMargins(16, 8, 8, 8)
        self.setLayout(layout)
        widgets.styled("toast", self).hide()
        window.installEventFilter(self)

    @classmethod
    def of(cls, widget: QWidget) -> "Toast":
        """The one in the widget's window."""
        window = widget.window()
        found = window.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly)
        return found or cls(window)

    def say(self, text: str, *, action: tuple[str, Callable[[], object]] | None = None) -> None:
        """The action is a button's text, and what the button does."""
        name, self._act = action or ("", self.hide)
        self.text.setText(text)
        self.button.setText(name)
        self.button.setVisible(bool(action))
        self._place()
        self.show()
        self.raise_()
        self._timer.start(_ACTING_MS if action else _READING_MS)
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, text))

    def _accept(self) -> None:
        self.hide()
        self._act()

    def _expire(self) -> None:
        """It stays while someone reaches for its button."""
        if self.underMouse() or self.button.hasFocus():
            self._timer.start()
        else:
            self.hide()

    def _place(self) -> None:
        self.ensurePolished()
        window = self.window()
        around = self.sizeHint().width() - self.text.sizeHint().width()
        one_line = self.text.fontMetrics().horizontalAdvance(self.text.text()) + around + 8
        width = min(one_line, _WIDEST, window.width() - 2 * _MARGIN)
        height = self.heightForWidth(width)
        left, top = (window.width() - width) // 2, window.height() - height - _MARGIN
        self.setGeometry(left, top, width, height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Resize:
            self._place()
        return False
