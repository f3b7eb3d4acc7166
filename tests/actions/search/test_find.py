"""Search, from the archive alone."""

import contextlib
import shutil
import time
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reprieve import words
from reprieve.catalog.search import batches
from reprieve.catalog.search.query import MOST_TOKENS
from reprieve.sessions import summaries
from tests.archive.handling import flip, one_pass, own_folder, stored
from tests.support.needs import is_wine, not_on_windows
from tests.support.sessions import lines


@pytest.fixture
def find(reprieve):
    def ids(*arguments):
        one_pass()
        return [hit["id"] for hit in reprieve.json("search", *arguments)]

    return ids


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Un café crème", "CAFE creme", "café"),
        ("plain cafe", "café", "cafe"),
        ("photosynthesis", "photosyn", "photosyn"),
        ("call parse_user_name()", "parse_user_name", "parse_user_name"),
        ("call parseUserName()", "user name", "User"),
        ("see src/app/main.py:12", "app/main.py", "app/main.py"),
        ("明天去东京开会", "东京", "东京"),
        ("これは日本語のテストです", "テスト", "テスト"),
        ("this NOT that", 'NOT "that', "NOT"),
    ],
)
def test_what_is_found_and_marked(text, query, marked, new_session, reprieve):
    session = new_session().say("Title", "Yes").say(text, "Yes")
    one_pass()
    session.path.unlink()
    (hit,) = reprieve.json("search", query)
    start, end = hit["ranges"][0]
    assert (hit["id"], hit["speaker"]) == (session.id, "user")
    assert hit["snippet"][start:end].startswith(marked)


@pytest.mark.parametrize(
    ("text", "query"), [("red big apple", '"red apple"'), ("関東、京都", "東京"), ("party", "art ")]
)
def test_what_is_not_found(text, query, new_session, find):
    new_session().say(text)
    assert find(query) == []


def test_the_conversation_ranks_before_tools_and_thinking(new_session, find):
    said = new_session().say("Title", "A quince")
    worked = new_session().say("Title")
    worked.clock += words.HOUR
    worked.write("assistant", {"type": "thinking", "thinking": "quince"})
    worked.write("assistant", {"type": "tool_use", "name": "Bash", "input": {"command": "quince"}})
    worked.write("user", {"type": "tool_result", "content": "quince"})
    assert find("quince") == [said.id, worked.id, worked.id, worked.id]
    assert find("quince", "--speaker", "tool-call") == [worked.id]


def test_subagents_outputs_and_earlier_versions(new_session, reprieve):
    session = new_session().say("Title")
    start = session.path.read_bytes()
    session.say("Anything?", "A medlar")
    lost = session.leaf
    one_pass()
    session.path.write_bytes(start)
    session.say("Else?").say("More?")
    session.write("user", {"type": "tool_result", "content": "saved to: /x/tool-results/big.txt"})
    session.side_file("tool-results/big.txt", b"line\n" * 9000 + b"damson")
    session.side_file("subagents/agent-a.jsonl", lines(session.record("assistant", "A sloe")))
    one_pass()
    shutil.rmtree(session.config)
    found = [reprieve.json("search", word)[0] for word in ("medlar", "sloe", "damson")]
    assert (found[0]["version"], found[0]["message"]) == (1, lost)
    assert found[1]["subagent"] == "subagents/agent-a.jsonl"
    assert found[2]["snippet"].endswith("damson")


def test_filters(new_session, find, reprieve):
    new, old = new_session("/work/new").say("Title", "pear"), new_session("/work/old")
    old.clock -= 100 * words.DAY
    old.say("Title", "pear")
    day = time.strftime("%Y-%m-%d", time.localtime(time.time() - 50 * words.DAY))
    assert find("pear", "--since", day) == find("pear", "--project", "new") == [new.id]
    assert find("pear", "--until", day) == find("pear", "--session", old.id) == [old.id]
    assert "No session" in reprieve("search", "pear", "--project", "none", status=1).stderr


def test_the_index_grows_by_new_bytes_and_waits_for_a_whole_line(new_session, reprieve, find):
    session = new_session().say("Title")
    one_pass()
    assert not own_folder("cache/search.sqlite").exists()
    reprieve("index")
    line = lines(session.record("assistant", "greengage"))
    session.append(line[:-30])
    assert find("greengage") == []
    session.append(line[-30:])
    one_pass()
    assert reprieve.json("index")["bytes"] == len(line)
    assert find("greengage") == [session.id]


def test_a_damaged_index_or_file_costs_only_itself(new_session, find):
    sound, damaged = (new_session().say("Title", "plum") for _ in range(2))
    assert len(find("plum")) == 2
    own_folder("cache/search.sqlite").write_bytes(b"rubbish" * 999)
    damaged.path.unlink()
    flip(stored(damaged.id), -20)
    assert find("plum") == [sound.id]


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\"'*^:()-+{}\\\0 aé東\ud83dANDORNE", max_size=12))
def test_no_query_is_a_syntax_error(samples, reprieve, query):
    one_pass()
    assert reprieve("search", "--json", "--", query).stdout.startswith("[")


def test_a_phrase_runs_across_the_line_numbers_of_a_file_that_was_read(new_session, find):
    listing = "     1→the quick\n     2→brown fox"
    session = new_session().say("Read").write("user", {"type": "tool_result", "content": listing})
    assert find('"quick brown"') == find("bro") == [session.id]
    assert find("br") == []


@pytest.mark.skipif(is_wine(), reason="any pool of processes hangs under Wine 8")
def test_work_spread_over_processes_finds_the_same(samples, reprieve, monkeypatch):
    def results():
        return reprieve.json("list"), reprieve.json("search", "the", "--hits", 99)

    one_pass()
    alone = results()
    shutil.rmtree(own_folder("cache"))
    for module in (batches, summaries):
        monkeypatch.setattr(module, "WORTH_SPREADING", 1)
    assert results() == alone
    assert len(alone[1]) > 3


@not_on_windows("its time zone cannot be set for one process")
@pytest.mark.parametrize("zone", ["IST-5:30", "NPT-5:45", "NST+3:30"])
@pytest.mark.parametrize(("hour", "minute"), [(0, 2), (23, 50)])
def test_a_title_is_found_on_its_local_day_alone(zone, hour, minute, new_session, reprieve):
    def days_found():
        days = [f"2026-03-{day}" for day in (10, 11, 12)]
        return [d for d in days if reprieve.json("search", "kiwi", "--since", d, "--until", d)]

    with time_zone(zone):
        session = new_session()
        session.clock = datetime(2026, 3, 11, hour, minute).astimezone().timestamp()
        session.say("Hello").clock += 9 * words.DAY
        session.say("Later")
        one_pass()
        reprieve("title", session.id, "Kiwi")
        assert days_found() == ["2026-03-11"]


@contextlib.contextmanager
def time_zone(name):
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", name)
            time.tzset()
            yield
    finally:
        time.tzset()


def test_a_session_with_neither_title_nor_project_is_found(new_session, find):
    session = new_session(cwd="").write("assistant", {"type": "text", "text": "quince"})
    assert find("quince") == [session.id]


def test_the_longest_phrase_is_found_wherever_a_long_message_is_cut(new_session, find):
    said = [f"longwinded{number:04}" for number in range(1200)]
    session = new_session().say("Title", " ".join(said))
    for first in range(1000, 1080, 8):
        assert find(f'"{" ".join(said[first : first + MOST_TOKENS])}"') == [session.id], first


@pytest.mark.parametrize(
    ("reply", "query", "snippet"),
    [
        ("## Plan\n\n- sow **quince** in `May`", "quince", "Plan sow quince in May"),
        ("See [the list](https://example.org/quince)", "list", "See the list"),
        ("See [it](https://example.org/quince)", "quince", "See [it](https://example.org/quince)"),
    ],
)
def test_a_snippet_has_no_markdown_unless_the_match_is_in_it(
    new_session, reprieve, reply, query, snippet
):
    new_session().say("Hello", reply)
    one_pass()
    assert [hit["snippet"] for hit in reprieve.json("search", query)] == [snippet]


def test_a_snippet_cut_from_within_emphasis_has_no_stray_marks(new_session, reprieve):
    new_session().say("Hello", f"{'Before. ' * 200}**{'very ' * 20}ripe** quince {'and ' * 200}")
    one_pass()
    (hit,) = reprieve.json("search", "quince")
    assert "very ripe quince and" in hit["snippet"]
