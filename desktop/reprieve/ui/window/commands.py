"""What can be done with the selected sessions, for the menus and the buttons alike."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from reprieve import api, words
from reprieve.api import Entry, Session, describe
from reprieve.ui import escaping, toast, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs import continuing
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.carrying import CarryDialog
from reprieve.ui.dialogs.checkpoints import CheckpointDialog
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.dialogs.importing import choose_backup
from reprieve.ui.dialogs.lean import LeanDialog
from reprieve.ui.dialogs.restored import RestoredDialog
from reprieve.ui.dialogs.titles_and_labels import LabelsDialog, TitleDialog
from reprieve.ui.erase import asking

_MOST_KEYS = 5
_KEEP = "Have Reprieve renew it for good, and put it back if it vanishes"
_KEPT = "Reprieve renews it for good, and puts it back if it vanishes. Press to stop"


class Commands(QObject):
    read_wanted = Signal(object)
    memory_wanted = Signal(object)

    def __init__(self, controller: Controller, window: QWidget) -> None:
        super().__init__(window)
        self._controller, self._window = controller, window
        self.sessions: Sequence[Session] = ()
        self.version: int | None = None
        """The version that is being read, if the user picked one."""
        self._conversation_only = False
        self.carry_on = self._add("Continue", "Ctrl+Shift+Return", self._continue)
        self.ways_to_continue = [
            self._add("", "", partial(self._continue, same_model=True)),
            self._add("", "", partial(self._continue, copies=True)),
            self._add("", "", partial(self._continue, copies=True, same_model=True)),
        ]
        self.elsewhere = self._add("Continue in…", "", self._carry)
        self.web_chat = self._add("Copy for a web chat…", "", partial(self._carry, api.WEB_CHAT))
        self.read = self._add("Open in its own window", "Ctrl+Return", self._read)
        self.restore = self._add("Restore", "Ctrl+Shift+R", self._restore)
        self.restore_elsewhere = self._add("Restore to another folder…", "", self._choose_folder)
        self.rescue = self._add(
            "Rescue (a fresh period, once)", "Ctrl+R", lambda: controller.rescue(self._live())
        )
        self.rescue.setIconText("Rescue")
        self.keep = self._add("Keep (renew it for good)", "Ctrl+K", self._keep)
        self.keep.setCheckable(True)
        self.let_go = self._add(
            "Let it go (it stays in the archive)",
            "",
            lambda: controller.leave_to_archive(self._live()),
        )
        self.details = self._add("Details…", "", self._show_details)
        self.rename = self._add("Rename…", "F2", self._rename)
        self.label = self._add("Labels…", "Ctrl+L", self._label)
        self.export = self._add("Export…", "Ctrl+E", self._export)
        self.print = self._add("Print…", "Ctrl+P", self._print)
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
        self.erase = self._add(
            "Erase…", "", lambda: asking.erase_sessions(controller, window, self.sessions)
        )
        self.erase_project = self._add(
            "Erase its whole project…",
            "",
            lambda: asking.erase_project(controller, window, self.sessions[0].project),
        )
        self.erase.setToolTip("Remove it for good, from the archive and from its client")
        self.lean.setToolTip("A small copy that resumes the same conversation")
        self.elsewhere.setIconText(self.elsewhere.text())
        self.elsewhere.setToolTip("Make a session in another client that carries this one on")
        self.web_chat.setToolTip("The conversation as one text, to paste into a new chat")
        self.repair.setToolTip("Make a copy that its client resumes whole")
        self.restore.setToolTip("Put it back into its client, ready to resume")
        self.rescue.setToolTip("Give it a fresh period in its client, once")
        self.let_go.setToolTip("Stop warning about it. Its client may then delete its own copy")
        self.import_backup.setIconText(self.import_backup.text())
        self.choose([])

    def fill(self, menu: QMenu) -> QMenu:
        for group in (
            [self.carry_on, self.elsewhere, self.web_chat, self.read],
            [self.restore, self.restore_elsewhere],
            [self.rescue, self.keep, self.let_go],
            [self.lean, self.repair, self.original],
            [self.checkpoint, self.memory],
            [self.rename, self.label, self.details],
            [self.export, self.print],
            [self.erase, self.erase_project],
        ):
            menu.addSeparator()
            menu.addActions(group)
        menu.setToolTipsVisible(True)
        return menu

    def fill_for_message(self, menu: QMenu, entry: Entry) -> None:
        if not self.elsewhere.isEnabled() or not entry.origins or not entry.origins[0].message:
            return
        session, message = self.sessions[0], entry.origins[0].message
        menu.addSeparator()
        if self.lean.isEnabled():
            menu.addAction("Continue from here…", lambda: self._lean(message))
        menu.addAction("Continue from here in…", lambda: self._carry(until=message))
        if starred := [each for each in api.starrable(entry) if each in session.stars]:
            menu.addAction("Remove the star", partial(self._star, session, starred, False))
        elif api.starrable(entry):
            star = partial(self._star, session, [message], True)
            menu.addAction("Star, to keep in lean copies", star)

    def fill_for_selection(self, menu: QMenu, selected: Callable[[], str]) -> None:
        menu.addSeparator()
        menu.addAction("Erase the selected text…", lambda: self._erase_text(selected()))

    def fill_for_match(self, menu: QMenu, hit: api.Hit) -> None:
        keys = {key.text: key for key in api.secrets_in(hit.text)}
        for key in list(keys.values())[:_MOST_KEYS]:
            text = escaping.caption(f"Erase the key {key.masked}…")
            menu.addAction(text, partial(self._erase_text, key.text))
        if (matched := hit.matched) and matched not in keys:
            menu.addAction("Erase the matched text…", partial(self._erase_text, matched))

    def _erase_text(self, text: str) -> None:
        asking.erase_shown_text(self._controller, self._window, text, self.sessions)

    def _star(self, session: Session, messages: list[str], starred: bool) -> None:
        for message in messages:
            self._controller.run_on_one(
                session, partial(api.star, message=message, starred=starred)
            )

    def choose(self, sessions: Sequence[Session], version: int | None = None) -> None:
        self.sessions, self.version = sessions, version
        self.available = can = api.available(sessions, self._controller.survey)
        for action in (self.read, self.rename, self.memory, self.details, self.print):
            action.setEnabled(len(sessions) == 1)
        for action in (self.lean, self.repair):
            action.setEnabled(can.can_copy)
        for action in (self.elsewhere, self.web_chat, self.checkpoint):
            action.setEnabled(can.can_carry)
        for action in (self.label, self.export, self.erase):
            action.setEnabled(bool(sessions))
        for action in (self.restore, self.restore_elsewhere):
            action.setEnabled(can.can_restore)
        projects = {session.project for session in sessions}
        self.erase_project.setEnabled(len(projects) == 1 and all(projects))
        self.original.setEnabled(len(sessions) == 1 and bool(sessions[0].original))
        self.restore.setText(f"Restore version {version}" if version else "Restore")
        self.rescue.setEnabled(can.can_rescue)
        self.let_go.setEnabled(can.can_leave_to_archive)
        self.keep.setEnabled(can.can_keep)
        self.keep.setChecked(can.is_kept)
        self.keep.setIconText("✓ Kept" if can.is_kept else "Keep")
        self.keep.setToolTip(_KEPT if can.is_kept else _KEEP)
        self._offer_continuing()

    def heading(self) -> api.Heading:
        report = self._controller.report
        settings = report.settings if report else api.Settings()
        return api.heading(self.sessions[0], self._controller.survey, settings, time.time())

    def note_conversation_only(self, is_on: bool) -> None:
        """An export starts from what the reader has chosen to see."""
        self._conversation_only = is_on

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

    def _offer_continuing(self) -> None:
        same_model, copy, copy_same_model = self.ways_to_continue
        for action in (self.carry_on, *self.ways_to_continue):
            action.setEnabled(self.available.can_continue)
        if not self.available.can_continue:
            return
        session, report = self.sessions[0], self._controller.report
        is_away = self.available.needs_restore or self.version
        program = session.client.require_restorer().program.title
        start = "Restore it, and open it" if is_away else "Open it"
        self.carry_on.setToolTip(f"{start} in {program} to carry on")
        copy.setText("Restore and copy the command" if is_away else "Copy the command")
        model = api.to_pin(session, report.settings, time.time()) if report else ""
        name = escaping.caption(describe.model_name(model))
        same_model.setText(f"Continue with the same model ({name})")
        copy_same_model.setText(f"{copy.text()} for {name}")
        for action in (same_model, copy_same_model):
            action.setVisible(bool(model))

    def _continue(self, *, copies: bool = False, same_model: bool = False) -> None:
        controller, window, session = self._controller, self._window, self.sessions[0]

        def conclude(ready: api.Ready) -> None:
            command = ready.resume.chosen(same_model=same_model)
            notes = ready.restored.notes if ready.restored else []
            if copies:
                continuing.copy_command(command)
            if ready.restored and ready.needs_a_look:
                dialog = RestoredDialog(
                    controller, session, ready.restored, "", widgets.alive(window)
                )
                dialog.same_model.setChecked(same_model)
                dialog.present()
            elif copies:
                toast.tell(window, " ".join([continuing.COPIED, *notes]))
            else:
                continuing.open_client(controller, window, ready.resume.program, command, notes)

        controller.run_on_one(session, partial(api.make_ready, version=self.version), conclude)

    def _show_details(self) -> None:
        dialog = Dialog(words.one_line(self.sessions[0].title), self._window)
        dialog.close_on_erase(self._controller.eraser)
        for line in self.heading().details.splitlines():
            dialog.say(line)
        dialog.add_way_out("Close")
        dialog.present()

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

    def _choose_folder(self) -> None:
        choose_folder(self._window, "Restore to this project folder", self._restore)

    def _lean(self, until: str = "") -> None:
        session, version = self.sessions[0], self.version
        LeanDialog(self._controller, session, self._window, until=until, version=version).present()

    def _carry(self, to: str = "", until: str = "") -> None:
        dialog = partial(CarryDialog, self._controller, self.sessions[0], self._window)
        dialog(to=to, until=until, version=self.version).present()

    def _show_original(self) -> None:
        survey = self._controller.survey
        self._controller.window_wanted.emit(survey.originals(self.sessions[0]) if survey else ())

    def _checkpoint(self) -> None:
        CheckpointDialog(self._controller, self.sessions[0], self._window).present()

    def _keep(self) -> None:
        self._controller.keep(self.sessions, self.keep.isChecked())

    def _export(self) -> None:
        from reprieve.ui.window import export  # It loads Qt's printing, which few windows need.

        output = export.Output(self._controller, self.sessions, self.version, self._window)
        export.ExportDialog(output, conversation_only=self._conversation_only).present()

    def _print(self) -> None:
        from reprieve.ui.window import export

        output = export.Output(self._controller, self.sessions, self.version, self._window)
        export.PrintDialog(output).present()

    def _rename(self) -> None:
        TitleDialog(self._controller, self.sessions[0], self._window).present()

    def _label(self) -> None:
        survey = self._controller.survey
        known = api.known_labels(survey.sessions if survey else ())
        LabelsDialog(self._controller, self.sessions, known, self._window).present()
