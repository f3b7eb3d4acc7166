"""Who said what in Gemini CLI's and Codex CLI's sessions, as the commands give it."""

import json

import pytest

from reprieve.actions import marks
from reprieve.sessions import lookup
from reprieve.workspace import perform
from tests.support.cases import place_case
from tests.support.sessions import lines

CODEX_TURNS = [
    "You: Plan the kiln",
    "Codex: Which clay? - Stoneware: Hard - Porcelain: Fine",
    "You: Stoneware the grey one",
    "Codex: Here: # Fire it step Ok.",
    "You: Slow one",
    "You: Steered words",
    "Codex: Steered",
    "You: Look at the glaze",
    "Codex: Review says fine",
    "You: See",
    "Codex: Seen",
    "You: Fire the <kiln> & cool it",
    "Codex: On goal",
]
SPOKEN = {
    "codex-paginated-turns.jsonl": CODEX_TURNS,
    "codex-legacy-turns.jsonl": CODEX_TURNS,
    "codex-editor-context.jsonl": [
        "You: Why does the kiln timer drift?",
        "Codex: It rounds each tick down.",
    ],
    "codex-bare.jsonl": ["You: Why does the door stick?", "Codex: The hinge has warped."],
    "codex-late-answer.jsonl": [
        "You: Order more glaze.",
        "Codex: Which colour shall I order? - Celadon - Tenmoku",
        'You: The "pale" green one',
        "Codex: It is ordered.",
    ],
    "gemini-answers.jsonl": [
        "You: Plan the kiln shed.",
        "Gemini: Which roof do you want? - Slate: Heavy - Tin: Loud",
        'You: Turf, with a "green" edge',
        "You: Put the door on the north side.",
        "You: Leave the pear tree standing.",
        "Gemini: The plan is revised.",
        "You: And add a window.",
        "Gemini: It has a window.",
    ],
    "gemini-added-text.jsonl": [
        "You: Explain @notes.txt to me.",
        "Gemini: Reading the notes.",
        "Gemini: They describe a firing.",
        "You: Check the sums.",
        "Gemini: They add up.",
        "You: /sketch tall vase",
        "Gemini: Here is the sketch.",
    ],
    "gemini-one-object.json": [
        "You: Explain @notes.txt to me.",
        "Gemini: Reading the notes.",
        "Gemini: They describe a firing.",
    ],
    "gemini-rewritten-history.jsonl": [
        "You: Weigh the clay.",
        "Gemini: It weighs four kilos.",
        "You: Go on.",
        "Gemini: It is wedged.",
        "You: Stop there.",
        "Gemini: The wheel is still.",
    ],
}


def entries(reprieve, id):
    return json.loads(reprieve("export", id, "--format", "json").stdout)["entries"]


def text_of(entry):
    return "\n".join(part["text"] for part in entry["parts"])


def spoken(reprieve, id):
    said = (entry for entry in entries(reprieve, id) if entry["kind"] in ("user", "assistant"))
    live = (entry for entry in said if not entry["branch"])
    return [" ".join([f"{entry['title']}:", *text_of(entry).split()]) for entry in live]


@pytest.mark.parametrize("case", SPOKEN)
def test_each_word_is_given_once_and_to_its_speaker(reprieve, home, case):
    id, _ = place_case(home, case)
    assert spoken(reprieve, id) == SPOKEN[case]
    assert spoken(reprieve, reprieve.json("lean", id)["id"]) == SPOKEN[case]


@pytest.mark.parametrize("case", SPOKEN)
def test_the_title_is_the_first_thing_that_the_user_typed(reprieve, home, case):
    id, _ = place_case(home, case)
    assert f"You: {reprieve.session(id)['title']}" == next(iter(SPOKEN[case]))


@pytest.mark.parametrize(
    ("case", "kind", "text"),
    [
        ("codex-editor-context.jsonl", "notice", "## Active file: src/kiln/timer.py"),
        ("codex-forked-subagent.jsonl", "notice", 'sound.\nNone is "warped".'),
        ("codex-legacy-turns.jsonl", "command", 'echo "a && b > c"'),
        ("codex-paginated-turns.jsonl", "command", 'echo "a && b > c"'),
        ("gemini-added-text.jsonl", "command", "echo `date` a\\b\nTuesday `noon`"),
        ("gemini-added-text.jsonl", "notice", "Bisque firing takes nine hours."),
        ("gemini-added-text.jsonl", "notice", "The hook wants the tests run first."),
        ("gemini-one-object.json", "notice", "Bisque firing takes nine hours."),
    ],
)
def test_what_came_with_a_prompt_is_shown_apart(reprieve, home, case, kind, text):
    _, path = place_case(home, case)
    assert [entry["kind"] for entry in entries(reprieve, path) if text in text_of(entry)] == [kind]


def test_a_forked_subagent_tells_the_users_words_from_its_instructions(reprieve, home):
    id, _ = place_case(home, "codex-forked-subagent.jsonl")
    assert reprieve.session(id)["title"] == "Count the cones in stock."
    assert spoken(reprieve, id) == [
        "You: Plan the autumn firing.",
        "Codex: I will ask two helpers.",
        "Instructions: Count the cones in stock.",
        "Codex: There are twelve cones.",
    ]


def test_history_that_was_written_again_is_still_seen_by_the_model(reprieve, home):
    id, _ = place_case(home, "gemini-rewritten-history.jsonl")
    shown = entries(reprieve, id)
    assert [text_of(entry) for entry in shown if entry["forgotten"]] == []
    assert [text_of(entry) for entry in shown if entry["branch"]] == ["Go on.", "It is centred."]


FUTURE = "A whisper from a later release"


@pytest.mark.parametrize(
    ("case", "record"),
    [
        ("codex-bare.jsonl", {"type": "whisper", "words": FUTURE}),
        ("codex-late-answer.jsonl", {"type": "whisper", "payload": {"words": FUTURE}}),
        ("codex-late-answer.jsonl", {"type": "event_msg", "payload": {"type": "w", "a": FUTURE}}),
        (
            "codex-late-answer.jsonl",
            {"type": "response_item", "payload": {"type": "whisper", "words": FUTURE}},
        ),
        ("gemini-answers.jsonl", {"$whisper": {"words": FUTURE}}),
        ("gemini-answers.jsonl", {"id": "w", "type": "whisper", "words": FUTURE}),
        ("gemini-answers.jsonl", {"id": "w", "type": "gemini", "content": [{"whisper": FUTURE}]}),
    ],
)
def test_a_record_of_an_unknown_type_is_shown_and_found(reprieve, home, case, record):
    id, path = place_case(home, case)
    with path.open("ab") as stream:
        stream.write(lines(record))
    assert [e["kind"] for e in entries(reprieve, id) if FUTURE in text_of(e)] == ["notice"]
    reprieve("archive")
    assert [hit["id"] for hit in reprieve.json("search", f'"{FUTURE}"')] == [id]


HOOK = "<hook_context>The branch is main.</hook_context>"
COMMENTED = '# Response annotations:\n[{"comment": "Too hot"}]\n\n## My request for Codex:\nRedo it'
CAVEAT = "Caveat: The messages below were generated by the user while running local commands."


def by_codex(text):
    return {"type": "event_msg", "payload": {"type": "user_message", "message": text}}


@pytest.mark.parametrize(
    ("case", "record", "typed"),
    [
        ("gemini-answers.jsonl", {"id": "h", "type": "user", "content": f"{HOOK}\n\nGo"}, "Go"),
        ("gemini-answers.jsonl", {"id": "h", "type": "user", "content": f"Go{HOOK}"}, "Go"),
        ("codex-late-answer.jsonl", by_codex(COMMENTED), COMMENTED),
        ("codex-late-answer.jsonl", by_codex(f"# In app browser:\n- a\n{COMMENTED}"), COMMENTED),
        ("plan.jsonl", {"type": "user", "message": {"content": f"{CAVEAT}\n\nWhy?"}}, "Why?"),
    ],
)
def test_words_beside_what_a_client_added_are_the_users(reprieve, home, case, record, typed):
    id, path = place_case(home, case)
    path.write_bytes(path.read_bytes() + lines(record))
    *_, last = (entry for entry in entries(reprieve, id) if entry["kind"] == "user")
    assert text_of(last) == typed


@pytest.mark.parametrize(
    ("case", "record", "words", "speakers"),
    [
        ("codex-forked-subagent.jsonl", by_codex("Weigh the cones."), "Weigh", ["tool-call"]),
        (
            "gemini-answers.jsonl",
            {
                "$set": {
                    "messages": [{"id": "m1", "type": "user", "content": "Plan the kiln shed."}]
                }
            },
            "Plan the kiln shed",
            ["title", "user"],
        ),
    ],
)
def test_the_index_reads_on_with_what_came_before(reprieve, home, case, record, words, speakers):
    _, path = place_case(home, case)
    reprieve("archive")
    reprieve("search", "kiln")
    path.write_bytes(path.read_bytes() + lines(record))
    reprieve("archive")
    assert [hit["speaker"] for hit in reprieve.json("search", f'"{words}"')] == speakers


def test_a_star_on_either_record_of_a_reply_keeps_it_in_a_lean_copy(reprieve, home):
    id, path = place_case(home, "codex-quoted-framing.jsonl")
    (reply,) = (entry for entry in entries(reprieve, id) if text_of(entry) == "They are rewritten.")
    padding = (by_codex(f"{number} {'long ' * 30}") for number in range(30))
    path.write_bytes(path.read_bytes() + lines(*padding))
    reprieve("archive")
    item, event = reply["messages"]
    for message, other in ((item, event), (event, item)):
        perform(lambda w, m=other: marks.star(w, lookup.find_readable(w, id), m, False))
        perform(lambda w, m=message: marks.star(w, lookup.find_readable(w, id), m, True))
        copy = reprieve.json("lean", id, "--max-tokens", 500)["id"]
        assert "Codex: They are rewritten." in spoken(reprieve, copy)
