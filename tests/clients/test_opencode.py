import json
import shutil
import threading

import pytest

from reprieve.capture.scan import Scan
from reprieve.clients.opencode import database
from reprieve.monitor.passes import full_pass, quick_pass
from reprieve.monitor.watch import Polled
from reprieve.system import terminal
from reprieve.system.folders import find_folders
from reprieve.workspace import perform
from tests.support import opencode_rows as rows
from tests.support.carrying import entries, speech
from tests.support.opencode_rows import ID
from tests.support.sessions import write_json
from tests.support.traces import KEY, traces

pytestmark = pytest.mark.usefixtures("more_samples")
TOKEN = "made-up-token-that-stays-in-the-database"


def tool(name, status="completed", **state):
    return {"type": "tool", "tool": name, "callID": name, "state": {"status": status, **state}}


def test_tokens_stay_in_the_database_which_is_only_read(reprieve, tmp_path):
    columns = "id, email, url, access_token, refresh_token, time_created, time_updated"
    rows.execute(f"INSERT INTO account ({columns}) VALUES ('a', '', '', ?, ?, 1, 1)", TOKEN, TOKEN)
    rows.execute("INSERT INTO session_share VALUES (?, 's', ?, '', 1, 1)", ID, TOKEN)
    before = rows.database().read_bytes()
    backup = shutil.copytree(rows.database().parent, tmp_path / "backup")
    reprieve.configure(f"memory = [{json.dumps(str(backup))}]")
    reprieve("archive")
    reprieve("import", backup)
    assert rows.database().read_bytes() == before
    assert not list(backup.glob("*-shm"))
    assert [
        each["path"].endswith("opencode.db") for each in reprieve.json("status")["passed_over"]
    ] == [True]
    kept = [file for file in find_folders().data.rglob("*") if file.is_file()]
    assert [
        file for file in kept if TOKEN.encode() in file.read_bytes() or ".db." in file.name
    ] == []


def test_a_changed_row_is_added_and_the_later_state_counts(reprieve):
    rows.say("assistant", "Half a thou", tool("bash", "running", input={"command": "sleep 9"}))
    reprieve("archive")
    before = reprieve.cat(ID)
    rows.change("part", "Half a thou", "Half a thought, and the rest")
    rows.change("part", '"running"', '"completed", "output": "Slept"')
    rows.execute("UPDATE session SET title = 'Renamed' WHERE id = ?", ID)
    reprieve("archive")
    assert reprieve.cat(ID).startswith(before)
    assert reprieve.cat(ID).removeprefix(before).count(b"\n") == 2
    assert reprieve.session(ID)["versions"] == 1
    assert reprieve.session(ID)["title"] == "Renamed"
    last = [("assistant", "Half a thought, and the rest"), ("tool", "sleep 9"), ("tool", "Slept")]
    assert entries(reprieve, ID)[-4:] == [("assistant", "You are welcome."), *last]
    assert len(reprieve.json("search", '"and the rest"')) == 1


def test_a_prompt_is_not_written_again_for_each_step_of_its_turn(reprieve, clock):
    rows.say("user", "A long prompt", summary={"diffs": ["0"]})
    for step in range(3):
        reprieve("archive")
        rows.change("message", f'["{step}"]', f'["{step + 1}"]')
    assert reprieve.cat(ID).count(b"A long prompt") == 1
    clock.move(minutes=2)
    reprieve("archive")
    assert reprieve.cat(ID).count(b"A long prompt") == 2
    assert b'["3"]' in reprieve.cat(ID)


def test_what_was_undone_is_a_branch_and_no_loss(reprieve):
    before, undone = speech(reprieve, ID), rows.say("user", "A wrong turn")
    reprieve("archive")
    rows.execute("UPDATE session SET revert = ? WHERE id = ?", f'{{"messageID":"{undone}"}}', ID)
    assert speech(reprieve, ID) == before
    rows.execute("DELETE FROM message WHERE id = ?", undone)
    rows.execute("UPDATE session SET revert = NULL")
    rows.say("user", "A better way")
    reprieve("archive")
    assert speech(reprieve, ID) == [*before, ("user", "A better way")]
    assert "A wrong turn" in reprieve("export", ID).stdout
    shutil.rmtree(find_folders().cache)
    reprieve("archive")
    assert reprieve.state() == "safe"
    assert reprieve.json("search", '"wrong turn"')


def test_messages_that_vanish_are_a_loss(reprieve):
    last = rows.say("user", "Precious words")
    reprieve("archive")
    rows.execute("DELETE FROM message WHERE id = ?", last)
    reprieve("archive")
    assert reprieve.session(ID)["lost_messages"] == 1
    assert reprieve.state() == "attention"
    assert speech(reprieve, ID)[-1] == ("user", "Precious words")


def test_a_deleted_session_is_gone_and_still_read(reprieve):
    reprieve("archive")
    said = speech(reprieve, ID)
    rows.execute("DELETE FROM session")
    assert not reprieve.session(ID)["live"]
    assert speech(reprieve, ID) == said


def test_a_look_sees_one_moment_while_the_client_writes(reprieve, monkeypatch):
    """The client commits between the query for the messages and the one for their parts."""
    last, read = rows.say("user", "Before"), database.SessionTables.message

    def write():
        rows.execute("DELETE FROM part WHERE message_id = ?", last)
        rows.say("user", "Meanwhile")

    def interrupted(tables, id):
        if id == last:
            (writer := threading.Thread(target=write)).start()
            writer.join()
        return read(tables, id)

    with monkeypatch.context() as patch:
        patch.setattr(database.SessionTables, "message", interrupted)
        reprieve("archive")
    assert b"Before" in reprieve.cat(ID)
    reprieve("archive")
    assert speech(reprieve, ID)[-1] == ("user", "Meanwhile")


def test_the_tray_follows_a_database_that_stays_open(reprieve):
    with rows.writing() as client:
        rows.say("user", "First", connection=client)
        client.commit()
        polled = perform(Polled)
        last = perform(lambda w: full_pass(w, Scan(w), captures=True, background=True))
        assert polled.changed_databases() == []
        rows.say("user", "Second", connection=client)
        client.commit()
        assert perform(lambda w: quick_pass(w, last, polled.changed_databases()))
        assert b"Second" in reprieve.cat(ID)


def test_a_database_that_has_not_changed_is_not_opened(reprieve, clock, monkeypatch):
    clock.move(minutes=1)
    reprieve("archive")
    monkeypatch.delattr(database.SessionTables, "sessions")
    assert reprieve.json("archive")["files"] == 0


@pytest.mark.parametrize(
    ("change", "state", "told"),
    [
        ("ALTER TABLE part RENAME COLUMN data TO body", "danger", "“part” has no column “data”"),
        ("ALTER TABLE message RENAME TO turn", "danger", "no table “message”"),
        ("CREATE TABLE whisper AS SELECT 'x' AS session_id", "attention", "in “whisper”"),
        (
            f"INSERT INTO session_message VALUES ('m', '{ID}', 'user', 1, 1, 1, '{{}}')",
            "attention",
            "in “session_message”",
        ),
    ],
)
def test_a_schema_that_is_not_known_is_reported(reprieve, change, state, told):
    reprieve("archive")
    rows.execute(change)
    reprieve.attempt("archive")
    assert reprieve.state() == state
    assert told in reprieve.reasons()
    assert reprieve.session(ID)["live"]


def test_rows_of_a_later_release_are_archived_and_shown(reprieve):
    rows.execute("ALTER TABLE session ADD COLUMN mood DEFAULT 'merry'")
    rows.execute(
        "INSERT INTO session_message VALUES ('m', ?, 'user', 1, 1, 1, ?)", ID, '{"text":"Later"}'
    )
    rows.say("assistant", {"type": "whisper", "words": "Softly"}, "To be broken")
    rows.change("part", '"To be broken"}', '"Torn\n')
    reprieve("archive")
    assert b'"mood":"merry"' in reprieve.cat(ID)
    notices = " ".join(text for kind, text in entries(reprieve, ID) if kind == "notice")
    assert [word for word in ("Later", "Softly", "Torn") if word not in notices] == []


def test_a_damaged_database_is_reported_and_costs_only_itself(reprieve):
    rows.database().write_bytes(b"Not a database. " * 100)
    reprieve("archive", status=1)
    assert "opencode.db cannot be read" in reprieve.reasons()
    assert {s["client"] for s in reprieve.json("list") if s["archived"]} == {
        "copilot",
        "qwen",
        "pi",
    }


def test_the_files_of_an_early_release_are_reported(reprieve):
    rows.database().unlink()
    (rows.database().parent / "storage/session").mkdir(parents=True)
    reprieve("archive")
    assert "Update OpenCode" in reprieve.reasons()


def test_a_database_that_a_variable_names(reprieve, tmp_path, monkeypatch):
    named = shutil.move(rows.database(), tmp_path / "talks.sqlite")
    monkeypatch.setenv("OPENCODE_DB", str(named))
    reprieve("archive")
    monkeypatch.delenv("OPENCODE_DB")
    assert reprieve.session(ID)["live"]
    assert "OPENCODE_DB" in reprieve.json("restore", ID)["resume_command"]


@pytest.mark.parametrize("given", ["folder", "file", "zip"])
def test_a_backup_is_read_with_its_log(reprieve, tmp_path, given):
    with rows.writing() as client:
        rows.say("user", "Only in the log", connection=client)
        client.commit()
        shm = shutil.ignore_patterns("*-shm")
        backup = shutil.copytree(rows.database().parent, tmp_path / "backup", ignore=shm)
    shutil.rmtree(rows.database().parent)
    zipped = shutil.make_archive(tmp_path / "backup", "zip", backup)
    reprieve("import", {"folder": backup, "file": backup / "opencode.db", "zip": zipped}[given])
    assert speech(reprieve, ID)[-1] == ("user", "Only in the log")
    assert "Look in the cellar" in reprieve("export", ID).stdout


def test_who_said_what(reprieve):
    before = len(entries(reprieve, ID))
    question = {"question": "Which clay?", "options": [{"label": "Grey"}]}
    asked = tool("question", input={"questions": [question]}, metadata={"answers": [["Red"]]})
    refusal = "The user rejected permission to use this specific tool call"
    refused = tool("bash", "error", error=f"{refusal} with the following feedback: Not that")
    rows.say("assistant", {"type": "reasoning", "text": "Hm"}, asked, refused)
    rows.say("user", {"type": "compaction", "auto": True})
    rows.say("assistant", "In short", summary=True, finish="stop")
    rows.say("user", {"type": "text", "text": "Continue", "synthetic": True})
    assert entries(reprieve, ID)[before:] == [
        ("thinking", "Hm"),
        ("assistant", "Which clay?\n- Grey"),
        ("user", "Red"),
        ("tool", f"{refusal}."),
        ("user", "Not that"),
        ("compaction", "In short"),
        ("notice", "Continue"),
    ]


@pytest.fixture
def no_program(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(terminal, "lacks", lambda program: True)


@pytest.mark.usefixtures("no_program")
def test_without_the_program_a_restore_says_what_to_install(reprieve):
    reprieve("archive")
    shutil.rmtree(rows.database().parent)
    assert "not installed here" in reprieve("restore", ID, status=1).stderr


@pytest.mark.usefixtures("no_program")
def test_without_the_program_an_erase_clears_reprieve_and_says_what_is_left(reprieve):
    rows.say("user", "A heron by the weir")
    said = speech(reprieve, ID)
    reprieve("archive")
    reprieve.attempt("erase", ID, "--yes")
    reprieve.attempt("archive")
    assert traces("heron by the weir", find_folders().data) == []
    assert "An erase is not finished" in reprieve.reasons()
    assert "not installed here" in reprieve.reasons()
    reprieve("erase", "--allow", ID)
    reprieve("archive")
    assert speech(reprieve, ID) == said


@pytest.mark.usefixtures("no_program")
def test_a_session_that_went_on_after_such_an_erase_is_left_to_the_user(reprieve):
    reprieve.attempt("erase", ID, "--yes")
    rows.say("user", "New work")
    reprieve.attempt("archive")
    assert f"{ID}.jsonl could not be cleared" not in reprieve("archive").stderr
    assert traces("New work", find_folders().data) == []


def test_an_erased_secret_does_not_come_back_from_the_database(reprieve):
    rows.say("user", f"Use {KEY}")
    assert ID in reprieve("erase", "--text", "--yes", stdin=KEY).stdout
    rows.say("assistant", f"I used {KEY}")
    reprieve("archive")
    assert traces(KEY, find_folders().data) == []
    shutil.rmtree(find_folders().cache)
    reprieve("archive")
    assert traces(KEY, find_folders().data) == []
    assert "still has it" in reprieve("erase", "--text", stdin=KEY, status=None).output


def test_a_paste_goes_from_the_list_of_prompts_with_its_session(reprieve, home, no_program):
    paste = "The first line of a paste\nand its second"
    rows.say("user", f"Read {paste} now")
    rows.say("user", "text")
    entry = {"input": "Read [Pasted ~2 lines] now", "parts": [{"type": "text", "text": paste}]}
    file = write_json(home / ".local/state/opencode/prompt-history.jsonl", entry)
    reprieve.attempt("erase", ID, "--yes")
    blank = {"input": "x" * 26, "parts": [{"type": "text", "text": "x" * (len(paste) + 1)}]}
    assert json.loads(file.read_bytes()) == blank


def test_extracts_go_with_their_database(reprieve):
    rows.say("user", "A heron by the weir")
    reprieve("archive")
    shutil.rmtree(rows.database().parent)
    reprieve("archive")
    assert traces("heron by the weir", find_folders().extracts) == []


@pytest.mark.parametrize("fate", ["removed", "unreadable"])
def test_a_secret_leaves_the_extracts_whatever_became_of_the_database(reprieve, fate):
    rows.say("user", f"Use {KEY}")
    reprieve("archive")
    if fate == "removed":
        shutil.rmtree(rows.database().parent)
    else:
        rows.execute("ALTER TABLE message RENAME TO turn")
    reprieve("erase", "--text", "--yes", stdin=KEY)
    assert traces(KEY, find_folders().data) == []


def test_its_model_cannot_be_pinned_and_reprieve_says_so(reprieve):
    reprieve("archive")
    assert "cannot be told which model" in reprieve("restore", ID, "--pin", status=1).stderr
