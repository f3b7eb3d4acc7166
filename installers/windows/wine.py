"""Runs the tests of the core on Windows' Python, under Wine. Qt does not load there.

    python3 -m installers.windows.wine [pytest's arguments]

It needs micromamba, and Debian's wine and binutils-mingw-w64-x86-64. All that it makes is in
build/wine.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path

from installers.environment import CONSTRAINTS
from installers.steps import CHECKOUT, SetupError, run, say

SCRATCH = CHECKOUT / "build" / "wine"
PYTHON = SCRATCH / "python"

_RELEASE = "3.11"
_LINKER = "x86_64-w64-mingw32-ld"
_FOR_THE_SCREEN = ("PySide6", "desktop-notifier")
_FOR_TESTS = ("hypothesis", "psutil", "pytest")
# pip reads markers as this system would, even when it installs for another.
_ONLY_ON_WINDOWS = ("colorama", "pywin32-ctypes")
_PYTEST = (
    # Without pytest-qt, its settings are unknown ones.
    "--override-ini=addopts=--strict-markers --import-mode=importlib",
    "-Wignore::pytest.PytestConfigWarning",
    # These load Qt.
    "--ignore=tests/ui",
    "--ignore=tests/installers",
    "--ignore=tests/real_clients",
    "--ignore=tests/words",
    "--deselect=tests/released/test_installed.py::test_the_command_of_the_login_entry",
    f"--override-ini=cache_dir={SCRATCH / 'pytest'}",
)


def main(arguments: Sequence[str]) -> int:
    if missing := [name for name in ("wine", "micromamba", _LINKER) if not shutil.which(name)]:
        raise SetupError(f"Install {' and '.join(missing)} first.")
    _install()
    return _relay(["wine", str(PYTHON / "python.exe"), "-m", "pytest", *_PYTEST, *arguments])


def _install() -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [name for name in project["dependencies"] if not name.startswith(_FOR_THE_SCREEN)]
    wanted += [*_FOR_TESTS, *_ONLY_ON_WINDOWS]
    recipe = repr([_RELEASE, wanted, str(CHECKOUT), (CHECKOUT / CONSTRAINTS).read_bytes()])
    stamp = SCRATCH / "installed"
    if stamp.exists() and stamp.read_text() == recipe:
        return

    say(f"Installing Windows' Python and Reprieve's libraries in {SCRATCH}")
    shutil.rmtree(SCRATCH, ignore_errors=True)
    advice = "Check the network and the free disk space, then try again."
    create = ["env", "CONDA_OVERRIDE_WIN=10", "micromamba", "create", "--quiet", "--yes"]
    source = ["--channel=conda-forge", "--platform=win-64", f"--prefix={PYTHON}"]
    run([*create, *source, f"python={_RELEASE}", "zstd"], advice=advice)
    packages = PYTHON / "Lib" / "site-packages"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS]
    wheels = ["--only-binary=:all:", "--platform=win_amd64", f"--python-version={_RELEASE}"]
    run([*install, *wheels, f"--target={packages}", *wanted], cwd=CHECKOUT, advice=advice)
    (packages / "reprieve").symlink_to(CHECKOUT / "desktop" / "reprieve")
    (packages / "reprieve_resources").symlink_to(CHECKOUT / "resources")
    _supply_randomness()
    stamp.write_text(recipe)


def _supply_randomness() -> None:
    """pyrage asks for a library that Wine 8 lacks. An older call does the same."""
    exports = SCRATCH / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = PYTHON / "bcryptprimitives.dll"
    run([_LINKER, "--shared", "--entry=0", "-o", library, exports], advice="Check the linker.")


def _environment() -> dict[str, str]:
    """A clean environment, or Wine would link the caller's home and show on their desktop."""
    (home := SCRATCH / "home").mkdir(exist_ok=True)
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(SCRATCH / "prefix"),
        "WINEPATH": _on_windows(PYTHON / "Library" / "bin"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    }


def _on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def _relay(command: Sequence[str]) -> int:
    """Run it through pipes: Python under Wine will not start with a file as a standard stream."""
    env, pipe = _environment(), subprocess.PIPE
    with subprocess.Popen(
        command, cwd=CHECKOUT, env=env, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
    ) as process:
        while process.stdout and (output := os.read(process.stdout.fileno(), 2**16)):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
    return process.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except SetupError as error:
        sys.exit(str(error))
