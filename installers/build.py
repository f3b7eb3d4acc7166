"""Builds the wheel, and from it this system's installer: `python3 -m installers.build`."""

import argparse
import shutil
import sys
from pathlib import Path

from installers.environment import CONSTRAINTS
from installers.linux import deb
from installers.macos import dmg
from installers.steps import CHECKOUT, SetupError, run, say
from installers.windows import nsis

DIST = CHECKOUT / "dist"
# Made anew each time, so that nothing of an earlier build gets in.
SCRATCH = CHECKOUT / "build" / "installer"
PYTHON = SCRATCH / "venv" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

_PACKAGERS = {"linux": deb.package, "win32": nsis.package, "darwin": dmg.package}


def build_wheel() -> Path:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    run([sys.executable, "-m", "venv", SCRATCH / "venv"], advice="Install Python's venv.")
    _install("build")
    # By way of an sdist, since setuptools' own build folder keeps modules that were deleted.
    run([PYTHON, "-P", "-m", "build", "--outdir", SCRATCH, CHECKOUT], advice="See above for why.")
    (wheel,) = SCRATCH.glob("*.whl")
    DIST.mkdir(exist_ok=True)
    return Path(shutil.copy(wheel, DIST))


def freeze(wheel: Path) -> Path:
    """Returns the folder with what PyInstaller made."""
    _install("pyinstaller", wheel)
    places = ["--workpath", str(SCRATCH / "work"), "--distpath", str(SCRATCH / "frozen")]
    recipe = CHECKOUT / "installers" / "reprieve.spec"
    run(
        [PYTHON, "-P", "-m", "PyInstaller", "--log-level=WARN", *places, recipe],
        advice="Freezing needs a Python with its shared library, and a system where Qt loads.",
    )
    return SCRATCH / "frozen"


def _install(*wanted: str | Path) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--constraint", CONSTRAINTS]
    advice = "Check the network and the free disk space, then try again."
    run([PYTHON, "-m", "pip", "install", *options, *wanted], cwd=CHECKOUT, advice=advice)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build this system's installer into dist.")
    parser.add_argument("--wheel", action="store_true", help="build only the wheel")
    only_wheel = parser.parse_args().wheel
    built = build_wheel()
    if not only_wheel:
        _name, version, *_tags = built.name.split("-")
        built = _PACKAGERS[sys.platform](freeze(built), version, DIST)
    say(f"Built {built} ({built.stat().st_size / 10**6:.1f} MB)")


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        sys.exit(str(error))
