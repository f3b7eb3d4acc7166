"""Taking what this archive has erased out of a mirror, by replacing the bundles that held it."""

from collections.abc import Sequence

from reprieve.actions.sync.connection import Connection
from reprieve.archive import ledger
from reprieve.archive.erasures import Erasure, Packed, without_erased
from reprieve.archive.versions import read_frame_entry
from reprieve.errors import DamageError, ReprieveError
from reprieve.mirrors.bundles import Bundle, Packer, Unpacked
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace


class Clean:
    """A new bundle is made from the old one, which may have entries that this archive lacks."""

    def __init__(
        self, workspace: Workspace, connection: Connection, erasures: Sequence[Erasure]
    ) -> None:
        self._workspace, self._connection, self._known = workspace, connection, connection.known
        self._erasures = erasures
        self.replaced = 0
        self.problems: list[str] = []

    def replace_bundles(self) -> None:
        """Before sending, which fills in for the bundles that turn out to be damaged."""
        connection = self._connection
        if not (suspects := [b for b in self._suspects() if b.tag not in self._known.damaged]):
            return
        try:
            _ = connection.key
        except ReprieveError as error:
            self.problems.append(f"What you erased is still in it. {error}")
            return
        meter = Meter(self._workspace.progress, f"Cleaning {connection.mirror.name}", len(suspects))
        # One at a time, since a read may not be under way while git is written to.
        for suspect in suspects:
            for bundle, content in list(connection.read_available([suspect])):
                try:
                    self._replace(bundle, connection.unpack(bundle, content))
                except DamageError:
                    self._known.damaged.add(bundle.tag)
            meter.advance(1)

    def finish(self) -> bool:
        """After sending. Whether the mirror is now clean."""
        connection, damaged = self._connection, self._known.damaged
        sound = [bundle for bundle in connection.bundles if bundle.tag not in damaged]
        for bundle in (each for each in self._suspects() if each.tag in damaged):
            if _is_covered(bundle, sound):
                self._remove(bundle)
            else:
                self.problems.append(
                    f"A damaged bundle may still hold what you erased: {bundle.name}. "
                    "If it is not being copied just now, delete that file."
                )
        connection.backend.flush()
        if self._known.has_erased_history:
            connection.backend.forget_history()
            self._known.has_erased_history = False
        return not (self.problems or connection.unavailable)

    def _suspects(self) -> list[Bundle]:
        bundles = self._connection.bundles
        return [b for b in bundles if not self._known.clean.issuperset(self._checks(b))]

    def _checks(self, bundle: Bundle) -> list[str]:
        """A name for each erasure that the bundle has to be clean of."""
        touching = (
            e for e in self._erasures if e.changes(bundle.machine, bundle.first, bundle.last)
        )
        return [erasure.id + bundle.tag for erasure in touching]

    def _replace(self, bundle: Bundle, unpacked: Unpacked) -> None:
        packer, is_changed = Packer(), False
        for line in unpacked.lines:
            fields = ledger.entry_fields(line)
            listed = read_frame_entry(fields) if fields else None
            if not fields or (frame := unpacked.packed(*listed) if listed else b"") is None:
                raise DamageError
            clean = without_erased(self._erasures, bundle.machine, Packed(line, frame))
            packer.add(clean.line, [(*listed, clean.frame)] if listed and clean.frame else [])
            is_changed |= clean.line != line
        if is_changed:
            place = bundle.machine, bundle.first, bundle.last
            old, bundle = bundle, self._connection.add(*place, packer.close(), bundle.is_nested)[0]
            self._remove(old)
            self.replaced += 1
        self._known.clean.update(self._checks(bundle))

    def _remove(self, bundle: Bundle) -> None:
        self._known.has_erased_history = True
        self._known.save()  # First, or after a crash nothing would tell of it.
        self._connection.backend.remove([bundle.name])
        self._connection.bundles.remove(bundle)


def _is_covered(bundle: Bundle, others: Sequence[Bundle]) -> bool:
    first = bundle.first
    for other in sorted(others):
        if other.machine == bundle.machine and other.first <= first:
            first = max(first, other.last + 1)
    return first > bundle.last
