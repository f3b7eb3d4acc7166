"""The whole app in this process, and someone to use it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from reprieve.ui.app import App
from tests.support.waiting import PATIENCE


class User:
    def __init__(self, qtbot):
        self.qtbot, self.app = qtbot, App()
        self.controller = self.app.controller
        self.app.start()
        self.window = self.until(lambda: self.app.window)
        self.table = self.window.browser.table
        self.until(lambda: self.controller.report and self.controller.is_idle())

    def quit(self):
        self.until(self.controller.is_idle)
        for window in QApplication.topLevelWidgets():
            window.close()
        self.app.stop()
        self.app.tray.menu.deleteLater()
        self.app.deleteLater()

    def until(self, condition):
        __tracebackhide__ = True
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE * 1000)
        return condition()

    def sees(self, text, within=None):
        __tracebackhide__ = True
        self.until(
            lambda: text in " ".join(w.text() for w in _visible(within or self.window, QLabel))
        )

    def click(self, text, within=None):
        def buttons():
            shown = _visible(within or self.window, QAbstractButton)
            return [button for button in shown if button.text() == text and button.isEnabled()]

        self.qtbot.mouseClick(self.until(buttons)[0], Qt.MouseButton.LeftButton)

    def dialog(self):
        def dialogs():
            windows = QApplication.topLevelWidgets()
            return [w for w in windows if isinstance(w, QDialog) and w.isVisible()]

        return self.until(dialogs)[-1]

    def titles(self):
        return [session.title for session in self.table.rows.sessions]

    def select(self, *sessions):
        ids = {session.id for session in sessions}
        self.until(lambda: ids <= {session.id for session in self.table.rows.sessions})
        self.table.select({s.key for s in self.table.rows.sessions if s.id in ids})

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.until(self.window.isActiveWindow)
        self.qtbot.keyClick(self.window.focusWidget(), key, modifier)

    def reading(self):
        """The words on the viewer's page."""
        entries = {row.entry.key: row.entry for row in self.window.panel.viewer.page.sheet.rows}
        return " ".join(part.text for entry in entries.values() for part in entry.parts)

    def menu(self):
        return {action.text(): action for action in self.app.tray.menu.actions()}


def _visible(window, kind):
    return [widget for widget in window.findChildren(kind) if widget.isVisible()]
