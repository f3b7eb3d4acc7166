"""These events follow the schema of Copilot CLI 1.0.102, for what a headless run cannot write."""

import os

import pytest

from tests.support.carrying import entries, speech
from tests.support.sessions import lines

ID = "0b5f1c1e-6a2d-4f0e-8d53-7c1d2e3f4a5b"


def event(type, **data):
    return {"type": type, "data": data}


def call(id, name, **arguments):
    request = {"toolCallId": id, "name": name, "arguments": arguments}
    return event("assistant.message", content="", toolRequests=[request])


def result(id, content):
    return event("tool.execution_complete", toolCallId=id, result={"content": content})


@pytest.fixture
def place(home):
    def write(*events, name=f"{ID}/events.jsonl"):
        (path := home / ".copilot/session-state" / name).parent.mkdir(parents=True)
        start = event("session.start", sessionId=ID, context={"cwd": "/srv/shop"})
        path.write_bytes(lines(*({"id": str(n)} | e for n, e in enumerate([start, *events]))))
        return path

    return write


def test_who_said_what(place, reprieve):
    refusal = {"message": "The user rejected this tool call. User feedback: Not that one"}
    place(
        event("user.message", content="Throw a pot"),
        event("user.message", content="How to throw", source="skill-pots"),
        call("1", "ask_user", question="Which clay?", choices=["Grey"]),
        result("1", "User responded: The red one"),
        call("2", "bash", command="rm pot"),
        event("tool.execution_complete", toolCallId="2", success=False, error=refusal),
        call("3", "bash", command="cat log"),
        result("3", "User selected: all"),
        event("session.compaction_complete", success=True, summaryContent="In short"),
        event("user.message", content="Go on", isAutopilotContinuation=True),
        event("session.task_complete", summary="The pot is thrown"),
        event("session.whisper", words="From a later release"),
    )
    assert speech(reprieve, ID) == [
        ("user", "Throw a pot"),
        ("assistant", "Which clay?\n- Grey"),
        ("user", "The red one"),
        ("user", "Not that one"),
        ("assistant", "The pot is thrown"),
    ]
    notices = [text for kind, text in entries(reprieve, ID) if kind in ("notice", "compaction")]
    assert notices == ["How to throw", "all", "In short", "Go on", "From a later release"]
    assert speech(reprieve, reprieve.json("lean", ID)["id"]) == speech(reprieve, ID)


def test_a_form_that_was_cancelled(place, reprieve):
    form = {"properties": {"clay": {"type": "string", "title": "Clay", "enum": ["Grey", "Red"]}}}
    cancelled = result("1", "User cancelled the request.")
    cancelled["data"]["toolTelemetry"] = {"properties": {"elicitation_action": "cancel"}}
    place(call("1", "ask_user", message="Which?", requestedSchema=form), cancelled)
    assert entries(reprieve, ID) == [
        ("assistant", "Which?\n\nClay\n- Grey\n- Red"),
        ("notice", "User cancelled the request."),
    ]


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Pots and pans", "Pots and pans"),
        ("'It''s: a pot'", "It's: a pot"),
        ('"A \\"pot\\""', 'A "pot"'),
        ("|-\n  Throw a pot", "Throw a pot"),
    ],
)
def test_its_name_is_in_the_file_beside_it(place, reprieve, written, title):
    path = place(event("user.message", content="Throw a pot"))
    path.with_name("workspace.yaml").write_text(f"id: {ID}\r\nname: {written}\r\n", newline="")
    assert reprieve.session(ID)["title"] == title


def test_an_erase_waits_until_it_is_closed_and_takes_its_whole_folder(place, reprieve):
    path = place(event("user.message", content="Throw a pot"))
    for name in ("session.db", lock := f"inuse.{os.getpid()}.lock"):
        path.with_name(name).touch()
    assert "open. Quit it" in reprieve("erase", ID, "--yes", status=1).output
    path.with_name(lock).unlink()
    assert "session-store.db" in reprieve("erase", ID, "--yes").stdout
    assert not path.parent.exists()


def test_a_session_of_an_early_release_is_restored_into_a_folder(place, reprieve):
    path = place(event("user.message", content="Throw a pot"), name=f"{ID}.jsonl")
    reprieve("archive")
    path.unlink()
    assert reprieve.json("restore", ID)["path"] == str(path.with_suffix("") / "events.jsonl")
