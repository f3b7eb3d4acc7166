"""A made-up client with the fewest parts: it can only be imported, and a session is a database."""

import contextlib
import json
import sqlite3

import pytest

from reprieve.clients import CLIENTS, parts
from reprieve.clients.allow_list import AllowList
from reprieve.clients.transcripts import Transcripts
from reprieve.clients.types import FileRole, Role
from reprieve.conversation.lines import Record
from reprieve.conversation.loose import LooseFile
from reprieve.conversation.messages import Message, Step
from reprieve.conversation.model import Kind
from reprieve.conversation.raw import raw_records
from reprieve.conversation.reader import Reader
from reprieve.conversation.transcript import read_transcript
from tests.support.carrying import TARGETS, speech

ID = "0b5f1c1e-6a2d-4f0e-8d53-7c1d2e3f4a5b"
MEMORY = "about-you.diary"
SAID = [("user", "Where is the heron?"), ("assistant", "By the weir.")]


class DiaryReader(Reader):
    assistant = "Diary"

    def records(self, stream, *, start=0, limit=0):
        stream.seek(0)
        with contextlib.closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(stream.read())
            rows = database.execute("SELECT rowid, * FROM said WHERE rowid >= ?", [start])
            return iter([Record(row, 1, {"who": who, "text": text}) for row, who, text in rows])

    def record_at(self, stream, offset, length):
        return next(self.records(stream, start=offset)).data

    def steps(self, record):
        return [Step(record, record["who"], identity=record["text"])]

    def parse(self, step):
        yield Message(Kind(step.data["who"]), step.data["text"])


DIARY = parts.Client(
    key="diary",
    name="diary",
    title="Diary",
    layout=parts.Layout(
        allowed=AllowList("*.diary"),
        role=lambda path: None if path == MEMORY else FileRole(Role.TRANSCRIPT, ID),
        locate=lambda path, start: path[-1] if path[-1].endswith(".diary") else "",
    ),
    memory=parts.Memory(holds=MEMORY.__eq__, instructions=MEMORY),
    load_transcripts=lambda: Transcripts(DiaryReader()),
)


@pytest.fixture
def diary(tmp_path, monkeypatch, reprieve):
    monkeypatch.setitem(CLIENTS, DIARY.key, DIARY)
    path = tmp_path / "backup" / f"{ID}.diary"
    path.parent.mkdir()
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE said (who, text)")
        database.executemany("INSERT INTO said VALUES (?, ?)", SAID)
    path.with_name(MEMORY).write_text("Likes birds.")
    reprieve("import", path.parent)
    return path


def test_it_is_listed_found_and_exported(diary, reprieve):
    assert reprieve.session(ID)["title"] == "Where is the heron?"
    assert [hit["speaker"] for hit in reprieve.json("search", "weir")] == ["assistant"]
    entries = json.loads(reprieve("export", ID, "--format", "json").stdout)["entries"]
    assert [(entry["kind"], part["text"]) for entry in entries for part in entry["parts"]] == SAID


def test_its_raw_records_are_shown(diary):
    source, reader = LooseFile(diary), DiaryReader()
    _, reply = read_transcript(source, reader).entries
    (raw,) = raw_records(reply, source, reader)
    assert [json.loads(part.text)["text"] for part in raw.parts] == ["By the weir."]


@pytest.mark.parametrize("command", ["restore", "lean", "repair"])
def test_what_it_has_no_part_for_is_refused_with_advice(command, diary, reprieve):
    assert "export" in reprieve(command, ID, status=1).stderr.lower()


@pytest.mark.parametrize("target", TARGETS)
def test_it_is_carried_to_any_client_without_a_project_or_a_model(target, diary, reprieve, home):
    made = reprieve.json("lean", ID, "--to", target)
    assert speech(reprieve, made["id"]) == SAID
    assert "was held in Diary. " in reprieve("export", made["id"]).stdout
    listed = reprieve.session(made["id"])
    assert home.samefile(listed["project"])
    assert listed["carried_from"] == f"diary:{ID}"


def test_what_it_remembers_is_brought_along_but_not_into_a_project(diary, reprieve, home):
    reprieve("lean", ID, "--to", "codex", "--with-memory")
    assert (home / ".codex/AGENTS.md").read_text() == "Likes birds."
    assert not (home / "AGENTS.md").exists()
