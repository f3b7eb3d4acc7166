"""Setting the stored files against the ledger by their sizes, which is quick enough for always."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from reprieve.archive.names import stored_name
from reprieve.archive.versions import Version
from reprieve.capture.sources import Key
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)


class StoredFiles(NamedTuple):
    """What the ledger lists and what is on the disk, both by stored file."""

    versions: dict[str, Version]
    sizes: dict[str, int]

    def unlisted(self) -> list[str]:
        """The stored files with bytes that the ledger does not account for."""
        return [
            file
            for file, size in self.sizes.items()
            if not (v := self.versions.get(file)) or size > v.end or v.listed < v.length
        ]

    def is_incomplete(self, version: Version) -> bool:
        return _is_incomplete(version, self.sizes.get(version.file, 0))


def _is_incomplete(version: Version, size: int) -> bool:
    return size < version.end or version.listed < version.length


def find_incomplete(workspace: Workspace, versions: Iterable[Version]) -> list[str]:
    """The stored files that are missing or cut, and the ledgers' gaps. It writes only the cache."""
    known = workspace.reached()  # First, or what another writer adds meanwhile would seem lost.
    workspace.ledger_index.catch_up()
    size = workspace.archive.stored_size
    files = [v.file for v in versions if _is_incomplete(v, size(v.file) or 0)]
    reached = known | Counter(workspace.ledger_index.reached())
    gaps = [gap.name for gap in workspace.entries.gaps(reached)]
    return files + gaps if workspace.archive.is_steady() else []


def reconcile_all(workspace: Workspace) -> StoredFiles:
    """Adopt whatever a crash left unlisted, and record it if a ledger has lost its end."""
    return _reconcile(workspace, lambda: _everything(workspace))


def reconcile_files(workspace: Workspace, keys: Collection[Key]) -> None:
    """Reconcile only the stored files that a capture of these source files would write to."""

    def look() -> StoredFiles:
        found = {key: workspace.ledger_index.newest(*key) for key in keys}
        versions = {version.file: version for version in found.values() if version}
        files = list(versions)
        if machine := workspace.archive.own_machine():
            numbers = {key: version.number + 1 if version else 1 for key, version in found.items()}
            files += [stored_name(machine, *key, number) for key, number in numbers.items()]
        sizes = {file: workspace.archive.stored_size(file) for file in files}
        return StoredFiles(versions, {file: n for file, n in sizes.items() if n is not None})

    _reconcile(workspace, look)


def _reconcile(workspace: Workspace, look: Callable[[], StoredFiles]) -> StoredFiles:
    known = workspace.reached()
    workspace.ledger_index.catch_up()
    stored = look()
    if not stored.unlisted() and not known - Counter(workspace.ledger_index.reached()):
        return stored
    _adopt(workspace)
    return look()


def _adopt(workspace: Workspace) -> None:
    from reprieve.archive.recovery import recover

    with workspace.writing() as writer:
        # Looked at again, since another writer may have been in the middle of a batch.
        stored, entries = _everything(workspace), []
        for file in sorted(stored.unlisted(), key=workspace.archive.stored_at):
            version = stored.versions.get(file)
            listed = workspace.ledger_index.frames(version) if version else []
            with workspace.archive.skipping_on_error(file):
                entries += recover(writer, file, version, listed)
        if entries:
            log.info("Adopted %d frames that the ledger did not list", len(entries))
        writer.record(entries)


def _everything(workspace: Workspace) -> StoredFiles:
    # The ledger first: a file that grows meanwhile must not seem cut.
    versions = {version.file: version for version in workspace.ledger_index.versions()}
    return StoredFiles(versions, workspace.archive.stored_sizes())
