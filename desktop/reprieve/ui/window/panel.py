"""One session: where it stands, what can be done with it, and its transcript."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from reprieve import api, words
from reprieve.api import Session, Source, Workspace, describe
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.jobs import Jobs
from reprieve.ui.resume_bar import ResumeBar
from reprieve.ui.viewer import Viewer
from reprieve.ui.window.commands import Commands

# Holding an arrow key in the list must not read every session on the way.
_SETTLE_MS = 40


class StartingPoint(NamedTuple):
    """Where in a session to open."""

    version: int | None = None
    message: str | None = None
    subagent: str = ""
    highlight: Sequence[str] = ()


class Panel(QWidget):
    def __init__(self, controller: Controller, commands: Commands) -> None:
        super().__init__()
        self._controller, self._commands = controller, commands
        self._sessions: Sequence[Session] = ()
        self.start = StartingPoint()
        self._asked: StartingPoint | None = None
        self._showing: object = None
        self._jobs = Jobs(self)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._load)
        self.title = widgets.label(scale=1.15, bold=True)
        self.outlook = widgets.quiet_label()
        self.resume = ResumeBar(controller.open_in_terminal)
        self.viewer = Viewer()
        self.versions = QComboBox()
        self.versions.setProperty("quiet", True)
        self.versions.setAccessibleName("Version")
        self.versions.setFixedWidth(self.fontMetrics().horizontalAdvance("Current version") + 48)
        self.versions.activated.connect(self._pick_version)
        self._jobs.failed.connect(self.viewer.clear)
        self.restore = _button(commands.restore, primary=True)
        self.rescue, self.keep = _button(commands.rescue), _button(commands.keep)
        self.repair, self.lean = _button(commands.repair, primary=True), _button(commands.lean)
        self.import_backup = _button(commands.import_backup, primary=True)
        self.viewer.menu_opening.connect(commands.fill_for_message)
        self._lay_out()
        self.show_sessions([])

    def _lay_out(self) -> None:
        more = QPushButton("More…")
        more.setMenu(self._commands.fill(QMenu(more)))
        first = self.import_backup, self.restore, self.repair
        buttons = widgets.row(*first, self.rescue, self.keep, self.lean, more, widgets.STRETCH)
        self._versions = self.viewer.toolbar.addWidget(self.versions)
        header = widgets.column(self.title, self.outlook, 4, buttons, 2, self.resume, gap=4)
        self._header, self._rule = widgets.padded(header, 16, 12, 16, 12), widgets.rule()
        widgets.stack(self, self._header, self._rule, self.viewer)

    def is_idle(self) -> bool:
        return not self._settle.isActive() and self._jobs.is_idle() and self.viewer.is_idle()

    def show_sessions(
        self, sessions: Sequence[Session], start: StartingPoint | None = None
    ) -> None:
        """Showing the same session again, with news about it, leaves the reader's place alone."""
        if [s.key for s in sessions] != [s.key for s in self._sessions]:
            self.start, self._asked = StartingPoint(), None
        if start and start != self._asked:
            self.start = self._asked = start
        self._sessions = sessions
        self._commands.choose(sessions, self.start.version)
        for part in (self._header, self._rule):
            part.setVisible(bool(sessions))
        self.viewer.toolbar.setVisible(len(sessions) == 1)
        available = self._commands.available
        self.restore.setVisible(bool(self.start.version) or available.needs_restore)
        self.rescue.setVisible(available.needs_rescue)
        self.import_backup.setVisible(available.needs_import)
        self.keep.setVisible(available.can_keep)
        self.lean.setVisible(available.can_copy)
        self.repair.setVisible(available.needs_repair)
        if len(sessions) == 1:
            self._describe(sessions[0])
            return
        self.title.setText(f"{words.count(len(sessions), 'session')} selected")
        self.outlook.setText(f"{words.size(sum(s.size for s in sessions))} in all.")
        self._versions.setVisible(False)
        self.resume.offer(None)
        self._showing = None
        self._jobs.cancel()
        self.viewer.clear("" if sessions else "Select a session to read it")

    def _describe(self, session: Session) -> None:
        self.title.setText(words.one_line(session.title, 110))
        self.outlook.setText(
            f"{describe.outlook(session, time.time())}\n{self._origin(session)}".strip()
        )
        self.viewer.page.show_stars(session.stars)
        self._offer_versions(session)
        is_live = api.shows_live(session) and not self.start.version
        stored = [] if is_live else [transcript.version for transcript in session.transcripts]
        places = [copy.transcript.location for copy in session.copies]
        showing = session.key, self.start, stored, places, session.project, session.prompts
        if showing != self._showing:
            self._showing = showing
            self._settle.start()

    def _origin(self, session: Session) -> str:
        if not (report := self._controller.report):
            return ""
        originals = report.survey.by_id.get(session.copy_of, ()) if report.survey else ()
        made_from = [f"A copy of {original.quoted_title}." for original in originals]
        return " ".join([*made_from, api.authorship(session, report.settings, time.time())])

    def _offer_versions(self, session: Session) -> None:
        texts = [describe.version(t, time.time()) for t in reversed(session.transcripts)]
        texts.insert(0, "Current version" if api.shows_live(session) else "Fullest version")
        if texts != [self.versions.itemText(line) for line in range(self.versions.count())]:
            self.versions.clear()
            self.versions.addItems(texts)
            self.versions.view().setMinimumWidth(self.versions.view().sizeHintForColumn(0) + 24)
        self.versions.setCurrentIndex(len(texts) - (self.start.version or len(texts)))
        self._versions.setVisible(len(session.transcripts) > 1)

    def _pick_version(self, line: int) -> None:
        self.start = StartingPoint(self.versions.count() - line if line else None)
        self.show_sessions(self._sessions)

    def _load(self) -> None:
        if len(self._sessions) != 1:
            return
        session, start = self._sessions[0], self.start

        def prepare(workspace: Workspace) -> tuple[Source, api.Resume | None]:
            resume = api.resume_live(workspace, session) if session.live else None
            return api.source_of(workspace, session, start.version), resume

        def show(prepared: tuple[Source, api.Resume | None]) -> None:
            source, resume = prepared
            self.resume.offer(resume)
            self.viewer.show_transcript(
                source,
                api.reader_of(session),
                message=start.message,
                highlight=start.highlight,
                subagent=start.subagent,
            )

        self._jobs.run_instead(prepare, show)


def _button(action: QAction, *, primary: bool = False) -> QPushButton:
    button = QPushButton()
    button.setCheckable(action.isCheckable())
    button.setToolTip(action.toolTip())
    button.setProperty("primary", primary)
    button.clicked.connect(action.trigger)
    action.changed.connect(lambda: _mirror(action, button))
    _mirror(action, button)
    return button


def _mirror(action: QAction, button: QPushButton) -> None:
    button.setText(action.text())
    button.setEnabled(action.isEnabled())
    button.setChecked(action.isChecked())
