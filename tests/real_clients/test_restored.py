"""Each real client resumes a session of its own that Reprieve put back, and a lean copy of it."""

import json
import shutil

import pytest

from reprieve.conversation.records import strings
from tests.support.contract import SAMPLES
from tests.support.resuming import assert_in_order

PROMPT, REPLY = "Find the code word.", "It is a secret."


class ClaudeAsTheOthers:
    def __init__(self, claude):
        self._claude, self.root, self.project = claude, claude.config, claude.project

    def make(self, prompt, reply):
        transcript = self._claude.make(prompt, side_files=True)
        return transcript.stem, transcript

    def resume(self, id, **options):
        return json.dumps(self._claude.resume(id, write=True, **options).messages)


@pytest.fixture(params=[sample.client for sample in SAMPLES])
def real(request):
    client = request.getfixturevalue(request.param)
    return ClaudeAsTheOthers(client) if request.param == "claude" else client


def texts_of(request):
    return "\n".join(strings(json.loads(request)))


def empty(root):
    """All but the settings that lead the client to the mock."""
    settings = {f: f.read_bytes() for f in root.iterdir() if f.stem in ("settings", "config")}
    shutil.rmtree(root)
    root.mkdir()
    for file, content in settings.items():
        file.write_bytes(content)


def test_in_an_empty_home_and_then_in_a_moved_project(real, reprieve, home):
    id, _ = real.make(PROMPT, REPLY)
    is_claude = isinstance(real, ClaudeAsTheOthers)
    said = [PROMPT, *(["seq 1 9000", "All done."] if is_claude else ["echo marmalade", REPLY])]
    reprieve("archive")
    empty(real.root)
    assert reprieve.json("restore", id)["id"] == id
    assert_in_order([*said, "Carry on."], texts_of(real.resume(id)))

    reprieve("archive")
    empty(real.root)
    real.project.mkdir(exist_ok=True)
    moved = real.project.rename(home / "moved 🫙")
    assert reprieve.json("restore", id, "--project", moved)["id"] == id
    said += ["Carry on.", "Mock reply."]
    assert_in_order([*said, "Carry on."], texts_of(real.resume(id, cwd=moved)))
    assert reprieve.session(id)["project"] == str(moved)
    assert not reprieve.session(id)["lost_messages"]


def test_copilot_does_without_its_index_as_an_erase_advises(copilot):
    id, _ = copilot.make(PROMPT, REPLY)
    assert [file.unlink() for file in copilot.root.glob("session-store.db*")]
    assert REPLY in copilot.resume(id)


@pytest.mark.parametrize("name", ["opencode", "copilot", "qwen", "pi"])
def test_beside_the_original_as_a_lean_copy_and_in_another_project(name, request, reprieve, home):
    real = request.getfixturevalue(name)
    request.getfixturevalue("more_samples")
    (sample,) = (sample for sample in SAMPLES if sample.client == name)
    reprieve("archive")
    options = "--project", real.project, "--whole-turns", 9, "--images", "--max-tokens", 10**6
    sent = real.resume(reprieve.json("lean", sample.start, *options)["id"])
    assert_in_order([sample.said[0], "echo marmalade", sample.said[1], "Ещё 🫙"], texts_of(sent))

    (other := home / "other").mkdir()
    id = reprieve.json("restore", sample.start, "--project", other)["id"]
    assert not id.startswith(sample.start)
    assert reprieve.json("restore", sample.start, "--project", other)["id"] == id
    replies = [{"tool": real.shell, "arguments": {"command": "touch here", "description": "Mark"}}]
    assert "missing.txt" in real.resume(id, cwd=other, replies=replies)
    assert (other / "here").exists()
