"""The menu bar. With no tray, this is where everything can be reached."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from reprieve import __version__
from reprieve.ui import appearance
from reprieve.ui.controller import Controller
from reprieve.ui.dialogs.moving import MoveDialog
from reprieve.ui.dialogs.welcome import WelcomeDialog
from reprieve.ui.manual import show_manual

if TYPE_CHECKING:
    from reprieve.ui.window.main_window import Window


def fill(bar: QMenuBar, window: "Window", controller: Controller) -> None:
    file = bar.addMenu("&File")
    file.addAction("Open a transcript…", QKeySequence("Ctrl+O"), window.choose_transcript)
    file.addAction(window.commands.import_backup)
    file.addAction("Move from another computer…", lambda: MoveDialog(controller, window).present())
    file.addSeparator()
    file.addActions([window.commands.export, window.commands.print])
    file.addSeparator()
    file.addAction("Close window", QKeySequence("Ctrl+W"), window.close)
    file.addAction("Quit Reprieve", QKeySequence("Ctrl+Q"), controller.quit_wanted.emit)
    window.commands.fill(bar.addMenu("&Session"))
    _fill_archive(bar.addMenu("&Archive"), window, controller)
    _fill_view(bar.addMenu("&View"), window)
    help = bar.addMenu("&Help")
    help.addAction("Manual", QKeySequence("F1"), show_manual)
    help.addAction("Welcome screen", lambda: WelcomeDialog(controller).present())
    help.addAction("Check this computer", controller.doctor_wanted.emit)
    help.addAction("Copy diagnostics", controller.copy_diagnostics)
    help.addSeparator()
    help.addAction(f"Reprieve {__version__}").setEnabled(False)


def _fill_archive(menu: QMenu, window: "Window", controller: Controller) -> None:
    menu.addAction("Archive now", QKeySequence("F5"), controller.archive_now)
    pause = menu.addAction("Pause archiving")
    menu.addAction("Check the whole archive", lambda: controller.verify())
    menu.addAction("Check the mirrors", controller.upkeep.check_mirrors)
    menu.addSeparator()
    menu.addAction("Change how long clients keep sessions…", window.offer_longer_period)
    ask = menu.addAction("Warn when archived sessions expire soon")
    for action, act in ((pause, controller.pause), (ask, controller.ask_about_archived)):
        action.setCheckable(True)
        action.triggered.connect(act)

    def tick() -> None:
        if report := controller.report:
            pause.setChecked(report.paused)
            ask.setChecked(report.settings.ask_about_archived)

    menu.aboutToShow.connect(tick)


def _fill_view(menu: QMenu, window: "Window") -> None:
    pages = window.pages
    menu.addAction("Search all sessions", QKeySequence("Ctrl+Shift+F"), window.search)
    menu.addSeparator()
    # On a Mac, Option and a digit type a character, such as “#” or “@”. Qt's Ctrl is Command there.
    held = "Ctrl+Alt" if sys.platform == "darwin" else "Alt"
    menu.addAction("Sessions", QKeySequence(f"{held}+1"), pages.turn_to_sessions)
    for number, name in enumerate(("Memory", "Safety", "Settings", "Activity"), 2):
        menu.addAction(name, QKeySequence(f"{held}+{number}"), pages.tabs[name].click)
    menu.addSeparator()
    for number, (category, line) in enumerate(pages.categories.items(), 1):
        menu.addAction(category.value, QKeySequence(f"Ctrl+{number}"), line.click)
    menu.addSeparator()
    menu.addMenu(window.browser.filters.sort.menu())
    menu.addAction("Switch between list and transcript", QKeySequence("F6"), window.switch_side)
    menu.addSeparator()
    _fill_themes(menu.addMenu("Theme"))
    menu.addActions(appearance.current().size_actions)


def _fill_themes(menu: QMenu) -> None:
    group = QActionGroup(menu)
    for theme, text in appearance.THEMES.items():
        action = menu.addAction(text, partial(appearance.current().choose_theme, theme))
        group.addAction(action).setCheckable(True)

    def tick() -> None:
        group.actions()[list(appearance.THEMES).index(appearance.current().theme)].setChecked(True)

    menu.aboutToShow.connect(tick)
