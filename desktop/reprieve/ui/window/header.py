"""The two rows above a transcript: what it is, where it stands, and the few buttons that fit."""

import time
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QActionGroup, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from reprieve import api, words
from reprieve.api import Session, describe
from reprieve.ui import escaping, theme, widgets
from reprieve.ui.buttons import ActionButton, MenuButton, SplitButton
from reprieve.ui.window.commands import Commands


class Header(QWidget):
    version_chosen = Signal(object)  # Its number, or None for the usual one.

    def __init__(self, commands: Commands, toolbar: QWidget) -> None:
        super().__init__()
        self._commands, self._toolbar = commands, toolbar
        self.title, self.line = _ElidedLabel(), widgets.styled("quiet", _ElidedLabel())
        self.title.setFont(theme.font(self.title, scale=1.15, bold=True))
        self.caution = widgets.Note(is_warning=True)
        self.carry_on = SplitButton(commands.carry_on, "More ways to continue")
        self.carry_on.side.menu().addActions(commands.ways_to_continue)
        self.carry_on.side.menu().addActions([commands.elsewhere, commands.web_chat])
        self.elsewhere = widgets.styled("primary", ActionButton(commands.elsewhere))
        self.restore, self.repair = ActionButton(commands.restore), ActionButton(commands.repair)
        self.rescue, self.keep = ActionButton(commands.rescue), ActionButton(commands.keep)
        self.import_backup = ActionButton(commands.import_backup)
        for button in (self.repair, self.import_backup):
            widgets.styled("primary", button)
        more = MenuButton("⋯", "More actions")
        commands.fill(more.menu())
        self.versions = MenuButton("", "Versions", flat=True)
        self.versions.menu().aboutToShow.connect(self._list_versions)

        fitting = (
            self.elsewhere,
            self.import_backup,
            self.repair,
            self.restore,
            self.rescue,
            self.keep,
        )
        first = widgets.row(self.title, self.carry_on, *fitting, more, gap=8, grow=self.title)
        second = widgets.row(self.line, 8, self.versions, toolbar, gap=0, grow=self.line)
        self.setLayout(layout := widgets.column(first, second, self.caution, gap=4))
        layout.setContentsMargins(16, 12, 12, 4)
        self.caution.setContentsMargins(0, 0, 0, 8)

    def show_selection(self) -> None:
        """Describe the sessions that the commands have been given."""
        commands = self._commands
        sessions, available = commands.sessions, commands.available
        self.carry_on.setVisible(available.can_continue)
        self.carry_on.set_primary(not available.needs_repair)
        self.elsewhere.setVisible(available.can_carry and not available.can_continue)
        self.restore.setVisible(bool(commands.version) or available.needs_restore)
        self.repair.setVisible(available.needs_repair)
        self.rescue.setVisible(available.needs_rescue and not commands.version)
        self.keep.setVisible(available.suits_keep and not commands.version)
        self.import_backup.setVisible(available.needs_import)
        self._toolbar.setVisible(len(sessions) == 1)
        self.versions.setVisible(len(sessions) == 1 and len(sessions[0].transcripts) > 1)
        if len(sessions) == 1:
            self._describe(sessions[0])
        else:
            self._count(sessions)

    def _describe(self, session: Session) -> None:
        heading, version = self._commands.heading(), self._commands.version
        self.title.say(words.one_line(session.title), words.one_line(session.title))
        self.line.say(heading.line, heading.details)
        self.caution.say(heading.caution)
        versions = len(session.transcripts)
        self.versions.setText(f"Version {version}" if version else f"{versions} versions")

    def _count(self, sessions: Sequence[Session]) -> None:
        self.title.say(f"{words.count(len(sessions), 'session')} selected", "")
        self.line.say(f"{words.size(sum(session.size for session in sessions))} in all", "")
        self.caution.say("")

    def _list_versions(self) -> None:
        """A menu is as wide as its longest line, however narrow the window."""
        menu, (session,) = self.versions.menu(), self._commands.sessions
        texts: dict[int | None, str] = {
            None: "Current version" if api.shows_live(session) else "Fullest version"
        }
        texts |= {t.number: describe.version(t, time.time()) for t in session.transcripts[::-1]}
        menu.clear()
        group = menu.findChild(QActionGroup) or QActionGroup(menu)
        for number, text in texts.items():
            action = menu.addAction(text, partial(self._choose_version, number))
            action.setCheckable(True)
            action.setChecked(number == self._commands.version)
            group.addAction(action)

    def _choose_version(self, number: int | None) -> None:
        self.version_chosen.emit(number)


class _ElidedLabel(QLabel):
    """One line, cut short where the room ends."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)

    def say(self, text: str, in_full: str) -> None:
        self.setText(text)
        self.setToolTip(in_full and escaping.tip(in_full))
        self.setAccessibleDescription(in_full)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)
