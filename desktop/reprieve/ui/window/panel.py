"""The selected session: its header and its transcript, open where the reader left it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from reprieve import api
from reprieve.api import ReadingPlace, Session, SessionKey, Source, Workspace
from reprieve.ui import widgets
from reprieve.ui.eraser import Eraser
from reprieve.ui.jobs import Jobs
from reprieve.ui.viewer import Viewer
from reprieve.ui.window.commands import Commands
from reprieve.ui.window.header import Header

# Holding an arrow key in the list must not read every session on the way.
_SETTLE_MS = 40
_RESTING_MS = 2000


class StartingPoint(NamedTuple):
    """Where in a session to open."""

    version: int | None = None
    message: str | None = None
    subagent: str = ""
    highlight: Sequence[str] = ()
    memory: tuple[str, str] | None = None
    """The key of a memory file to open instead. The `message` is then some of its words."""


class Panel(QWidget):
    def __init__(self, commands: Commands, eraser: Eraser) -> None:
        super().__init__()
        self._commands, self._eraser = commands, eraser
        self._sessions: Sequence[Session] = ()
        self.start = StartingPoint()
        self._asked: StartingPoint | None = None
        self._showing: object = None
        self._reading: SessionKey | None = None  # The session whose place is to be remembered.
        self._unsaved: tuple[SessionKey, ReadingPlace] | None = None
        # One queue that is never cancelled, so that a place is saved before it is asked for again.
        self._jobs = Jobs(self)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self._load)
        self._resting = QTimer(self, singleShot=True, interval=_RESTING_MS)
        self._resting.timeout.connect(self.save_place)
        self.viewer = Viewer(has_toolbar=False)
        self.header, self._rule = Header(commands, self.viewer.toolbar), widgets.rule()
        widgets.stack(self, self.header, self._rule, self.viewer)
        self.addActions(self.viewer.actions())

        self.header.version_chosen.connect(self._pick_version)
        self._jobs.failed.connect(self.viewer.clear)
        self.viewer.menu_opening.connect(commands.fill_for_message)
        self.viewer.selection_menu_opening.connect(self._offer_erasing)
        self.viewer.moved.connect(self._note_place)
        eraser.began.connect(self._make_way)
        eraser.erased.connect(self._forget)
        self.viewer.toolbar.conversation_only.toggled.connect(commands.note_conversation_only)
        if application := QCoreApplication.instance():
            application.aboutToQuit.connect(self.save_place)
        self.show_sessions([])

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
        for part in (self.header, self._rule):
            part.setVisible(bool(sessions))
        self.header.show_selection()
        if len(sessions) == 1:
            self._show(sessions[0])
            return
        self.save_place()
        self._showing = None
        self.viewer.clear(f"Select {'one' if sessions else 'a'} session to read it")

    def save_place(self) -> None:
        if self._unsaved:
            (session, place), self._unsaved = self._unsaved, None
            self._jobs.run(partial(api.note_reading_place, session=session, place=place))

    def _offer_erasing(self, menu: QMenu) -> None:
        self._commands.fill_for_selection(menu, self.viewer.page.selected_text)

    def _make_way(self, preview: "api.ErasePreview") -> None:
        if all(session.key != self._reading for session in preview.sessions):
            self.save_place()
        self._forget()

    def _forget(self) -> None:
        """The next report brings back the session, if it is still there."""
        self._showing = self._reading = self._unsaved = None
        self.start = self.start._replace(highlight=())
        self._settle.stop()
        self.viewer.forget()

    def _note_place(self, place: ReadingPlace) -> None:
        if self._reading:
            self._unsaved = self._reading, place
            self._resting.start()

    def _show(self, session: Session) -> None:
        self.viewer.page.show_stars(session.stars)
        is_live = api.shows_live(session) and not self.start.version
        stored = [] if is_live else [transcript.version for transcript in session.transcripts]
        places = [copy.transcript.location for copy in session.copies]
        showing = session.key, self.start, stored, places, session.project, session.prompts
        if showing != self._showing and not self._eraser.is_outdated:
            self._showing = showing
            self._settle.start()

    def _pick_version(self, version: int | None) -> None:
        self.start = StartingPoint(version)
        self.show_sessions(self._sessions)

    def _load(self) -> None:
        if len(self._sessions) != 1:
            return
        session, start, showing = self._sessions[0], self.start, self._showing
        self.save_place()

        def prepare(workspace: Workspace) -> tuple[Source, ReadingPlace | None]:
            is_usual = not (start.version or start.message or start.subagent)
            place = api.reading_place(workspace, session.key) if is_usual else None
            return api.source_of(workspace, session, start.version), place

        def show(prepared: tuple[Source, ReadingPlace | None]) -> None:
            if showing is not self._showing:
                return
            source, place = prepared
            self.save_place()
            self._reading = None if start.version else session.key
            self.viewer.show_transcript(
                source,
                api.reader_of(session),
                message=start.message,
                highlight=start.highlight,
                subagent=start.subagent,
                place=place,
            )

        self._jobs.run(prepare, show)
