import io
import os
import sys

import pytest

from installers import system_packages
from installers.steps import SetupError
from installers.system_packages import FONT, LIBRARIES, VENV, Need, missing, provide
from tests.support.needs import only_on_linux

pytestmark = only_on_linux("only Linux needs system packages")

GL = next(library for library in LIBRARIES if library.name == "libGL.so.1")
GET_FONT = "sudo dnf install --assumeyes dejavu-sans-fonts"


class Keyboard(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Make a system of programs that only note how they were called, and return those notes."""
    log = tmp_path / "log"
    log.touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CI", raising=False)

    def make(programs, *, uid=1000, stdin=None, status=0):
        monkeypatch.setattr(os, "geteuid", lambda: uid)
        monkeypatch.setattr(sys, "stdin", stdin or io.StringIO("y\n"))
        for name in programs.split():
            (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> "{log}"; exit {status}')
            (tmp_path / name).chmod(0o755)
        return lambda: log.read_text().splitlines()

    return make


@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "install --yes --no-install-recommends fonts-dejavu-core libgl1"),
        ("dnf", "install --assumeyes libGL.so.1()(64bit) dejavu-sans-fonts"),
        ("pacman", "-S --needed --noconfirm libglvnd ttf-dejavu"),
        ("zypper", "--non-interactive install libGL.so.1()(64bit) dejavu-fonts"),
    ],
)
def test_root_installs_without_asking(system, manager, command):
    calls = system(manager, uid=0)
    provide([GL, FONT])
    assert calls()[-1] == f"{manager} {command}"


@pytest.mark.parametrize(
    ("answer", "expected"), [("Y\n", [GET_FONT]), ("n\n", []), ("\n", []), ("", [])]
)
def test_a_user_is_asked_first(system, answer, expected):
    calls = system("sudo dnf", stdin=Keyboard(answer))
    provide([FONT])
    assert calls() == expected


@pytest.mark.parametrize(("value", "installs"), [("true", 1), ("false", 0)])
def test_ci_is_not_asked(system, monkeypatch, value, installs):
    calls = system("sudo dnf")
    monkeypatch.setenv("CI", value)
    provide([FONT])
    assert len(calls()) == installs


def test_without_a_terminal_the_command_is_only_printed(system, capfd):
    calls = system("sudo dnf")
    provide([GL])
    assert calls() == []
    assert "sudo dnf install --assumeyes 'libGL.so.1()(64bit)'" in capfd.readouterr().err


def test_an_unknown_distribution_is_told_what_is_missing(system, capfd):
    system("", uid=0)
    provide([GL])
    assert "lacks: libGL.so.1" in capfd.readouterr().err


def test_there_is_no_going_on_without_venv(system):
    system("sudo apt-get")
    with pytest.raises(SetupError, match="without Python's venv"):
        provide([VENV])


def test_a_failed_install_says_what_to_do(system):
    system("apt-get", uid=0, status=100)
    with pytest.raises(SetupError, match="failed: apt-get update\nInstall those"):
        provide([GL])


def test_only_what_is_absent_is_missing(monkeypatch, tmp_path):
    present, absent = Need("libm.so.6", *"abcd"), Need("libnowhere.so.0", *"abcd")
    monkeypatch.setattr(system_packages, "LIBRARIES", (present, absent))
    monkeypatch.setattr(system_packages, "FONT_FOLDERS", (tmp_path,))
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    assert missing() == [absent, FONT, VENV]
    (tmp_path / "Sans.ttf").touch()
    assert missing() == [absent, VENV]
