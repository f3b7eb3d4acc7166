"""Each form that Reprieve is installed in, on a real desktop, over the first release's data.

    .venv/bin/pytest tests/installers/packaged.py

It builds the wheel and the .deb first, which takes minutes, so the usual run leaves it out. The git
URL gives the last commit. The .deb is only unpacked: installers/linux/check.sh installs it.
"""

import json
import subprocess
import sys

import pytest

from installers import build
from installers.environment import CONSTRAINTS
from installers.linux import deb
from installers.steps import CHECKOUT
from reprieve import __version__
from tests.support.desktop.journeys import double_click_first_row, files_of, grow_old
from tests.support.sessions import age
from tests.support.waiting import PATIENCE, wait_for


@pytest.fixture(scope="session")
def wheel():
    return build.build_wheel()


@pytest.fixture(scope="session", params=["wheel", "git", "deb"])
def program(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "git":
        source = f"git+{CHECKOUT.as_uri()}"
    else:
        source = request.getfixturevalue("wheel")
    if request.param == "deb":
        package = deb.package(build.freeze(source), __version__, build.DIST)
        subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
        return folder / "opt/reprieve/reprieve"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pins = ["--constraint", CHECKOUT / CONSTRAINTS]
    subprocess.run([folder / "bin/pip", "install", "--quiet", *pins, source], check=True)
    return folder / "bin/reprieve"


def test_the_tray_archives_warns_rescues_and_restores(program, first_release, claude, desktop):
    def ask(*arguments):
        return subprocess.run([program, *arguments], capture_output=True).stdout

    def is_safe():
        return json.loads(ask("status", "--json"))["state"] == "safe"

    warned = claude.make("The heron flies at dawn")
    deleted = claude.make("The otter swims at dusk", side_files=True)
    first_release("archive")
    first_release("label", deleted.stem, "river")
    whole = files_of(claude, deleted)
    grow_old(claude, deleted, 31)
    claude.sweep()
    assert files_of(claude, deleted) == {}  # Now only the first release's archive has it.
    grow_old(claude, warned, 31)

    screen = desktop(tray="statusnotifier", notifications="xfce")
    screen.start(program)
    assert "safe in the archive" in screen.notifications.wait_for("expires at any time now").body
    screen.notifications.click_button("Rescue")
    wait_for(lambda: age(warned) < 1 and is_safe(), "the rescue")

    claude.resume(warned.stem, write=True)
    wait_for(lambda: ask("cat", warned.stem) == warned.read_bytes(), "the tray to archive")

    screen.tray.click()
    screen.focus(screen.window("^Reprieve$"))
    screen.press("ctrl+3")
    double_click_first_row(screen, deleted.exists)
    screen.window("^Session restored$")
    claude.sweep()
    assert warned.exists()
    assert files_of(claude, deleted) == whole
    sent = claude.resume(deleted.stem).text
    assert sent.index("The otter swims at dusk") < sent.index("All done.")
    assert [s["id"] for s in json.loads(ask("list", "--label=river", "--json"))] == [deleted.stem]
    subprocess.run([program, "verify"], check=True)


def test_doctor_passes(program, desktop):
    screen = desktop(tray=None, notifications="xfce")
    screen.start_keyring()
    process = screen.start(program, "doctor", stdout=subprocess.PIPE)
    screen.notifications.click_button("It works")
    said, _ = process.communicate(timeout=PATIENCE)
    assert said.endswith(b"Everything works on this computer.\n")
