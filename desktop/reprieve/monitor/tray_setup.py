"""What the tray sets up as it starts, and remembers between its runs."""

import contextlib
from typing import TYPE_CHECKING

from reprieve.actions import jobs
from reprieve.system import disk, locks
from reprieve.system.folders import find_folders
from reprieve.workspace import Workspace, settings
from reprieve.workspace.state import State

if TYPE_CHECKING:
    from filelock import BaseFileLock


def tray_lock() -> "BaseFileLock":
    """The lock that the one running tray holds."""
    disk.make_folder(folder := find_folders().state)
    return locks.file_lock(State(folder).tray_lock)


def prepare_tray(workspace: Workspace) -> None:
    """Point the installed jobs at this program, and provide a settings file."""
    jobs.follow_program(workspace)
    with contextlib.suppress(OSError):  # It is only there to be read.
        settings.provide(workspace.folders.settings)


def is_first_run(workspace: Workspace) -> bool:
    return not workspace.state.tray.get().welcomed


def note_welcomed(workspace: Workspace) -> None:
    workspace.state.tray.update(welcomed=True)


def note_fault(workspace: Workspace, detail: str | None) -> None:
    """Health shows a fault until None takes its place."""
    workspace.state.tray.update(fault=detail)
