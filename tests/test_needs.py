"""What happens to a test that needs something which this machine lacks."""

import os
import subprocess
import sys

import pytest

from installers.steps import CHECKOUT
from tests.support.needs import PACKAGES, need_programs, only_on_linux

PROBE = """
import pytest
from tests.support.needs import need_programs

@pytest.mark.parametrize("program", ["Xvfb", "Xvfb", "zsh"])
def test_probe(program):
    need_programs(program)
"""


@pytest.mark.parametrize(("no_skips", "outcome"), [("", pytest.skip), ("1", pytest.fail)])
def test_a_missing_program_skips_unless_that_is_forbidden(monkeypatch, no_skips, outcome):
    monkeypatch.setenv("REPRIEVE_TEST_NO_SKIPS", no_skips)
    with pytest.raises(BaseException, match="needs no-such-program") as raised:
        need_programs("no-such-program")
    assert raised.type is outcome.Exception


@only_on_linux("only Linux is told of packages")
def test_a_parallel_run_ends_with_what_was_skipped_and_one_command_for_it_all(tmp_path):
    (probe := tmp_path / "test_probe.py").write_text(PROBE)
    (tmp_path / "apt-get").touch(0o755)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest", "--numprocesses=1", probe],
        cwd=CHECKOUT,
        env=os.environ | {"PATH": str(tmp_path), "REPRIEVE_TEST_NO_SKIPS": ""},
        capture_output=True,
        text=True,
    )
    *_, first, second, remedy, _totals = done.stdout.splitlines()
    assert first == "2 skipped: needs Xvfb"
    assert second == "1 skipped: needs zsh"
    assert {"apt-get", "install", "xvfb", "zsh", "xdotool"} <= set(remedy.split())


def test_ci_installs_every_package_that_a_skip_names():
    assert set(PACKAGES.values()) - set((CHECKOUT / ".ci" / "run").read_text().split()) == set()
