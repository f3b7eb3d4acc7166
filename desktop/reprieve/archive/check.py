"""Reading the whole archive against its ledgers. It trusts no cache."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NamedTuple

from reprieve import words
from reprieve.archive import frames, ledger, recovery
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version, read_frame_entry
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk
from reprieve.system.progress import Meter, Progress
from reprieve.system.threads import in_parallel


class ArchiveDamage(NamedTuple):
    file: str
    """A stored file, or a place in a ledger."""
    problem: str
    version: Version | None = None

    @property
    def is_lost_entry(self) -> bool:
        """Whether a ledger has lost entries. A month that merely cannot be read has not."""
        return re.fullmatch(r"\w+/ledger(#|/.*@).*", self.file) is not None


class Findings(NamedTuple):
    damage: list[ArchiveDamage]
    files: int
    length: int
    is_complete: bool
    """False if there are frames that no entry lists, so that they were not checked."""


def check(
    archive: Archive,
    reached: Mapping[str, int],
    progress: Progress,
    is_wanted: Callable[[Version], bool] = lambda version: True,
) -> Findings:
    """Read the wanted versions and every ledger. `reached` is how far each is known to go.

    The first damage is noted at once, in case the check or a repair after it is cut off.
    """
    listing = _Listing(archive, reached)
    damage: list[ArchiveDamage] = []

    def add(found: ArchiveDamage) -> None:
        if not damage:
            archive.check()
            archive.note_damage(found.file)
        damage.append(found)

    for flaw in listing.flaws:
        add(flaw)
    versions = list(filter(is_wanted, listing.frames))
    length = sum(map(listing.length, versions))
    meter = Meter(progress, "Checking", length)
    problems = in_parallel(lambda v: _problem(archive, v, listing.of(v)), versions)
    for version, problem in zip(versions, problems, strict=True):
        if problem:
            add(ArchiveDamage(version.file, problem, version))
        meter.advance(listing.length(version))
    archive.check()  # A drive that was pulled out meanwhile is not a thousand lost files.
    if not archive.is_steady():
        raise ReprieveError("Something was erased while the archive was checked. Check it again.")
    named = {found.file for found in damage}
    unlisted = dict(_unlisted(archive, listing))
    for found, is_loss in unlisted.items():
        if is_loss and found.file not in named:
            add(found)
    return Findings(damage, len(versions), length, is_complete=not unlisted)


class _Listing:
    def __init__(self, archive: Archive, reached: Mapping[str, int]) -> None:
        self.frames: dict[Version, dict[tuple[int, int], Frame]] = defaultdict(dict)
        self._arrival = archive.arrival()
        self._ranks: dict[tuple[str, int, int], int] = {}
        self._numbers: dict[str, set[int]] = defaultdict(set)
        self._reached = Counter(reached)
        self._noted: set[str] = set()
        flaws = [flaw for machine in archive.machines() for flaw in self._read(archive, machine)]
        flaws += [
            gap for m in {*self._numbers, *self._reached} for gap in self._gaps(m, self._noted)
        ]
        self.was_ever_flawed = bool(flaws or self._noted)
        self.flaws = sorted(flaw for flaw in flaws if flaw.file not in self._noted)

    def of(self, version: Version) -> list[Frame]:
        return sorted(self.frames[version].values())

    def length(self, version: Version) -> int:
        return sum(length for _, length in self.frames[version])

    def _read(self, archive: Archive, machine: str) -> Iterator[ArchiveDamage]:
        for month in ledger.months(archive.ledger(machine)):
            name = f"{machine}/ledger/{month.name}"
            try:
                for found in ledger.read_month(month):
                    if isinstance(found, ledger.Flaw):
                        yield ArchiveDamage(f"{name}@{found.at}", "has a damaged line")
                    else:
                        self._numbers[machine].add(found.number)
                        self._take(found.fields, self._arrival(machine, found.number))
            except OSError as error:
                yield ArchiveDamage(name, f"cannot be read: {explain(error)}")

    def _gaps(self, machine: str, accepted: Collection[str]) -> Iterator[ArchiveDamage]:
        for gap in ledger.gaps(machine, self._numbers[machine], self._reached[machine], accepted):
            yield ArchiveDamage(
                gap.name, f"has lost {words.count(gap.last - gap.first + 1, 'line')}"
            )

    def _take(self, entry: dict[str, Any], rank: int) -> None:
        if listed := read_frame_entry(entry):
            version, frame = listed
            if rank >= self._ranks.get(part := (version.file, *frame.part), rank):
                self.frames[version][frame.part], self._ranks[part] = frame, rank
        match entry:
            case {"kind": ledger.FLAW, "where": str(where)}:
                self._noted.add(where)
            case {"kind": ledger.LOSS, "machine": str(machine), "reached": int(number)}:
                self._reached |= Counter({machine: number})


def _problem(archive: Archive, version: Version, listed: list[Frame]) -> str:
    path = archive.root / version.file
    try:
        if path.stat().st_size < listed[-1].end:
            return "is cut short"
        disk.drop_cache(path)
        with path.open("rb") as stream:
            if frames.read_header(stream, version.file) != version:
                return "has a damaged header"
            for frame in listed:
                packed = frames.read_packed(stream, frame)
                # Some bits of a frame do not affect its content.
                if zlib.crc32(packed) != frame.crc32 or frames.checked(packed, frame) is None:
                    return f"is damaged from byte {frame.offset:,} of its content"
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read: {explain(error)}"
    return ""


def _unlisted(archive: Archive, listing: _Listing) -> Iterator[tuple[ArchiveDamage, bool]]:
    """Files with frames that lack an entry, and whether that is more than a crash leaves."""
    versions = {version.file: version for version in listing.frames}
    for file, size in archive.stored_sizes().items():
        version = versions.get(file)
        listed = listing.of(version) if version else []
        has_hole = bool(listed) and sum(f.length for f in listed) != listed[-1].stop
        if listed and not has_hole and size <= listed[-1].end:
            continue
        try:
            surplus = recovery.examine(archive, file, version, listed)
        except OSError:
            continue
        is_loss = (
            has_hole
            or (surplus.stranded and listing.was_ever_flawed)
            or bool(surplus.unlisted and listing.flaws)
        )
        if is_loss or surplus.unlisted:
            found = ArchiveDamage(
                file, "has parts that the ledger no longer lists", surplus.version
            )
            yield found, is_loss
