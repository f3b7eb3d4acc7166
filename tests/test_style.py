import pytest

from tests.style import findings

DECLARATIONS = """
class Event:
    failed: bool
    images: bool
    def fits(self, deep: bool, width: int, images: int) -> bool: ...
"""


@pytest.fixture
def check(tmp_path):
    """Call it with the text of a module, for the findings on a checkout that has it."""

    def check(text, folder="desktop"):
        for name, content in {"desktop/known.py": DECLARATIONS, f"{folder}/new.py": text}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        return list(findings(tmp_path))

    return check


@pytest.mark.parametrize(
    "line",
    [
        "['a'] * (count > 3)",
        "(not given) * ['a']",
        "'a' * bool(given)",
        "f'{a}' * is_new",
        "text * event.failed",
        "lines *= deep",
        "['a'] * images",
        "['a'] * (given and event.fits())",
    ],
)
def test_a_product_with_a_truth_value_is_found(check, line):
    assert check(line) == ["desktop/new.py:1: multiplied by a truth value; use `if`"]


@pytest.mark.parametrize("line", ["' ' * width", "images * 16", "'a' * (count or 1)"])
def test_a_product_with_a_number_passes(check, line):
    assert check(line) == []


def test_a_class_name_that_the_source_uses_twice_is_found(check):
    (finding,) = check("class Event: ...")
    assert finding == "desktop/new.py:1: the class name Event is also used at desktop/known.py:2"


def test_a_test_may_reuse_a_class_name(check):
    assert check("class Event: ...", "tests") == []


def test_a_tuple_of_facts_is_found(check):
    (finding,) = check("assert (a, b, c) == (1, 2, 3)", "tests")
    assert "its own `assert`" in finding
