"""Changing a client's settings file, at the user's request."""

import time
from collections.abc import Callable
from pathlib import Path

from reprieve.capture.sources import ClientFolder
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, activity


def rewrite(
    workspace: Workspace, source: ClientFolder, file: Path, edit: Callable[[Path, bytes], bytes]
) -> bool:
    """Edit the file, keeping a backup, and say whether anything changed."""
    try:
        old = file.read_bytes() if file.exists() else b""
        if (new := edit(file, old)) == old:
            return False
        if old:  # It may hold tokens, so its backup stays out of the archive.
            disk.make_folder(workspace.folders.backups)
            name = f"{source.client.name}-{time.time_ns()}-{file.name}"
            disk.create_file(workspace.folders.backups / name, [old])
        disk.replace_file(file, new)
    except OSError as error:
        raise ReprieveError(f"{shown(file)} could not be changed: {explain(error)}.") from error
    activity.note(workspace, f"Changed {shown(file)}, as you asked.")
    return True
