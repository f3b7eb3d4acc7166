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
_ADVICE = "Check the network and the free disk space, then try again."
_LINKER = "x86_64-w64-mingw32-ld"
_FOR_THE_SCREEN = ("PySide6", "desktop-notifier")
# The MCP client needs pywin32, which pip leaves out here.
_FOR_TESTS = ("hypothesis", "pytest", "mcp", "pywin32")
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
    if provide(PYTHON, _FOR_TESTS):
        (packages(PYTHON) / "reprieve").symlink_to(CHECKOUT / "desktop" / "reprieve")
        (packages(PYTHON) / "reprieve_resources").symlink_to(CHECKOUT / "resources")
    return relay(PYTHON, ["-m", "pytest", *_PYTEST, *arguments])


def packages(python: Path) -> Path:
    return python / "Lib" / "site-packages"


def prefix(python: Path) -> Path:
    """Wine's registry and its drive C."""
    return python.with_name(f"{python.name}-prefix")


def provide(python: Path, more: Sequence[str]) -> bool:
    """Windows' Python in that folder, with the core's libraries and more. Says if it is new."""
    if missing := [name for name in ("wine", "micromamba", _LINKER) if not shutil.which(name)]:
        raise SetupError(f"Install {' and '.join(missing)} first.")
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [name for name in project["dependencies"] if not name.startswith(_FOR_THE_SCREEN)]
    wanted += [*more, *_ONLY_ON_WINDOWS]
    recipe = repr([_RELEASE, wanted, str(CHECKOUT), (CHECKOUT / CONSTRAINTS).read_bytes()])
    stamp = python / "installed"
    if stamp.exists() and stamp.read_text() == recipe:
        return False

    say(f"Installing Windows' Python and Reprieve's libraries in {python}")
    shutil.rmtree(python, ignore_errors=True)
    create = ["env", "CONDA_OVERRIDE_WIN=10", "micromamba", "create", "--quiet", "--yes"]
    source = ["--channel=conda-forge", "--platform=win-64", f"--prefix={python}"]
    run([*create, *source, f"python={_RELEASE}", "zstd"], advice=_ADVICE)
    install(python, "--constraint", CONSTRAINTS, *wanted)
    _supply_randomness(python)
    stamp.write_text(recipe)
    return True


def install(python: Path, *wanted: str | Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade"]
    wheels = ["--only-binary=:all:", "--platform=win_amd64", f"--python-version={_RELEASE}"]
    run([*pip, *wheels, f"--target={packages(python)}", *wanted], cwd=CHECKOUT, advice=_ADVICE)


def _supply_randomness(python: Path) -> None:
    """pyrage asks for a library that Wine 8 lacks. An older call does the same."""
    exports = SCRATCH / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    library = python / "bcryptprimitives.dll"
    run([_LINKER, "--shared", "--entry=0", "-o", library, exports], advice="Check the linker.")


def _environment(python: Path) -> dict[str, str]:
    """A clean environment, or Wine would link the caller's home and show on their desktop."""
    (home := SCRATCH / "home").mkdir(exist_ok=True)
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(prefix(python)),
        "WINEPATH": on_windows(python / "Library" / "bin"),
        # Wine passes a variable for Qt on only under this prefix.
        "WINEQT_QPA_FONTDIR": on_windows(Path("/usr/share/fonts/truetype/dejavu")),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
    }


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def relay(python: Path, arguments: Sequence[str]) -> int:
    """Run it through pipes: Python under Wine will not start with a file as a standard stream."""
    env, pipe = _environment(python), subprocess.PIPE
    command = ["wine", str(python / "python.exe"), *arguments]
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
