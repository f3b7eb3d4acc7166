from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve.conversation.chunks import MOST, chunks
from reprieve.conversation.markup import to_html
from reprieve.conversation.model import Part, Style

HOSTILE = [
    "<script>alert(1)</script>",
    '<img src="/etc/passwd">',
    "![](file:///etc/passwd)",
    "[a](javascript:alert(1))",
    "<file:///etc/passwd>",
    '```"><img src=x>\n',
    "[a]: https://example.org/\n",
]
scraps = st.sampled_from([*HOSTILE, "\n", "\n\n", "```", "`", "> ", "- ", "|", "\\", " ", "\r"])
hostile_text = st.lists(scraps, max_size=12).map("".join)


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name in ("href", "src")]
        self.text += "\n" if tag == "br" else ""

    def handle_data(self, data):
        self.text += data


@given(hostile_text, st.sampled_from(sorted(set(Style) - {Style.IMAGE})))
def test_text_never_becomes_a_tag_or_a_local_link(text, style):
    parsed = Parsed(to_html(Part.of(style, text, "html")))
    assert not parsed.tags & {"script", "img"}
    assert all(link.startswith("https://") for link in parsed.links)


@pytest.mark.parametrize(
    "text", ["List<T> and the rest", "[a]: https://example.org/", ">" * 150 + " deep", "[a](b.py)"]
)
def test_markdown_loses_no_text(text):
    assert Parsed(to_html(Part.of(Style.MARKDOWN, text))).text.strip() == text


def test_markdown_has_tables_links_and_coloured_code():
    text = "|a|\n|-|\n|b|\n\n[web](https://example.org)\n\n```python\nreturn 1\n```"
    html = to_html(Part.of(Style.MARKDOWN, text))
    assert "<td>b</td>" in html
    assert '<a href="https://example.org">web</a>' in html
    assert '<span class="keyword">return</span>' in html


def test_a_table_too_wide_to_lay_out_stays_text():
    assert (
        "table" not in Parsed(to_html(Part.of(Style.MARKDOWN, "|a" * 50 + "\n" + "|-" * 50))).tags
    )


@given(
    st.text("ab $#\"'{<\n\t", max_size=30),
    st.sampled_from(["python", "console", ".json", "html", "raw", "unknown"]),
)
def test_colouring_keeps_every_character(code, language):
    assert Parsed(to_html(Part.of(Style.CODE, code + "\n", language))).text == code


def test_a_diff_marks_its_lines():
    html = to_html(Part.of(Style.DIFF, "-old\n+new"))
    assert html == '<p class="line removed">-old</p><p class="line added">+new</p>'


@given(
    st.lists(
        st.tuples(st.sampled_from(["x", "é ", "\n", "line\n"]), st.integers(1, 7000)), max_size=4
    )
)
def test_pieces_are_small_and_add_up_to_the_text(runs):
    text = "".join(run * times for run, times in runs)
    for style in (Style.OUTPUT, Style.MARKDOWN):
        cut = [piece.text for piece in chunks(Part.of(style, text))]
        assert "".join(cut) == text
        assert max(map(len, cut)) <= MOST


@pytest.mark.parametrize("opening", ["```python\n", "|a|b|\n|-|-|\n"])
def test_a_code_block_or_table_that_is_cut_opens_again(opening):
    cut = [piece.text for piece in chunks(Part.of(Style.MARKDOWN, opening + "|1|2|\n" * 900))]
    assert len(cut) > 1
    assert "".join(piece.removeprefix(opening) for piece in cut) == "|1|2|\n" * 900
    assert all(piece.startswith(opening) for piece in cut)
