"""The tray rations the versions of a file that is rewritten again and again, and loses no text."""

import pytest

from tests.archive.handling import archived, one_pass, own_folder, put

NOTES = "CLAUDE.md"
FULL = b"# Notes\nThe heron\nThe otter\nThe wren\n"


def rewrite(*contents):
    for content in contents:
        file = put(NOTES, content)
        one_pass(background=True)
    return file


def held():
    return [path.read_bytes() for path in own_folder("state").glob("held/*")]


@pytest.fixture
def notes():
    """The file has two versions, and its fullest state is only held."""
    file = rewrite(b"The wren\n", b"The otter\nThe wren\n", FULL)
    assert held() == [FULL]
    return file


@pytest.mark.parametrize(
    "gutted",
    [b"", FULL[:10], b"# Notes\nThe wren\n", b"Other words, and more of them than there were.\n"],
    ids=["emptied", "cut short", "lines taken out", "longer"],
)
@pytest.mark.parametrize("background", [True, False], ids=["tray", "command"])
def test_a_held_state_is_archived_before_one_that_lacks_its_text(gutted, background, notes):
    notes.write_bytes(gutted)
    one_pass(background=background)
    one_pass()
    assert archived()[NOTES][2:] == [FULL, gutted]


def test_a_held_state_is_archived_when_its_file_is_deleted(notes):
    notes.unlink()
    one_pass(background=True)
    assert archived()[NOTES][2:] == [FULL]


def test_rewrites_that_only_add_text_make_one_version_in_ten_minutes(notes, clock):
    fuller = [b"New\n" * count + FULL for count in range(1, 5)]
    rewrite(*fuller)
    assert len(archived()[NOTES]) == 2
    clock.move(minutes=11)
    one_pass(background=True)
    assert archived()[NOTES][2:] == fuller[-1:]
    assert held() == []
