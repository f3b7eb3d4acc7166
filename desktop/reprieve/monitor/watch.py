"""What tells the tray that a pass is due: folders to watch, and what no watch can cover."""

import os
from pathlib import Path

from reprieve.capture.scan import Scan
from reprieve.capture.sources import find_sources
from reprieve.system import consent
from reprieve.system.database_files import stamp_of
from reprieve.workspace import Workspace


def folders_to_watch(workspace: Workspace, scan: Scan) -> dict[str, bool]:
    """Each folder, and whether those below it are watched too.

    Projects are too many to watch. Their memory changes during sessions, which set off passes.
    """
    folders = {folder: True for tree in scan.trees.values() for folder in tree.folders}
    roots = [os.path.realpath(source.root) for source in scan.trees if source.root.is_dir()]
    files = (found for tree in scan.trees.values() for found in tree.files)
    linked = [os.path.dirname(found.location) for found in files if found.link == found.path]
    for own in _own_memory(workspace):
        if os.path.isdir(own):
            folders[os.path.realpath(own)] = True
    return dict.fromkeys(roots, False) | folders | {f: f in folders for f in linked}


class Polled:
    """Sources and drives that come and go, our own settings, and what other processes record."""

    def __init__(self, workspace: Workspace) -> None:
        sources = find_sources(workspace)
        roots = [source.root for source in sources]
        self._databases: dict[Path, object] = {
            file: _stamp(file)
            for source in sources
            if source.client.database
            for file in source.client.database.files(Path(os.path.realpath(source.root)))
        }
        self._paths = [*roots, workspace.archive.root / "FORMAT", workspace.folders.settings]
        self._own_memory = _own_memory(workspace)
        self._state = workspace.state
        self._mirrors = [mirror.target for mirror in workspace.settings.mirrors.values()]
        self._seen = self._look()

    def has_changed(self) -> bool:
        return self._look() != self._seen

    def changed_databases(self) -> list[str]:
        """Since it was last asked. Only Linux tells at once of writes to a file that stays open."""
        before, self._databases = self._databases, {file: _stamp(file) for file in self._databases}
        return [str(file) for file, stamp in before.items() if stamp != self._databases[file]]

    def _look(self) -> object:
        present = list(map(os.path.lexists, self._own_memory))
        return list(map(_identity, self._paths)), present, self._state.watched(self._mirrors)


def _own_memory(workspace: Workspace) -> list[Path]:
    return [path for path in workspace.settings.memory if not consent.closed_folder(str(path))]


def _stamp(database: Path) -> object:
    try:
        return stamp_of(database)
    except OSError:
        return None


def _identity(path: Path) -> tuple[int, float] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, 0 if path.is_dir() else status.st_mtime
