"""The switches for recall: which assistants may look things up, and in which projects."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QPushButton, QWidget

from reprieve import api
from reprieve.api import shown
from reprieve.ui import escaping, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.jobs import Jobs
from reprieve.ui.window.settings_parts import ListedPath, PathList, group


class RecallSettings(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller, self._jobs = controller, Jobs(self)
        self._jobs.failed.connect(controller.failed)
        self._switches = {key: QCheckBox() for key, client in api.CLIENTS.items() if client.servers}
        for key, switch in self._switches.items():
            switch.setText(f"Let {api.CLIENTS[key].title} look things up")
            switch.clicked.connect(partial(self._switch, key))
        self._reminder = QCheckBox("After a compaction, tell Claude Code what it can look up")
        self._reminder.setToolTip("It is also given the messages that you starred in the session.")
        self._reminder.clicked.connect(self._remind)
        self._everywhere = QCheckBox("Open all projects, not only the one that it works in")
        self._everywhere.clicked.connect(self._open_all)
        self._closed = PathList(controller)
        self._close = QPushButton("Close a project…")
        self._close.setMenu(menu := QMenu(self._close))
        menu.aboutToShow.connect(self._offer_projects)
        self.setLayout(
            widgets.column(
                widgets.label(api.RECALL_DISCLOSURE),
                group(widgets.column(*self._switches.values()), self._reminder, self._everywhere),
                self._closed,
                widgets.row(self._close, widgets.STRETCH),
                gap=8,
            )
        )
        controller.reported.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self._jobs.run_instead(api.recall_choices, self._show)

    def _show(self, choices: "api.RecallChoices") -> None:
        if not self._controller.is_idle():  # A change on its way would seem undone.
            return
        for client, title, is_found, is_on in choices.switches:
            switch = self._switches[client]
            switch.setChecked(is_on)
            switch.setEnabled(is_found)
            switch.setText(
                f"Let {title} look things up" + ("" if is_found else " (not found here)")
            )
        self._reminder.setChecked(choices.has_reminder)
        self._reminder.setEnabled(choices.can_remind or choices.has_reminder)
        self._everywhere.setChecked(choices.all_projects)
        reopen = partial(api.set_closed, wanted=False)
        closed = [
            ListedPath(shown(path), "Closed", partial(reopen, given=str(path)), "Open")
            for path in choices.closed
        ]
        self._closed.fill(closed, self._close)

    def _switch(self, client: str) -> None:
        is_on = self._switches[client].isChecked()
        done = f"{api.CLIENTS[client].title} can look things up in its next session."
        tell = (lambda _: self._controller.told.emit(done)) if is_on else None
        self._controller.run(partial(api.set_up_recall, clients=[client], wanted=is_on), tell)

    def _remind(self, is_on: bool) -> None:
        self._controller.run(partial(api.set_up, job=api.Job.REMINDER, wanted=is_on))

    def _open_all(self, is_on: bool) -> None:
        self._controller.run(partial(api.set_value, name="recall_all_projects", value=is_on))

    def _offer_projects(self) -> None:
        menu, survey = self._close.menu(), self._controller.survey
        menu.clear()
        for project in api.projects(survey.with_lost if survey else ()):
            menu.addAction(escaping.caption(project.name), partial(self._shut, project.path))
        menu.addSeparator()
        choose = partial(choose_folder, self.window(), "Close this folder's projects", self._shut)
        menu.addAction("Another folder…", choose)

    def _shut(self, given: str) -> None:
        self._controller.run(partial(api.set_closed, given=given, wanted=True))
