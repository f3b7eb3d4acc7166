import os
import subprocess
import sys

import pytest

from installers import bootstrap, real_clients
from installers.steps import SetupError
from tests.support.needs import not_on_windows

posix_only = not_on_windows("uses exec and shell scripts")


@pytest.mark.parametrize(("arguments", "status"), [([], 2), (["install"], 2), (["--help"], 0)])
def test_usage_needs_only_the_standard_library(tmp_path, arguments, status):
    command = [sys.executable, "-S", bootstrap.__file__, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == status
    assert "bootstrap.py run" in done.stdout + done.stderr


@posix_only
@pytest.mark.parametrize(
    ("action", "start"),
    [("run", "plain -P -m reprieve"), ("test", "dev -P -m pytest --numprocesses=auto")],
)
def test_arguments_are_passed_on(monkeypatch, tmp_path, action, start):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bootstrap, "prepare", lambda for_tests: "dev" if for_tests else "plain")
    monkeypatch.setattr(os, "execv", lambda _, command: sys.exit(command))
    with pytest.raises(SystemExit) as replaced:
        bootstrap.main([action, "--help", "a b"])
    assert " ".join(replaced.value.code).startswith(start)
    assert replaced.value.code[-2:] == ["--help", "a b"]


def test_a_failure_is_a_message_and_not_a_traceback(monkeypatch, capsys):
    def prepare(for_tests):
        raise SetupError("No disk space.")

    monkeypatch.setattr(bootstrap, "prepare", prepare)
    assert bootstrap.main(["run"]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err == "No disk space.\n"


@posix_only
@pytest.mark.parametrize("cause", ["npm is not installed", "This failed: npm install"])
def test_the_tests_go_on_without_the_real_client(monkeypatch, tmp_path, capfd, cause):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("REPRIEVE_TEST_CLIENTS", str(tmp_path))
    if "failed" in cause:
        (tmp_path / "npm").write_text("#!/bin/sh\nexit 1")
        (tmp_path / "npm").chmod(0o755)
    real_clients.ensure()
    said = capfd.readouterr().err
    assert cause in said
    assert "will be skipped" in said
