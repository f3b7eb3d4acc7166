import re
import tomllib

import pytest

from reprieve.actions import configure
from reprieve.system.folders import find_folders
from reprieve.workspace import perform, quiet_days, settings
from reprieve.workspace.settings import Settings
from tests.archive.handling import one_pass
from tests.support.sessions import FakeSession, lines, write_json
from tests.support.tray import notify


def loaded():
    return perform(lambda workspace: workspace.settings)


def test_the_commented_file_sets_nothing_and_each_of_its_examples_is_right(reprieve):
    settings.provide(file := find_folders().settings)
    assert loaded() == Settings(problems=[])
    reprieve.configure(text := re.sub(r"(?m)^# (?=\w+ = )", "", file.read_text()))
    assert loaded().problems == []
    assert set(tomllib.loads(text)) == set(Settings._fields) - {"problems", "mirrors", "as_written"}


@pytest.mark.parametrize(
    "mistake", ["warning_days = 0", "warnig_days = 3", "warning_days 3", "[mirrors.usb]"]
)
def test_a_mistake_names_its_line_and_changes_nothing_that_is_captured(
    reprieve, new_session, home, mistake
):
    added, secret = FakeSession(home / "work"), new_session(home / "secret")
    good = f"sources.claude = ['{added.config}']\nexclude = ['{secret.project}']\n"
    reprieve.configure(good)
    reprieve("archive")
    reprieve.configure(f"{good}\n{mistake}\n")
    for session in (added, secret):
        session.say("Hello")
    assert reprieve.json("archive")["files"] == 1
    assert reprieve.session(added.id)["archived"]
    assert "line 4" in reprieve.reasons()


def test_a_change_keeps_comments_and_line_endings():
    (file := find_folders().settings).write_bytes(b"\xef\xbb\xbf# Mine\r\nquiet_days = 2 # Two\r\n")
    settings.change(file, "terminal", "kitty")
    assert file.read_bytes() == b'# Mine\r\nquiet_days = 2 # Two\r\nterminal = "kitty"\r\n'


def test_a_new_value_takes_the_place_of_its_example(home):
    file, folder = find_folders().settings, str(home)
    for client in ("claude", "codex"):
        settings.change(file, client, [folder], table="sources")
    settings.change(file, "archive", folder)
    assert loaded().sources == {"claude": [home], "codex": [home]}
    assert loaded().archive == home
    assert re.search(r"checks it first.\narchive = .*\n\n# More .*\nsources = ", file.read_text())


def test_nothing_more_of_an_excluded_project_is_archived(reprieve, new_session, home):
    project = home / "work/secret"
    earlier = new_session(project).say("Before")
    reprieve("keep", earlier.id)
    perform(lambda workspace: configure.set_excluded(workspace, str(home / "work"), True))
    earlier.say("After")
    later = new_session(project).say("Private")
    later.side_file("file-history/{id}/1@v1")
    write_json(project / "CLAUDE.md", "Private")
    write_json(home / ".gemini/projects.json", {"projects": {str(project): "secret"}})
    write_json(home / ".gemini/tmp/secret/chats/session-1.jsonl", {"sessionId": "1"})
    rollout = {"type": "session_meta", "payload": {"id": "2", "cwd": str(project)}}
    write_json(home / ".codex/sessions/rollout-2.jsonl", rollout)
    history = {"display": "Gone", "project": str(project), "sessionId": "3"}
    (home / ".claude/history.jsonl").write_bytes(lines(history))

    assert reprieve.json("archive")["files"] == len(["history.jsonl", "projects.json"])
    reprieve("rescue", earlier.id)
    assert b"After" not in reprieve.cat(earlier.id)
    assert [session["id"] for session in reprieve.json("list")] == [earlier.id]
    assert reprieve.state() == "safe"
    assert reprieve.json("lost") == []
    perform(lambda workspace: configure.set_excluded(workspace, str(home / "work"), False))
    assert reprieve.json("archive")["files"] == 6


def test_a_snooze_holds_back_all_but_danger_for_a_week(reprieve, new_session, clock):
    new_session().say("Old").aged(25)
    one_pass()
    perform(lambda workspace: quiet_days.snooze(workspace, True))
    assert notify() is None
    (format := find_folders().archive / "FORMAT").rename(aside := format.with_name("aside"))
    assert notify()
    aside.rename(format)
    clock.move(days=8)
    one_pass()
    reprieve.configure('notifications = "Danger"')
    assert notify() is None
    reprieve.configure("")
    assert notify()


def test_activity_tells_what_was_done_and_diagnostics_tell_no_secrets(reprieve, new_session, home):
    session = new_session(home / "heron").say("The heron flies")
    reprieve("archive")
    session.path.unlink()
    reprieve("restore", session.id)
    told = [event["text"] for event in reprieve.json("activity")]
    assert told[0] == "Restored “The heron flies” to Claude Code."
    assert re.fullmatch(r"Archived \d+ B from 1 file.", told[1])
    trace = (
        f'  File "{home}/reprieve/actions/lean.py", line 7, in f\nKeyError: "The heron"\nheron\n'
    )
    find_folders().log.write_text(trace)
    text = reprieve("diagnostics").stdout
    assert text.endswith("reprieve/actions/lean.py line 7\nKeyError\n")
    assert "1 claude" in text
    assert "heron" not in text
    assert str(home) not in text
