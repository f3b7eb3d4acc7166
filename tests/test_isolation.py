import os
import subprocess
import sys
from pathlib import Path

import pytest

ROUTES = (
    "APPDATA",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "GEMINI_CLI_HOME",
    "HOME",
    "LOCALAPPDATA",
    "QT_QPA_PLATFORM",
    "REPRIEVE_HOME",
    "USERPROFILE",
    "WAYLAND_DISPLAY",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
)
PROBE = """
import os, pytest

def leaks():
    return [name for name, value in os.environ.items() if "the-caller" in value]

AT_IMPORT = leaks()

@pytest.fixture(scope="session")
def in_a_wide_fixture():
    return leaks()

def test_probe(in_a_wide_fixture, monkeypatch):
    monkeypatch.undo()
    assert AT_IMPORT == []
    assert in_a_wide_fixture == []
    assert leaks() == []
"""


def test_nothing_of_the_callers_environment_reaches_a_test(tmp_path, pytestconfig):
    (tmp_path / "test_probe.py").write_text(PROBE)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", tmp_path / "test_probe.py"],
        cwd=pytestconfig.rootpath,
        env=os.environ | dict.fromkeys(ROUTES, str(tmp_path / "the-caller")),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("turn", [1, 2])
def test_each_test_starts_with_empty_folders(home, turn):
    ours = Path(os.environ["REPRIEVE_HOME"])
    assert Path.home() == home
    assert ours.parent == home.parent
    assert [*home.iterdir(), *ours.iterdir()] == []
    (home / "left-behind").touch()
    (ours / "left-behind").touch()
