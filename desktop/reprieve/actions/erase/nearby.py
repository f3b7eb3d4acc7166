"""The few sessions that the erase of some named ones has to know, without a survey of all."""

from collections.abc import Sequence

from reprieve.actions.erase.related import copies_of
from reprieve.capture.scan import Scan
from reprieve.sessions import clues, lookup
from reprieve.sessions.inventory import Inventory
from reprieve.sessions.session import MarkName, Session, latest_first
from reprieve.workspace import Workspace

_MADE_FROM = {MarkName.COPY_OF, MarkName.CARRIED_FROM}


def nearby(workspace: Workspace, scan: Scan, names: Sequence[str]) -> list[Session]:
    """The named sessions, and all that may be their copies or share a file with one of those."""
    links, stamps = lookup.linked(workspace), workspace.live_files.stamps()
    # The catalog has no clues from what is not archived yet, so all of that is read.
    changed = [file for file in scan.every_file() if stamps.get(file.key) != file.found.stamp.text]
    ids = lookup.ids_of(workspace, changed) | lookup.ids_fitting(workspace, names, changed)
    ids |= {
        id for (_, id), marks in workspace.ledger_index.marks().items() if _MADE_FROM & {*marks}
    }
    while True:
        sessions, lost = Inventory.of_some(workspace, scan, ids, changed, False).assemble({}, {})
        known = [*sorted(sessions, key=latest_first), *sorted(lost, key=latest_first)]
        named = [lookup.choose(known, name) for name in names]
        family = [*named, *copies_of(named, known)]
        if (more := links.giving(set().union(*map(clues.pointing_to, family)))) <= ids:
            return known
        ids |= more
