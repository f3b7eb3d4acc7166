"""Changing the settings from the window."""

import os
from pathlib import Path

from reprieve.clients import CLIENTS
from reprieve.errors import ReprieveError
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, settings


def set_value(workspace: Workspace, name: str, value: object) -> None:
    settings.change(workspace.folders.settings, name, value)


def set_source(workspace: Workspace, client: str, given: str, wanted: bool) -> None:
    folder, known = Path(os.path.abspath(given)), CLIENTS[client]
    if wanted and (folder / known.layout.folder_name).is_dir():
        folder /= known.layout.folder_name
    if wanted and not any(os.path.lexists(folder / top) for top in known.layout.allowed.tops):
        raise ReprieveError(
            f"{shown(folder)} holds nothing of {known.title}'s. Choose a folder that is like "
            f"its {known.layout.folder_name}. For a backup, use “Import an old backup”."
        )
    folders = _with(workspace, list(workspace.settings.sources.get(client, ())), folder, wanted)
    settings.change(workspace.folders.settings, client, folders or None, table="sources")


def set_excluded(workspace: Workspace, given: str, wanted: bool) -> None:
    folder = Path(os.path.abspath(given))
    set_value(
        workspace, "exclude", _with(workspace, list(workspace.settings.exclude), folder, wanted)
    )


def _with(workspace: Workspace, folders: list[Path], folder: Path, wanted: bool) -> list[str]:
    if workspace.settings.problems:  # A list that was passed over must not be overwritten.
        raise ReprieveError(workspace.settings.problems[0])
    return [str(other) for other in folders if other != folder] + [str(folder)] * wanted
