"""Putting back whole memory folders, which never overwrites, and another computer's files."""

import contextlib
import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import words
from reprieve.actions import memory
from reprieve.actions.memory import MemoryFile, Reversal
from reprieve.actions.memory_losses import GotBack, memory_losses
from reprieve.actions.restore.destination import write_new
from reprieve.actions.restore.memory_places import ClientMemory
from reprieve.archive import prefix
from reprieve.capture import memory_watch
from reprieve.capture.run import capture_now
from reprieve.capture.sources import client_of
from reprieve.catalog.ledger_index import Stage
from reprieve.errors import ReprieveError
from reprieve.sessions.moved_projects import full_path_of, mapped, relocated
from reprieve.sessions.survey import survey
from reprieve.system import sharing
from reprieve.system.paths import containing, full_path, is_within, shown
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace, activity


class DeletedFolder(NamedTuple):
    path: str
    files: list[Reversal]
    """Each with its last full version."""


def deleted_folder(workspace: Workspace, given: str) -> DeletedFolder:
    """The deleted memory files in a folder."""
    folder, full = full_path(given), {loss.key: loss.stage for loss in memory_losses(workspace)}
    files = [
        Reversal(file, file.number_of(full.get(file.key, "")) or _last_with_text(file))
        for file in memory.memory_files(workspace)
        if file.is_deleted and is_within(file.path, folder)
    ]
    if not files:
        raise ReprieveError(f"No memory file was deleted from {shown(folder)} on this computer.")
    return DeletedFolder(os.path.commonpath([os.path.dirname(f.path) for f, _ in files]), files)


def deleted_with(workspace: Workspace, file: MemoryFile) -> DeletedFolder:
    """Those in the folder that the user added, or else in all that went with the file's own."""
    folder = Path(file.path).parent
    gone = [above for above in folder.parents if not os.path.lexists(above)]
    added = containing(folder, workspace.settings.memory)
    return deleted_folder(workspace, added or str(gone[-1] if gone else folder))


def restore_deleted(workspace: Workspace, files: Sequence[Reversal]) -> GotBack:
    back, problems = [], []
    meter = Meter(workspace.progress, "Putting back memory files", len(files))
    for file, number in files:
        try:
            if create_memory(workspace, file.stage(number), Path(file.path)):
                back.append(file.path)
            else:
                problems.append(f"{shown(file.path)} is there again, and was left as it is.")
        except ReprieveError as error:
            problems.append(str(error))
        meter.advance(1)
    watch_memory(workspace, back)
    activity.note(workspace, text := f"Put {words.count(len(back), 'memory file')} back.")
    return GotBack(back, text, problems)


def create_memory(workspace: Workspace, stage: Stage, target: Path) -> bool:
    """Make a file, dated as it was. False if another is there, and lacks some of its text."""
    if os.path.isfile(target):
        with contextlib.suppress(OSError), sharing.open_to_read(str(target)) as there:
            return prefix.starts_with(there, workspace.ledger_index.frames(stage.version))
    if os.path.lexists(target):
        return False
    write_new(workspace, target, memory.content(workspace, stage))
    with contextlib.suppress(OSError):  # Not every drive takes dates.
        os.utime(target, (stage.written, stage.written))
    return True


def watch_memory(workspace: Workspace, paths: Collection[str]) -> None:
    """Archive the files that were put back, and take them to be as the user wants them."""
    real = set(map(os.path.realpath, paths))
    live = [f for f in memory.live_memory(workspace) if os.path.realpath(f.found.location) in real]
    capture_now(workspace, live)
    memory_watch.accept(workspace, [file.key for file in live], live)


def restore_memory(workspace: Workspace, file: MemoryFile, number: int) -> Path:
    """Put a version back, and return where. What it replaces is archived first."""
    place = _moved_place(workspace, file.stage(number)) if file.computer and not file.live else None
    for problem in memory.restore_several(workspace, [Reversal(file, number)], place):
        raise ReprieveError(problem)
    return place or memory.usual_place(workspace, file, number)


def _moved_place(workspace: Workspace, stage: Stage) -> Path | None:
    """Where another computer's file belongs, if the place of its folder is known."""
    version, settings = stage.version, workspace.settings
    if not (client := client_of(version.source)):
        path = full_path_of(version)
        return (
            Path(new) if ".." not in path.parts and (new := mapped(path, settings.moved)) else None
        )
    if client.export:
        return None
    places = ClientMemory(workspace, survey(workspace).with_lost)
    return places.claim(client, version, relocated(places.project_of(version), version, settings))


def _last_with_text(file: MemoryFile) -> int:
    numbers = (number for number, stage in enumerate(file.stages, 1) if stage.version.length)
    return max(numbers, default=len(file.stages))
