"""Builds the Windows installer on Linux and checks it, all under Wine.

    python3 -m installers.windows.wine_installer

It needs what wine.py does, and Debian's nsis. Its build has an older Qt, and is not for release.
"""

import shutil
import sys

from installers import build
from installers.environment import CONSTRAINTS
from installers.steps import CHECKOUT, SetupError
from installers.windows import nsis, wine
from installers.windows.wine import SCRATCH, on_windows

_PYTHON, _OUTPUT = SCRATCH / "freezer", SCRATCH / "installer"
# Later ones need a library that Wine 8 lacks.
_QT = "PySide6-Essentials==6.9.3"
# What desktop-notifier and PyInstaller need there. pip reads their markers as this system does.
_ON_WINDOWS = (
    "bidict",
    "pefile",
    "winrt-windows-applicationmodel-core",
    "winrt-windows-data-xml-dom",
    "winrt-windows-foundation",
    "winrt-windows-foundation-collections",
    "winrt-windows-ui-notifications",
)


def main() -> int:
    if wine.provide(_PYTHON, ["pyinstaller", *_ON_WINDOWS]):
        wine.install(_PYTHON, _QT)
        wine.install(_PYTHON, "--no-deps", "--constraint", CONSTRAINTS, "desktop-notifier")
    wheel = build.build_wheel()
    wine.install(_PYTHON, "--no-deps", wheel)

    shutil.rmtree(_OUTPUT, ignore_errors=True)
    places = ["--workpath", on_windows(_OUTPUT / "work"), "--distpath", on_windows(_OUTPUT)]
    recipe = on_windows(CHECKOUT / "installers" / "reprieve.spec")
    if wine.relay(_PYTHON, ["-P", "-m", "PyInstaller", "--log-level=WARN", *places, recipe]):
        raise SetupError("Freezing failed. See above for why.")
    _name, version, *_tags = wheel.name.split("-")
    installer = nsis.package(_OUTPUT, version, _OUTPUT)

    shutil.rmtree(wine.prefix(_PYTHON))  # The check wants an account that never had Reprieve.
    return wine.relay(_PYTHON, ["-m", "installers.windows.check", "--wine", on_windows(installer)])


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SetupError as error:
        sys.exit(str(error))
