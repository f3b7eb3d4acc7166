"""The viewer's commands, and the bar that offers them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from reprieve.ui import appearance
from reprieve.ui.viewer.rows import Detail

Key = QKeySequence.StandardKey


class Toolbar(QToolBar):
    """Its shortcuts work while the focus is inside `viewer`."""

    def __init__(self, viewer: QWidget) -> None:
        super().__init__("Transcript")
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
        self.outline.setToolTip("List your prompts")
        self.conversation_only.setToolTip("Hide tool calls, thinking and notices")
        self.search.setToolTip("Find in this session")
        self.addActions([self.back, self.outline, self.conversation_only, self.search])
        self.addWidget(self._view_button())
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)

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

    def _view_button(self) -> QToolButton:
        menu = QMenu(self)
        for group in (
            [self.previous_prompt, self.next_prompt],
            appearance.current().size_actions,
            [self.every_record],
        ):
            menu.addSeparator()
            menu.addActions(group)
        button = QToolButton(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setText("View")
        button.setMenu(menu)
        return button
