"""Marks hide no word of either text, and add no tag of the text's own."""

import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve.conversation.changes import marked
from reprieve.conversation.markup import to_html
from reprieve.conversation.model import Part, Style


def compare(old, new):
    return marked(*(to_html(Part.of(Style.MARKDOWN, text)) for text in (old, new)))


def spans(found, name):
    return " ".join(re.findall(f'<span class="{name}">(.*?)</span>', found.html, re.DOTALL)).split()


def words_of(markup, without=""):
    markup = re.sub(f'<span class="{without}">.*?</span>', " ", markup, flags=re.DOTALL)
    return re.findall(r"\w+", html.unescape(re.sub("<[^>]*>", " ", markup)))


@pytest.mark.parametrize(
    ("old", "new", "gone", "come"),
    [
        ("The **pear** tree grew", "The **apple** tree grew", ["pear"], ["apple"]),
        ("- one\n- two\n- three", "- one\n- three", ["two"], []),
        ("# Day\n\nQuiet", "# Day\n\nQuiet\n\n## Night", [], ["Night"]),
        ("one two\nthree four", "one two three four", [], []),
        ("今日は晴れでした", "今日は雨でした", ["晴れ"], ["雨"]),
    ],
)
def test_only_what_changed_is_marked(old, new, gone, come):
    found = compare(old, new)
    assert spans(found, "deleted") == gone
    assert spans(found, "inserted") == come


def test_a_cell_changes_in_its_place():
    assert compare("|a|b|\n|-|-|\n|c|old|", "|a|b|\n|-|-|\n|c|new|\n|d|e|").html.count("<td") == 4


LINES = [
    "",
    "# a b",
    "- c",
    "- d e",
    "> f",
    "```",
    "g **h** i",
    "|j|k|",
    "|-|-|",
    "<img src=l> &amp;",
]
TEXTS = st.lists(st.sampled_from(LINES), max_size=10).map("\n".join)


@given(TEXTS, TEXTS)
def test_both_texts_can_be_read_off_the_marks(old, new):
    found = compare(old, new).html
    assert words_of(found, "inserted") == words_of(to_html(Part.of(Style.MARKDOWN, old)))
    assert words_of(found, "deleted") == words_of(to_html(Part.of(Style.MARKDOWN, new)))
    assert "<img" not in found
