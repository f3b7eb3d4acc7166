"""The tray's two kinds of pass: over everything, and over only the files that changed."""

import contextlib
from collections.abc import Collection
from typing import NamedTuple

from reprieve.actions.archive import archive_now
from reprieve.capture import memory_watch
from reprieve.capture.changes import is_matched
from reprieve.capture.run import capture_files
from reprieve.capture.scan import Scan
from reprieve.capture.sources import LiveFile, is_memory
from reprieve.errors import ArchiveUnusableError
from reprieve.sessions import lookup
from reprieve.sessions.inventory import read_ledgers
from reprieve.sessions.survey import Survey, survey, updated
from reprieve.workspace import Workspace


class Pass(NamedTuple):
    """What a pass found, from which the next can go on."""

    scan: Scan
    survey: Survey
    reached: dict[str, int]
    """How far each ledger had come. Anything beyond was written by someone else."""


def full_pass(workspace: Workspace, scan: Scan, *, captures: bool, background: bool) -> Pass:
    with contextlib.suppress(ArchiveUnusableError):  # Health tells of it.
        if captures and archive_now(workspace, scan, background=background).wrote_to_clients:
            scan = Scan(workspace)
    reached = _reached(workspace)
    found = survey(workspace, scan, tray_running=True)
    lookup.link_new(workspace)  # Or the next quick pass would take every session for changed.
    return Pass(scan, found, reached)


def quick_pass(workspace: Workspace, last: Pass, changed: Collection[str]) -> Pass | None:
    """Costs only what these paths touch. None if it takes a full pass to tell what they mean."""
    if last.survey.archive_problem or _reached(workspace) != last.reached:
        return None
    if (files := last.scan.changed(workspace, changed)) is None:
        return None
    memory = last.scan.memory_beside(workspace, files)
    edited = [*(file for file in files if is_memory(*file.key)), *_unarchived(workspace, memory)]
    try:
        capture_files(workspace, [*files, *memory])
    except ArchiveUnusableError:
        return None
    reached = _reached(workspace)
    found = updated(workspace, last.survey, last.scan, files)
    if found and edited:
        found = found._replace(memory_losses=memory_watch.note_files(workspace, edited).losses)
    return found and Pass(last.scan, found, reached)


def _unarchived(workspace: Workspace, files: list[LiveFile]) -> list[LiveFile]:
    matches, newest = (
        workspace.live_files.matches(f.key for f in files),
        workspace.ledger_index.newest,
    )
    return [
        file for file in files if not is_matched(file, newest(*file.key), matches.get(file.key))
    ]


def _reached(workspace: Workspace) -> dict[str, int]:
    return {} if read_ledgers(workspace) else workspace.ledger_index.reached()
