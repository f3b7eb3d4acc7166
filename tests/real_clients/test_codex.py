import json
import re
import shutil

import pytest

from tests.support import others
from tests.support.cases import place_case


def test_a_deleted_session_comes_back_and_so_does_its_lean_copy(codex, reprieve):
    id, transcript = codex.make("Find the code word.", "It is a secret.")
    original = transcript.read_bytes()
    reprieve("archive")
    codex.run("delete", "--force", id)
    assert not reprieve.session(id)["live"]

    databases = {file: file.read_bytes() for file in codex.root.glob("*.sqlite*")}
    assert reprieve.json("restore", id)["resume_command"].endswith(f"codex resume {id}")
    copy = reprieve.json("lean", id, "--stubs")["id"]
    assert transcript.read_bytes() == original
    assert databases
    assert databases == {file: file.read_bytes() for file in codex.root.glob("*.sqlite*")}

    listed = codex.ask("thread/list", sourceKinds=["cli", "exec"])["result"]["data"]
    assert {thread["id"] for thread in listed} == {id, copy}
    assert re.search("Find the code word.*marmalade.*It is a secret", codex.resume(id))
    assert re.search("Find the code word.*Left out of this.*It is a secret", codex.resume(copy))
    shown = json.dumps(codex.ask("thread/read", threadId=copy, includeTurns=True))
    assert re.search("userMessage.*Find the code word.*agentMessage.*It is a secret", shown)


def test_a_session_that_the_client_put_away_is_no_loss_and_can_be_brought_back(codex, reprieve):
    id, _ = codex.make("Find the code word.", "It is a secret.")
    reprieve("archive")
    codex.run("archive", id)
    reprieve("archive")
    assert reprieve.state() == "safe"
    assert reprieve.session(id)["live"]
    shutil.rmtree(codex.root / "archived_sessions")
    assert reprieve.json("restore", id)["resume_command"].startswith(f"codex unarchive {id}; ")
    codex.run("unarchive", id)
    assert "It is a secret" in codex.resume(id)


@pytest.mark.usefixtures("other_samples")
@pytest.mark.parametrize("how", [["restore"], ["lean"], ["restore", "--version", 1]])
def test_a_rewound_session_resumes_with_what_it_builds_on(codex, reprieve, how):
    reprieve("archive")
    if "--version" not in how:
        shutil.rmtree(codex.root / "sessions")
    sent = codex.resume(reprieve.json(*how, others.REWOUND)["id"])
    assert "List the files." in sent
    assert ("Keep the name and explain it." in sent) == ("--version" not in how)
    assert ("Rename it" in sent) == ("--version" in how)


@pytest.mark.usefixtures("other_samples")
def test_a_fork_resumes_with_its_ancestors(codex, reprieve):
    reprieve("archive")
    shutil.rmtree(codex.root / "sessions")
    sent = codex.resume(reprieve.json("restore", others.FORK)["id"])
    assert re.search("List the files.*Keep the name.*Summarise where we are", sent)


def test_the_first_format_resumes_once_it_is_mended(codex, reprieve):
    id = "5973b6c0-94b8-487b-a530-2aeb6098ae0e"
    records = [{"id": id, "timestamp": "2025-08-01T10:00:00Z", "instructions": None}]
    for role, text in (
        ("user", f"<environment_context>\n<cwd>{codex.project}</cwd>\n</environment_context>"),
        ("user", "An early question"),
        ("assistant", "An early answer"),
    ):
        content = [{"type": "input_text", "text": text}]
        records += [{"type": "message", "role": role, "content": content}, {"record_type": "state"}]
    (folder := codex.root / "sessions/2025/08/01").mkdir(parents=True)
    lines = "".join(json.dumps(record) + "\n" for record in records)
    (folder / f"rollout-2025-08-01T10-00-00-{id}.jsonl").write_text(lines)
    listed = reprieve.session(id)
    assert listed["project"] == str(codex.project)
    assert listed["stranded_messages"] == 2
    assert re.search(
        "early question.*early answer", codex.resume(reprieve.json("repair", id)["id"])
    )


def test_a_lean_copy_resumes_with_the_words_that_were_in_no_prompt(codex, reprieve, home):
    id, _ = place_case(home, "codex-paginated-turns.jsonl")
    sent = codex.resume(reprieve.json("lean", id)["id"])
    assert re.search("Which clay.*the grey one.*Fire it.*Steered words.*Fire the <kiln>", sent)


def test_the_client_itself_leaves_out_an_image_that_would_be_refused(codex):
    """So a Codex session never needs repair for one."""
    id, transcript = codex.make("Look at the logo.", "It is blue.")
    image = {"type": "input_image", "image_url": "data:image/png;base64,PGh0bWw+"}
    text = '{"type":"input_text","text":"Look at the logo."}'
    transcript.write_text(transcript.read_text().replace(text, f"{text},{json.dumps(image)}"))
    sent = codex.resume(id)
    assert "image content omitted" in sent
    assert "PGh0bWw+" not in sent
