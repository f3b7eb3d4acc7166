"""The theme and the text size hold for every window, at once and after a restart."""

import pytest
from PySide6.QtCore import Qt

from reprieve import api
from reprieve.ui import theme
from reprieve.ui.separate_window import open_windows

CONTROL = Qt.KeyboardModifier.ControlModifier


def written():
    return api.perform(lambda workspace: workspace.settings)


@pytest.fixture
def user(start, new_session):
    """With a session open in the main window, and in one of its own."""
    new_session().say("Hello")
    user = start()
    user.open("Hello")
    user.until(lambda: open_windows and user.reading())
    user.window.activateWindow()
    user.until(user.window.isActiveWindow)
    return user


def pages(user):
    return [window.panel.viewer.page for window in (user.window, *open_windows)]


def test_the_theme(user):
    user.menu("View", "Theme", "Dark")
    user.until(lambda: all(page.column.theme.paper.lightness() < 60 for page in pages(user)))
    assert theme.is_dark(user.table.palette())
    user.until(lambda: written().theme == "dark")
    user.press("Settings")
    user.pick("Theme", "As the system")
    user.until(lambda: all(page.column.theme.paper.lightness() > 200 for page in pages(user)))
    assert not theme.is_dark(user.table.palette())


def test_the_text_size(user):
    def sizes():
        fonts = [page.column.theme.font for page in pages(user)]
        fonts += [user.table.font(), user.window.panel.header.title.font()]
        return [font.pointSizeF() for font in fonts]

    usual, row = sizes(), user.table.rowHeight(0)
    for _ in range(2):
        user.key(Qt.Key.Key_Equal, CONTROL)
    assert sizes() == pytest.approx([size * 1.3 for size in usual], rel=0.05)
    assert user.table.rowHeight(0) > row
    user.until(lambda: written().text_size == 130)
    user.press("Settings")
    user.pick("Text size", "300%")
    assert sizes()[0] == pytest.approx(usual[0] * 3, rel=0.05)
    assert sizes()[-1] == pytest.approx(usual[-1] * 1.3)
    user.key(Qt.Key.Key_0, CONTROL)
    assert sizes() == pytest.approx(usual)


def test_they_come_from_the_settings_file(start):
    api.perform(lambda workspace: api.set_value(workspace, "theme", "dark"))
    user = start()
    assert theme.is_dark(user.window.palette())
    api.perform(lambda workspace: api.set_value(workspace, "theme", "light"))
    user.controller.look()
    user.until(lambda: not theme.is_dark(user.window.palette()))
