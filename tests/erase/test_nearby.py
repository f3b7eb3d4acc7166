"""The erase of a named session looks at few others, and decides as if it had looked at all."""

import shutil

import pytest

from reprieve.actions.erase import plan
from reprieve.sessions.survey import survey
from reprieve.workspace import perform
from tests.archive.handling import put
from tests.erase.prompts import ask
from tests.support.samples import FULL


def with_plan(session, name):
    put(f"plans/{name}.md", b"A plan")
    return session.write("user", {"type": "text", "text": "Plan"}, slug=name)


@pytest.mark.parametrize("state", ["never archived", "archived", "grown", "only archived"])
@pytest.mark.usefixtures("other_samples", "samples")
def test_every_preview_is_the_one_that_a_survey_gives(
    state, new_session, reprieve, home, monkeypatch
):
    first, second = (ask(new_session(), word) for word in ("quince", "medlar"))
    with_plan(first, "shared")
    if state != "grown":
        with_plan(second, "shared")
    if state != "never archived":
        reprieve("lean", reprieve.json("lean", FULL)["id"])
        reprieve("archive")
    if state == "grown":
        with_plan(second, "shared")
    for folder in list(home.glob(".*")) if state == "only archived" else ():
        shutil.rmtree(folder)

    def previews():
        return {s["id"]: reprieve.json("erase", s["id"]) for s in reprieve.json("list")}

    found = previews()
    assert found[FULL]["copies"]
    monkeypatch.setattr(
        plan, "nearby", lambda workspace, scan, _: survey(workspace, scan).with_lost
    )
    assert found == previews()


def test_unrelated_sessions_are_not_loaded(new_session, reprieve):
    gone, sharing, *_ = sessions = [ask(new_session(), f"quince {n}") for n in range(5)]
    for number, session in enumerate(sessions):
        with_plan(session, f"plan-{max(number, 1)}").aged(1)
    reprieve("archive")
    known = perform(lambda workspace: plan.ErasePlan(workspace, [gone.id]).known)
    assert {session.id for session in known} == {gone.id, sharing.id}


def test_no_stored_file_of_another_session_is_read_or_written(new_session, reprieve, monkeypatch):
    gone, kept = (ask(new_session(), word).aged(1) for word in ("quince", "medlar"))
    reprieve("archive")
    reprieve("list")  # Each session is read once, for its summary.
    opened, real = [], open
    for name in ("builtins.open", "io.open"):
        monkeypatch.setattr(name, lambda f, *a, **k: opened.append(str(f)) or real(f, *a, **k))
    reprieve("erase", gone.id, "--yes")
    assert any("history" in name and name.endswith(".zst") for name in opened)
    assert not any(kept.id in name for name in opened)
