"""Where a mirror lies: in which folder of a drive, and whether on the archive's own disk."""

import tarfile
from pathlib import Path

import pytest

from reprieve import api
from reprieve.system import devices
from tests.mirrors.machines import git
from tests.support.needs import need_links, need_programs, only_on_linux

SAME = "on the same disk as the archive"


@pytest.mark.parametrize("form", ["folder", "git", "git address"])
@pytest.mark.parametrize("is_same", [True, False], ids=["same disk", "other disk"])
def test_adding_says_when_it_shares_the_archives_disk(form, is_same, machine, tmp_path, request):
    place = (tmp_path if is_same else request.getfixturevalue("other_disk")) / "my mirror"
    target = [place]
    if form != "folder":
        need_programs("git")
        git("init", "--bare", place)
        target = [place if form == "git" else place.as_uri(), "--git"]
    only = machine()
    added = only("mirror", "add", "main", *target, "--no-encrypt")
    assert (SAME in added.stderr) is is_same
    only.sync()
    assert only.json("mirror", "list")[0]["same_disk"] is is_same
    assert (SAME in only("mirror", "list").stdout) is is_same


def test_a_link_on_another_disk_that_leads_back_is_the_same_disk(machine, other_disk, drive):
    need_links()
    drive.mkdir()
    (other_disk / "link").symlink_to(drive)
    assert machine().json("mirror", "add", "main", other_disk / "link", "--no-encrypt")["same_disk"]


@pytest.mark.parametrize(
    ("address", "is_same"),
    [
        ("git@localhost:sessions.git", True),
        ("http://127.0.0.1:3000/me/sessions.git", True),
        ("git@example.com:me/localhost/sessions.git", False),
        ("https://localhost.example.com/sessions.git", False),
    ],
)
def test_a_server_on_this_computer_is_not_elsewhere(address, is_same):
    found = api.perform(lambda workspace: api.locate_mirror(workspace, address, git=True))
    assert found.is_on_same_disk is is_same


@only_on_linux("it is Linux that describes its disks in these files")
def test_partitions_and_volumes_of_one_disk_are_that_disk(tmp_path, other_disk, monkeypatch):
    blocks = tmp_path / "block"
    (blocks / "dm-9/slaves/sdy2").mkdir(parents=True)
    for name in ("sdy1", "sdy2", "sdz1"):
        (partition := tmp_path / "devices" / name[:3] / name).mkdir(parents=True)
        (partition / "partition").touch()
        (blocks / name).symlink_to(partition)
    (spaced := other_disk / "a drive").mkdir()
    monkeypatch.setattr(devices, "BLOCK_DEVICES", blocks)
    monkeypatch.setattr(devices, "MOUNTS", mounts := tmp_path / "mounts")

    def is_shared_with(source):
        mounts.write_text(f"/dev/sdy1 / ext4\n{source} {other_disk}/a\\040drive ext4\n")
        return devices.share_a_disk(tmp_path, spaced / "not yet made")

    assert is_shared_with("/dev/sdy2")
    assert is_shared_with("/dev/dm-9")
    assert not is_shared_with("/dev/sdz1")
    assert not is_shared_with("nas:/share")


@pytest.mark.parametrize("other", ["photos/cat.jpg", "README.txt", "KEY", "FORMAT"])
def test_a_drive_with_other_files_gets_one_subfolder_which_is_found_again(other, machine, drive):
    (file := drive / other).parent.mkdir(parents=True)
    file.write_text("Mine")
    first = machine(drive)
    session = first.session_in().say("Hello")
    first.sync()
    assert {path.name for path in drive.iterdir()} == {other.split("/")[0], "Reprieve mirror"}
    assert file.read_text() == "Mine"

    file.unlink()
    (second := machine(drive.rename(drive.with_name("mounted elsewhere")))).sync()
    assert second.cat(session.id) == session.path.read_bytes()


def test_a_released_mirror_that_other_files_have_joined_is_used_where_it_is(machine, drive):
    with tarfile.open(Path(__file__).parents[1] / "data/mirror-1.tar.xz") as tar:
        tar.extractall(drive.parent, filter="data")
    (drive / "letter.txt").touch()
    (new := machine(drive)).sync()
    assert [session["title"] for session in new.json("list")] == ["Frozen"]
    assert not (drive / "Reprieve mirror").exists()


def test_one_drive_is_not_added_twice(machine, drive):
    (drive / "photos").mkdir(parents=True)
    only = machine()
    added = only("mirror", "add", "main", drive, "--no-encrypt")
    assert "Reprieve mirror, apart from the other files" in added.stdout
    again = only("mirror", "add", "again", drive, "--no-encrypt", status=1)
    assert "already a mirror “main”" in again.stderr


def test_a_subfolder_of_that_name_with_other_things_is_left_alone(machine, drive):
    (drive / "Reprieve mirror/photos").mkdir(parents=True)
    refused = machine()("mirror", "add", "main", drive, "--no-encrypt", status=1)
    assert "holds other things" in refused.stderr


def test_the_key_may_not_lie_on_the_drive_beside_the_subfolder(machine, drive):
    (drive / "photos").mkdir(parents=True)
    refused = machine()("mirror", "add", "main", drive, "--key-file", drive / "key.txt", status=1)
    assert "would protect nothing" in refused.stderr
    assert [path.name for path in drive.iterdir()] == ["photos"]
