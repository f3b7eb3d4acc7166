"""Sending a mirror the entries that it lacks, of every machine."""

import heapq
import zlib
from collections.abc import Iterator, Mapping, Sequence

from reprieve import advice
from reprieve.actions.sync.connection import Connection
from reprieve.actions.sync.leave_out import LeaveOutFilter
from reprieve.archive import frames, ledger, order
from reprieve.archive.erasures import Erasure, Packed, without_erased
from reprieve.archive.versions import Frame, Version, read_frame_entry
from reprieve.catalog.entries import Listed
from reprieve.errors import DamageError
from reprieve.mirrors import backend
from reprieve.mirrors.bundles import Packer
from reprieve.sessions.survey import survey
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

_DAMAGED = f"What is damaged in the archive could not be sent. {advice.REPAIR}"


class Send:
    def __init__(
        self,
        workspace: Workspace,
        connection: Connection,
        reached: Mapping[str, int],
        erasures: Sequence[Erasure],
    ) -> None:
        """What the `erasures` cover is not sent, whether or not this archive still has it."""
        self._erasures = erasures
        self._workspace, self._connection, self._reached = workspace, connection, reached
        left_out, moved = connection.mirror.leave_out, workspace.settings.moved
        self._leave_out = (
            LeaveOutFilter(survey(workspace).sessions, left_out, moved) if left_out else None
        )
        self._packer = Packer()
        self._numbers: list[int] = []
        self._frames: dict[str, dict[tuple[int, int], Frame]] = {}  # Of one stored file.
        self._given: list[tuple[str, int]] = []
        self._ends: dict[str, int] = {}
        self._before = list(connection.bundles)
        self._has_subfolders = False
        self.length = 0
        self.problems: set[str] = set()

    def run(self) -> None:
        if any(bundle.is_nested for bundle in self._before):
            self._allow_subfolders()  # An earlier release may have made a lost FORMAT again.
        there = {bundle.machine: bundle.last for bundle in self._connection.bundles}
        _count, total = self._workspace.entries.beyond(there, self._reached)
        self._meter = Meter(
            self._workspace.progress, f"Sending to {self._connection.mirror.name}", total
        )
        for machine, last in self._reached.items():
            last = self._connection.known.before_fork(machine, last)
            lacking = heapq.merge(self._unsent(machine, last), self._owed(machine, last))
            for listed in lacking:
                if self._numbers and (
                    listed.number - self._numbers[-1] > 1 or self._packer.is_full
                ):
                    self._close(machine)
                if listed.number not in self._numbers[-1:]:
                    self._pack(machine, listed)
            self._close(machine)
            if (end := self._ends.get(machine, 0)) > self._connection.sent[machine]:
                backend.mark_end(self._connection.backend, self._connection.names, machine, end)
        self._connection.backend.flush()
        for machine, number in self._given:
            self._connection.known.withheld[machine].discard(number)

    def _unsent(self, machine: str, last: int) -> Iterator[Listed]:
        connection, first = self._connection, 1
        for bundle in self._before:
            if bundle.machine == machine and bundle.tag not in connection.known.damaged:
                if first < bundle.first:
                    yield from self._between(machine, first, min(bundle.first - 1, last))
                first = max(first, bundle.last + 1)
        yield from self._between(machine, first, last)

    def _owed(self, machine: str, last: int) -> Iterator[Listed]:
        """Entries that the mirror has as bare numbers, and may now have in full."""
        for first, end in ledger.runs(self._connection.known.withheld[machine]):
            for listed in self._between(machine, first, min(end, last)):
                if self._line(machine, listed):
                    yield listed

    def _between(self, machine: str, first: int, last: int) -> Iterator[Listed]:
        return self._workspace.entries.between(machine, first, last)

    def _line(self, machine: str, listed: Listed) -> bytes | None:
        """An entry's line in the ledger, or None if it is to travel as a bare number."""
        leave_out, source, path = self._leave_out, listed.source, listed.path
        if listed.is_withheld or (
            leave_out and source and path and not leave_out.may_pass(source, path)
        ):
            return None
        line = self._workspace.entries.line(machine, listed)
        fields = ledger.entry_fields(line)
        if fields and (order.is_local(fields) or (leave_out and not leave_out.passes(fields))):
            return None
        return None if fields and any(e.removes(machine, fields) for e in self._erasures) else line

    def _pack(self, machine: str, listed: Listed) -> None:
        withheld = self._connection.known.withheld[machine]
        if (line := self._line(machine, listed)) is None:
            self._packer.add(ledger.withheld(listed.number))
            withheld.add(listed.number)
        else:
            try:
                self._add(machine, line)
            except (DamageError, OSError):
                self._workspace.archive.check()
                self._workspace.archive.note_damage(_damaged_place(machine, listed, line))
                self.problems.add(_DAMAGED)
                return
            if listed.number in withheld:
                self._given.append((machine, listed.number))
        self._numbers.append(listed.number)

    def _add(self, machine: str, line: bytes) -> None:
        for version, frame, packed in self._frame_of(line):
            clean = without_erased(self._erasures, machine, Packed(line, packed))
            self._packer.add(clean.line, [(version, frame, clean.frame)])
            return
        self._packer.add(line)

    def _frame_of(self, line: bytes) -> Iterator[tuple[Version, Frame, bytes]]:
        if not (fields := ledger.entry_fields(line)):
            raise DamageError
        if not (found := read_frame_entry(fields)):
            return
        version, frame = found
        if version.file not in self._frames:
            listed = self._workspace.ledger_index.frames(version.unbounded)
            self._frames = {version.file: {known.part: known for known in listed}}
        now = self._frames[version.file][frame.part]
        with (self._workspace.archive.root / version.file).open("rb") as stream:
            packed = frames.read_packed(stream, now)
        if zlib.crc32(packed) != now.crc32:
            raise DamageError
        yield version, frame, packed

    def _close(self, machine: str) -> None:
        if not self._numbers:
            return
        connection, content, numbers = self._connection, self._packer.close(), self._numbers
        self._packer, self._numbers = Packer(), []
        first, last = numbers[0], numbers[-1]
        if nested := backend.is_nested(connection.bundles, machine, first):
            self._allow_subfolders()
        _, length = connection.add(machine, first, last, content, nested)
        self._ends[machine] = last
        self.length += length
        self._meter.advance(length)

    def _allow_subfolders(self) -> None:
        if not self._has_subfolders:
            backend.raise_format(self._connection.backend, backend.NESTED)
            self._has_subfolders = True


def _damaged_place(machine: str, listed: Listed, line: bytes) -> str:
    in_ledger = f"{machine}/ledger/{listed.month}@{listed.start}"
    return str((ledger.entry_fields(line) or {}).get("file", in_ledger))
