"""The checkout's .venv, with Reprieve installed in it at the pinned versions."""

import hashlib
import sys
from pathlib import Path

from installers.steps import run, say

CONSTRAINTS = "installers/constraints.txt"


def ensure(checkout: Path, *, dev: bool) -> Path:
    """Bring the environment up to date, and return its Python."""
    folder = checkout / ".venv"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    stamp = folder / "reprieve-installed"
    target = ".[dev]" if dev else "."
    recipe = _recipe(checkout)

    # Its Python is a link, which dangles once the Python that made it is removed.
    if not (python.exists() and any(python.parent.glob("pip*"))):
        say(f"Making {folder}")
        run(
            [sys.executable, "-m", "venv", "--clear", folder],
            advice="Check that this folder can be written to, and that Python's venv is installed.",
        )
    if not stamp.exists() or stamp.read_text() not in (f"{recipe} {target}", f"{recipe} .[dev]"):
        say("Installing Reprieve and its libraries. The first time, this takes a minute or two.")
        stamp.unlink(missing_ok=True)
        options = ["--quiet", "--disable-pip-version-check", "--constraint", CONSTRAINTS]
        run(
            [python, "-m", "pip", "install", *options, "--editable", target],
            cwd=checkout,
            advice="Check the network and the free disk space, then try again. Qt needs a 64-bit "
            "Python, and glibc 2.34 on Linux or macOS 12.",
        )
        stamp.write_text(f"{recipe} {target}")
    return python


def _recipe(checkout: Path) -> str:
    """A hash of all that the install depends on. An editable one holds the checkout's path."""
    files = [(checkout / name).read_bytes() for name in ("pyproject.toml", CONSTRAINTS)]
    return hashlib.sha256(b"\0".join([bytes(checkout), *files])).hexdigest()
