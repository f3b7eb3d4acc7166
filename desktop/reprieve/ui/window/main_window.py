"""The main window, which puts its parts together and connects them."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from reprieve import api
from reprieve.api import Category, Restored, Session
from reprieve.ui import widgets
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.file_pickers import choose_file
from reprieve.ui.dialogs.importing import begin_import
from reprieve.ui.erase import asking
from reprieve.ui.health_actions import offer_longer_period
from reprieve.ui.indexer import Indexer
from reprieve.ui.jobs import Jobs
from reprieve.ui.memory.found import MemoryMatch
from reprieve.ui.memory.page import MemoryPage
from reprieve.ui.theme import style
from reprieve.ui.toast import Toast
from reprieve.ui.window import menus
from reprieve.ui.window.activity import ActivityPage
from reprieve.ui.window.banner import Banner
from reprieve.ui.window.browser import Browser
from reprieve.ui.window.commands import Commands
from reprieve.ui.window.pages import Pages
from reprieve.ui.window.panel import Panel
from reprieve.ui.window.safety import SafetyPage
from reprieve.ui.window.settings import SettingsPage
from reprieve.ui.window.status import StatusLine
from reprieve.ui.window.transcript_windows import FileWindow, SessionWindow

_SIZE = QSize(1360, 840)
_MOST_DROPPED = 8


class Window(QMainWindow):
    closed = Signal()

    def __init__(self, controller: Controller, indexer: Indexer) -> None:
        super().__init__()
        self._controller = controller
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Reprieve")
        self.setAcceptDrops(True)
        self._drops = Jobs(self)
        self._drops.failed.connect(self.tell)
        style(self)
        self.commands = Commands(controller, self)
        self.banner, self.browser = Banner(controller), Browser(controller, indexer)
        self.panel = Panel(self.commands, controller.eraser)
        self._reading = QStackedWidget()
        self._reading.addWidget(self.panel)
        self.status = StatusLine(controller)
        others: dict[str, Callable[[], QWidget]] = {
            "Memory": lambda: self.memory,
            "Safety": lambda: self.safety,
            "Activity": lambda: self.activity,
            "Settings": lambda: self.settings,
        }
        self.pages = Pages(
            widgets.side_by_side(self.browser, self._reading, 41), others, self.status
        )
        self._lay_out()
        menus.fill(self.menuBar(), self, controller)

        # Not for the whole window, since in a transcript these keys open its find bar.
        for part in (self.pages.sidebar, self.browser):
            find = QShortcut(QKeySequence.StandardKey.Find, part, self.search)
            find.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self.browser.chosen.connect(self._show_selection)
        self.browser.table.opened.connect(self.commands.open)
        self.browser.results.opened.connect(self._read)
        for view in (self.browser.table, self.browser.results):
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            view.customContextMenuRequested.connect(self._show_menu)
        self.commands.read_wanted.connect(self._read)
        self.commands.memory_wanted.connect(self._show_memory)
        self.browser.period_wanted.connect(self.offer_longer_period)
        self.browser.filters.erase_wanted.connect(partial(asking.erase_project, controller, self))
        self.browser.counted.connect(self._show_counts)
        self.pages.category_chosen.connect(self.browser.filters.show_category)
        controller.changed.connect(self._show_health)
        self._awaited_copy = ""
        controller.restored.connect(self._await_copy)
        controller.reported.connect(self._select_copy)
        self.browser.take_survey()
        self._show_health()
        self.browser.table.setFocus()

    @cached_property
    def memory(self) -> MemoryPage:
        return MemoryPage(self._controller)

    @cached_property
    def found_memory(self) -> MemoryMatch:
        self._reading.addWidget(made := MemoryMatch(self._controller))
        return made

    @cached_property
    def safety(self) -> SafetyPage:
        return SafetyPage(self._controller)

    @cached_property
    def activity(self) -> ActivityPage:
        return ActivityPage(self._controller)

    @cached_property
    def settings(self) -> SettingsPage:
        return SettingsPage(self._controller)

    def _lay_out(self) -> None:
        self.setCentralWidget(widgets.stack(QWidget(), self.banner, widgets.rule(), self.pages))
        self.resize((self.screen().availableSize() - QSize(24, 48)).boundedTo(_SIZE))

    def present(self, sessions: Sequence[Session] = ()) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()
        if sessions:
            self._reveal(sessions)

    def _reveal(self, sessions: Sequence[Session]) -> None:
        survey = self._controller.survey
        if len(sessions) > 1 and survey and all(map(survey.is_expiring, sessions)):
            self.pages.categories[Category.EXPIRING].click()  # Only there do they lie together.
        if not self.browser.lists(sessions):
            widest = Category.LOST if sessions[0].is_lost else Category.ALL
            self.pages.categories[widest].click()
        self.pages.turn_to_sessions()
        self.browser.reveal(sessions)

    def tell(self, message: str) -> None:
        Toast.of(self).say(message)

    def choose_transcript(self) -> None:
        kinds = "Transcripts (*.jsonl *.json *.zst);;All files (*)"
        choose_file(self, "Open a transcript", kinds, self._open_file)

    def _open_file(self, path: str | Path) -> None:
        FileWindow(Path(path), self._controller.eraser)

    def offer_longer_period(self) -> None:
        offer_longer_period(self._controller, self)

    def search(self) -> None:
        self.pages.turn_to_sessions()
        self.browser.search.summon()

    def switch_side(self) -> None:
        is_reading = self.panel.isAncestorOf(self.focusWidget())
        (self.browser.view if is_reading else self.panel.viewer).setFocus()

    def _show_selection(self) -> None:
        sessions, start = self.browser.selected()
        if start and start.memory:
            self.panel.show_sessions([])
            found = self.found_memory
            found.show_found(start.memory, start.version, start.highlight, start.message or "")
            self._reading.setCurrentWidget(found)
        else:
            self.panel.show_sessions(sessions, start)
            self._reading.setCurrentWidget(self.panel)

    def _show_menu(self, where: QPoint) -> None:
        menu = self.commands.fill(QMenu(self))
        if self.browser.view is self.browser.results and (hit := self.browser.results.hit()):
            self.commands.fill_for_match(menu, hit)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(self.browser.view.viewport().mapToGlobal(where))

    def _read(self, session: Session) -> None:
        self.panel.save_place()
        SessionWindow(self._controller, session, self.panel.start)

    def _show_memory(self, session: Session) -> None:
        self.pages.tabs["Memory"].click()
        self.memory.show_as_of(session)

    def _await_copy(self, original: Session, made: Restored) -> None:
        self._awaited_copy = made.id if made.id != original.id else ""
        self._select_copy()

    def _select_copy(self) -> None:
        """The list has a new copy only after the next pass."""
        survey = self._controller.survey
        if survey and self._awaited_copy and (copies := survey.by_id.get(self._awaited_copy)):
            self._awaited_copy = ""
            self._reveal(copies)

    def _show_counts(self, counts: dict[Category, int]) -> None:
        if survey := self._controller.survey:
            self.pages.show_counts(counts, has_lost=bool(survey.lost))
            self._reading.setVisible(bool(survey.sessions or survey.lost))

    def _show_health(self) -> None:
        health = self._controller.health
        self.banner.setVisible(bool(health and health.reasons))
        if report := self._controller.report:
            self.pages.tabs["Memory"].show_count(len(report.suggestions), "to add")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Transcripts are opened. Folders, packages and exports are imported, all as one."""
        paths = _files(event.mimeData())

        def take(backups: list[Path]) -> None:
            for path in [path for path in paths if path not in backups][:_MOST_DROPPED]:
                self._open_file(path)
            if backups:
                begin_import(self._controller, self, list(map(str, backups)))

        self._drops.run(lambda _: list(filter(api.is_for_import, paths)), take)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.panel.show_sessions([])
        self.closed.emit()


def _files(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
