"""The viewer's commands, and the few buttons that offer them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from reprieve.ui import appearance, widgets
from reprieve.ui.buttons import ActionButton, MenuButton
from reprieve.ui.viewer.rows import Detail

Key = QKeySequence.StandardKey


class Toolbar(QWidget):
    """Its shortcuts work while the focus is inside `viewer`."""

    def __init__(self, viewer: QWidget) -> None:
        super().__init__()
        self._viewer = viewer
        self.back = self._action("← Back", Key.Back)
        self.outline = self._action("Outline", "Ctrl+Shift+O", checkable=True)
        self.conversation_only = self._action("Conversation only", "Ctrl+T", checkable=True)
        self.every_record = self._action("Show every record", checkable=True)
        self.search = self._action("Find", Key.Find)
        self.find_next = self._action("Find next", Key.FindNext)
        self.find_previous = self._action("Find previous", Key.FindPrevious)
        self.next_prompt = self._action("Next prompt", "Ctrl+Down")
        self.previous_prompt = self._action("Previous prompt", "Ctrl+Up")
        self.copy_markdown = self._action("Copy as Markdown", "Ctrl+Shift+C")

        self.back.setToolTip("Back to where this subagent was started")
        self.outline.setToolTip("List your prompts, by day")
        self.conversation_only.setToolTip("Hide tool calls, thinking and notices")
        self.every_record.setToolTip("Add the client's reminders and bookkeeping")
        self.search.setToolTip("Find in this session")
        self._lay_out()

    def detail(self) -> Detail:
        if self.conversation_only.isChecked():
            return Detail.CONVERSATION
        return Detail.EVERYTHING if self.every_record.isChecked() else Detail.WORK

    def _action(self, text: str, *keys: str | Key, checkable: bool = False) -> QAction:
        action = QAction(text, self, checkable=checkable)
        if keys and isinstance(keys[0], Key):
            action.setShortcuts(keys[0])
        else:
            action.setShortcuts([QKeySequence(key) for key in keys])
        action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._viewer.addAction(action)
        return action

    def _lay_out(self) -> None:
        view = MenuButton("Show", "What to show", flat=True)
        for group in (
            [self.conversation_only, self.every_record],
            [self.previous_prompt, self.next_prompt],
            appearance.current().size_actions,
        ):
            view.menu().addSeparator()
            view.menu().addActions(group)
        # That something is hidden must show without opening the menu.
        self.conversation_only.toggled.connect(
            lambda is_on: view.setText("Conversation only" if is_on else "Show")
        )
        back, outline, search = (
            ActionButton(action, flat=True) for action in (self.back, self.outline, self.search)
        )
        self.setLayout(widgets.row(back, outline, search, view, gap=0))
        self.back.visibleChanged.connect(lambda: back.setVisible(self.back.isVisible()))
