import json
import os
import re
import shutil
import time
from datetime import datetime

import pytest

from reprieve import words
from reprieve.clients.gemini import periods
from tests.support import others
from tests.support.sessions import backdate, lines, write_json

ID = "0badcafe-0000-4000-8000-000000000000"


def stamp(days):
    return words.iso(time.time() - days * words.DAY).replace("+00:00", "Z")


def message(id, type, text, **more):
    return {"id": id, "timestamp": stamp(1), "type": type, "content": [{"text": text}], **more}


@pytest.fixture
def write(home):
    """Call it for a transcript in the project `~/app`, last updated so many days ago."""

    def write(days, *records, id=ID, name="session-a-{}.jsonl", slug="app"):
        folder = home / ".gemini/tmp" / slug
        (folder / "chats").mkdir(parents=True, exist_ok=True)
        (folder / ".project_root").write_text(str(home / "app"))
        header = {"sessionId": id, "projectHash": "0", "lastUpdated": stamp(days)}
        records = records or [message("1", "user", "Hello"), message("2", "gemini", "Hi")]
        path = folder / "chats" / name.format(id[:8])
        whole = json.dumps(header | {"messages": records}, indent=2).encode()
        path.write_bytes(whole if path.suffix == ".json" else lines(header, *records))
        return path

    return write


def days_left(reprieve, id=ID):
    at = reprieve.session(id)["expires_at"]
    return at and round((datetime.fromisoformat(at).timestamp() - time.time()) / words.DAY)


def shown(reprieve, given):
    return reprieve("export", given, "--format", "md").stdout


@pytest.mark.parametrize(
    ("rule", "left"),
    [
        ("", 20),
        ('"maxAge": "2w"', 4),
        ('"maxAge": "3m" /* three months */', 80),
        ('"maxAge": "36h"', -9),
        ('"maxAge": "1y"', None),
        ('"maxAge": "12h"', None),
        ('"maxAge": "999999999999d"', None),
        ('"enabled": false', None),
        ('"maxCount": 0', None),
        ('"maxCount": "0"', None),
    ],
)
def test_the_countdown_goes_by_the_time_inside(write, reprieve, home, rule, left):
    backdate(write(10), 500)
    text = '// Mine\r\n{"url": "http://a/*b", "general": {"sessionRetention": {%s}}}' % rule  # noqa: UP031
    (home / ".gemini/settings.json").write_text(text, "utf-8-sig")
    assert days_left(reprieve) == left


def test_a_projects_period_holds_there_alone_and_the_systems_everywhere(write, reprieve, home):
    write(1)
    (write(1, id=(other := f"1{ID[1:]}"), slug="b").parents[1] / ".project_root").write_text("/b")
    write_json(
        home / "app/.gemini/settings.json", {"general": {"sessionRetention": {"maxAge": "5d"}}}
    )
    assert days_left(reprieve) == 4
    assert days_left(reprieve, other) == 29
    write_json(
        periods.SYSTEM / "settings.json", {"general": {"sessionRetention": {"maxAge": "9d"}}}
    )
    assert days_left(reprieve) == 8
    assert days_left(reprieve, other) == 8


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{}",
        '{"general": {}} // {',
        '/* { */ {"general": {"sessionRetention": {"maxAge": "9d"}}}',
    ],
)
def test_raising_the_period_keeps_the_comments(write, reprieve, home, text):
    write(0)
    (file := home / ".gemini/settings.json").write_text(text)
    reprieve("retention", "--days", 400)
    assert days_left(reprieve) == 400
    assert re.findall(r"/[/*] \{", file.read_text()) == re.findall(r"/[/*] \{", text)


def test_health_names_what_a_rescue_cannot_mend(write, reprieve, home):
    write(1)
    write(2, id=f"1{ID[1:]}")
    reprieve("archive")
    for rule, said in (({"maxCount": 1}, "raise maxCount"), ({"maxAge": "1y"}, "is invalid")):
        write_json(home / ".gemini/settings.json", {"general": {"sessionRetention": rule}})
        assert said in reprieve.reasons()


def test_a_stale_twin_sets_the_deadline_and_a_rescue_renews_both(write, reprieve):
    old = write(28, name="session-a-{}.json")
    before = old.read_bytes()
    write(1)
    assert days_left(reprieve) == 2
    reprieve("rescue")
    assert days_left(reprieve) == 30
    assert reprieve.json("status")["unarchived"] == 0
    (changed,) = set(old.read_text().split("\n")) - set(before.decode().split("\n"))
    assert changed.lstrip().startswith('"lastUpdated":')
    assert reprieve.cat(ID, "--version", 1) == before


def test_an_empty_twin_is_named_and_a_restore_keeps_clear_of_it(write, reprieve):
    transcript = write(1)
    (twin := transcript.with_name(f"session-b-{ID[:8]}.jsonl")).touch()
    assert days_left(reprieve) <= 0
    assert twin.name in reprieve("rescue", ID, status=1).stderr
    transcript.unlink()
    restored = reprieve.json("restore", ID)
    assert ID[:8] not in restored["path"]
    assert days_left(reprieve, restored["id"]) == 30


def test_a_torn_last_line_does_not_swallow_the_new_clock(write, reprieve):
    with write(29).open("ab") as stream:
        stream.write(b'{"id": "3", "ty')
    reprieve("rescue")
    assert days_left(reprieve) == 30


def test_a_restore_looks_the_slug_up_anew(write, reprieve, home):
    write(40)
    reprieve("archive")
    shutil.rmtree(home / ".gemini/tmp")
    write_json(home / ".gemini/projects.json", {"projects": {os.path.abspath("/other/app"): "app"}})
    reprieve("restore", ID)
    assert (home / ".gemini/tmp/app-1/.project_root").read_text() == os.path.normcase(home / "app")
    assert days_left(reprieve) == 30


def test_a_kept_session_is_renewed_once(write, reprieve):
    transcript = write(20)
    reprieve("keep", ID)
    renewed = transcript.read_bytes()
    reprieve("archive")
    assert transcript.read_bytes() == renewed
    assert days_left(reprieve) == 30


def test_a_start_in_which_nothing_was_said_leaves_no_session(write, reprieve):
    transcript = write(0, message("1", "user", "<session_context>"))
    reprieve("archive")
    transcript.unlink()
    assert reprieve.json("list") == []


def test_what_a_compaction_writes_again_is_shown_and_copied_once(write, reprieve):
    said = [message(str(n), ("user", "gemini")[n % 2], f"Said {n}.") for n in range(4)]
    summary = message("s", "user", "<state_snapshot>So far</state_snapshot>")
    thanks = message("t", "gemini", "Got it. Thanks for the additional context!")
    again = [old | {"id": f"new {old['id']}"} for old in said[2:]]
    write(0, *said, summary, thanks, *again, {"$patch": {"removeIds": list("0123")}})
    for text in (shown(reprieve, ID), shown(reprieve, reprieve.json("lean", ID)["id"])):
        assert [text.count(f"\nSaid {n}.") for n in range(4)] == [1] * 4
        assert "Got it" not in text


@pytest.mark.usefixtures("other_samples")
def test_the_samples_read_whole_from_the_archive_alone(reprieve, home):
    reprieve("archive")
    shutil.rmtree(home / ".gemini")
    text = shown(reprieve, others.COMPRESSED)
    for once in ("The helper found no", "That change is planned.", "Mock summary", "Complete Task"):
        assert text.count(once) == 1
    assert "session_context" not in text
    assert shown(reprieve, others.TOOLS).count("Writing it now.") == 1
    assert "log line 00300" in shown(reprieve, others.LONG_LOG)
    hits = reprieve.json("search", "marmalade", "--client", "gemini")
    assert {hit["id"][:8] for hit in hits} == {others.OLD_FORMAT}
    copy = shown(reprieve, reprieve.json("lean", others.COMPRESSED)["id"])
    assert "The helper found no" in copy
    assert "That change is planned." not in copy


def test_the_order_of_keys_in_the_older_format_does_not_matter(write, reprieve):
    path = write(0, message("1", "user", "Hello " * 500), name="session-{}.json")
    clean = shown(reprieve, path)
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2, sort_keys=True))
    assert shown(reprieve, path) == shown(reprieve, ID) == clean


@pytest.mark.parametrize("name", ["session-{}.json", "session-{}.jsonl"])
def test_a_bom_and_crlf_change_nothing_and_a_cut_costs_only_the_end(write, reprieve, name):
    path = write(0, name=name)
    clean = shown(reprieve, path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert shown(reprieve, path) == clean
    start, _, _ = path.read_bytes().rpartition(b"Hi")
    path.write_bytes(start)
    assert "Hello" in shown(reprieve, ID)


def test_text_that_a_patch_brings_is_shown_and_found(write, reprieve):
    same = {"id": "1", "content": [{"text": "Hello"}]}
    longer = {"id": "2", "content": [{"text": "Hmm", "thought": True}, {"text": "Hi, marmalade"}]}
    patch = {"$patch": {"updates": [same, longer]}}
    write(0, message("1", "user", "Hello"), message("2", "gemini", "Hi"), patch, patch)
    text = shown(reprieve, ID)
    assert text.count("Hi, marmalade") == 1
    assert text.count("Changed later") == 1
    reprieve("archive")
    assert len(reprieve.json("search", "marmalade")) == 1


def test_a_setting_that_a_later_release_adds_is_shown(write, reprieve):
    change = {"$set": {"lastUpdated": stamp(0), "sideNote": "Buy marmalade"}}
    write(0, message("1", "user", "Hello"), change)
    assert "Buy marmalade" in shown(reprieve, ID)
