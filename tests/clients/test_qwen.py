"""The records here follow the code of Qwen Code 0.24.4, for what a headless run cannot write."""

import json
import os

import pytest

from tests.support.carrying import entries, speech
from tests.support.sessions import lines, write_json

ID, OTHER = "0b5f1c1e-6a2d-4f0e-8d53-7c1d2e3f4a5b", "1b5f1c1e-6a2d-4f0e-8d53-7c1d2e3f4a5b"


def said(kind, *parts, **fields):
    parts = [{"text": part} if isinstance(part, str) else part for part in parts]
    return {"type": kind, "message": {"parts": parts}, **fields}


def system(subtype, **payload):
    return {"type": "system", "subtype": subtype, "systemPayload": payload}


@pytest.fixture
def place(home):
    def write(*records, folder="chats"):
        (path := home / f".qwen/projects/-srv-shop/{folder}/{ID}.jsonl").parent.mkdir(parents=True)
        about = {"sessionId": ID, "cwd": "/srv/shop"}
        links = ({"uuid": str(n + 1), "parentUuid": str(n) if n else None} for n in range(99))
        path.write_bytes(lines(*(about | next(links) | record for record in records)))
        return path

    return write


def test_who_said_what(place, reprieve):
    question = {"question": "Which clay?", "options": [{"label": "Grey"}]}
    call = {"name": "ask_user_question", "id": "c", "args": {"questions": [question]}}
    output = {"output": "User has provided the following answers:\n\n**Clay**: The red one"}
    display = {"resultDisplay": {"answers": [{"answer": "The red one"}]}}
    hook = "<qwen:user-prompt-submit-context>\nIt is raining\n</qwen:user-prompt-submit-context>"
    hint = {"subtype": "mid_turn_user_message", "systemPayload": {"displayText": "Gently"}}
    place(
        system("slash_command", phase="invocation", rawCommand="/model big"),
        said("user", "Throw a pot", hook),
        said("assistant", {"text": "Hm", "thought": True}, {"functionCall": call}),
        said(
            "tool_result", {"functionResponse": call | {"response": output}}, toolCallResult=display
        ),
        said("user", "[User message received during tool execution]: Gently", **hint),
        said("user", "The kiln is hot", subtype="notification"),
        said("assistant", "Done"),
        system("whisper", words="From a later release"),
    )
    assert entries(reprieve, ID) == [
        ("command", "big"),
        ("user", "Throw a pot"),
        ("thinking", "Hm"),
        ("assistant", "Which clay?\n- Grey"),
        ("user", "The red one"),
        ("user", "Gently"),
        ("notice", "The kiln is hot"),
        ("assistant", "Done"),
        ("notice", "From a later release"),
    ]
    assert speech(reprieve, reprieve.json("lean", ID)["id"]) == speech(reprieve, ID)


def test_a_rewind_forks_it_and_a_record_beside_the_tree_does_not(place, reprieve):
    place(
        said("user", "Pick"),
        said("assistant", "Which?"),
        said("user", "Red"),
        system("rewind") | {"parentUuid": "2"},
        system("custom_title", customTitle="Colours"),
        said("user", "Blue", parentUuid="4"),
        system("session_artifact_event") | {"parentUuid": None},
    )
    assert [text for _, text in speech(reprieve, ID)] == ["Pick", "Which?", "Blue"]
    assert "Rewound" in reprieve("export", ID).stdout
    assert reprieve.session(ID)["title"] == "Colours"
    assert not reprieve.session(ID)["stranded_messages"]


def test_a_session_that_was_put_away_is_restored_where_the_client_resumes_it(place, reprieve):
    path = place(said("user", "Pick"), folder="chats/archive")
    reprieve("archive")
    path.unlink()
    assert reprieve.json("restore", ID)["path"] == str(path.parents[1] / path.name)


def test_the_prompts_of_a_lost_session_are_kept(place, reprieve, home):
    place(said("user", "Pick"))
    typed = {"sessionId": OTHER, "type": "user", "message": "Where did it go?"}
    write_json(home / ".qwen/tmp/0123/logs.json", [typed | {"timestamp": "2026-01-05T10:00:00Z"}])
    reprieve("archive")
    (lost,) = reprieve.json("lost")
    assert lost["client"] == "qwen"
    assert lost["title"] == "Where did it go?"


def test_an_erase_waits_until_it_is_closed(place, reprieve):
    path = place(said("user", "Pick"))
    note = write_json(path.with_suffix(".runtime.json"), {"pid": os.getpid(), "session_id": ID})
    assert "open. Quit it" in reprieve("erase", ID, "--yes", status=1).output
    write_json(note, {"pid": -1, "session_id": ID})
    write_json(path.with_suffix(".ledger.jsonl"), {})
    reprieve("erase", ID, "--yes")
    assert list(path.parent.iterdir()) == []


@pytest.mark.usefixtures("more_samples")
def test_a_subagent_hangs_on_its_call_and_moves_with_its_session(reprieve, home):
    reprieve("archive")
    (project := home / "moved").mkdir()
    id = reprieve.json("restore", "27c54a1b", "--project", project)["id"]
    exported = json.loads(reprieve("export", id, "--format", "json").stdout)["entries"]
    (call,) = (entry for entry in exported if entry.get("subagent"))
    assert call["detail"] == "Check the cellar"
