"""The Settings page. Each change is written at once, and the file's own changes show here."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QWidget,
)

from reprieve import api
from reprieve.api import Report, shown
from reprieve.ui import appearance, widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.base import confirm
from reprieve.ui.dialogs.file_pickers import choose_folder
from reprieve.ui.window import computers
from reprieve.ui.window.recall import RecallSettings
from reprieve.ui.window.settings_parts import ListedPath, PathList, group

_NOTIFICATIONS = ("All", "Only danger", "None")
_SOURCES = "The folders in which clients keep their sessions."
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


class SettingsPage(QScrollArea):
    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self._controller = controller
        self._sources, self._excluded = PathList(controller), PathList(controller)
        self._in_wsl: set[api.ClientFolder] = set()
        self._computers = computers.ComputerNames(controller)
        self._archive, self.mistakes = widgets.label(), widgets.Note(is_warning=True)
        self.warning_days, self.quiet_days = self._days("warning_days"), self._days("quiet_days")
        self.notifications = QComboBox()
        self.notifications.addItems(_NOTIFICATIONS)
        self.notifications.activated.connect(
            lambda line: self._set("notifications", api.NOTIFICATIONS[line])
        )
        self.ask = QCheckBox("Warn when archived sessions expire soon")
        self.ask.clicked.connect(controller.ask_about_archived)
        self.snooze = QCheckBox()
        self.snooze.clicked.connect(lambda on: controller.run(partial(api.snooze, wanted=on)))
        self.terminal = QLineEdit(placeholderText="The desktop's own")
        self.terminal.editingFinished.connect(self._set_terminal)
        self.theme, self.text_size, looks = QComboBox(), QComboBox(), appearance.current()
        self.theme.addItems(list(appearance.THEMES.values()))
        self.theme.activated.connect(lambda line: looks.choose_theme(list(appearance.THEMES)[line]))
        self.text_size.addItems([f"{percent}%" for percent in api.TEXT_SIZES])
        self.text_size.activated.connect(lambda line: looks.choose_size(api.TEXT_SIZES[line]))
        looks.changed.connect(self._show_appearance)
        self._show_appearance()
        self._lay_out()
        controller.reported.connect(self._refresh)
        if controller.report:
            self._refresh(controller.report)

    def _lay_out(self) -> None:
        def left(*parts: QWidget) -> QLayout:
            return widgets.row(*parts, widgets.STRETCH)

        self._add = add = QPushButton("Add a folder…")
        add.setMenu(menu := QMenu(add))
        for key, client in api.CLIENTS.items():
            if not client.export:
                menu.addAction(f"Of {client.title}…", partial(self._add_source, key))
        self._excluding = widgets.button("Exclude a project…", self._exclude)
        move = widgets.button("Move…", self._choose_place)
        safety = partial(self._controller.page_wanted.emit, "Safety")
        looks = group(self._line("Theme", self.theme), self._line("Text size", self.text_size))
        warnings = group(
            self._line("Notifications", self.notifications),
            self._line("Warn before a client deletes a session", self.warning_days),
            self._line("Stay quiet after a notice", self.quiet_days),
            self.ask,
            self.snooze,
        )
        elsewhere = group(
            widgets.row(self._archive, move, gap=12, grow=self._archive),
            self._line("Mirrors, and starting at login", widgets.button("Open Safety", safety)),
        )
        advanced = group(
            self._line("The terminal in which sessions continue", self.terminal),
            self._line(
                "Every setting, as a file",
                widgets.button("Open settings.toml", self._controller.open_settings),
            ),
        )
        widgets.fill_page(
            self,
            widgets.label("Settings", scale=1.5, bold=True),
            self.mistakes,
            widgets.section("Appearance", "", looks),
            widgets.section("Warnings", "", warnings),
            widgets.section("Recall", api.RECALL_PURPOSE, RecallSettings(self._controller)),
            widgets.section("Sources", _SOURCES, self._sources, left(add)),
            widgets.section("Excluded projects", _EXCLUDING, self._excluded, left(self._excluding)),
            widgets.section("Archive", "", elsewhere),
            widgets.section("Computers", computers.ABOUT, self._computers),
            widgets.section("Advanced", "", advanced),
        )

    def _line(self, text: str, control: QWidget) -> QLayout:
        caption = widgets.label(text)
        if not isinstance(control, QPushButton):
            widgets.named(text, control).setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            control.setMinimumWidth(160)
            control.installEventFilter(self)
        return widgets.row(caption, control, gap=12, grow=caption)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._controller.run(api.sources_in_wsl, self._in_wsl.update)  # A report follows.

    def _show_appearance(self) -> None:
        self.theme.setCurrentIndex(list(appearance.THEMES).index(appearance.current().theme))
        self.text_size.setCurrentIndex(api.TEXT_SIZES.index(appearance.current().text_size))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Wheel and isinstance(watched, QSpinBox | QComboBox):
            event.ignore()  # Scrolling the page must not change what passes under the pointer.
            return True
        return super().eventFilter(watched, event)

    def _refresh(self, report: Report) -> None:
        added, there = report.settings.sources, report.survey.retention if report.survey else {}
        sources: list[ListedPath] = []
        for source in report.sources:
            key, about = source.client.key, source.client.title
            remove = partial(api.set_source, client=key, given=str(source.root), wanted=False)
            about += "" if source in there else ", not there"
            sources.append(
                ListedPath(
                    shown(source.root), about, remove if source.root in added.get(key, ()) else None
                )
            )
        for source in sorted(self._in_wsl.difference(report.sources), key=lambda s: s.root):
            key, about = source.client.key, f"{source.client.title} in WSL, not archived"
            add = partial(api.set_source, client=key, given=str(source.root), wanted=True)
            sources.append(ListedPath(shown(source.root), about, add, "Archive"))
        self._sources.fill(sources, self._add)
        include = partial(api.set_excluded, wanted=False)
        excluded = report.settings.exclude
        self._excluded.fill(
            [ListedPath(shown(p), "", partial(include, given=str(p))) for p in excluded],
            self._excluding,
        )
        self.mistakes.say("\n".join(report.settings.problems))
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
        self.snooze.setText(f"Only notify me of danger {span}")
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
        controller, move = self._controller, partial(api.move_archive, given=place)
        is_missing = controller.survey and controller.survey.archive_is_missing
        text = (_REPLACING if is_missing else _MOVING).format(shown(place))
        act = partial(controller.run, move, controller.told.emit, long=True)
        confirm(self.window(), "Move the archive?", text, "Move", act)
