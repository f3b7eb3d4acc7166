"""What a user asks of the mirrors that are set up: sync now, how they stand, and a key."""

import contextlib
from collections.abc import Sequence

from reprieve.actions.sync.add import find
from reprieve.actions.sync.connection import key_of
from reprieve.actions.sync.run import ALL, Synced, sync
from reprieve.actions.sync.status import MirrorStatus, mirror_statuses
from reprieve.capture.run import capture
from reprieve.capture.scan import Scan
from reprieve.errors import ArchiveUnusableError, ReprieveError
from reprieve.mirrors.keys import Key
from reprieve.system import heap
from reprieve.workspace import Workspace


def sync_now(
    workspace: Workspace, names: Sequence[str], *, check: bool
) -> tuple[list[Synced], Sequence[str]]:
    """Archive what is new, and sync these mirrors or all. Also returns the settings' mistakes."""
    mirrors = [find(workspace, name) for name in names] or workspace.settings.mirrors.values()
    if mirrors and not (workspace.is_tray_running() and workspace.is_paused()):
        with contextlib.suppress(ArchiveUnusableError):  # Each sync says so.
            capture(workspace, Scan(workspace))
        heap.give_back()
    synced = [sync(workspace, each, ALL if check else 0) for each in mirrors]
    return synced, workspace.settings.problems


def list_mirrors(workspace: Workspace) -> tuple[list[MirrorStatus], Sequence[str]]:
    """How each mirror stands, and the settings' mistakes, which may be hiding one."""
    if workspace.has_archive():
        workspace.ledger_index.catch_up()
    return mirror_statuses(workspace), workspace.settings.problems


def recovery_key(workspace: Workspace, name: str) -> Key:
    if not (mirror := find(workspace, name)).public_key:
        raise ReprieveError(f"“{mirror.name}” is not encrypted, so it has no key.")
    return key_of(mirror)
