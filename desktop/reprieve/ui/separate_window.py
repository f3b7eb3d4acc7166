"""The frame of the manual's window, and of a transcript's own."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from reprieve.ui import appearance, theme, widgets

# Windows without a parent, which would be collected as soon as they are shown.
open_windows: set["SeparateWindow"] = set()


class SeparateWindow(QWidget):
    """A window that outlives the main one."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        theme.style(self)
        QShortcut(QKeySequence("Ctrl+W"), self, self.close)
        self.addActions(appearance.current().size_actions)

    def present(self, content: QWidget) -> None:
        widgets.stack(self, content)
        self.resize(self.screen().availableSize().boundedTo(QSize(1060, 760)))
        open_windows.add(self)
        self.show()

    def closeEvent(self, event: QCloseEvent) -> None:
        open_windows.discard(self)
