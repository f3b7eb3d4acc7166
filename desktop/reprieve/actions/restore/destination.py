"""Writing restored files into a client's folder. Nothing there is ever overwritten."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from reprieve.archive import reader
from reprieve.archive.versions import Version
from reprieve.capture.sources import ClientFolder, client_of, find_sources, is_imported
from reprieve.clients.parts import Client
from reprieve.clients.types import Move, Role
from reprieve.conversation.streams import is_packed
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk
from reprieve.system.paths import containing, inside, shown
from reprieve.workspace import Workspace


class Destination(NamedTuple):
    source: ClientFolder
    move: Move
    path: str
    """Of the transcript."""
    is_there: bool = False

    @property
    def id(self) -> str:
        return self.move.new_session

    def write_transcript(self, workspace: Workspace, content: Iterable[bytes]) -> None:
        write_required_files(workspace, self.source, self.move, self.path)
        self.write(workspace, self.path, content)

    def write(self, workspace: Workspace, path: str, content: Iterable[bytes]) -> None:
        if database := self.source.client.database:
            database.insert(self.move, path, content, workspace.folders.cache)
        else:
            write_new(workspace, inside(self.source.root, path), content)

    def location(self, workspace: Workspace) -> Path:
        """Where the transcript can be read."""
        source = self.source
        return inside(
            source.extracts(workspace) if source.client.database else source.root, self.path
        )


def write_new(workspace: Workspace, target: Path, content: Iterable[bytes]) -> None:
    if containing(target, workspace.own_folders):
        raise ReprieveError(f"{shown(target)} leads into Reprieve's own folders. Remove that link.")
    try:
        disk.make_folder(target.parent)
        disk.create_file(target, content)
    except OSError as error:
        cause = "a link on the way leads nowhere" if _is_cut_off(target) else explain(error)
        raise ReprieveError(
            f"{shown(target)} could not be written: {cause}. Check its drive and permissions, "
            "then try again."
        ) from error


def write_required_files(
    workspace: Workspace, source: ClientFolder, move: Move, transcript: str
) -> None:
    for path, content in source.client.require_restorer().required_files(move, transcript).items():
        if not os.path.lexists(target := inside(source.root, path)):
            write_new(workspace, target, [content])


def source_for(workspace: Workspace, client: Client, preferred: str) -> ClientFolder:
    """Only a folder that is a source here, whatever the archive says."""
    sources = [source for source in find_sources(workspace) if source.client is client]
    own = [s for s in sources if s.name == preferred and os.path.lexists(s.root)]
    named = [s for s in sources if s.root == client.layout.roots()[-1]]
    return (own or named or sources)[0]


def write_side_files(
    workspace: Workspace, versions: Iterable[Version], destination: Destination
) -> list[str]:
    """Write those that are missing. Returns a note for each that could not be."""
    notes: dict[str, str] = {}
    for version in sorted(versions, key=_preference, reverse=True):
        path = version.path
        try:
            if not (target := _target(workspace, version, destination)):
                continue
            path = target.source.client.require_restorer().side_path(target.move, path, target.path)
            if path and not os.path.lexists(inside(target.source.root, path)):
                target.write(workspace, path, _content(workspace, version, target))
                notes.pop(path, None)
        except ReprieveError as error:  # An earlier version may yet stand in.
            notes[path] = f"A side file was not restored. {error}"
    return list(notes.values())


def _content(workspace: Workspace, version: Version, target: Destination) -> Iterator[bytes]:
    listed, client = workspace.ledger_index.frames(version), target.source.client
    place = client.layout.role(version.path)
    if not place or place.role is not Role.TRANSCRIPT or is_packed(version.path):
        yield from reader.contents(workspace.archive, version, listed)
        return
    with reader.open_version(workspace.archive, version, listed) as stream:
        as_itself = target.move._replace(new_session=target.move.session)
        yield from client.require_restorer().content(as_itself, stream, version.path)


def _target(workspace: Workspace, version: Version, destination: Destination) -> Destination | None:
    """One client may keep a record of another's session. It holds for the same id alone."""
    if (client := client_of(version.source)) is destination.source.client or not client:
        return destination
    source = source_for(workspace, client, version.source)
    is_wanted = destination.id == destination.move.session and source.root.is_dir()
    return destination._replace(source=source) if is_wanted else None


def _preference(version: Version) -> tuple[bool, int, str]:
    """The newest, except that a subagent's transcript only ever gets shorter by accident."""
    client = client_of(version.source)
    is_subagent = client and client.layout.is_subagent(client.layout.side_name(version.path))
    length = version.length if is_subagent else 0
    return not is_imported(version.source), length, version.place


def _is_cut_off(path: os.PathLike[str]) -> bool:
    folder = os.path.dirname(path)
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return not os.path.exists(folder)
