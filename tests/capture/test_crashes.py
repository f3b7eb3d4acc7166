"""Promises 3 and 4: counted means on disk and checked, and a crash loses nothing counted."""

import contextlib
import shutil
import signal
import subprocess
import sys
import time

import pytest

from reprieve.archive import frames
from reprieve.errors import ArchiveUnusableError
from reprieve.workspace import state_file
from tests.archive.faults import FAULTS, OF_WRITES, Disk
from tests.archive.handling import (
    archived,
    entries,
    forget,
    grow,
    month,
    noise,
    one_pass,
    put,
    root,
    set_aside,
    snapshot,
    stored,
)
from tests.support.commands import PROGRAM
from tests.support.waiting import wait_for

GROWN, REWRITTEN, NEW = "projects/a/grown", "projects/a/rewritten", "projects/b/new"


def first_pass():
    put(NEW, noise(250))
    return {NEW: [noise(250)]}


def later_pass():
    put(GROWN, b"one")
    put(REWRITTEN, b"before")
    one_pass()
    grow(GROWN, noise(150))
    put(REWRITTEN, b"after")
    return first_pass() | {GROWN: [b"one" + noise(150)], REWRITTEN: [b"before", b"after"]}


def pass_after_a_crash():
    put(GROWN, b"one")
    one_pass()
    with stored().open("ab") as file, month().open("ab") as ledger:
        file.write(frames.pack(b"two") + frames.pack(b"three")[:-2])
        ledger.write(b'{"n":2,"ti')
    grow(GROWN, b"twothree")
    return {GROWN: [b"onetwothree"]}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("prepare", [first_pass, later_pass, pass_after_a_crash])
def test_a_fault_at_every_step(prepare, fault, reprieve, monkeypatch, tmp_path):
    monkeypatch.setattr(frames, "MOST_CONTENT", 100)
    wanted, folder = prepare(), root().parent
    counted = archived() if root().exists() else {}
    shutil.copytree(folder, tmp_path / "before")
    with Disk(folder).in_use() as rehearsal:
        one_pass()
    steps = [
        at
        for at, (name, path) in enumerate(rehearsal.steps)
        if (name == "write" or fault not in OF_WRITES)
        and (path.suffix == ".zst" or fault != "garbled")
    ]
    assert steps
    outcomes = [wanted]
    if prepare is pass_after_a_crash:  # A stored file that cannot be tidied is left alone.
        outcomes += [{GROWN: [start, b"onetwothree"]} for start in (b"one", b"onetwo")]

    for at in steps:
        shutil.rmtree(folder)
        shutil.copytree(tmp_path / "before", folder)
        captured = None
        with Disk(folder, fault, at).in_use() as disk, contextlib.suppress(ArchiveUnusableError):
            captured = one_pass()
        state_file._unwritten.clear()
        step = disk.steps[at]

        left = archived() if (root() / "FORMAT").exists() else {}
        for path, contents in counted.items():
            assert left[path][0].startswith(contents[0]), step
        if captured and not captured.failures:
            assert left in outcomes, step
        assert not one_pass().failures, step
        assert archived() in outcomes, step
        assert reprieve.json("verify")["damaged"] == [], step


@pytest.mark.parametrize("prepare", [first_pass, later_pass, pass_after_a_crash])
def test_a_power_cut_just_after_a_pass_loses_nothing(prepare):
    wanted = prepare()
    with Disk(root().parent, "power cut").in_use():
        one_pass()
    assert archived() == wanted


def test_the_order_is_data_sync_ledger_sync():
    later_pass()
    with Disk(root()).in_use() as disk:
        one_pass()
    *before, write, sync = disk.steps
    assert write == ("write", month())
    assert sync == ("fsync", month())
    data = {path for name, path in before if name == "write"}
    assert data == {stored("grown"), stored("rewritten", 2), stored("new")}
    for path in data:
        assert [name for name, other in before if other == path][-1] == "fsync"
    if sys.platform != "win32":  # It cannot sync a folder.
        assert {("fsync", folder) for folder in stored("new").parents[:2]} <= set(before)


def test_what_does_not_unpack_to_the_same_is_not_counted(reprieve, monkeypatch):
    put(NEW, b"right")
    pack = frames.pack
    monkeypatch.setattr(frames, "pack", lambda *given: pack(*given)[:-1] + b"?")
    result = reprieve.json("archive", status=1)
    assert result["files"] == 0
    assert archived() == {}
    assert "did not read back the same" in result["problems"][0]
    assert reprieve.json("status")["state"] == "danger"


def test_valid_frames_are_adopted_and_torn_bytes_set_aside():
    pass_after_a_crash()
    assert one_pass().length == len(b"three")
    assert [entry.get("adopted") for entry in entries()] == [None, True, None]
    assert sorted(set_aside()) == sorted([frames.pack(b"three")[:-2], b'{"n":2,"ti'])


def test_a_frame_is_adopted_though_its_source_is_gone():
    pass_after_a_crash()
    put(GROWN, b"").unlink()
    one_pass()
    assert archived() == {GROWN: [b"onetwo"]}


def test_a_valid_frame_behind_unwritten_bytes_is_kept_and_is_no_damage(reprieve):
    """A disk that loses power may have written a later block and not an earlier one."""
    put(GROWN, b"one")
    one_pass()
    with stored().open("ab") as file:
        file.write(bytes(16) + frames.pack(b"three"))
    left = stored().read_bytes()
    grow(GROWN, b"twothree")
    one_pass()
    assert stored().read_bytes() == left
    assert archived() == {GROWN: [b"one", b"onetwothree"]}
    reprieve("verify")


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGKILL")
def test_real_kills(reprieve):
    wanted, killed, counted = {}, 0, {}
    put(GROWN, b"")
    one_pass()
    for turn in range(6):
        for number in range(60):
            file = grow(path := f"projects/p/{number}", noise(20_000, turn * 100 + number))
            wanted[path] = [file.read_bytes()]
        began = _stored_size()
        with subprocess.Popen([*PROGRAM, "archive"], stdout=subprocess.DEVNULL) as process:
            deadline = time.monotonic() + 60
            while process.poll() is None and time.monotonic() < deadline:
                if _stored_size() > began + turn * 150_000:
                    break
            process.kill()
        killed += process.returncode == -signal.SIGKILL
        left = archived()
        assert all(left[path][0].startswith(content) for path, (content,) in counted.items())
        counted = left
    assert killed
    reprieve("archive")
    assert archived() == wanted | {GROWN: [b""]}
    reprieve("verify")


def _stored_size():
    with contextlib.suppress(FileNotFoundError):
        return sum(path.stat().st_size for path in root().glob("*/files/*/*/*/*.zst"))
    return 0


def test_processes_that_start_together_store_each_byte_once(reprieve):
    wanted = {f"projects/p/{number}": [noise(30_000, number)] for number in range(100)}
    for path, (content,) in wanted.items():
        put(path, content)
    with contextlib.ExitStack() as stack:
        start = {"args": [*PROGRAM, "archive"], "stdout": subprocess.DEVNULL}
        processes = [stack.enter_context(subprocess.Popen(**start)) for _ in range(3)]
        wait_for(lambda: all(process.poll() is not None for process in processes), "the passes")
    assert [process.returncode for process in processes] == [0, 0, 0]
    assert archived() == wanted
    assert [entry["n"] for entry in entries()] == list(range(1, 101))
    reprieve("verify")


def test_the_cache_and_the_state_are_not_needed():
    wanted = later_pass()
    one_pass()
    before = snapshot(root())
    forget("cache", "state")
    assert one_pass().files == 0
    assert snapshot(root()) == before
    assert archived() == wanted
