import json
import shutil

import pytest

from tests.archive.handling import one_pass, root, stored
from tests.support.samples import FULL, transcript

KEY = "sk-ant-api03-" + "a1B2" * 12


@pytest.mark.parametrize("format", ["md", "html", "json"])
def test_the_archive_alone_gives_what_the_files_gave(format, samples, reprieve):
    loose = reprieve("export", transcript(samples, FULL), "--format", format).stdout
    one_pass()
    shutil.rmtree(samples)
    assert "Compacted" in loose
    assert reprieve("export", FULL, "--format", format).stdout == loose


def test_redaction_masks_the_export_and_its_name_but_not_the_archive(
    new_session, reprieve, tmp_path
):
    session = new_session().say(f"Use {KEY}")
    one_pass()
    reprieve("export", "--all", "--redact", "-o", tmp_path)
    (file,) = tmp_path.iterdir()
    assert "[redacted]" in file.read_text()
    assert "a1B2" not in file.name + file.read_text()
    assert KEY.encode() in reprieve.cat(session.id)


def test_a_stored_file_opens_as_a_loose_one(new_session, reprieve):
    new_session().say("Hello")
    one_pass()
    assert json.loads(reprieve("export", stored(), "--format", "json").stdout)["title"] == "Hello"


def test_one_bad_name_stops_no_other(new_session, reprieve, tmp_path):
    session = new_session().say("../CON: <a/b>?")
    done = reprieve.json("export", "gone.jsonl", session.id, "-o", tmp_path, status=1)
    assert done["files"] == [str(path) for path in tmp_path.glob("*.md")] != []


def test_nothing_precious_is_overwritten(new_session, reprieve, tmp_path):
    session = new_session().say("Hello")
    one_pass()
    earlier = tmp_path / "earlier.md"
    earlier.write_text("Mine")
    for place in ([earlier], [session.path, "--force"], [root() / "FORMAT", "--force"]):
        before = place[0].read_bytes()
        assert "Choose another" in reprieve("export", session.id, "-o", *place, status=1).stderr
        assert place[0].read_bytes() == before


def test_a_file_that_is_no_transcript_is_refused(reprieve, tmp_path):
    (notes := tmp_path / "notes.md").write_text("# Notes\n")
    assert "no transcript" in reprieve("export", notes, status=1).stderr


@pytest.mark.parametrize("state", ["live", "live and archived", "only archived"])
def test_all_leaves_out_no_words_of_one_id_in_two_folders(state, new_session, reprieve, tmp_path):
    first = new_session("/work/first").say("Apples").say("Pears").aged(3)
    second = new_session("/work/second", id=first.id).say("Plums")
    if state != "live":
        one_pass()
    if state == "only archived":
        shutil.rmtree(first.path.parent)
        shutil.rmtree(second.path.parent)
    reprieve("export", "--all", "-o", tmp_path)
    exported = "".join(file.read_text() for file in tmp_path.iterdir())
    assert "About Pears" in exported
    assert "About Plums" in exported


def test_all_has_one_file_where_one_version_holds_every_message(new_session, reprieve, tmp_path):
    first = new_session("/work/first").say("Apples")
    new_session("/work/second", id=first.id).append(first.path.read_bytes())
    first.say("Pears").aged(3)
    one_pass()
    reprieve("export", "--all", "-o", tmp_path)
    (file,) = tmp_path.iterdir()
    assert "About Pears" in file.read_text()


def test_a_single_export_says_that_another_version_has_more(new_session, reprieve):
    session = new_session().say("Apples")
    one_pass()
    session.path.unlink()
    new_session(id=session.id).say("Pears").say("Plums")
    one_pass()
    assert "name a folder with -o" in reprieve("export", session.id).stderr
    assert reprieve("export", session.id, "--version", 1).stderr == ""
