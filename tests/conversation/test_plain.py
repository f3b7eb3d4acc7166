import pytest

from reprieve.conversation.plain import without_markdown


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("# Plan\n\n> - [x] **Do** it, *now* or _soon_\n---", "Plan Do it, now or soon"),
        ("```python\nx = 1\n```", "x = 1"),
        ("| A | B |\n|---|:-:|\n| 1 | 2 |", "A B 1 2"),
        ("See [the `docs`](https://example.org) and ![a cat](cat.png)", "See the docs and a cat"),
        ("**Run `a*b*c` ~~twice~~**", "Run a*b*c twice"),
        ("It was **cut sho", "It was cut sho"),
        ("And [a link](https://exa", "And a link"),
    ],
)
def test_the_marks_go_and_the_words_stay(written, shown):
    assert without_markdown(written) == shown


@pytest.mark.parametrize(
    "text",
    ["2 * 3 * 4 and 2**8", "__init__.py, a_b_c", "src/**/*.py or *.md, *.txt", "#12: a[0](x) | wc"],
)
def test_what_only_looks_like_markdown_is_left(text):
    assert without_markdown(text) == text
