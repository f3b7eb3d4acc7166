"""Setting the stored files against the ledger by their sizes, which is quick enough for always."""

import logging
from collections import Counter

from reprieve.archive import ledger
from reprieve.archive.versions import Version
from reprieve.workspace import Workspace

log = logging.getLogger(__name__)


def reconcile(workspace: Workspace) -> list[Version]:
    """Adopt what a crash left unlisted. Returns the versions that are missing or incomplete."""
    known = reached(workspace)
    workspace.ledger_index.catch_up()
    if known - Counter(workspace.ledger_index.reached()):
        _note_losses(workspace, known)
    versions, sizes = _compare(workspace)
    if _unsettled(versions, sizes):
        adopt(workspace)
        return incomplete(workspace)
    return _incomplete(versions, sizes)


def reached(workspace: Workspace) -> Counter[str]:
    """How far each ledger is known to have come. Only this tells a lost end from a crash."""
    archive = workspace.archive
    turns = dict(archive.turns())
    gone = Counter({m: first for m, first in turns.items() if not ledger.months(archive.ledger(m))})
    if not (last_pass := workspace.last_pass()):
        return gone  # The catalog may then be another archive's.
    known = Counter(last_pass.get("reached", {})) | Counter(workspace.ledger_index.reached())
    # An archive that was begun anew has lost nothing.
    return gone | Counter({m: known[m] for m in {*archive.machines(), *turns} & known.keys()})


def _note_losses(workspace: Workspace, known: Counter[str]) -> None:
    """Write a loss into the ledger, before new entries cover it up or take the lost numbers."""
    with workspace.writing() as writer:
        left = Counter({m: ledger.last_number(workspace.archive.ledger(m)) for m in known})
        lost = {machine: known[machine] for machine in known - left}
        writer.record(
            [{"kind": ledger.LOSS, "machine": m, "reached": last} for m, last in lost.items()],
            after=known[writer.machine],
        )
    gaps = {ledger.gap(machine, left[machine] + 1, last) for machine, last in lost.items()}
    damage, name = workspace.state.damage, workspace.archive_name
    damage.update(**{name: sorted(gaps.union(damage.read().get(name, [])))})
    workspace.state.last_pass.update(reached=workspace.ledger_index.reached())


def incomplete(workspace: Workspace) -> list[Version]:
    return _incomplete(*_compare(workspace))


def adopt(workspace: Workspace) -> None:
    from reprieve.archive.recovery import recover

    with workspace.writing() as writer:
        # Looked at again, since another writer may have been in the middle of a batch.
        versions, sizes = _compare(workspace)
        entries = []
        for file in sorted(_unsettled(versions, sizes), key=workspace.archive.stored_at):
            version = versions.get(file)
            listed = workspace.ledger_index.frames(version) if version else []
            try:
                entries += recover(writer, file, version, listed)
            except OSError as error:
                if workspace.archive.blame(error):
                    raise
                log.warning("Cannot tidy %s: %s", file, error)  # It costs only itself.
        if entries:
            log.info("Adopted %d frames that the ledger did not list", len(entries))
        writer.record(entries)


def _compare(workspace: Workspace) -> tuple[dict[str, Version], dict[str, int]]:
    # The ledger first: a file that grows meanwhile must not seem cut.
    versions = {version.file: version for version in workspace.ledger_index.versions()}
    return versions, workspace.archive.stored_sizes()


def _unsettled(versions: dict[str, Version], sizes: dict[str, int]) -> list[str]:
    return [
        file
        for file, size in sizes.items()
        if not (known := versions.get(file)) or size > known.end or known.listed < known.length
    ]


def _incomplete(versions: dict[str, Version], sizes: dict[str, int]) -> list[Version]:
    return [v for file, v in versions.items() if sizes.get(file, 0) < v.end or v.listed < v.length]
