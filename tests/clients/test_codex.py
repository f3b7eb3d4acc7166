import shutil

import pytest
import zstandard

from tests.support import others
from tests.support.sessions import lines

pytestmark = pytest.mark.usefixtures("other_samples")


def shown(reprieve, *given):
    return reprieve("export", *given, "--format", "md").stdout


def test_each_thread_is_one_session_with_no_cutoff(reprieve):
    listed = {s["id"][:13]: s for s in reprieve.json("list") if s["client"] == "codex"}
    assert len(listed) == 6
    assert {session["expires_at"] for session in listed.values()} == {None}
    assert listed[others.NAMED]["title"] == "Greeting script"
    assert listed[others.REWOUND]["title"] == "List the files."
    assert listed[others.SHELVED]["title"] == "Dump the long log."


def test_the_samples_read_whole_from_the_archive_alone(reprieve, home):
    reprieve("archive")
    shutil.rmtree(home / ".codex")
    fork = shown(reprieve, others.FORK)
    for once in ("\nList the files.", "Keep the name", "Here is an alternative", "One file exists"):
        assert fork.count(once) == 1
    assert "environment_context" not in fork
    assert "Rename it" not in shown(reprieve, others.REWOUND)
    assert "Rename it" in shown(reprieve, others.REWOUND, "--version", 1)
    assert "Instructions" in shown(reprieve, others.SPAWNING)
    assert shown(reprieve, others.LEGACY).count("The code word is marmalade.") == 1
    (hit,) = reprieve.json("search", '"log is empty"')
    assert hit["id"].startswith(others.SHELVED)


def test_compression_is_no_loss_and_a_restore_gives_the_plain_bytes(reprieve, home):
    (plain,) = home.glob(f".codex/sessions/*/*/*/*{others.NAMED}*")
    original, packed = plain.read_bytes(), plain.with_name(f"{plain.name}.zst")
    reprieve("archive")
    packed.write_bytes(zstandard.compress(original))
    plain.unlink()
    reprieve("archive")
    assert reprieve.state() == "safe"
    packed.unlink()
    reprieve("restore", others.NAMED)
    assert plain.read_bytes() == original


def test_a_deleted_ancestor_is_a_loss_that_a_restore_mends(reprieve, home):
    reprieve("archive")
    first = min(home.glob(f".codex/sessions/*/*/*/*{others.REWOUND}*"))
    first.unlink()
    assert "lost messages" in reprieve.reasons()
    assert reprieve.json("restore", others.REWOUND)["id"].startswith(others.REWOUND)
    assert first.exists()
    assert reprieve.state() == "safe"


def test_a_loose_fork_says_that_its_start_is_elsewhere(reprieve, home):
    (fork,) = home.glob(f".codex/sessions/*/*/*/*{others.FORK}*")
    assert "its start is in an earlier file" in shown(reprieve, fork)


def test_turns_that_were_rolled_back_stay_out_of_a_copy(reprieve, home):
    (legacy,) = home.glob(f".codex/sessions/*/*/*/*{others.LEGACY}*")
    events = [{"type": "user_message", "message": "A wrong turn"}]
    events += [{"type": "thread_rolled_back", "num_turns": 1}]
    with legacy.open("ab") as stream:
        stream.write(lines(*({"type": "event_msg", "payload": event} for event in events)))
    assert "A wrong turn" in shown(reprieve, others.LEGACY)
    copy = shown(reprieve, reprieve.json("lean", others.LEGACY)["id"])
    assert "marmalade" in copy
    assert "A wrong turn" not in copy
