"""Going on archiving the user's own notes in their new place."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from reprieve.actions.memory import live_memory
from reprieve.actions.migrate.plan import OldFolder
from reprieve.actions.own_memory import add_memory, measure_memory
from reprieve.clients.instructions import INSTRUCTIONS
from reprieve.errors import ReprieveError
from reprieve.system.paths import plain
from reprieve.workspace import Workspace

# With so many notes at its top, a project is itself a folder of notes.
_SEVERAL = 3


def keep_archiving(
    workspace: Workspace, places: Mapping[OldFolder, Path], files: Mapping[OldFolder, list[Path]]
) -> list[Path]:
    """Add to the settings what covers those of the files that no pass would find. Returns that."""
    archived = {os.path.realpath(plain(file.found.location)) for file in live_memory(workspace)}
    added: list[Path] = []
    for folder, paths in files.items():
        place = places[folder]
        own = [path for path in map(Path, map(plain, map(str, paths))) if place in path.parents]
        if notes := [path for path in own if os.path.realpath(path) not in archived]:
            at_top = sum(path.parent == place for path in notes)
            # Instructions alone are the sign of a project, whose code may be on its way.
            is_notes = folder.is_notes and any(path.name not in INSTRUCTIONS for path in notes)
            may_be_whole = is_notes or (folder.is_project and at_top >= _SEVERAL)
            added += _covering(workspace, place, notes, may_be_whole)
    for path in added:
        add_memory(workspace, str(path))
    return list(dict.fromkeys(added))


def _covering(
    workspace: Workspace, path: Path, notes: Collection[Path], may_be_whole: bool
) -> Iterator[Path]:
    if path in notes or (may_be_whole and _is_mostly(workspace, path, notes)):
        yield path
        return
    below = defaultdict(list)
    for note in notes:
        below[path / note.relative_to(path).parts[0]].append(note)
    for part, within in sorted(below.items()):
        yield from _covering(workspace, part, within, may_be_whole=True)


def _is_mostly(workspace: Workspace, folder: Path, notes: Collection[Path]) -> bool:
    """The archive keeps all that it gets, so it must get no folder full of other things."""
    try:
        return measure_memory(workspace, str(folder)).files < 2 * len(notes)
    except ReprieveError:
        return False
