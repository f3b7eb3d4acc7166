"""What differs when Reprieve is one of the installers' programs, which PyInstaller freezes."""

import os
import sys
from pathlib import Path


def is_frozen() -> bool:
    return bool(getattr(sys, "frozen", False))


def provide_streams() -> None:
    """A windowless program on Windows has no standard streams, frozen or not."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115


def keep_libraries_private() -> None:
    """Keep git, ssh and terminals from loading our libraries in place of the system's."""
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(str(_bundle()))  # Unlike the bootloader's way, this is not inherited.
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    elif sys.platform == "linux":  # The loader has read it by now.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if (original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None)) is not None:
            os.environ["LD_LIBRARY_PATH"] = original
    # These would tell a Reprieve that we start that its search path is set already.
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


def qt_plugins() -> Path:
    return _bundle() / "PySide6" / ("plugins" if sys.platform == "win32" else "Qt/plugins")


def _bundle() -> Path:
    return Path(vars(sys)["_MEIPASS"])
