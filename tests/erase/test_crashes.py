"""A kill or a fault at any step leaves the old state, or an erase that the next pass finishes."""

import contextlib
import shutil

import pytest

from reprieve import api
from reprieve.archive import frames
from reprieve.errors import ReprieveError
from reprieve.workspace import perform, state_file
from tests.archive.faults import Disk
from tests.archive.handling import archived, snapshot
from tests.erase.prompts import ask
from tests.support.traces import KEY, traces

# The steps at which each fault makes a difference.
STRIKES = {
    "death": lambda name, path: name != "fsync",
    "power cut": lambda name, path: name == "fsync",
    "full": lambda name, path: name in ("write", "mkdir"),
    "torn death": lambda name, path: name == "write" and "ledger" in path.parts,
    "garbled": lambda name, path: name == "write" and ".erasing" in path.parts,
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", STRIKES)
@pytest.mark.parametrize("what", ["session", "text"])
def test_a_fault_at_every_step(
    what, fault, new_session, reprieve, own, home, monkeypatch, tmp_path
):
    monkeypatch.setattr(frames, "MOST_CONTENT", 300)
    gone, kept = ask(new_session(), f"Use {KEY}"), ask(new_session(), "marmalade")
    gone.side_file("tool-results/a.txt", KEY.encode())
    reprieve("archive")
    ask(kept, "more")
    reprieve("title", gone.id, KEY)
    reprieve("search", "marmalade")
    reprieve("archive")
    request = api.EraseRequest(text=KEY) if what == "text" else api.EraseRequest([gone.id])
    folder, old = home.parent, (archived(), snapshot(home))
    shutil.copytree(folder, tmp_path / "before")
    with Disk(folder).in_use() as rehearsal:
        perform(lambda workspace: api.erase(workspace, request))
    new, outcomes = (archived(), snapshot(home)), []
    assert new != old
    steps = [at for at, step in enumerate(rehearsal.steps) if STRIKES[fault](*step)]

    for at in steps:
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "before", folder)
        with Disk(folder, fault, at).in_use() as disk, contextlib.suppress(ReprieveError, OSError):
            perform(lambda workspace: api.erase(workspace, request))
        state_file._unwritten.clear()
        step = at, disk.steps[at]
        if reprieve.state() == "safe":
            assert (archived(), snapshot(home)) in (old, new), step
        reprieve("archive")
        outcomes.append(now := (archived(), snapshot(home)))
        assert now in (old, new), step
        assert now == old or traces(KEY[13:], own, home) == [], step
        assert reprieve.state() == "safe", step
        assert reprieve.json("verify")["damaged"] == [], step
    assert (old in outcomes) == (fault != "torn death")
    assert (new in outcomes) == (fault != "garbled")
