import shutil

import orjson
import pytest

from reprieve.catalog.ledger_index import LedgerIndex
from reprieve.clients.claude.reader import ClaudeReader
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import one_pass, own_folder


def test_a_file_that_trips_its_reader_stops_no_other(new_session, reprieve, monkeypatch):
    def parse(reader, step):
        if "poison" in str(step.data):
            raise KeyError("poison")
        return sound_parse(reader, step)

    tripping = new_session().say("Title", "poison").say("Next", "plum")
    sound = new_session().say("Title", "plum")
    one_pass()
    sound_parse = ClaudeReader.parse
    with monkeypatch.context() as patch:
        patch.setattr(ClaudeReader, "parse", parse)
        searched = reprieve("search", "plum")
    assert sound.id in searched.stdout
    assert f"{tripping.id}.jsonl cannot be searched" in searched.stderr
    assert tripping.id in reprieve("search", "plum").stdout


def test_a_title_is_no_reason_to_look_through_every_file(new_session, reprieve, monkeypatch):
    session = new_session().say("Hello", "plum")
    one_pass()
    reprieve("index")
    reprieve("title", session.id, "Plum")
    monkeypatch.setattr(LedgerIndex, "versions", lambda _: pytest.fail("All files were listed"))
    assert [hit["speaker"] for hit in reprieve.json("search", "plum")] == ["title", "assistant"]


def test_the_first_list_after_indexing_reads_no_transcript(new_session, reprieve, monkeypatch):
    session = new_session().say("Plum jam", "Yes")
    one_pass()
    reprieve("index")
    session.say("And quince?", "That too")
    one_pass()
    reprieve("index")
    monkeypatch.setattr(ClaudeReader, "steps", lambda *_: pytest.fail("It was parsed again"))
    assert reprieve.session(session.id)["title"] == "Plum jam"


def test_indexing_gives_the_summaries_that_a_list_would(samples, reprieve):
    def summaries():
        return [session.summary for session in perform(survey).sessions]

    one_pass()
    reprieve("index")
    from_indexing = summaries()
    shutil.rmtree(own_folder("cache"))
    assert orjson.dumps(from_indexing, default=list) == orjson.dumps(summaries(), default=list)
