"""The rows that the viewer draws put each word under its speaker."""

from pathlib import Path

import pytest

from reprieve import api
from reprieve.conversation.model import Kind
from reprieve.ui.viewer import Viewer
from reprieve.ui.viewer.rows import RowRole
from tests.support.sessions import lines

CASES = Path(__file__).parents[2] / "data/cases"


@pytest.fixture
def show(qtbot):
    def show(path):
        qtbot.addWidget(viewer := Viewer(), before_close_func=Viewer.clear)
        viewer.show_transcript(*api.open_file(path))
        qtbot.waitUntil(viewer.is_idle)
        return viewer.page.column

    return show


def rows_with(column, words):
    rows = range(len(column.sheet.rows))
    return [at for at in rows if words in column.block(at).text.toPlainText()]


@pytest.mark.parametrize("case", ["queued-prompt", "refused-tool", "answered-question"])
def test_what_the_user_said_outside_a_prompt_is_under_their_name(show, case):
    column = show(CASES / f"{case}.jsonl")
    (at,) = rows_with(column, "leave the marmalade module alone")
    assert column.sheet.rows[at].role is RowRole.BODY
    assert column.sheet.rows[at - 1].speaker == "You"


@pytest.mark.parametrize(
    ("case", "added"),
    [
        ("codex-editor-context", "Editor context"),
        ("gemini-added-text", "Referenced files"),
        ("teammate", "Teammate ledger"),
    ],
)
def test_what_a_client_added_is_a_line_of_its_own_in_italics(show, case, added):
    column = show(CASES / f"{case}.jsonl")
    at, *_ = rows_with(column, added)
    assert column.sheet.rows[at].entry.kind is Kind.NOTICE
    assert column.block(at).text.find(added).charFormat().fontItalic()


def test_an_unknown_record_is_shown_unasked(show, new_session):
    session = new_session().say("Hello").append(lines({"type": "postcard", "text": "From Lisbon"}))
    column = show(session.path)
    assert rows_with(column, "postcard")
