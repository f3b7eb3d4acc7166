import json
import os
import shutil
import subprocess
import sys

import pytest

from reprieve.system.command import Command
from tests.support.needs import GET_POWERSHELL, need_programs, skip

HOSTILE = [
    "two  words",
    "it's",
    "'; touch pwned; '",
    "\\'; touch pwned; #",
    "ends in \\",
    "\\\\",
    '"$(touch pwned)" `touch pwned` (touch pwned) $HOME',
    "\u2019; touch pwned; \u2018 \u201a\u201b \u201c\u201d",
    "[ab]*?{a,b}",
    "~",
    "=ls",
    "%self",
    "-P",
    "!!",
    "new\nline\n",
    "tab\t, \x15touch pwned\r\x1b[201~",
    "café 日本語 🙂",
    "1e3",
    "0x10",
    "-a.b",
]
REPORT = (
    "import json, os, sys; "
    "print(json.dumps(dict(folder=os.getcwd(), value=os.environ['VALUE'], argument=sys.argv[1])))"
)
SHELLS = {
    "sh": ["sh"],
    "bash": ["bash"],
    "zsh": ["zsh"],
    "fish": ["fish"],
    "pwsh": ["pwsh", "-NoProfile", "-NonInteractive", "-File"],
}


@pytest.fixture(params=SHELLS)
def run(request, tmp_path):
    """Run commands in a real shell, and return the lines that they printed."""
    if sys.platform == "win32":
        pytest.skip("Windows does not allow these folder names")
    if request.param != "pwsh":
        need_programs(request.param)
    elif not shutil.which("pwsh"):
        skip("needs PowerShell", GET_POWERSHELL)  # Even in CI, since Debian does not package it.
    platform = "win32" if request.param == "pwsh" else "linux"

    def run(*commands):
        script = tmp_path / "script.ps1"
        script.write_text("".join(f"{c.text(platform)}\n" for c in commands), encoding="utf-8")
        env = os.environ | {"POWERSHELL_TELEMETRY_OPTOUT": "1", "LC_ALL": "C.UTF-8"}
        argv = [*SHELLS[request.param], script]
        done = subprocess.run(argv, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True)
        return done.stdout.splitlines()

    return run


def reporting(value, folder):
    return Command((sys.executable, "-Sc", REPORT, value), str(folder), (("VALUE", value),))


def test_hostile_names_arrive_unchanged(run, request, tmp_path):
    # PowerShell reads a backslash in a folder's name as a separator, on any platform.
    in_powershell = request.node.callspec.params["run"] == "pwsh"
    folders = [tmp_path / (n.replace("\\", "_") if in_powershell else n) for n in HOSTILE]
    for folder in folders:
        folder.mkdir()
    printed = run(*map(reporting, HOSTILE, folders))
    expected = [
        {"folder": str(folder), "value": name, "argument": name}
        for folder, name in zip(folders, HOSTILE, strict=True)
    ]
    assert [json.loads(line) for line in printed] == expected
    assert not list(tmp_path.rglob("pwned"))


def test_nothing_runs_when_the_folder_is_gone(run, tmp_path):
    printed = run(reporting("gone", tmp_path / "gone"), reporting("there", tmp_path))
    assert [json.loads(line)["argument"] for line in printed] == ["there"]


def test_a_folder_is_not_taken_for_an_option(run, tmp_path):
    (tmp_path / "-P").mkdir()
    (printed,) = run(reporting("value", "-P"))
    assert json.loads(printed)["folder"] == str(tmp_path / "-P")


def test_control_characters_are_not_pasted_as_keys():
    assert Command(("claude",), "/a\x15b\r\t\x1b[201~\x7f").text("linux").isprintable()


@pytest.mark.parametrize(
    ("platform", "text"),
    [
        ("linux", "cd '/my app' && DIR=/config claude --resume 1-a"),
        (
            "win32",
            "cd -LiteralPath '/my app'; if ($?) { $env:DIR = '/config'; claude --resume '1-a' }",
        ),
    ],
)
def test_an_ordinary_command_stays_readable(platform, text):
    command = Command(("claude", "--resume", "1-a"), "/my app", (("DIR", "/config"),))
    assert command.text(platform) == text
    assert Command(("claude", "--continue")).text(platform) == "claude --continue"
