"""The half-written files of a killed process are removed, and those of a living one are not."""

import shutil
import subprocess
import sys

import pytest

from reprieve.system import disk
from reprieve.workspace.scratch import scratch_in
from tests.archive.faults import Disk
from tests.archive.handling import flip, root, stored
from tests.support.sessions import FakeSession

KILLED_AT_ITS_FIRST_FILE = """
import os
from reprieve.__main__ import main
from reprieve.system import disk

def sync(descriptor, real=disk.sync):
    if any(name.startswith(disk.TEMPORARY) for *_, names in os.walk(%r) for name in names):
        os._exit(9)
    real(descriptor)

disk.sync = sync
main()
"""


def leftovers(folder):
    return list(folder.rglob(f"{disk.TEMPORARY}*.tmp"))


@pytest.mark.parametrize("command", ["restore", "repair"])
def test_the_next_pass_removes_what_a_killed_command_left(command, new_session, reprieve, home):
    session = new_session().say("Hello")
    reprieve("archive")
    if command == "restore":
        session.path.unlink()
        arguments, folder = ["restore", session.id], home
    else:
        flip(stored(), -9)
        arguments, folder = ["verify", "--repair"], stored().parent
    script = KILLED_AT_ITS_FIRST_FILE % str(folder)
    assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode == 9
    assert leftovers(folder)
    reprieve("archive")
    assert leftovers(home.parent) == []


def test_the_next_pass_removes_what_a_killed_import_unpacked(reprieve, tmp_path):
    FakeSession(tmp_path / "old").say("Hello")
    backup = shutil.make_archive(tmp_path / "backup", "zip", tmp_path / "old")
    reprieve("archive")
    with Disk(root(), "death", 2).in_use():
        reprieve("import", backup)
    assert any((root() / ".importing").iterdir())
    reprieve("archive")
    assert not (root() / ".importing").exists()


def test_a_pass_leaves_the_files_of_a_running_import_alone(reprieve):
    reprieve("archive")
    with scratch_in(root()) as folder:
        reprieve("archive")
        assert folder.exists()


def test_a_file_that_is_being_written_is_left_alone(reprieve, tmp_path):
    def content():
        yield b"Before a pass, "
        reprieve("archive")
        yield b"and after it"

    disk.replace_file(tmp_path / "file", content())
    assert (tmp_path / "file").read_bytes() == b"Before a pass, and after it"


@pytest.mark.parametrize("write", [disk.replace_file, disk.create_file])
def test_a_failed_write_closes_what_it_was_reading(write, tmp_path):
    """On Windows, a file that stayed open would make the next try fail too."""
    (tmp_path / "old").write_bytes(b"One\nTwo\n")
    old = (tmp_path / "old").open("rb")

    def lines():
        with old:
            yield from old

    content = lines()
    with Disk(tmp_path, "full", 0).in_use(), pytest.raises(OSError, match="No space"):
        write(tmp_path / "new", content)
    assert old.closed
