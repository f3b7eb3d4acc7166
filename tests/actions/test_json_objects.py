import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve.actions.importing import json_objects
from reprieve.actions.importing.json_objects import Broken, objects

SIGN = re.compile(b'"sign"')
TEXTS = st.text('{}[]",:\\ud\n é😀', max_size=12)
VALUES = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers(-(2**63), 2**63),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=8,
)


def read(content):
    return list(objects(io.BytesIO(content), SIGN))


@given(
    st.lists(st.dictionaries(TEXTS, VALUES, max_size=3), max_size=4),
    st.sampled_from([None, 1]),
    st.booleans(),
    st.sampled_from([3, 7, 2**16]),
)
def test_a_list_is_read_as_json_reads_it_wherever_its_pieces_end(items, indent, is_ascii, chunk):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_objects, "_CHUNK", chunk)
        assert read(json.dumps(items, indent=indent, ensure_ascii=is_ascii).encode()) == items


@pytest.mark.parametrize("half", [rb"\ud83d", rb"\uDC3D", b"\xff"])
def test_half_an_emoji_costs_only_itself(half):
    assert read(b'[{"a": "x%s\\u0041"}]' % half) == [{"a": "x\ufffdA"}]


def test_what_is_no_object_is_reported():
    assert [type(found) for found in read(b'[{}, null, "x", {}]')] == [dict, Broken, dict]


def test_two_damaged_neighbours_are_both_reported():
    found = read(b'[{"sign": [{"a": ?}, {"a": 1}]}, {"sign": [?]}, {"sign": 3}]')
    assert [type(each) for each in found] == [Broken, Broken, dict]


def test_an_object_past_the_limit_is_passed_over(monkeypatch):
    monkeypatch.setattr(json_objects, "LARGEST", 10**6)
    large = {"sign": [{"text": "x" * 1000}] * 3000}
    refused, following = read(json.dumps([large, {"sign": 2}]).encode())
    assert "larger than the limit of 1" in refused.cause
    assert following == {"sign": 2}
