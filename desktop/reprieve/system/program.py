"""Starting Reprieve from Reprieve."""

import os
import sys
from pathlib import Path

from reprieve.system.frozen import is_frozen

NO_WINDOW = 0x08000000 if sys.platform == "win32" else 0
"""For `creationflags`, so that the children of a windowless program flash no console."""


def own_command(*, windowless: bool = False) -> list[str]:
    """The command that starts Reprieve. On Windows, the `windowless` one opens no console."""
    program = Path(sys.executable)
    if sys.platform == "win32":
        twin = program.with_stem(program.stem.removesuffix("w") + ("w" if windowless else ""))
        program = twin if os.path.exists(twin) else program
    # -P, so that a folder named like a module cannot stand in for it.
    return [str(program), *([] if is_frozen() else ["-P", "-m", "reprieve"])]
