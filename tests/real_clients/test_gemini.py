import re
import shutil
import time

import pytest

from reprieve import words
from tests.support import others
from tests.support.cases import place_case


def set_back(transcript, days):
    """As if all of it had been written that long ago."""
    then = words.iso(time.time() - days * words.DAY).replace("+00:00", "Z").encode()
    transcript.write_bytes(re.sub(rb"\d{4}-[\d-]{5}T[\d:.]+Z", then, transcript.read_bytes()))


def test_a_swept_session_comes_back_whole_and_so_does_its_lean_copy(gemini, reprieve):
    id, transcript = gemini.make("Find the code word.", "It is marmalade.", "seq 20000")
    rescued, other = gemini.make("Name a colour.", "Teal.")
    (output,) = gemini.root.glob(f"tmp/*/tool-outputs/session-{id}/*")
    set_back(transcript, 40)
    set_back(other, 35)
    original = transcript.read_bytes()
    reprieve("archive")
    assert reprieve.json("rescue", rescued)["rescued"] == [rescued]

    gemini.sweep()
    assert not transcript.exists()
    assert not output.exists()
    assert other.exists()
    restored = reprieve.json("restore", id)
    assert restored["resume_command"] == f"cd {gemini.project} && gemini --resume {id}"
    assert transcript.read_bytes().removeprefix(original).count(b"\n") == 1
    assert reprieve.cat(id).startswith(original)
    copy = reprieve.json("lean", id, "--stubs")["id"]

    gemini.sweep()
    assert output.exists()
    assert re.search("Find the code word.*19999.*It is marmalade", gemini.resume(id))
    sent = gemini.resume(copy)
    assert re.search("Find the code word.*functionCall.*functionResponse.*It is marmalade", sent)
    assert "19999" not in sent


@pytest.mark.usefixtures("other_samples")
def test_the_older_format_survives_in_another_project_and_under_a_new_id(gemini, reprieve, home):
    (transcript,) = gemini.root.glob("tmp/*/chats/*.json")
    set_back(transcript, 400)
    reprieve("archive")
    shutil.rmtree(gemini.root / "tmp")
    same = reprieve.json("restore", others.OLD_FORMAT, "--project", gemini.project)["id"]
    (elsewhere := home / "elsewhere" / "project").mkdir(parents=True)
    second = reprieve.json("restore", others.OLD_FORMAT, "--project", elsewhere)["id"]
    assert same.startswith(others.OLD_FORMAT)
    assert second != same
    for id, folder in ((same, gemini.project), (second, elsewhere)):
        gemini.sweep(cwd=folder)
        assert re.search("Find the code word.*marmalade", gemini.resume(id, cwd=folder))


def test_the_countdown_foretells_what_max_count_deletes(gemini, reprieve):
    made = dict(gemini.make(f"Question {number}", "Answer") for number in range(3))
    gemini.configure(maxCount=2)
    doomed = [session["id"] for session in reprieve.json("list", "--expiring")]
    gemini.sweep()
    assert doomed == [id for id, transcript in made.items() if not transcript.exists()]
    assert doomed == [next(iter(made))]


def test_a_rescue_leaves_the_latest_session_the_latest_and_a_longer_period_holds(gemini, reprieve):
    old, transcript = gemini.make("The old one", "Yes")
    _, latest = gemini.make("The latest one", "Yes")
    set_back(transcript, 28)
    set_back(latest, 2)
    reprieve("rescue", old)
    assert "The latest one" in gemini.resume("latest")

    reprieve("retention", "--days", 400)
    set_back(transcript, 300)
    gemini.sweep()
    assert transcript.exists()


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("gemini-answers.jsonl", "Which roof.*Turf.*north side.*pear tree.*add a window"),
        ("gemini-added-text.jsonl", "Explain @notes.*Check the sums.*/sketch tall vase"),
    ],
)
def test_a_lean_copy_resumes_with_all_that_the_user_said(gemini, reprieve, home, case, said):
    id, _ = place_case(home, case)
    assert re.search(said, gemini.resume(reprieve.json("lean", id)["id"]))
