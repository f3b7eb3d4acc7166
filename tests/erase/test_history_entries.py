"""A history file is as valid without a session's entries as it was with them."""

import json

from hypothesis import given
from hypothesis import strategies as st

from reprieve.archive.erasures import blanked
from reprieve.clients.history_entries import entries_of

ENTRIES = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.sampled_from(["gone", '"sessionId":"gone"', "}, {[\\", "a\nb"]),
            "sessionId": st.sampled_from(["gone", "kept"]),
            "more": st.sampled_from([{}, {"1": {"id": 1}}, [1, 2]]),
        }
    ),
    max_size=5,
)


def steps(content, path):
    """The file after each write, since a crash may come after any."""
    for span in entries_of(content, path, "gone".__eq__):
        yield (content := blanked(content, 0, [span]))


def kept(entries):
    return [entry for entry in entries if entry["sessionId"] == "kept"]


@given(ENTRIES, st.sampled_from([None, 2]), st.booleans())
def test_a_list(entries, indent, is_within):
    content = json.dumps({"v": 1, "entries": entries} if is_within else entries, indent=indent)
    states = [json.loads(each) for each in [content, *steps(content.encode(), "logs.json")]]
    assert states[-1] == ({"v": 1, "entries": kept(entries)} if is_within else kept(entries))


@given(ENTRIES, st.sampled_from(["\n", "\r\n"]))
def test_lines(entries, ending):
    content = "".join(json.dumps(entry) + ending for entry in entries).encode()
    *_, left = content, *steps(content, "history.jsonl")
    appended = left + b'{"sessionId": "kept"}\n'
    read = [json.loads(line) for line in appended.split(b"\n")[:-1]]
    assert read == [*kept(entries), {"sessionId": "kept"}]
    assert left.endswith(b"\n") or not kept(entries)


def test_a_file_that_was_cut_inside_an_entry():
    (left,) = steps(b'[{"sessionId": "kept"}, {"sessionId": "gone", "text": "pri', "logs.json")
    assert left.rstrip() == b'[{"sessionId": "kept"}'


@given(ENTRIES, st.sampled_from(["history.jsonl", "logs.json"]), st.data())
def test_damage_never_costs_a_whole_entry_of_another_session(entries, path, data):
    """A piece that has not come from a mirror reads as zeros, and can join two lines."""
    each = [json.dumps(entry | {"n": n}).encode() for n, entry in enumerate(entries)]
    content = b"\n".join([*each, b""]) if path.endswith("l") else b"[%s]" % b",".join(each)
    start = data.draw(st.integers(0, len(content)))
    length = data.draw(st.integers(0, min(70, len(content) - start)))
    content = content[:start] + bytes(length) + content[start + length :]
    *_, left = content, *steps(content, path)
    for entry, written in zip(entries, each, strict=True):
        if written in content:
            assert (written in left) == (entry["sessionId"] == "kept")


def test_records_that_share_a_line():
    (left,) = steps(b'{"sessionId":"gone"}{"sessionId":"kept"}\n', "history.jsonl")
    assert left.lstrip() == b'{"sessionId":"kept"}\n'
