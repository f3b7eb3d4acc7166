import json

import pytest

from tests.support import opencode_rows as rows
from tests.support.carrying import speech
from tests.support.opencode_rows import ID, SUBAGENT
from tests.support.traces import KEY, traces

pytestmark = pytest.mark.usefixtures("more_samples")


def test_a_session_that_it_deleted_comes_back_as_it_was_with_its_subagent(opencode, reprieve):
    def exported():
        messages = json.loads(opencode.run("export", ID)["stdout"])["messages"]
        for part in (part for message in messages for part in message["parts"]):
            if part["type"] == "file":  # Its own import drops this, which is not in its schema.
                part.pop("synthetic", None)
        return messages

    before = exported()
    reprieve("archive")
    opencode.run("session", "delete", ID)
    assert rows.execute("SELECT id FROM session") == []
    reprieve("restore", ID, "--project", opencode.project)
    assert exported() == before
    assert rows.execute("SELECT parent_id FROM session WHERE id = ?", SUBAGENT) == [(ID,)]
    assert not reprieve.session(ID)["lost_messages"]


def test_the_advice_after_an_erase_clears_its_database_of_a_secret(opencode, reprieve):
    rows.change("part", "Thank you", f"Thank you for {KEY}")
    assert "opencode db VACUUM" in reprieve("erase", "--text", "--yes", stdin=KEY).stdout
    reprieve("archive")
    opencode.run("session", "delete", ID)
    reprieve("restore", ID, "--project", opencode.project)
    opencode.run("db", "VACUUM")
    assert f"Thank you for {'x' * len(KEY)}" in opencode.resume(ID)
    assert traces(KEY, opencode.root) == []


def test_what_it_refuses_is_not_left_half_imported(opencode, reprieve):
    rows.say("user", {"type": "whisper"})
    reprieve("archive")
    said = speech(reprieve, ID)
    rows.execute("DELETE FROM session WHERE id = ?", ID)
    assert "OpenCode did not take the session" in reprieve("restore", ID, status=1).stderr
    assert rows.execute("SELECT id FROM session WHERE id = ?", ID) == []
    assert speech(reprieve, reprieve.json("lean", ID)["id"])[-1] == said[-1]
