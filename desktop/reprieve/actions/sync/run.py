"""One sync: fetch, check if asked, then send. A mirror that fails does not stop the others."""

import random
import sys
import time
from collections.abc import Sequence
from typing import NamedTuple

from reprieve import words
from reprieve.actions.computers import introduce
from reprieve.actions.erase.finish import finish
from reprieve.actions.erase.others import to_withhold
from reprieve.actions.sync.clean import Clean
from reprieve.actions.sync.connection import Connection, connect
from reprieve.actions.sync.fetch import Fetch
from reprieve.actions.sync.location import is_on_same_disk
from reprieve.actions.sync.send import Send
from reprieve.archive import ledger
from reprieve.archive.erasures import Erasure
from reprieve.capture.reconcile import reconcile_all
from reprieve.capture.sources import Key
from reprieve.catalog.erasures import Erasures
from reprieve.errors import DamageError, ReprieveError
from reprieve.mirrors.backend import WITH_ERASURES, raise_format
from reprieve.mirrors.git import CROWDED
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace, activity
from reprieve.workspace.settings import Mirror

ALL = sys.maxsize


class Synced(NamedTuple):
    mirror: Mirror
    sent: int = 0
    fetched: int = 0
    refilled: int = 0
    """Bundles that were found damaged, and sent again."""
    problems: Sequence[str] = ()
    warning: str = ""
    cleaned: int = 0
    """Bundles that were replaced, since they held something that was erased."""

    def followed_by(self, later: "Synced") -> "Synced":
        return later._replace(
            sent=self.sent + later.sent,
            fetched=self.fetched + later.fetched,
            refilled=self.refilled + later.refilled,
            cleaned=self.cleaned + later.cleaned,
        )

    @property
    def text(self) -> str:
        sent, fetched = words.size(self.sent), words.size(self.fetched)
        text = f"{self.mirror.name}: sent {sent}, fetched {fetched}."
        if self.cleaned:
            text += f" Took what was erased out of {words.count(self.cleaned, 'bundle')}."
        refilled = words.count(self.refilled, "damaged bundle")
        return f"{text} {refilled} replaced." if self.refilled else text


def sync(workspace: Workspace, mirror: Mirror, sample: int = 0) -> Synced:
    """`sample` is how many of its bundles to read back and check, up to `ALL`."""
    try:
        workspace.provide_archive()
        finish(workspace)
        reconcile_all(workspace)
        with connect(workspace, mirror) as backend:
            connection = Connection(workspace, mirror, backend)
            same_disk = {workspace.archive_name: is_on_same_disk(workspace, mirror.target)}
            workspace.state.mirror(mirror.target).update(same_disk=same_disk)
            try:
                synced = _exchange(workspace, connection, sample)
            finally:
                connection.known.save()
    except ReprieveError as error:
        synced = Synced(mirror, problems=[str(error)])
    slot, now = workspace.state.mirror(mirror.target), time.time()
    last = slot.get()
    failures = last.failures + 1 if synced.problems else 0
    succeeded = last.succeeded if failures else now
    slot.update(
        tried=now, succeeded=succeeded, failures=failures, problem=" ".join(synced.problems[:2])
    )
    if failures == 1:
        text = f"The mirror “{mirror.name}” was not synced. {synced.problems[0]}"
        activity.note(workspace, text, failed=True)
    elif not failures and (synced.sent or synced.fetched or synced.cleaned or last.failures):
        activity.note(workspace, f"Synced the mirror “{mirror.name}”.")
    return synced._replace(problems=[f"Mirror “{mirror.name}”: {p}" for p in synced.problems])


def _exchange(workspace: Workspace, connection: Connection, sample: int) -> Synced:
    fetching = Fetch(workspace, connection)
    try:
        fetching.run()
    finally:
        finish(workspace)  # A mirror may have brought back what was erased.
    introduce(workspace)
    damaged = _check(workspace, connection, sample)
    reached, erasures = workspace.ledger_index.reached(), workspace.erasures(unanswered=True)
    withheld = _prepare_for_erasures(workspace, connection, erasures)
    cleaning = Clean(workspace, connection, erasures.accepted)
    cleaning.replace_bundles()
    sending = Send(workspace, connection, reached, withheld)
    sending.run()
    slot = workspace.state.mirror(connection.mirror.target)
    if erasures.accepted:
        is_clean = cleaning.finish()
        slot.update(cleaned=[erasure.id for erasure in erasures.accepted if is_clean])
    warning = _crowding(workspace) if connection.mirror.git else ""
    if not sending.problems:
        slot.update(reached=reached, warning=warning)
    receiving = connection.unavailable or fetching.problems or _lost_key(connection)
    problems = [*receiving, *cleaning.problems, *sending.problems]
    lengths = sending.length, fetching.length
    return Synced(connection.mirror, *lengths, damaged, problems, warning, cleaning.replaced)


def _prepare_for_erasures(
    workspace: Workspace, connection: Connection, erasures: Erasures
) -> list[Erasure]:
    """Returns what the mirror must not be sent."""
    if not (erasures.known or workspace.archive.has_erasures()):
        return []
    raise_format(connection.backend, WITH_ERASURES)
    return to_withhold(workspace, erasures, _unsent(workspace, connection))


def _unsent(workspace: Workspace, connection: Connection) -> set[Key]:
    """The files of which the mirror may yet be sent something."""
    there, files = {bundle.machine: bundle.last for bundle in connection.bundles}, set[Key]()
    for machine, reached in workspace.ledger_index.reached().items():
        owed = ledger.runs(connection.known.withheld[machine])
        for first, last in [*owed, (there.get(machine, 0) + 1, reached)]:
            listed = workspace.entries.between(machine, first, last)
            files.update((each.source, each.path) for each in listed if each.source and each.path)
    return files


def _check(workspace: Workspace, connection: Connection, sample: int) -> int:
    """Count the damaged bundles in a sample. Their hashes tell, so it takes no key."""
    damaged = connection.known.damaged
    before = len(damaged)
    unharmed = [bundle for bundle in connection.bundles if bundle.tag not in damaged]
    chosen = sorted(random.sample(unharmed, min(sample, len(unharmed))))
    meter = Meter(workspace.progress, f"Checking {connection.mirror.name}", len(chosen))
    for bundle, content in connection.read_available(chosen):
        try:
            bundle.check(content)
        except DamageError:
            damaged.add(bundle.tag)
        meter.advance(1)
    return len(damaged) - before


def _lost_key(connection: Connection) -> list[str]:
    """The problem with a missing key file. A keyring is not asked, since it may prompt."""
    try:
        _ = connection.mirror.key_file and connection.key
    except ReprieveError as error:
        return [f"{error} Put the recovery key back there. Without it, nobody can read the mirror."]
    return []


def _crowding(workspace: Workspace) -> str:
    _count, size = workspace.entries.beyond({}, workspace.ledger_index.reached())
    if size <= CROWDED:
        return ""
    return (
        f"The archive has grown to {words.size(size)}, and git hosts commonly allow 5 to 10 GB. "
        "Check your host's limit, or add a mirror in a folder."
    )
