import json
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve.clients.claude.chain import Chain
from reprieve.clients.claude.reader import ClaudeReader
from tests.clients.claude.reader.script import Script


def history(script):
    """What the chain says, with uuids in place of numbers."""
    reader, chain = ClaudeReader(), Chain()
    for line in script.content.splitlines():
        (step,) = reader.steps(json.loads(line))
        chain.add(step, reader.items(step))
    uuids, found = {number: uuid for uuid, number in chain.numbers.items()}, chain.history()

    def starts(title):
        return {
            uuids[n]: uuids[b.start]
            for n, b in found.branches.items()
            if b.title == title and n in uuids
        }

    return SimpleNamespace(
        live=[uuids[number] for number in found.live if number in uuids],
        rewound=starts("Rewound"),
        sidechains=starts("Subagent"),
        forgotten={uuids[number] for number in found.live if number in found.forgotten},
        gaps={uuids[number] for number in found.gaps},
    )


@pytest.fixture
def forked():
    script = Script()
    script.user("Start", uuid="root")
    script.user("First try", uuid="a")
    script.assistant("Reply", uuid="a2")
    script.user("Second try", uuid="b", parent="root")
    return script


@pytest.mark.parametrize(
    ("pointer", "live"),
    [
        ({}, ["root", "b"]),
        ({"leafUuid": "0000"}, ["root", "b"]),
        ({"leafUuid": "a"}, ["root", "a", "a2"]),
        ({"leafUuid": "a", "explicit": True}, ["root", "a"]),
        ({"leafUuid": None, "explicit": True}, []),
    ],
)
def test_the_last_pointer_chooses_the_branch(forked, pointer, live):
    forked.line(type="last-prompt", **pointer)
    assert history(forked).live == live


def test_an_explicit_pointer_gives_way_to_later_records(forked):
    forked.line(type="last-prompt", leafUuid="a", explicit=True)
    forked.user("On again", uuid="c", parent="a")
    assert history(forked).live == ["root", "a", "c"]


def test_a_rewound_branch_is_named_by_its_first_record(forked):
    assert history(forked).rewound == {"a": "a", "a2": "a"}


@pytest.mark.parametrize("goes_on_from", ["one", "two"])
def test_parallel_calls_and_progress_are_no_branch(goes_on_from):
    script = Script()
    first = script.call("1", "Read", {}, reply="r")
    second = script.call("2", "Read", {}, reply="r")
    script.add("progress", parent=first)
    script.result("1", "", parent=first, uuid="one")
    script.result("2", "", parent=second, uuid="two")
    script.assistant("Done", parent=goes_on_from)
    assert history(script).rewound == {}


@pytest.mark.parametrize(
    ("about", "forgotten"),
    [
        ({}, {"a", "b", "c"}),
        ({"preservedMessages": {"uuids": ["b", "c"]}}, {"a"}),
        ({"preservedMessages": {"uuids": ["b", "unknown"]}}, {"a", "b", "c"}),
        ({"preservedSegment": {"headUuid": "b", "tailUuid": "c"}}, {"a"}),
    ],
)
def test_a_compaction_forgets_what_it_does_not_preserve(about, forgotten):
    script = Script()
    for uuid in "abc":
        script.user("Hello", uuid=uuid)
    script.compact("Summary", **about)
    assert history(script).forgotten == forgotten
    assert history(script).live[:3] == ["a", "b", "c"]


@pytest.mark.parametrize("parent", ["never written", None])
def test_a_missing_parent_is_a_gap_and_loses_nothing(parent):
    script = Script()
    script.user("Before", uuid="a")
    script.user("After", uuid="b", parent=parent)
    assert history(script).live == ["a", "b"]
    assert history(script).gaps == {"b"}


def test_a_loop_is_cut_at_its_earliest_record():
    script = Script()
    for uuid, parent in ("ac", "ba", "cb"):
        script.user("Hello", uuid=uuid, parent=parent)
    assert history(script).live == ["a", "b", "c"]
    assert history(script).gaps == {"a"}


def test_a_subagent_written_in_between_is_set_aside():
    script = Script()
    script.user("Main", uuid="a")
    script.user("Task", uuid="s", parent=None, isSidechain=True)
    script.assistant("Done", uuid="s2", isSidechain=True)
    assert history(script).live == ["a"]
    assert history(script).sidechains == {"s": "s", "s2": "s"}


@given(st.lists(st.none() | st.sampled_from("0123456789"), max_size=9))
def test_any_tangle_of_parents_still_shows_every_prompt_in_order(parents):
    script = Script()
    for number, parent in enumerate(parents):
        script.user(str(number), uuid=str(number), parent=parent)
    said = [entry.parts[0].text for entry in script.entries() if entry.parts]
    assert said == [str(number) for number in range(len(parents))]
    assert not set(history(script).live) & set(history(script).rewound)


@pytest.mark.parametrize(("head", "rewound"), [("c", {}), ("a", {"c": "c"})])
def test_records_written_again_are_a_rewind_only_if_the_compaction_preserves_them(head, rewound):
    script = Script()
    script.user("One", uuid="a")
    script.assistant("Two", uuid="b")
    old = bytes(script.content)
    script.user("Three", uuid="c")
    script.content += old
    script.last = "b"
    script.compact("Summary", preservedSegment={"headUuid": head, "tailUuid": "b"})
    assert history(script).rewound == rewound
