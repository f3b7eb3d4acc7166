"""Taking in what a mirror has and the archive lacks. A bad bundle costs only its own content."""

import contextlib
from typing import Any

import orjson

from reprieve import advice
from reprieve.actions.sync.connection import Connection
from reprieve.actions.sync.fork import part_ways
from reprieve.archive import erasures, ledger
from reprieve.archive.erasures import Erasure, Packed
from reprieve.archive.receive import ConflictError, Receiver
from reprieve.archive.store import WITH_ERASURES
from reprieve.archive.versions import Version, read_frame_entry
from reprieve.errors import DamageError, ReprieveError
from reprieve.mirrors import backend
from reprieve.mirrors.bundles import Bundle, Unpacked
from reprieve.system.progress import Meter
from reprieve.system.threads import in_parallel
from reprieve.workspace import Workspace

_Lines = dict[int, tuple[bytes, dict[str, Any]]]


class Fetch:
    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        self._workspace, self._connection, self._known = workspace, connection, connection.known
        self.length = 0
        self.problems: list[str] = []

    def run(self) -> None:
        if wanted := list(filter(self._is_wanted, self._connection.bundles)):
            try:
                _ = self._connection.key
            except ReprieveError as error:
                self._do_without_key(wanted, error)
                return
            self._fetch(wanted)
        gaps = self._awaited()
        self._workspace.state.mirror(self._connection.mirror.target).update(is_ahead=bool(gaps))
        self.problems = self.problems or [
            f"Entries {gap.first} to {gap.last} of machine {gap.machine} are in no bundle. If the "
            "mirror is still being copied, wait. Otherwise sync it on a machine that has them."
            for gap in gaps
        ]

    def _awaited(self) -> list[ledger.Gap]:
        """The entries of other machines that the mirror was sent, and the archive still lacks."""
        local = self._workspace.archive.local_machines()
        sent = {m: self._known.before_fork(m, last) for m, last in self._connection.sent.items()}
        return [gap for gap in self._workspace.entries.gaps(sent) if gap.machine not in local]

    def _fetch(self, wanted: list[Bundle]) -> None:
        doing = f"Fetching from {self._connection.mirror.name}"
        meter = Meter(self._workspace.progress, doing, len(wanted))
        failed = {}
        for bundle, content in self._connection.read_available(wanted):
            try:
                self._take(bundle, self._connection.unpack(bundle, content))
                self._known.seen.add(bundle.tag)
                self._known.damaged.discard(bundle.tag)
                self.length += len(content)
            except DamageError as error:
                self._known.damaged.add(bundle.tag)
                failed[bundle] = error
            meter.advance(1)
        self.problems += [
            f"Entries {bundle.first} to {bundle.last} of machine {bundle.machine} were not "
            f"fetched from their bundle: {error}. {advice.CHECK_MIRROR}"
            for bundle, error in failed.items()
            if self._lacks(bundle)
        ]

    def _lacks(self, bundle: Bundle) -> bool:
        last = self._known.before_fork(bundle.machine, bundle.last)
        has_all = self._workspace.entries.has_all
        return last >= bundle.first and not has_all(bundle.machine, bundle.first, last)

    def _is_wanted(self, bundle: Bundle) -> bool:
        is_new = bundle.tag not in self._known.seen and bundle.tag not in self._known.damaged
        return is_new or self._lacks(bundle)

    def _do_without_key(self, wanted: list[Bundle], error: ReprieveError) -> None:
        """Fetch nothing. A bundle in our name that we did not send must count as a fork."""
        own = self._workspace.archive.own_machine()
        strange = [b for b in wanted if b.machine == own and b.tag not in self._known.seen]
        if strange and backend.format_at(self._connection.backend) >= backend.WITH_ERASURES:
            strange = list(filter(self._lacks, strange))  # Another computer may have cleaned it.
        if strange:
            self._fork(strange[0].machine, strange[0].first)
        self.problems.append(f"Nothing was fetched. {error}")

    def _fork(self, machine: str, first: int) -> None:
        self._known.forks[machine] = min(first, self._known.forks.get(machine, first))
        part_ways(self._workspace, machine, first)

    def _take(self, bundle: Bundle, unpacked: Unpacked) -> None:
        workspace, machine = self._workspace, bundle.machine
        found = ((line, ledger.entry_fields(line)) for line in unpacked.lines)
        lines: _Lines = {fields["n"]: (line, fields) for line, fields in found if fields}
        named = range(bundle.first, bundle.last + 1)
        if len(lines) != len(named) or any(number not in named for number in lines):
            raise DamageError("it does not hold the entries that its name says")
        new = self._new(bundle, {n: _unless_local(n, *line) for n, line in lines.items()})
        is_ahead = max(new, default=0) > workspace.ledger_index.reached().get(machine, 0)
        if is_ahead and machine == workspace.archive.own_machine():
            with workspace.writing() as writer:
                writer.take_new_name()
        self._store(machine, new, unpacked)
        for _, fields in new.values():
            match fields:
                case {"kind": ledger.FORK, "machine": str(shared), "first": int(first)}:
                    part_ways(workspace, shared, first)

    def _new(self, bundle: Bundle, lines: _Lines) -> _Lines:
        entries, machine, new = self._workspace.entries, bundle.machine, dict(lines)
        bare = {n for n, (_, fields) in lines.items() if fields["kind"] == ledger.WITHHELD}
        # What another machine kept from this mirror is not ours to give.
        if machine in self._workspace.archive.local_machines():
            self._known.withheld[machine] |= bare
        self._known.withheld[machine] -= lines.keys() - bare
        for listed in entries.between(machine, bundle.first, bundle.last):
            if listed.number in bare:
                del new[listed.number]
            elif not listed.is_withheld:
                ours, (theirs, fields) = entries.line(machine, listed), new.pop(listed.number)
                if ours != theirs and _is_another(ledger.entry_fields(ours), fields):
                    self._fork(machine, listed.number)
                    break
        return {n: line for n, line in new.items() if self._known.before_fork(machine, n) == n}

    def _store(self, machine: str, new: _Lines, unpacked: Unpacked) -> None:
        if not new:
            return
        frames = [read_frame_entry(fields) for _, fields in new.values()]
        checked = in_parallel(lambda listed: unpacked.packed(*listed) if listed else b"", frames)
        with self._workspace.writing() as writer, contextlib.closing(checked):
            self._prepare_for_erased(machine, new)
            receiver, taken = Receiver(writer, machine, self._workspace.ledger_index.frames), {}
            # Only filler is put in at once, or a frame would not fit the ones here. The rest is
            # erased again after the fetch, which notes that the mirror has more to lose.
            erased = [
                Erasure(spans=e.spans, clock=e.clock) for e in self._workspace.erasures().accepted
            ]
            for (number, (line, _)), packed in zip(new.items(), checked, strict=True):
                with contextlib.suppress(ConflictError):
                    if packed is not None:
                        clean = erasures.without_erased(erased, machine, Packed(line, packed))
                        taken[number] = self._receive(receiver, clean)
            receiver.sync()
            writer.copy_entries(machine, taken)
            writer.record(receiver.corrections)
        if len(taken) < len(new):
            raise DamageError("some of it is not what its entries say")

    def _receive(self, receiver: Receiver, packed: Packed) -> bytes:
        """Store an entry's frame, if it has one. Returns the line for the ledger."""
        fields = orjson.loads(packed.line)
        if listed := read_frame_entry(fields):
            try:
                receiver.take(*listed, packed.frame)
            except ConflictError:
                if self._differs_by_erase(listed[0], fields):
                    return erasures.stand_in(fields)
                raise
        return packed.line

    def _prepare_for_erased(self, machine: str, new: _Lines) -> None:
        workspace = self._workspace
        if any(erasures.is_altered(fields) for _, fields in new.values()):
            workspace.archive.raise_format(WITH_ERASURES)
        workspace.note_arrivals(str(fields.get("file", machine)) for _, fields in new.values())

    def _differs_by_erase(self, version: Version, entry: dict[str, Any]) -> bool:
        """For a second entry of a frame that is here, as when two archives adopted it."""
        here = self._workspace.ledger_index.versions_of([(version.source, version.path)])
        return erasures.is_altered(entry) or any(v.revision for v in here if v.file == version.file)


def _unless_local(number: int, line: bytes, entry: dict[str, Any]) -> tuple[bytes, dict[str, Any]]:
    """No mirror may answer an erasure for this archive, not even in this machine's name."""
    if entry["kind"] not in (erasures.ANSWER, erasures.TIDIED):
        return line, entry
    return ledger.withheld(number), {"n": number, "kind": ledger.WITHHELD}


def _is_another(ours: dict[str, Any] | None, theirs: dict[str, Any]) -> bool:
    """Of two lines that differ. A damaged one proves nothing, and nor does an erased one."""
    return ours is not None and not (erasures.is_altered(ours) or erasures.is_altered(theirs))
