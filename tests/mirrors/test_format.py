"""The mirror's format: readable with common tools, and by every later release."""

import re
import subprocess
import tarfile
from pathlib import Path

import pytest

from tests.archive.handling import noise
from tests.support.needs import need_programs, not_on_windows

CHECKOUT = Path(__file__).parents[2]


@not_on_windows("the recipe is for a POSIX shell")
@pytest.mark.parametrize("page", ["resources/manual/mirrors.md", "resources/mirror-readme.txt"])
def test_the_recipe_works_as_written(page, machine, remote, key):
    need_programs("age", "tar", "zstd")
    only = machine(remote, "--git")
    session = only.session_in().append(b"")
    only.sync()
    for content in (noise(5 * 2**20), b"more"):
        session.append(content)
        only.sync()
    steps = re.findall(r"(?m)^ *((?:git clone|for b|find|zstd) .*)$", (CHECKOUT / page).read_text())
    assert len(steps) == 4
    said, folder = "", key.with_name("empty")
    folder.mkdir()
    key.rename(folder / key.name)
    for step in steps:
        step = step.replace("ADDRESS", str(remote)).replace("SESSION-ID", session.id)
        step = step.replace("FOLDER.zst", said.strip())
        said = subprocess.check_output(step, shell=True, cwd=folder, text=True)
    assert (folder / f"{session.id}.jsonl").read_bytes() == session.path.read_bytes()


def test_a_mirror_of_format_1_opens_whole(machine, drive, tmp_path):
    with tarfile.open(CHECKOUT / "tests/data/mirror-1.tar.xz") as tar:
        tar.extractall(tmp_path, filter="data")
    (new := machine(drive)).sync()
    (session,) = new.json("list")
    assert session["title"] == "Frozen"
    assert session["versions"] == 2
    assert new.cat(session["id"], "--version", 1) == (tmp_path / "first.jsonl").read_bytes()
    assert new.json("verify")["damaged"] == []


def test_a_newer_format_is_left_alone(machine, drive):
    only = machine(drive)
    (drive / "FORMAT").write_text("reprieve-mirror 2\n")
    assert "newer Reprieve" in only.sync(status=1)["problems"][0]
