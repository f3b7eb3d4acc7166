"""What the tests of erasing in the window share."""

from PySide6.QtTest import QTest

from reprieve.ui.viewer.selection import Selection, Spot
from tests.support.traces import KEY
from tests.ui.user import LEFT

CORE = KEY[13:]
SURE = "I understand that this cannot be undone"


def confirm(user, button="Erase"):
    user.press(SURE)
    user.press(button)


def erase_and_close(user, outcome):
    confirm(user)
    user.sees(outcome)
    user.press("Close")
    settle(user)


def settle(user):
    user.until(lambda: not user.controller.eraser.is_outdated and user.app.indexer.is_idle())


def select_row(user, text):
    """The paragraph of the open transcript that has it."""
    page = user.window.panel.viewer.page
    user.until(lambda: text in user.reading())
    row = next(n for n, row in enumerate(page.sheet.rows) if row.piece and text in row.piece.text)
    page.selection = Selection(Spot(row, 0), Spot(row, 10_000))
    return page


def double_click_on(user, word):
    page = user.window.panel.viewer.page
    user.until(lambda: word in user.reading())
    for _, y, block in page.column.in_sight():
        for down in range(0, block.height if block.row.piece else 0, 6):
            point = page.viewport().rect().topLeft()
            point.setX(page.left_edge() + 30)
            point.setY(y + down)
            QTest.mouseDClick(page.viewport(), LEFT, pos=point)
            QTest.mouseRelease(page.viewport(), LEFT, pos=point)
            if page.selected_text() == word:
                return page
    raise AssertionError(f"No double click selects {word}")
