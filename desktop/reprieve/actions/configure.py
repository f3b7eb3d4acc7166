"""Changing Reprieve's own settings."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from reprieve.capture.sources import ClientFolder, find_sources
from reprieve.clients import CLIENTS
from reprieve.errors import ReprieveError
from reprieve.system import wsl
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, settings


def archive_folder(workspace: Workspace) -> Path:
    return workspace.archive.root


def settings_file(workspace: Workspace) -> Path:
    """Where the settings are. The file is made if there is none."""
    settings.provide(workspace.folders.settings)
    return workspace.folders.settings


def set_value(workspace: Workspace, name: str, value: object) -> None:
    settings.change(workspace.folders.settings, name, value)


def set_source(workspace: Workspace, client: str, given: str, wanted: bool) -> None:
    folder, known = Path(os.path.abspath(given)), CLIENTS[client]
    if wanted and (folder / known.layout.folder_name).is_dir():
        folder /= known.layout.folder_name
    own = [folder / top for top in known.layout.allowed.tops_in(folder)]
    if wanted and not any(
        map(os.path.lexists, known.database.files(folder) if known.database else own)
    ):
        raise ReprieveError(
            f"{shown(folder)} holds nothing of {known.title}'s. Choose a folder that is like "
            f"its {known.layout.folder_name}. For a backup, use “Import an old backup”."
        )
    folders = changed_list(workspace, workspace.settings.sources.get(client, ()), folder, wanted)
    settings.change(workspace.folders.settings, client, folders or None, table="sources")


def sources_in_wsl(workspace: Workspace) -> list[ClientFolder]:
    """The clients' folders that lie in WSL, and are not archived."""
    sources, own_home = find_sources(workspace), Path.home()
    candidates = [
        ClientFolder.of(client, home / usual.relative_to(own_home))
        for home in wsl.homes()
        for client in CLIENTS.values()
        for usual in client.layout.roots()[:1]
        if usual.is_relative_to(own_home)
    ]
    return [each for each in candidates if each not in sources and os.path.isdir(each.root)]


def set_excluded(workspace: Workspace, given: str, wanted: bool) -> None:
    folder = Path(os.path.abspath(given))
    set_value(
        workspace, "exclude", changed_list(workspace, workspace.settings.exclude, folder, wanted)
    )


def set_moved(workspace: Workspace, folders: Mapping[str, str]) -> None:
    """Say where project folders of another machine are on this one."""
    for old, new in folders.items():
        settings.change(workspace.folders.settings, old, os.path.abspath(new), table="moved")


def changed_list(
    workspace: Workspace, paths: Iterable[Path], path: Path, wanted: bool
) -> list[str]:
    """A list from the settings, with a path added or taken out."""
    if workspace.settings.problems:  # A list that was passed over must not be overwritten.
        raise ReprieveError(workspace.settings.problems[0])
    others = [str(other) for other in paths if other != path]
    return [*others, str(path)] if wanted else others
