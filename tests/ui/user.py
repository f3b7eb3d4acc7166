"""The whole app in this process, and someone who uses it with the mouse or the keyboard alone.

Controls are called by their text or their accessible name, and are looked for in the window in
front: the open dialog, or else the active window. Every step waits for its control.
"""

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QMenu,
    QScrollArea,
    QToolButton,
    QWidget,
)

from reprieve.ui.app import App
from tests.support.waiting import PATIENCE
from tests.ui.accessibility import faults

Key, Modifier = Qt.Key, Qt.KeyboardModifier
LEFT = Qt.MouseButton.LeftButton
_MOST_KEYS = 200


class User:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self._start()

    def restart(self):
        self.quit()
        self._start()

    def _start(self):
        self.app = App()
        self.controller = self.app.controller
        self.app.start()
        self.until(self.front)
        self.until(lambda: self.controller.report and self.controller.is_idle())

    @property
    def window(self):
        return self.app.window

    @property
    def table(self):
        return self.window.browser.table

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

    def front(self):
        shown = [w for w in QApplication.topLevelWidgets() if w.isVisible()]
        dialog = next((w for w in shown if isinstance(w, QDialog)), None)
        active = next((w for w in shown if w.isActiveWindow()), None)
        popup, modal = QApplication.activePopupWidget(), QApplication.activeModalWidget()
        return popup or modal or dialog or active or self.window

    def dialog(self):
        def dialogs():
            windows = QApplication.topLevelWidgets()
            return [w for w in windows if isinstance(w, QDialog) and w.isVisible()]

        return self.until(dialogs)[-1]

    def sees(self, text, within=None):
        __tracebackhide__ = True

        def shown():
            windows = [within] if within else [self.front(), self.window]
            labels = [label for w in windows if w for label in _visible(w, QLabel)]
            return " ".join(label.text() for label in labels)

        self.until(lambda: text in shown())

    def titles(self):
        return [session.title for session in self.table.rows.sessions]

    def reading(self):
        """The words on the viewer's page."""
        entries = {row.entry.key: row.entry for row in self.window.panel.viewer.page.sheet.rows}
        return " ".join(part.text for entry in entries.values() for part in entry.parts)

    def tray_menu(self):
        return {action.text(): action for action in self.app.tray.menu.actions()}

    def select(self, *sessions):
        """A short cut for tests of something else. Journeys use `choose`."""
        ids = {session.id for session in sessions}
        self.until(lambda: ids <= {session.id for session in self.table.rows.sessions})
        self.table.select({s.key for s in self.table.rows.sessions if s.id in ids})

    def key(self, key, modifier=Modifier.NoModifier):
        QTest.keyClick(self._focused(), key, modifier)

    def control(self, name, kind=QWidget, within=None):
        __tracebackhide__ = True

        def found():
            shown = _visible(within or self.front(), kind)
            return [widget for widget in shown if name in _names(widget) and widget.isEnabled()]

        return self.until(found)[0]

    def press(self, name, within=None):
        """A button, a check box, a radio button or a line of the sidebar."""
        __tracebackhide__ = True
        self._press(self.control(name, QAbstractButton, within))

    def choose(self, text, within=None):
        """The first row of a list that holds the text."""
        __tracebackhide__ = True
        self._choose(*self._row(text, within))

    def open(self, text, within=None):
        """A double-click on the row, or Return."""
        __tracebackhide__ = True
        self._open(*self._row(text, within))

    def take(self, text):
        """A row of the list that has dropped down: one click, or Return."""
        self.choose(text)
        if QApplication.activePopupWidget():
            self.key(Key.Key_Return)

    def pick(self, name, text):
        """A line of the drop-down list of that name."""
        box = self.control(name, QComboBox)
        line = box.findText(text, Qt.MatchFlag.MatchContains)
        assert line >= 0, f"{name} offers no {text}"
        self._pick(box, line)
        self.until(lambda: not QApplication.activePopupWidget())

    def type(self, text, into=None):
        """In place of what the named field holds, or else wherever the focus is."""
        if into:
            self._enter(self.control(into))
            self.key(Key.Key_A, Modifier.ControlModifier)
        QTest.keyClicks(self._focused(), text)

    def menu(self, opener, *entries):
        """The entries, one within the other, of a menu of the menu bar or of a button."""
        bar = self.window.menuBar() if self.window and self.front() is self.window else None
        title = (
            next((a for a in bar.actions() if _plain(a.text()) == opener), None) if bar else None
        )
        if title:
            self._drop(bar, title)
            self._follow(entries)
            return
        # A tool button's menu has a loop of its own, and returns only once it has closed.
        button, outcome = self.control(opener, QAbstractButton), []
        self._enter_menu_button(button)
        QTimer.singleShot(0, lambda: outcome.append(self._follow(entries)))
        self._unfold(button)
        self.until(lambda: outcome)

    def menu_of(self, view, *entries):
        """The entries of the menu for what is chosen in a list, or selected on a page."""
        self._ask_for_menu(view)
        self.until(QApplication.activePopupWidget)
        self._follow(entries)

    def tray(self, *entries):
        self.app.tray.menu.popup(QPoint(0, 0))
        self._follow(entries)

    def _follow(self, entries):
        for entry in entries:
            menu = QApplication.activePopupWidget()
            assert isinstance(menu, QMenu), f"no menu is open for {entry}"
            offered = {
                _plain(a.text()): a for a in menu.actions() if a.isVisible() and a.isEnabled()
            }
            action = next((a for text, a in offered.items() if text.startswith(entry)), None)
            if not action:
                menu.close()
            assert action, f"{entry} is not among {list(offered)}"
            self._trigger(menu, offered.get(entry, action))
            if action.menu():
                self.until(action.menu().isVisible)

    def _row(self, text, within):
        def found():
            views = _visible(within or self.front(), QAbstractItemView)
            return [(v, index) for v in views for index in _rows(v) if text in str(index.data())]

        return self.until(found)[0]

    def _focused(self):
        """Offscreen, no window manager hands the focus back when a dialog closes."""
        front = self.front()
        if front is not QApplication.activePopupWidget() and not front.isActiveWindow():
            front.activateWindow()
            self.until(front.isActiveWindow)
        return front.focusWidget() or front


class MouseUser(User):
    def click(self, text, within=None):
        self.press(text, within)

    def _click(self, widget, point):
        holder = widget
        while holder := holder.parentWidget():
            if isinstance(holder, QScrollArea):
                holder.ensureWidgetVisible(widget)
        self._focused()
        QTest.mouseClick(widget, LEFT, pos=point)

    def _press(self, button):
        self._click(button, QPoint(min(10, button.width() // 2), button.height() // 2))

    def _enter(self, field):
        self._click(field, field.rect().center())

    def _choose(self, view, index):
        view.scrollTo(index)
        self._click(view.viewport(), view.visualRect(index).center())

    def _open(self, view, index):
        self._choose(view, index)
        QTest.mouseDClick(view.viewport(), LEFT, pos=view.visualRect(index).center())

    def _pick(self, box, line):
        self._enter(box)
        view, index = box.view(), box.model().index(line, 0)
        view.scrollTo(index)
        # Qt ignores a quick click unless the pointer has moved, and it may rest there already.
        for point in (view.visualRect(index).topLeft(), view.visualRect(index).center()):
            QTest.mouseMove(view.viewport(), point)
        self._choose(view, index)

    def _drop(self, bar, title):
        self._click(bar, bar.actionGeometry(title).center())

    def _ask_for_menu(self, view):
        self._focused()
        _send_for_menu(view.viewport(), QContextMenuEvent.Reason.Mouse)

    def _enter_menu_button(self, button):
        self._focused()

    def _unfold(self, button):
        self._click(button, QPoint(button.width() - 6, button.height() // 2))

    def _trigger(self, menu, action):
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


class KeyboardUser(User):
    def _repeat(self, key, is_there, what):
        for _ in range(_MOST_KEYS):
            if is_there():
                return
            self.key(key)
        raise AssertionError(f"{key.name} never reaches {what}")

    def _enter(self, widget):
        def has_focus():
            return self._focused() in (widget, widget.focusProxy())

        self._repeat(Key.Key_Tab, has_focus, _names(widget))

    def _press(self, button):
        """Tab stops once in a group of choices, and the arrows move within it."""
        assert not (found := faults(button.window())), "\n".join(found)
        peers = button.group().buttons() if button.group() else []
        if button.autoExclusive() and not peers:
            peers = [b for b in _visible(button.parent(), QAbstractButton) if b.autoExclusive()]
        self._repeat(Key.Key_Tab, lambda: self._focused() in (button, *peers), _names(button))
        here, there = (w.mapToGlobal(QPoint()) for w in (self._focused(), button))
        across = Key.Key_Right if there.x() > here.x() else Key.Key_Left
        down = Key.Key_Down if there.y() > here.y() else Key.Key_Up
        arrow = across if there.y() == here.y() else down
        self._repeat(arrow, lambda: self._focused() is button, _names(button))
        self.key(Key.Key_Space)

    def _choose(self, view, index):
        def is_there():
            return view.currentIndex().siblingAtColumn(0) == index

        self._enter(view)
        self.key(Key.Key_Home)
        self._repeat(Key.Key_Down, is_there, index.data())
        if not view.selectionModel().isSelected(index):
            self.key(Key.Key_Space)

    def _open(self, view, index):
        self._choose(view, index)
        self.key(Key.Key_Return)

    def _pick(self, box, line):
        self._enter(box)
        arrow = Key.Key_Down if line > box.currentIndex() else Key.Key_Up
        self._repeat(arrow, lambda: box.currentIndex() == line, box.itemText(line))

    def _drop(self, bar, title):
        self.key(title.text().partition("&")[2][0].lower(), Modifier.AltModifier)

    def _ask_for_menu(self, view):
        self._enter(view)
        _send_for_menu(view, QContextMenuEvent.Reason.Keyboard)

    def _enter_menu_button(self, button):
        self._enter(button)

    def _unfold(self, button):
        split = QToolButton.ToolButtonPopupMode.MenuButtonPopup
        is_split = isinstance(button, QToolButton) and button.popupMode() is split
        self.key(Key.Key_Down if is_split else Key.Key_Space)

    def _trigger(self, menu, action):
        self._repeat(Key.Key_Down, lambda: menu.activeAction() is action, action.text())
        self.key(Key.Key_Return)


def _send_for_menu(widget, reason):
    """Offscreen, no window system makes this event of the right button or the menu key."""
    point = QPoint(30, 20)
    QApplication.sendEvent(widget, QContextMenuEvent(reason, point, widget.mapToGlobal(point)))


def _visible(window, kind):
    return [w for w in window.findChildren(kind) if w.isVisible()] if window else []


def _plain(text):
    return "&".join(part.replace("&", "") for part in text.split("&&"))


def _names(widget):
    text = _plain(widget.text()) if isinstance(widget, QAbstractButton) else ""
    return [name for name in (text, widget.accessibleName()) if name]


def _rows(view, parent=None):
    parent = parent or view.rootIndex()
    for row in range(view.model().rowCount(parent) if view.model() else 0):
        yield (index := view.model().index(row, 0, parent))
        if view.inherits("QTreeView"):
            yield from _rows(view, index)
