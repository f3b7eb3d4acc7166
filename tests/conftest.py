import contextlib
import functools
import gc
import os
import sys
import tempfile
import time
from pathlib import Path

import pytest

from reprieve.actions.erase import live
from reprieve.clients.claude import settings
from reprieve.clients.gemini import periods
from reprieve.system import policy
from tests.support import others, s3
from tests.support.claude import Claude
from tests.support.clock import Clock
from tests.support.commands import Reprieve, skip_welcome
from tests.support.desktop import Desktop
from tests.support.isolation import isolate, scratch_registry
from tests.support.needs import describe_skips, unavailable
from tests.support.others import completions
from tests.support.others.opencode import OpenCode
from tests.support.release import FirstRelease
from tests.support.samples import unpack
from tests.support.sessions import FakeSession

SLOW_FIXTURES = {
    "claude",
    "codex",
    "copilot",
    "desktop",
    "gemini",
    "opencode",
    "pi",
    "qwen",
    "real",
}
MOST_WORKERS = 8


def pytest_configure(config):
    # This isolates what runs outside any test: imports, and fixtures of a wider scope.
    scratch = tempfile.TemporaryDirectory(prefix="reprieve-", ignore_cleanup_errors=True)
    patch = pytest.MonkeyPatch()
    config.add_cleanup(scratch.cleanup)
    config.add_cleanup(patch.undo)
    isolate(patch, Path(scratch.name))

    # Containers often set this, and each of hundreds of processes would then compile the source.
    patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    patch.setattr(sys, "dont_write_bytecode", False)
    if sys.platform == "linux":
        # No test can tell a real sync: power cuts are simulated. Child processes still make them.
        patch.setattr(os, "fsync", os.fstat)

    import hypothesis  # Only now, since pytest takes two seconds to compile it.

    hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
    hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests often wait for a client or a desktop."""
    return min((os.cpu_count() or 1) + 1, MOST_WORKERS)


def pytest_collection_modifyitems(config, items):
    """In a parallel run the slow tests go first, so that the workers end together."""

    def is_slow(item):
        return bool(item.get_closest_marker("slow") or SLOW_FIXTURES & set(item.fixturenames))

    if hasattr(config, "workerinput"):
        items.sort(key=is_slow, reverse=True)
    gc.freeze()  # Or every full collection would walk all that the tests have imported.


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        terminalreporter.section("skipped")
        reasons = [reason for _file, _line, reason in (report.longrepr for report in skipped)]
        for line in describe_skips(reason.removeprefix("Skipped: ") for reason in reasons):
            terminalreporter.line(line)


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """An empty home folder for this test alone. REPRIEVE_HOME lies beside it."""
    # Not the `monkeypatch` fixture, whose undo() a test may call.
    with pytest.MonkeyPatch.context() as patch, scratch_registry(patch):
        root = tmp_path_factory.mktemp("user")
        patch.setattr(settings, "MANAGED", root / "managed")
        patch.setattr(policy, "PREFERENCES", None)
        patch.setattr(periods, "SYSTEM", root / "system")
        patch.setattr(live, "QUIET", 0)
        yield isolate(patch, root)


@pytest.fixture
def reprieve():
    """The command line."""
    return Reprieve()


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    return FirstRelease(tmp_path_factory.mktemp("release"))


@pytest.fixture
def new_session(home):
    """Call it for a `FakeSession` in `~/.claude`."""
    return functools.partial(FakeSession, home / ".claude")


@pytest.fixture
def samples(home):
    """`~/.claude`, holding sessions that the real client wrote."""
    return unpack(home)


@pytest.fixture
def claude(home, tmp_path_factory):
    """The real Claude Code, working on this test's home."""
    return Claude(home, visible=tmp_path_factory.getbasetemp())


@pytest.fixture
def other_samples(home):
    """Sessions that the real Gemini CLI and Codex CLI wrote."""
    others.unpack_samples(home)


@pytest.fixture
def more_samples(home):
    """Sessions that the clients in `completions` wrote."""
    completions.unpack_samples(home)


@pytest.fixture
def gemini(home, tmp_path_factory):
    return others.Gemini(home, visible=tmp_path_factory.getbasetemp())


@pytest.fixture
def codex(home, tmp_path_factory):
    return others.Codex(home, visible=tmp_path_factory.getbasetemp())


@pytest.fixture
def copilot(home, tmp_path_factory):
    return completions.Copilot(home, visible=tmp_path_factory.getbasetemp())


@pytest.fixture
def qwen(home, tmp_path_factory):
    return completions.Qwen(home, visible=tmp_path_factory.getbasetemp())


@pytest.fixture
def opencode(home, tmp_path_factory, monkeypatch):
    """The real OpenCode, which Reprieve then finds too."""
    client = OpenCode(home, visible=tmp_path_factory.getbasetemp())
    client.put_on_path(monkeypatch, tmp_path_factory.mktemp("bin"))
    return client


@pytest.fixture(autouse=True)
def _program_of_the_target(request, home):
    """Only OpenCode itself can take a session, so a test whose `target` it is needs the program."""
    if (
        hasattr(request.node, "callspec")
        and request.node.callspec.params.get("target") == "opencode"
    ):
        request.getfixturevalue("opencode")


@pytest.fixture
def pi(home, tmp_path_factory):
    return completions.Pi(home, visible=tmp_path_factory.getbasetemp())


@pytest.fixture
def desktop(home):
    """Call it to start a `Desktop`, which ends with the test."""
    skip_welcome()
    with contextlib.ExitStack() as stack:
        yield functools.partial(Desktop, stack)


@pytest.fixture
def other_disk(home):
    """An empty folder on a file system that the archive does not share."""
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == home.stat().st_dev:
        unavailable("needs a second file system at /dev/shm")
    with tempfile.TemporaryDirectory(prefix="reprieve-", dir="/dev/shm") as folder:
        yield Path(folder).absolute()  # Under Wine, that adds the drive.


@pytest.fixture(scope="session")
def rclone(tmp_path_factory):
    """The endpoint of a real S3 server on loopback."""
    with s3.rclone(tmp_path_factory.mktemp("rclone")) as endpoint:
        yield endpoint


@pytest.fixture
def clock(monkeypatch):
    """The wall clock of this process, which a test can move."""
    moved = Clock()
    monkeypatch.setattr(time, "time", moved)
    return moved
