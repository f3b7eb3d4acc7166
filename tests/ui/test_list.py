"""The list of sessions: its filters and counts, and that it stays where the user left it."""

import pytest
from PySide6.QtCore import Qt

from reprieve.api import Category
from tests.archive.handling import one_pass


@pytest.fixture
def many(new_session):
    """Sixty sessions, the latest first. Every other one is in the garden."""
    sessions = [new_session("/projects/garden" if n % 2 else "/projects/app") for n in range(60)]
    for number, session in enumerate(sessions):
        session.clock -= number * 600
        session.say(f"Talk {number:02}")
    one_pass()
    return sessions


def top_title(user):
    return user.titles()[user.table.rowAt(0)]


def scroll_to(user, title):
    index = user.table.rows.index(user.titles().index(title))
    user.table.scrollTo(index, user.table.ScrollHint.PositionAtTop)


def pick_project(user, typed):
    user.press("Project")
    user.type(typed)
    user.key(Qt.Key.Key_Return)


def counts(user):
    return {category: line.count for category, line in user.window.pages.categories.items()}


def test_a_restore_moves_neither_the_list_nor_the_selection(start, many):
    for session in many:
        session.path.unlink()
    user = start()
    user.press("Only in archive")
    scroll_to(user, "Talk 20")
    user.open("Talk 22")
    user.until(lambda: counts(user)[Category.GONE] == 59)
    assert top_title(user) == "Talk 20"
    assert [session.title for session in user.table.selected()] == ["Talk 22"]


def test_rows_that_leave_take_no_other_row_out_of_sight(start, many):
    for session in many:
        session.aged(27 if session in (many[3], many[22]) else 28)
    user = start()
    user.press("Expiring")
    user.select(many[3], many[22])
    scroll_to(user, "Talk 20")
    user.window.commands.rescue.trigger()
    user.until(lambda: len(user.titles()) == 58)
    assert top_title(user) == "Talk 20"
    assert user.table.selected() == []


@pytest.mark.parametrize(("active", "top"), [(40, "Talk 20"), (20, "Talk 19")])
def test_a_session_that_moves_up_does_not_take_the_view_along(start, many, active, top):
    user = start()
    scroll_to(user, "Talk 20")
    many[active].clock = many[0].clock
    many[active].say("Again")
    user.controller.archive_now()
    user.until(lambda: user.titles()[0] == f"Talk {active}")
    assert top_title(user) == top


def test_a_new_filter_starts_at_the_top_unless_the_selection_passes_it(start, many):
    user = start()
    user.choose("Talk 50")
    pick_project(user, "gard")
    assert top_title(user) == "Talk 01"
    assert user.table.selected() == []
    user.choose("Talk 51")
    pick_project(user, "all")
    assert user.table.viewport().rect().contains(user.table.visualRect(user.table.currentIndex()))
    assert [session.title for session in user.table.selected()] == ["Talk 51"]


def test_the_counts_follow_the_project_and_the_projects_follow_the_category(start, new_session):
    new_session("/projects/app").say("Old app").aged(28)
    new_session("/projects/garden").say("Old garden").aged(28)
    new_session("/projects/garden").say("New garden")
    user = start()
    pick_project(user, "GARD")
    assert counts(user)[Category.ALL] == 2
    assert counts(user)[Category.EXPIRING] == 1
    user.press("Expiring")
    user.press("Project")
    lines = map(user.front().list.topLevelItem, range(3))
    offered = {line.text(0): line.text(1) for line in lines}
    assert offered == {"All projects": "2", "app": "1", "garden": "1"}
    user.choose("app")
    assert user.titles() == ["Old app"]


def test_filters_that_leave_nothing_offer_a_way_out(start, new_session, reprieve):
    labelled = new_session().say("Labelled")
    new_session().say("Old").aged(28)
    reprieve("label", labelled.id, "R&D")
    user = start()
    user.menu("Filter", "R&D")
    assert user.titles() == ["Labelled"]
    user.press("Expiring")
    user.sees("No session fits")
    user.press("Clear the filters", user.table)
    assert user.titles() == ["Old"]


def test_a_session_asked_for_is_shown_whatever_the_filters(start, many):
    user = start()
    pick_project(user, "app")
    user.press("Kept")
    user.press("Settings")
    user.window.present([s for s in user.controller.survey.sessions if s.title == "Talk 51"])
    assert user.table.isVisible()
    assert [session.title for session in user.table.selected()] == ["Talk 51"]


def test_a_search_is_narrowed_by_speaker(start, new_session):
    new_session().say("Hello").say("A quince?", "A **quince**.")
    user = start()

    def snippets():
        rows = user.window.browser.results.rows.rows
        return sorted(row.hit.snippet for row in rows if not row.is_heading)

    user.type("quince", into="Search")
    user.until(lambda: snippets() == ["A quince.", "A quince?"])
    user.menu("Speaker", "You")
    user.until(lambda: snippets() == ["A quince?"])
