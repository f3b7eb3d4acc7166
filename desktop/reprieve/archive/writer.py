"""Adding to the archive: data, sync, ledger, sync, by one writer at a time."""

import contextlib
import errno
import itertools
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from reprieve import words
from reprieve.archive import frames, ledger, order
from reprieve.archive.checksum import with_checksum
from reprieve.archive.names import stored_name
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.errors import ArchiveUnusableError, ReprieveError
from reprieve.system import disk, host, locks
from reprieve.system.threads import in_parallel

_PATIENCE = 120
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT


@contextlib.contextmanager
def writing(archive: Archive) -> Iterator["ArchiveWriter"]:
    """Be the archive's only writer, for one batch."""
    archive.check()  # First, since taking the lock would make a missing folder.
    try:
        with locks.in_turn(archive.root / "writer.lock", _PATIENCE):
            yield ArchiveWriter(archive)
    except TimeoutError:
        raise ArchiveUnusableError(
            "Another Reprieve process has held the archive for minutes. "
            "If it is stuck, end it and try again."
        ) from None
    except OSError as error:
        raise archive.failure("cannot be written", error) from error


class ArchiveWriter:
    """Made by `writing`. Threads may append to different versions at once."""

    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.machine = archive.own_machine() or self._start_machine()
        self.clock = 0
        """The highest clock in the archive. Whoever has read the ledgers sets it."""
        self.is_erased: Callable[[str], bool] = lambda file: False
        """Whether an erasure names a stored file, whose name is then never used again."""
        self._unsynced: set[Path] = set()
        self._renew_claim()

    def begin_version(self, source: str, root: str, path: str, number: int) -> Version:
        """A new version with that number, or with the next whose stored file is free."""
        while True:
            file = stored_name(self.machine, source, path, number)
            if not (os.path.lexists(self.archive.root / file) or self.is_erased(file)):
                return Version(file, source, root, path, number)
            number += 1

    def append(self, version: Version, chunks: Iterator[frames.Chunk]) -> list[Frame]:
        """Add a frame for each chunk, read back and synced. They count after `record`."""
        path, added = self.archive.root / version.file, []
        offset, at = version.length, version.end
        if (first := next(chunks, None)) is None:
            return []
        if not at:
            disk.make_folder(path.parent, below=self.archive.root)
            self.sync_name(path)
        flags = os.O_RDWR | os.O_APPEND | (0 if at else os.O_CREAT | os.O_EXCL)
        with disk.opened(path, flags) as file:
            for chunk in itertools.chain([first], chunks):
                opening = b"" if at else frames.header(version)
                packed = frames.pack(chunk.content, offset)
                written = opening + packed
                self.archive.check_room(len(packed))
                disk.write(file, written)
                disk.check_written(file, at, written)
                if not frames.unpacks_to(packed, chunk.content):
                    raise OSError(errno.EIO, disk.GARBLED)
                added.append(frames.describe(chunk, packed, offset, at + len(opening)))
                offset, at = offset + len(chunk.content), added[-1].end
            disk.sync(file)
        return added

    def sync_name(self, path: Path) -> None:
        """Have the way to a file made durable before the next entry is."""
        depth = len(path.parts) - len(self.archive.root.parts)
        self._unsynced.update(path.parents[:depth])

    def record(self, entries: Sequence[Mapping[str, object]], *, after: int = 0) -> None:
        """Number the entries on from the ledger's last, or from `after` if that is higher."""
        if lines := self.stamp(entries, after=after):
            self._add_lines(self.machine, list(lines.values()), min(lines))

    def stamp(self, entries: Sequence[Mapping[str, object]], *, after: int = 0) -> dict[int, bytes]:
        """The lines that `record` would add, by number."""
        if not entries:
            return {}
        folder, now = self.archive.ledger(self.machine), words.iso(time.time())
        first = max(ledger.last_number(folder), after) + 1
        self.clock = order.next_clock(self.clock, time.time())
        lines = {
            n: with_checksum({"n": n, "time": now, **entry, order.CLOCK: self.clock})
            for n, entry in enumerate(entries, first)
        }
        if max(map(len, lines.values())) >= ledger.LONGEST_ENTRY:
            raise ReprieveError("That is too long to record. Use a shorter text.")
        return lines

    def record_losses(self, known: Mapping[str, int]) -> list[str]:
        """Record which ledgers end before the numbers that they had reached. Returns the gaps."""
        ends = {machine: ledger.last_number(self.archive.ledger(machine)) for machine in known}
        gaps = [ledger.Gap(m, end + 1, known[m]) for m, end in ends.items() if end < known[m]]
        losses = [{"kind": ledger.LOSS, "machine": g.machine, "reached": g.last} for g in gaps]
        self.record(losses, after=known.get(self.machine, 0))  # Lost numbers are not used again.
        return [gap.name for gap in gaps]

    def copy_entries(self, machine: str, lines: Mapping[int, bytes]) -> None:
        """Add entries by number, byte for byte as another archive has them."""
        last = ledger.last_number(self.archive.ledger(machine))
        if late := [lines[number] for number in sorted(lines) if number <= last]:
            self._add_lines(machine, late, None)
        if new := sorted(number for number in lines if number > last):
            self._add_lines(machine, [lines[number] for number in new], new[0])

    def take_new_name(self) -> None:
        """Write as a new machine from now on. The old one's folder stays as it is."""
        claim = self.archive.root / self.machine / "HOST"
        disk.replace_file(claim, b"retired\n")
        self.machine = self._start_machine()

    def _add_lines(self, machine: str, lines: Sequence[bytes], first: int | None) -> None:
        """Append to a ledger. With no `first` number, the lines fill gaps and take no turn."""
        self._sync_names()
        folder = self.archive.ledger(machine)
        disk.make_folder(folder, below=self.archive.root)
        months = ledger.months(folder)
        # Never an earlier month than the last, whatever the clock says.
        month = max([folder / f"{words.iso(time.time())[:7]}.jsonl", *months[-1:]])
        month = month if first else folder / ledger.LATE
        for used in {month, *months[-1:]}.intersection(months):
            self._finish_last_line(used)
        if not months:  # Before its turn, so that a turn without a ledger is always a loss.
            self._append_text(month, b"")
        turns = self.archive.turns()
        if first and (not turns or turns[-1][0] != machine):
            self._append_text(self.archive.root / "ARRIVALS", f"{machine} {first}\n".encode())
        self._append_text(month, b"\n".join(lines) + b"\n")

    def set_aside(self, path: Path, start: int, stop: int) -> None:
        """Keep a copy of bytes that are about to be cut off or repaired."""
        folder = self.archive.root / self.machine / "aside"
        disk.make_folder(folder, below=self.archive.root)
        with path.open("rb") as stream:
            stream.seek(start)
            steps = range(start, stop, frames.MOST_CONTENT)
            copy = folder / f"{path.name}.{start}.{os.urandom(4).hex()}.bin"
            disk.create_file(copy, (stream.read(min(steps.step, stop - at)) for at in steps))
        disk.sync_folder(folder.parent)

    def cut(self, path: Path, at: int) -> None:
        """Move torn bytes at the end of a file out of the way of the next append."""
        if (size := path.stat().st_size) > at:
            self.set_aside(path, at, size)
            with disk.opened(path, os.O_WRONLY) as file:
                os.ftruncate(file, at)
                disk.sync(file)

    def _finish_last_line(self, month: Path) -> None:
        size = month.stat().st_size
        with month.open("rb") as stream:
            stream.seek(max(0, size - 1))
            if stream.read(1) in (b"\n", b""):
                return
            stream.seek(0)
            start = sum(len(line) for line in stream if line.endswith(b"\n"))
        if any(isinstance(found, ledger.LedgerEntry) for found in ledger.read_month(month, start)):
            self._append_text(month, b"\n")
        else:
            self.cut(month, start)

    def _append_text(self, path: Path, text: bytes) -> None:
        with disk.opened(path, _APPEND) as file:
            if not os.fstat(file).st_size:
                self.sync_name(path)
                self._sync_names()
            disk.write(file, text)
            disk.sync(file)

    def _sync_names(self) -> None:
        list(in_parallel(disk.sync_folder, sorted(self._unsynced)))
        self._unsynced.clear()

    def _start_machine(self) -> str:
        folder = self.archive.root / os.urandom(6).hex()
        disk.make_folder(folder, below=self.archive.root)
        disk.replace_file(folder / "HOST", _claim())
        disk.sync_folder(self.archive.root)
        return folder.name

    def _renew_claim(self) -> None:
        """After an upgrade, or a change of the host's name."""
        if (file := self.archive.root / self.machine / "HOST").read_bytes() != _claim():
            disk.replace_file(file, _claim())


def _claim() -> bytes:
    return "".join(f"{each}\n" for each in host.fingerprints()).encode()
