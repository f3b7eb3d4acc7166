"""Lean copies, and continuing from a message."""

import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reprieve import words
from reprieve.actions import marks
from reprieve.actions.copies.trim import Options, trim
from reprieve.clients.claude import writer
from reprieve.conversation.copies.types import NO_IMAGE, STUB, Piece, Sort
from reprieve.conversation.messages import GAP
from reprieve.sessions import lookup
from reprieve.workspace import perform
from tests.archive.handling import one_pass
from tests.clients.claude.reader.script import PNG, image, preview
from tests.support.resuming import spoken
from tests.support.samples import FULL, transcript
from tests.support.sessions import lines, long_talk


@pytest.fixture
def lean(reprieve):
    return lambda session, *options: Path(reprieve.json("lean", session.id, *options)["path"])


def text(said):
    return {"type": "text", "text": said}


def test_a_real_session_keeps_its_words_and_sheds_the_rest(samples, reprieve):
    original = transcript(samples, FULL)
    before = original.read_bytes()
    made = reprieve.json("lean", FULL)
    copy = Path(made["path"])
    *before_the_command, last_prompt, last_reply = spoken(original)
    assert spoken(copy) == [*before_the_command, "/rename Greeting fix", last_prompt, last_reply]
    assert made["bytes_after"] == copy.stat().st_size < made["bytes_before"] / 10
    assert not any(word in copy.read_text() for word in ('"usage"', '"tool_use"', '"thinking"'))
    assert original.read_bytes() == before
    listed = reprieve.session(made["id"])
    assert listed["copy_of"] == FULL
    assert listed["archived"]
    again = reprieve.session(reprieve.json("lean", FULL)["id"])
    assert listed["title"].endswith("(lean)")
    assert again["title"].endswith("(lean 2)")


def test_only_the_live_branch_is_kept_across_compactions(new_session, lean, reprieve):
    session = new_session().say("  One\n", "1")
    fork = session.leaf
    session.say("Rewound", "no")
    session.leaf = fork
    session.say("Two", "2").compact("The summary").use("Bash", "output", command="ls")
    queued = {"type": "queued_command", "prompt": "Typed meanwhile"}
    session.append(lines(session.record("attachment", "") | {"attachment": queued}))
    copy = lean(session.say("Three", "3"))
    assert spoken(copy) == ["One", "1", "Two", "2", "Typed meanwhile", "Three", "3"]
    assert json.dumps("  One\n") in copy.read_text()
    assert "The summary" not in copy.read_text()
    left_out = reprieve.json("lean", session.id, "--dry-run")["left_out"]
    assert "2 messages on rewound and other side branches." in left_out


def test_any_message_can_be_continued_from(new_session, lean, reprieve):
    session = new_session().say("One", "1")
    early = session.leaf
    rewound = session.say("Rewound", "no").leaf
    session.leaf = early
    session.say("Two", "2").compact("Summary").say("Three", "3")
    one_pass()
    session.path.write_bytes(b"")
    session.say("Only in", "the live file")
    assert spoken(lean(session, "--until", early)) == ["One", "1"]
    assert spoken(lean(session, "--until", rewound)) == ["One", "1", "Rewound", "no"]
    assert "has no message" in reprieve("lean", session.id, "--until", "x", status=1).stderr


def test_options(new_session, lean):
    session = new_session().say("First").use("Bash", "early output", command="x" * 999)
    session.write("user", image(), text("Look")).use("Bash", preview("/gone.txt"), command="ls")
    plain, stubs = lean(session).read_text(), lean(session, "--stubs").read_text()
    assert NO_IMAGE in plain
    assert PNG not in plain
    assert "tool_use" not in plain
    assert stubs.count(STUB) == 2
    assert "x" * 250 not in stubs
    whole = lean(session, "--whole-turns", 1, "--images").read_text()
    assert "the start" in whole
    assert PNG in whole
    assert "early output" not in whole
    assert "gone.txt" not in whole


def test_the_latest_read_of_a_memory_file_is_kept(new_session, reprieve, home):
    (profile := home / "profile.md").write_text("Now")
    reprieve("memory", "add", profile)
    session = new_session().say("Hello")
    for output in ("As it first was", "As it later was", "File unchanged since last read."):
        session.use("Read", output, file_path=str(profile))
    session.use("Read", "Some code", file_path=str(home / "main.py"))
    made = reprieve.json("lean", session.id)
    copy = Path(made["path"]).read_text()
    assert made["memory"] == [str(profile)]
    assert [word in copy for word in ("first was", "later was", "Some code")] == [
        False,
        True,
        False,
    ]


def test_over_budget_the_ends_the_stars_and_the_summary_stay(new_session, reprieve):
    session, ids = new_session(), []
    for turn in range(200):
        ids.append(session.say(f"Prompt {turn}.", f"Reply {turn}. " + "word " * 400).leaf)
        if turn == 100:
            session.compact("The summary")
    perform(lambda w: marks.star(w, lookup.find(w, session.id), ids[50], True))
    made = reprieve.json("lean", session.id, "--max-tokens", 3000)
    copy = Path(made["path"])
    kept = [said.split(".")[0] for said in spoken(copy)]
    assert kept == ["Prompt 0", "Reply 0", "Reply 50"] + [
        f"{speaker} {turn}" for turn in (198, 199) for speaker in ("Prompt", "Reply")
    ]
    assert f"{GAP}99 messages left out" in copy.read_text()
    assert "The summary" in copy.read_text()
    assert made["tokens_after"] <= 3000 < made["tokens_before"] / 15
    assert "more context" in reprieve("lean", session.id, "--max-tokens", 10**5, "--dry-run").stdout


def test_by_default_a_long_compacted_talk_gains_room(new_session, reprieve):
    session = long_talk(new_session())
    made = reprieve.json("lean", session.id)
    assert made["preset"] == "room"
    assert made["tokens_after"] <= made["tokens_before"] * 2 / 3
    kept = spoken(Path(made["path"]))
    assert len(kept) == 1000 - made["messages_left_out"]
    assert "The summary." in Path(made["path"]).read_text()
    records = map(json.loads, session.path.read_text().splitlines())
    said = [r for r in records if r["type"] != "system" and not r.get("isCompactSummary")]
    gone = [datetime.fromisoformat(r["timestamp"]).timestamp() for r in said[2 : 2 - len(kept)]]
    dates = f"from {words.date(gone[0])} to {words.date(gone[-1])}"
    first, second, *_ = reprieve("lean", session.id, "--dry-run").stdout.splitlines()
    assert first == f"Leaves out {len(gone)} of 1,000 messages, {dates}."
    assert "will not know the later ones" in second


def test_the_other_presets(new_session, reprieve):
    id = long_talk(new_session()).id
    whole, fresh = (
        reprieve.json("lean", id, "--preset", p, "--dry-run") for p in ("whole", "fresh")
    )
    assert whole["messages_left_out"] == 0
    assert "more context" in whole["notes"][0]
    assert 10_000 < fresh["tokens_after"] < 12_000
    assert reprieve.json("lean", id, "--stubs", "--dry-run")["tokens_after"] > 99_000
    reprieve("lean", id, "--preset", "room", "--max-tokens", 900, status=2)


def test_by_default_no_message_goes_unless_that_is_needed(new_session, reprieve):
    session = new_session()
    for turn in range(100):
        session.say(f"Prompt {turn}.", "word " * 400)
    assert reprieve("lean", session.id, "--dry-run").stdout.startswith("Keeps all 200 messages.")
    fresh = reprieve("lean", session.id, "--dry-run", "--preset", "fresh").stdout
    assert "No summary stands in" in fresh


def test_just_after_a_compaction_the_summary_outranks_the_opening(new_session, reprieve):
    session = new_session()
    for turn in range(100):
        session.say(f"Prompt {turn}.", "word " * 400)
    made = reprieve.json("lean", session.compact("The summary " * 500).say("On", "we go").id)
    assert made["tokens_after"] <= made["tokens_before"] + 200
    assert "The summary" in Path(made["path"]).read_text()


def test_a_dry_run_and_a_failed_check_write_nothing(new_session, reprieve, monkeypatch):
    session = new_session().say("Hello")
    assert reprieve.json("lean", session.id, "--dry-run")["path"] is None
    monkeypatch.setattr(writer, "_text", lambda _: text("Other words"))
    assert "failed its check" in reprieve("lean", session.id, status=1).stderr
    assert list(session.path.parent.iterdir()) == [session.path]


def test_a_deleted_session_is_copied_from_the_archive(new_session, lean, reprieve):
    session, empty = new_session().say("Hello", "Hi"), new_session().append(b"")
    one_pass()
    session.path.unlink()
    assert spoken(lean(session)) == ["Hello", "Hi"]
    assert "no conversation" in reprieve("lean", empty.id, status=1).stderr


@given(
    st.lists(st.tuples(st.sampled_from(Sort), st.integers(4, 900), st.booleans()), max_size=40),
    st.builds(Options, st.integers(500, 5000), st.booleans(), st.integers(0, 3), st.booleans()),
)
def test_any_choice_is_in_order_and_within_budget_with_every_gap_marked(shapes, options):
    pieces = [Piece(sort, str(at), tokens, at) for at, (sort, tokens, _) in enumerate(shapes)]
    stars = {str(at) for at, (_, _, is_starred) in enumerate(shapes) if is_starred and at % 5 == 0}
    trimmed = trim(pieces, options, stars, lambda path: False)
    assert trimmed.tokens <= options.max_tokens
    last, is_marked = -1, False
    for item in trimmed.items:
        if not isinstance(item, str):
            assert item.piece.place > last
            skipped = {piece.sort for piece in pieces[last + 1 : item.piece.place]}
            assert is_marked or skipped <= {Sort.TOOL, Sort.SUMMARY}
            last = item.piece.place
        is_marked = isinstance(item, str)


def test_tool_output_gives_way_before_any_message(new_session, lean):
    session = new_session().say("One", "1").say("Two", "2")
    for call in range(9):
        session.use("Bash", f"Output {call} " * 100, command="ls")
    copy = lean(session, "--whole-turns", 1, "--max-tokens", 1000)
    assert spoken(copy) == ["One", "1", "Two", "2"]
    assert [f"Output {call}" in copy.read_text() for call in (0, 8)] == [False, True]


KILLED_AT_THE_CHECK = """
import os
from reprieve.__main__ import main
from reprieve.conversation.copies.thread import Thread

Thread.faults = property(lambda thread: os._exit(9))
main()
"""


def test_a_killed_copy_leaves_no_draft(new_session, home):
    session = new_session().say("Hello", "Hi")
    command = [sys.executable, "-c", KILLED_AT_THE_CHECK, "lean", session.id]
    assert subprocess.run(command).returncode == 9
    files = (path for path in home.parent.rglob("*") if path.is_file())
    assert [path for path in files if b"Hello (lean)" in path.read_bytes()] == []
