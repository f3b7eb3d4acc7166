"""What can be done with the selected sessions, for the menus and the buttons alike."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu, QWidget

from reprieve import api
from reprieve.api import Entry, Session
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.checkpoints import CheckpointDialog
from reprieve.ui.dialogs.export import ExportDialog
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.importing import choose_backup
from reprieve.ui.dialogs.lean import LeanDialog
from reprieve.ui.dialogs.titles_and_labels import LabelsDialog, TitleDialog


class Commands(QObject):
    read_wanted = Signal(object)
    memory_wanted = Signal(object)

    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__(window)
        self._controller, self._window = controller, window
        self.sessions: Sequence[Session] = ()
        self.version: int | None = None
        """The version that is being read, if the user picked one."""
        self.read = self._add("Open in its own window", "Ctrl+Return", self._read)
        self.restore = self._add("Restore", "Ctrl+Shift+R", self._restore)
        self.restore_elsewhere = self._add("Restore to another folder…", "", self._choose_folder)
        self.rescue = self._add("Rescue", "Ctrl+R", lambda: controller.rescue(self._live()))
        self.keep = self._add("Keep", "Ctrl+K", self._keep)
        self.keep.setCheckable(True)
        self.archive_only = self._add(
            "Keep in archive only", "", lambda: controller.leave_to_archive(self._live())
        )
        self.rename = self._add("Rename…", "F2", self._rename)
        self.label = self._add("Labels…", "Ctrl+L", self._label)
        self.export = self._add("Export…", "Ctrl+E", self._export)
        self.lean = self._add("Lean copy…", "Ctrl+D", self._lean)
        self.repair = self._add("Repair", "", lambda: controller.repair(self.sessions))
        self.original = self._add("Show the original", "", self._show_original)
        self.checkpoint = self._add("Make a checkpoint…", "", self._checkpoint)
        self.memory = self._add(
            "Memory as it was then", "", lambda: self.memory_wanted.emit(self.sessions[0])
        )
        self.import_backup = self._add(
            "Import an old backup…", "Ctrl+I", lambda: choose_backup(controller, window)
        )
        self.lean.setToolTip("A small copy that resumes the same conversation")
        self.repair.setToolTip("Make a copy that its client resumes whole")
        self.restore.setToolTip("Put it back into its client, ready to resume")
        self.rescue.setToolTip("Check that it is archived, and restart its countdown")
        self.keep.setToolTip("Renew it for ever, and restore it if it vanishes")
        self.choose([])

    def fill(self, menu: QMenu) -> QMenu:
        for group in (
            [self.read],
            [self.restore, self.restore_elsewhere],
            [self.rescue, self.keep, self.archive_only],
            [self.lean, self.repair, self.original],
            [self.checkpoint, self.memory],
            [self.rename, self.label, self.export],
        ):
            menu.addSeparator()
            menu.addActions(group)
        return menu

    def fill_for_message(self, menu: QMenu, entry: Entry) -> None:
        if not self.lean.isEnabled() or not entry.origins or not entry.origins[0].message:
            return
        session, message = self.sessions[0], entry.origins[0].message
        menu.addSeparator()
        menu.addAction("Continue from here…", lambda: self._lean(message))
        if starred := [each for each in api.starrable(entry) if each in session.stars]:
            menu.addAction("Remove the star", partial(self._star, session, starred, False))
        elif api.starrable(entry):
            star = partial(self._star, session, [message], True)
            menu.addAction("Star, to keep in lean copies", star)

    def _star(self, session: Session, messages: list[str], starred: bool) -> None:
        for message in messages:
            self._controller.run_on_one(
                session, partial(api.star, message=message, starred=starred)
            )

    def choose(self, sessions: Sequence[Session], version: int | None = None) -> None:
        self.sessions, self.version = sessions, version
        self.available = can = api.available(sessions)
        for action in (self.read, self.rename, self.memory):
            action.setEnabled(len(sessions) == 1)
        for action in (self.lean, self.repair, self.checkpoint):
            action.setEnabled(can.can_copy)
        for action in (self.label, self.export):
            action.setEnabled(bool(sessions))
        for action in (self.restore, self.restore_elsewhere):
            action.setEnabled(can.can_restore)
        self.original.setEnabled(len(sessions) == 1 and bool(sessions[0].copy_of))
        self.restore.setText(f"Restore version {version}" if version else "Restore")
        self.rescue.setEnabled(can.can_rescue)
        self.archive_only.setEnabled(can.can_leave_to_archive)
        self.keep.setEnabled(can.can_keep)
        self.keep.setChecked(bool(sessions) and all(session.kept for session in sessions))

    def open(self, session: Session) -> None:
        """What a double-click does."""
        if session.needs_restore:
            self._controller.restore(session)
        else:
            self.read_wanted.emit(session)

    def _add(self, text: str, keys: str, act: Callable[[], object]) -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(keys))
        action.triggered.connect(lambda: act())
        self._window.addAction(action)
        return action

    def _live(self) -> list[Session]:
        return [session for session in self.sessions if session.live]

    def _read(self) -> None:
        self.read_wanted.emit(self.sessions[0])

    def _restore(self, project: str = "") -> None:
        if len(self.sessions) == 1:
            self._controller.restore(self.sessions[0], project=project, version=self.version)
        else:
            wanted = [s for s in self.sessions if s.needs_restore or project]
            self._controller.restore_all(wanted, project=project)

    def _choose_folder(self) -> QFileDialog:
        return choose_folder(self._window, "Restore to this project folder", self._restore)

    def _lean(self, until: str = "") -> None:
        session, version = self.sessions[0], self.version
        LeanDialog(self._controller, session, self._window, until=until, version=version).present()

    def _show_original(self) -> None:
        survey, original = self._controller.survey, self.sessions[0].copy_of
        self._controller.window_wanted.emit(survey.by_id.get(original, ()) if survey else ())

    def _checkpoint(self) -> None:
        CheckpointDialog(self._controller, self.sessions[0], self._window).present()

    def _keep(self) -> None:
        self._controller.keep(self.sessions, self.keep.isChecked())

    def _export(self) -> None:
        ExportDialog(self._controller, self.sessions, self.version, self._window).present()

    def _rename(self) -> None:
        TitleDialog(self._controller, self.sessions[0], self._window).present()

    def _label(self) -> None:
        survey = self._controller.survey
        known = api.known_labels(survey.sessions if survey else ())
        LabelsDialog(self._controller, self.sessions, known, self._window).present()
