"""What the first release left in `state/` is carried over.

That release made `state-1.tar.xz`, with its home and its data folder in /tmp/frozen. Its `verify`
had found one of the two sessions damaged, and its tray was holding a state of a plan.
"""

import json
import re
import tarfile
from pathlib import Path, PurePosixPath

import pytest

from reprieve.system.folders import find_folders
from reprieve.workspace import Workspace, perform
from reprieve.workspace.state import State
from tests.archive.handling import own_folder, root, snapshot

FROZEN = Path(__file__).parents[1] / "data/state-1.tar.xz"
DAMAGED = "22222222-2222-4222-8222-222222222222"


@pytest.fixture(autouse=True)
def state(home):
    with tarfile.open(FROZEN) as tar:
        tar.extractall(find_folders().data, filter="data")

    def moved(found):
        return json.dumps(str(home.parent / found[1]))

    for file in own_folder("state").glob("*.json"):
        file.write_text(re.sub(r'"/tmp/frozen/([^"]*)"', moved, file.read_text()))
    return State(own_folder("state"))


@pytest.mark.parametrize("has_written", [False, True], ids=["as found", "after a write"])
def test_every_record_is_carried_over(has_written, state, home):
    if has_written:
        state.tray.update(fault="Anything")
    assert state.tray.get().welcomed
    assert state.tray.get().paused
    assert state.notices.get().snoozed_until > 0
    assert state.settings.get().values == {"memory": [str(home / "journal")]}
    assert state.source_folders.get().by_client == {"claude": [str(home / "work")]}
    assert state.projects_of("claude-e9dd6de8").get().by_folder == {
        "projects/-projects-app": "/projects/app"
    }
    assert state.job("hooks").get().program == str(home.parent / "bin/python")
    assert state.upkeep.get().checked > 0
    assert state.mirror(str(home.parent / "drive")).get().succeeded
    bundles = state.bundles(PurePosixPath("/tmp/frozen/reprieve/archive"), "/tmp/frozen/drive")
    assert len(bundles.get().seen) == 1
    assert state.passes.get().time
    assert list(state.archive.get().reached.values()) == [6]
    assert not state.archive.get().needs_check


def test_the_old_files_stay_until_something_is_written(reprieve):
    before = snapshot(own_folder("state"))
    reprieve("status")
    assert snapshot(own_folder("state")) == before
    reprieve("archive")
    assert list(own_folder("state").rglob("*.json")) == []


def test_damage_that_was_found_still_shows(reprieve):
    reprieve("archive")
    assert "The archive is damaged" in reprieve.reasons()


def test_a_held_state_is_archived(reprieve):
    reprieve("archive")
    stored = (path.read_bytes() for path in root().glob("*/files/*/plans/*.zst"))
    assert any(b"Held, and in no version" in content for content in stored)


def test_the_activity_is_still_told(reprieve):
    assert "Synced the mirror “usb”." in reprieve("activity").stdout


def test_an_emptied_damage_json_is_no_proof_of_soundness(reprieve):
    (own_folder("state") / "damage.json").write_bytes(b"")
    reprieve("archive")
    assert perform(Workspace.needs_check)
    (finding,) = reprieve.json("verify", status=1)["damaged"]
    assert finding["sessions"] == [DAMAGED]


@pytest.mark.parametrize("emptied", [[], ["archives.json"], ["archives.json", "pass.json"]])
def test_no_second_archive_is_begun_for_a_missing_one(emptied, reprieve, tmp_path):
    for name in emptied:
        (own_folder("state") / name).write_bytes(b"")
    root().rename(tmp_path / "away")
    assert "missing" in reprieve("archive", status=1).stderr
    assert not root().exists()
