"""Every page, and every dialog that a menu or a page opens. The journeys check the later ones."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QMenu, QPushButton, QWidget

from reprieve import api
from reprieve.ui import appearance, widgets
from tests.archive.handling import one_pass
from tests.ui.accessibility import faults

SMALL_WIDTH, SMALL_HEIGHT = 1024, 640


@pytest.fixture
def user(start, new_session, reprieve):
    """With something on every page, and a session selected."""
    session, gone = new_session().say("Old").aged(28), new_session().say("Gone")
    (session.config / "CLAUDE.md").write_text("Be brief.")
    one_pass()
    gone.path.unlink()
    reprieve("label", session.id, "Garden")
    user = start()
    user.select(session)
    user.until(user.reading)
    return user


def pages(user):
    yield "the list"
    user.press("Dates")
    user.type("Old", into="Search")
    user.choose("About Old")
    user.until(user.reading)
    yield "a search"
    user.window.browser.search.field.clear()
    for name, line in user.window.pages.tabs.items():
        line.click()
        user.until(user.controller.is_idle)
        QApplication.processEvents()
        yield name


def opened_by(user, act):
    before = set(QApplication.topLevelWidgets())
    act()
    return user.until(
        lambda: [w for w in QApplication.topLevelWidgets() if w.isVisible() and w not in before]
    )[0]


def test_the_check_finds_what_is_wrong(qapp):
    window = QWidget()
    skipped = QPushButton("Skipped", focusPolicy=Qt.FocusPolicy.NoFocus)
    window.setLayout(widgets.row(QLineEdit(), QPushButton("⋯"), skipped, QPushButton("Fine")))
    window.show()
    assert [fault.partition(":")[0] for fault in faults(window)] == [
        "no name",
        "no name",
        "no Tab stop",
    ]
    window.close()


def test_every_control_of_every_page_has_a_name(user):
    found = {fault for _ in pages(user) for fault in faults(user.window)}
    assert not found, "\n".join(found)


def test_every_control_of_every_dialog_has_a_name(user):
    found, titles = [], []

    def visit(act):
        window = opened_by(user, act)
        user.until(user.controller.is_idle)
        found.extend(faults(window))
        titles.append(type(window).__name__)
        window.reject() if isinstance(window, QDialog) else window.close()

    others = ("Manual", "Welcome screen", "Open in its own window")
    for menu in user.window.menuBar().findChildren(QMenu):
        for action in menu.actions():
            opens = action.text().endswith("…") or action.text() in others
            if opens and action.isEnabled() and action.isVisible():
                visit(action.trigger)
    visit(user.window.browser.filters.project.click)
    for _ in pages(user):
        for button in user.window.pages.findChildren(QPushButton):
            opens = button.text().endswith("…") and not button.menu()
            if opens and button.isVisible() and button.isEnabled():
                visit(button.click)
    assert {"WelcomeDialog", "LeanDialog", "ExportDialog", "Manual"} <= set(titles)
    assert not found, "\n".join(found)


@pytest.mark.parametrize("text_size", [appearance.USUAL_SIZE, max(api.TEXT_SIZES)])
def test_every_page_fits_a_small_screen(user, text_size):
    appearance.current().choose_size(text_size)
    for page in pages(user):
        least = user.window.minimumSizeHint()
        assert least.width() <= SMALL_WIDTH, page
        assert least.height() <= SMALL_HEIGHT, page
