"""Two writers under one machine's name, as after a clone that kept the system's own id.

Neither ledger can be changed. So each writer takes a new name, and says again under that name what
it wrote since they parted.
"""

from reprieve.archive import ledger, reader
from reprieve.archive.frames import Piece
from reprieve.archive.marks import read_mark_entry
from reprieve.archive.versions import Version, frame_entry
from reprieve.archive.writer import Writer
from reprieve.workspace import Workspace


def part_ways(workspace: Workspace, machine: str, first: int) -> None:
    """Does nothing in an archive that did not write under that name, or has done this already."""
    if machine not in workspace.archive.local_machines() or _has_parted(workspace, machine):
        return
    listed = workspace.entries.between(machine, first, ledger.MOST_ENTRIES)
    lines = (workspace.entries.line(machine, entry) for entry in listed)
    entries = list(filter(None, map(ledger.entry_fields, lines)))
    files = {entry.get("file") for entry in entries}
    with workspace.writing() as writer:
        if writer.machine == machine:
            writer.take_new_name()
    for version in sorted(workspace.ledger_index.versions(), key=lambda version: version.arrival):
        if version.file in files:
            with workspace.writing() as writer:
                _store_again(workspace, writer, version)
    marks = [mark.entry for mark in map(read_mark_entry, entries) if mark]
    with workspace.writing() as writer:
        writer.record([*marks, {"kind": ledger.FORK, "machine": machine, "first": first}])


def _has_parted(workspace: Workspace, machine: str) -> bool:
    return any(
        (ledger.entry_fields(workspace.entries.line(own, entry)) or {}).get("machine") == machine
        for own in workspace.archive.local_machines()
        for entry in workspace.entries.between(own, 1, ledger.MOST_ENTRIES)
        if entry.kind == ledger.FORK
    )


def _store_again(workspace: Workspace, writer: Writer, version: Version) -> None:
    archive, copy = workspace.archive, writer.begin_version(*version[1:5])
    sound = list(reader.sound_start(archive, version, workspace.ledger_index.frames(version)))
    added = writer.append(copy, map(Piece.of, reader.contents(archive, version, sound)))
    writer.record([frame_entry(copy, frame) for frame in added])
