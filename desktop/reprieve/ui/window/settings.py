"""The Settings page. Each change is written at once, and the file's own changes show here."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from reprieve import api
from reprieve.api import Report, Workspace, shown
from reprieve.ui import look
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import Dialog
from reprieve.ui.dialogs.files import choose_folder

_NOTIFICATIONS = ("All", "Only danger", "None")
_EXCLUDING = (
    "Nothing more of these is archived. What is archived stays, and the client's shared prompt "
    "history, which is still archived, holds what you type there."
)

_MOVING = (
    "It is copied into {} and read back, and used only then. "
    "Archiving goes on meanwhile, and the old copy is left for you to delete."
)
_REPLACING = (
    "The archive is out of reach, so nothing can be copied. Reprieve will use the archive in {}, "
    "or begin a new one there. If its drive is only unplugged, connect that instead."
)

_Line = tuple[str, str, Callable[[Workspace], object] | None]
"""A place, a word about it, and what removes it."""


class SettingsPage(QScrollArea):
    def __init__(self, controller: Controller, show_safety: Callable[[], object]) -> None:
        super().__init__()
        self._controller = controller
        self._sources, self._excluded = _Places(controller), _Places(controller)
        self._archive, self.mistakes = look.label(wrap=False), look.label()
        self.mistakes.setProperty("warning", True)
        self.warning_days, self.quiet_days = self._days("warning_days"), self._days("quiet_days")
        self.notifications = QComboBox()
        self.notifications.addItems(_NOTIFICATIONS)
        self.notifications.activated.connect(
            lambda line: self._set("notifications", api.NOTIFICATIONS[line])
        )
        self.ask = QCheckBox("Tell me when archived sessions near the cutoff")
        self.ask.clicked.connect(controller.ask_about_archived)
        self.snooze = QCheckBox()
        self.snooze.clicked.connect(lambda on: controller.run(partial(api.snooze, wanted=on)))
        self.terminal = QLineEdit(placeholderText="The desktop's own")
        self.terminal.setAccessibleName("Terminal")
        self.terminal.editingFinished.connect(self._set_terminal)
        self._lay_out(show_safety)
        controller.reported.connect(self._refresh)
        if controller.report:
            self._refresh(controller.report)

    def _lay_out(self, show_safety: Callable[[], object]) -> None:
        column = look.column_in(self)
        column.addWidget(self.mistakes)
        look.section(column, "Sources", "The folders in which clients keep their sessions.")
        column.addWidget(self._sources)
        self._add = add = QPushButton("Add a folder…")
        add.setMenu(menu := QMenu(add))
        for key, client in api.CLIENTS.items():
            menu.addAction(f"Of {client.title}…", partial(self._add_source, key))
        column.addLayout(look.row(add))
        look.section(column, "Excluded projects", _EXCLUDING)
        column.addWidget(self._excluded)
        self._excluding = look.button("Exclude a project…", self._exclude)
        column.addLayout(look.row(self._excluding))
        look.section(column, "Archive")
        column.addLayout(look.row(self._archive, ("Move…", self._choose_place)))
        look.section(column, "Warnings")
        column.addLayout(form := QFormLayout())
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.FieldsStayAtSizeHint)
        for text, field in (
            ("Warn before the cutoff", self.warning_days),
            ("Stay quiet after a notice", self.quiet_days),
            ("Notifications", self.notifications),
        ):
            field.setAccessibleName(text)
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.installEventFilter(self)
            form.addRow(look.label(text, wrap=False), field)
        column.addWidget(self.ask)
        column.addWidget(self.snooze)
        look.section(column, "Terminal", "The program for “Open in terminal”.")
        column.addLayout(look.row(self.terminal))
        column.addSpacing(20)
        safety = "Mirrors and start at login…", show_safety
        column.addLayout(look.row(safety, ("Open settings.toml", self._controller.open_settings)))
        column.addStretch()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Wheel and isinstance(watched, QSpinBox | QComboBox):
            event.ignore()  # Scrolling the page must not change what passes under the pointer.
            return True
        return super().eventFilter(watched, event)

    def _refresh(self, report: Report) -> None:
        added, there = report.settings.sources, report.survey.retention if report.survey else {}
        sources: list[_Line] = []
        for source in report.sources:
            key, about = source.client.key, source.client.title
            remove = partial(api.set_source, client=key, given=str(source.root), wanted=False)
            about += "" if source in there else ", not there"
            sources.append(
                (shown(source.root), about, remove if source.root in added.get(key, ()) else None)
            )
        self._sources.fill(sources, self._add)
        include = partial(api.set_excluded, wanted=False)
        excluded = report.settings.exclude
        self._excluded.fill(
            [(shown(p), "", partial(include, given=str(p))) for p in excluded], self._excluding
        )
        self.mistakes.setText("\n".join(report.settings.problems))
        self.mistakes.setVisible(bool(report.settings.problems))
        self._archive.setText(shown(report.archive))
        if self._controller.is_idle():  # Or a change on its way would seem undone.
            self._show_values(report)

    def _show_values(self, report: Report) -> None:
        chosen, until = report.settings, report.snoozed_until
        for box in (self.warning_days, self.quiet_days):
            if not box.hasFocus():
                box.blockSignals(True)
                box.setValue(getattr(chosen, box.objectName()))
                box.blockSignals(False)
        self.notifications.setCurrentIndex(api.NOTIFICATIONS.index(chosen.notifications))
        self.ask.setChecked(chosen.ask_about_archived)
        self.snooze.setChecked(bool(until))
        span = f"until {api.date_and_time(until)}" if until else "for a week"
        self.snooze.setText(f"Snooze all but danger {span}")
        if not self.terminal.isModified():
            self.terminal.setText(chosen.terminal)

    def _days(self, name: str) -> QSpinBox:
        box = QSpinBox(minimum=1, maximum=3650, suffix=" days")
        box.setKeyboardTracking(False)
        box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        box.setObjectName(name)
        box.valueChanged.connect(partial(self._set, name))
        return box

    def _set(self, name: str, value: object) -> None:
        self._controller.run(partial(api.set_value, name=name, value=value))

    def _set_terminal(self) -> None:
        if self.terminal.isModified():
            self.terminal.setModified(False)
            self._set("terminal", self.terminal.text().strip() or None)

    def _add_source(self, client: str) -> None:
        def add(given: str) -> None:
            self._controller.run(lambda w: api.set_source(w, client, given, True))

        choose_folder(self.window(), f"A folder of {api.CLIENTS[client].title}", add, hidden=True)

    def _exclude(self) -> None:
        def exclude(given: str) -> None:
            self._controller.run(lambda w: api.set_excluded(w, given, True))

        choose_folder(self.window(), "Exclude this project", exclude)

    def _choose_place(self) -> None:
        choose_folder(self.window(), "Move the archive to", self.offer_move)

    def offer_move(self, place: str) -> None:
        controller, dialog = self._controller, Dialog("Move the archive?", self.window())
        is_missing = controller.survey and controller.survey.archive_is_missing
        dialog.say((_REPLACING if is_missing else _MOVING).format(shown(place)))
        move = partial(api.move_archive, given=place)
        dialog.add_choice("Move", lambda: controller.run(move, controller.told.emit, long=True))
        dialog.add_way_out()
        dialog.present()


class _Places(QWidget):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._shown: list[tuple[str, str]] = []
        self._rows: list[QWidget] = []
        self._list = QVBoxLayout(self)
        self._list.setContentsMargins(0, 0, 0, 0)
        self.hide()

    def fill(self, lines: list[_Line], below: QWidget) -> None:
        if self._shown == [line[:2] for line in lines]:
            return
        self._shown = [line[:2] for line in lines]
        while self._rows:
            self._rows.pop().deleteLater()
        for place, about, remove in lines:
            removing = [("Remove", partial(self._controller.run, remove))] if remove else []
            row = look.row(
                look.label(place, wrap=False), look.quiet_label(about, wrap=False), *removing
            )
            row.setContentsMargins(0, 0, 0, 0)
            self._rows.append(holder := QWidget())
            holder.setLayout(row)
            self._list.addWidget(holder)
            for button in holder.findChildren(QPushButton):
                self.setTabOrder(below, button)
                self.setTabOrder(button, below)
        self.setVisible(bool(lines))
