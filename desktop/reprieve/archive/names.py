"""Names for stored files that Windows, macOS and Linux all accept and tell apart."""

import hashlib
import re

MACHINE = re.compile(r"[0-9a-f]{12}")
STORED = re.compile(MACHINE.pattern + r"/files(/[a-z0-9_@+-]+)+/[a-z0-9_@+-][a-z0-9_@+.-]*\.zst")

_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")
_LONGEST_FOLDER = 48
_LONGEST_NAME = 110
# Leaves room for the archive's own place within the 260 characters of a Windows path.
_LONGEST_PATH = 190


def source_name(client: str, root: str) -> str:
    return f"{client}-{tag(root)}"


def stored_name(machine: str, source: str, path: str, number: int) -> str:
    """Follows `path` where it can. The tag keeps apart the paths that this makes alike."""
    *folders, name = path.split("/")
    # Cut from the front: it is the end of a name that holds the project or the session id.
    folders = [_portable(folder.replace(".", "_"), _LONGEST_FOLDER) for folder in folders]
    start = f"{machine}/files/{source}"
    end = f"{_portable(name, _LONGEST_NAME)}.{tag(path)}"
    room = _LONGEST_PATH - len(f"{start}/{end}.v9999.zst")
    kept: list[str] = []
    for folder in reversed(folders):
        room -= len(folder) + 1
        if room < 0:
            break
        kept.append(folder)
    return "/".join([start, *reversed(kept), f"{end}.v{number}.zst"])


def _portable(name: str, longest: int) -> str:
    name = re.sub(r"[^A-Za-z0-9_@+.-]", "_", name[-longest:]).lower()
    return f"_{name}" if name.startswith(".") or _DEVICE.match(name) else name


def tag(text: str, digits: int = 8) -> str:
    """A short name for any text, which is the same on every computer."""
    return hashlib.sha256(text.encode()).hexdigest()[:digits]
