"""The folders that a client has worked in. Capture needs them before any session is read."""

import contextlib
import io
import os
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from reprieve.archive import prefix
from reprieve.clients.parts import Client
from reprieve.clients.types import Role, Summary
from reprieve.conversation.streams import unpacked
from reprieve.errors import DamageError
from reprieve.system.paths import is_within
from reprieve.system.walk import Found, Tree
from reprieve.workspace import Workspace

_STARTS = (2**15, 2**24)


def find_projects(workspace: Workspace, source: str, client: Client, tree: Tree) -> dict[str, str]:
    """They are remembered, so a project's memory is still captured once its sessions are gone."""
    known: dict[str, str] = workspace.state.projects.read().get(source, {})
    before = len(known)
    for file in tree.files:
        if (folder := _folder(client, file)) not in known:
            place = client.layout.role(file.path)
            if place and place.role is Role.TRANSCRIPT and (start := _start(client, file)):
                known[folder] = start.project
    if len(known) > before:
        workspace.state.projects.update(**{source: known})
    return known


def is_excluded(path: str, exclude: Sequence[Path]) -> bool:
    folders = {os.path.normcase(f) for given in exclude for f in (given, os.path.realpath(given))}
    return any(is_within(os.path.normcase(path), folder) for folder in folders)


def excluded_files(
    client: Client, tree: Tree, projects: Mapping[str, str], exclude: Sequence[Path]
) -> list[Found]:
    """Those in the projects' folders, and their sessions' side files elsewhere."""
    folders = {folder for folder, project in projects.items() if is_excluded(project, exclude)}
    if not folders:
        return []
    sessions = {
        file: place.session for file in tree.files if (place := client.layout.role(file.path))
    }
    inside = {file for file in tree.files if _folder(client, file) in folders}
    ids = {sessions.get(file) for file in inside} - {"", None}
    return [file for file in tree.files if file in inside or sessions.get(file) in ids]


def _folder(client: Client, file: Found) -> str:
    """Where no folder tells of a project, each transcript may have its own."""
    return client.layout.folder_of(file.path) or f"{zlib.crc32(file.path.encode()):x}"


def _start(client: Client, file: Found) -> Summary | None:
    """Up to its project or its first message. None if it has neither yet."""
    with (
        contextlib.suppress(OSError, DamageError),
        unpacked(prefix.open_source(file.location), file.path) as stream,
    ):
        for length in _STARTS:
            stream.seek(0)
            summary = client.transcripts.summarise(
                io.BytesIO(stream.read(length)), file.path, Summary()
            )
            if summary.digests or summary.project:
                return summary
    return None
