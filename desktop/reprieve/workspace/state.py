"""What this computer remembers between runs. No default counts as proof that all is well."""

import contextlib
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from reprieve.archive.names import tag
from reprieve.system.paths import to_text
from reprieve.workspace.state_file import Slot


class ArchiveRecord(NamedTuple):
    location: str = ""
    """The archive in use, relative to the data folder if it is in the usual place."""
    known: Sequence[str] = ()
    """Where archives have been, so that a missing one is no first run. `*` is anywhere."""
    damage: Sequence[str] = ()
    """The stored files and places in ledgers that were found damaged."""
    needs_check: bool = True
    """Whether the archive may have damage that is not listed, until all of it is verified."""
    reached: Mapping[str, int] = {}
    """The number of each machine's last entry. Only this tells a lost end from a crash."""
    checked: float | None = None
    """When the last check of all of it ended, whether in one go or in a round of daily shares."""
    round_began: int = 0
    """The first day of the present round of daily checks, counted from 1970."""


class PassRecord(NamedTuple):
    location: str = ""
    time: float | None = None
    failures: Mapping[str, str] = {}
    """Each message, by what it is about."""


class GoodSettings(NamedTuple):
    values: Mapping[str, Any] = {}
    """What was to be captured and mirrored when the settings last had no mistake."""


class SourceRecord(NamedTuple):
    by_client: Mapping[str, Sequence[str]] = {}
    """Folders that a shell's variables named. A tray started at login cannot see those."""


class ProjectRecord(NamedTuple):
    by_folder: Mapping[str, str] = {}
    """The project that each of a source's folders belongs to."""


class NoticeRecord(NamedTuple):
    told: Mapping[str, float] = {}
    """When each trouble was announced."""
    once: Sequence[str] = ()
    """The notices that are never given again."""
    quiet_since: float = 0
    answered: bool = False
    snoozed_until: float = 0


class MemoryRecord(NamedTuple):
    files: Mapping[str, Sequence[Any]] = {}
    """The saved form of each `capture.memory_fate.Watch`, by source and path."""


class SuggestionRecord(NamedTuple):
    found: Mapping[str, str] = {}
    """Notes that are not archived, each with the reason to think that it should be."""
    declined: Sequence[str] = ()


class TrayRecord(NamedTuple):
    paused: bool = False
    welcomed: bool = False
    fault: str | None = None


class ReadingRecord(NamedTuple):
    places: Sequence[Sequence[Any]] = ()
    """Each is a session's key and then a `ReadingPlace`. The last one read is first."""


class UpkeepRecord(NamedTuple):
    checked: int = 0
    """The day of the last daily check, counted from 1970."""
    start_at_login: bool | None = None
    """The setting as it was last followed."""


class JobRecord(NamedTuple):
    program: str = ""
    """Empty if the job is not set up."""
    since: float = 0
    ran: float = 0
    problem: str = ""


class MirrorRecord(NamedTuple):
    added: float = 0
    tried: float = 0
    succeeded: float | None = None
    failures: int = 0
    problem: str = ""
    warning: str = ""
    reached: Mapping[str, int] = {}
    """How far each ledger had come when all of it was last sent."""
    is_ahead: bool = False
    """Whether the mirror was sent entries that this archive has not been able to fetch."""
    same_disk: Mapping[str, bool] = {}
    """Whether it shared the archive's disk when last reached, by the archive's location then."""
    cleaned: Sequence[str] = ()
    """The ids of the erasures whose content it no longer has."""


class BundleRecord(NamedTuple):
    """The saved form of `sync.connection.KnownBundles`."""

    seen: Sequence[str] = ()
    damaged: Sequence[str] = ()
    forks: Mapping[str, int] = {}
    withheld: Mapping[str, Sequence[Sequence[int]]] = {}
    clean: Sequence[str] = ()
    has_erased_history: bool = False


class EraseRecord(NamedTuple):
    waiting: Sequence[str] = ()
    """The ids of other computers' erasures that would take something from this archive."""
    withholds: bool = False
    """Whether there are such, or declined ones, whose content is therefore not mirrored."""
    arrived: Sequence[str] = ()
    """What a sync or a repair has written to since it was searched for erased content."""
    problem: str = ""
    """Why an erase could not be finished."""


class State:
    """It keeps nothing open, so any thread or process can use it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.archive = Slot(folder, "archive", ArchiveRecord)
        self.passes = Slot(folder, "pass", PassRecord)
        self.settings = Slot(folder, "settings", GoodSettings)
        self.source_folders = Slot(folder, "sources", SourceRecord)
        self.notices = Slot(folder, "notices", NoticeRecord)
        self.memory = Slot(folder, "memory", MemoryRecord)
        self.suggestions = Slot(folder, "suggestions", SuggestionRecord)
        self.tray = Slot(folder, "tray", TrayRecord)
        self.reading = Slot(folder, "reading", ReadingRecord)
        self.upkeep = Slot(folder, "upkeep", UpkeepRecord)
        self.erase = Slot(folder, "erase", EraseRecord)
        self.tray_lock = folder / "tray.lock"
        self._unsaved_damage = folder / "unsaved-damage"

    def projects_of(self, source: str) -> Slot[ProjectRecord]:
        return Slot(self._folder, f"projects {source}", ProjectRecord)

    def job(self, name: str) -> Slot[JobRecord]:
        return Slot(self._folder, f"job {name}", JobRecord)

    def mirror(self, target: str) -> Slot[MirrorRecord]:
        return Slot(self._folder, f"mirror {target}", MirrorRecord)

    def bundles(self, archive: Path, target: str) -> Slot[BundleRecord]:
        pair = tag(f"{to_text(archive)} {target}", 16)
        return Slot(self._folder, f"bundles {pair}", BundleRecord)

    def note_damage(self, file: str) -> None:
        """Record that reading a stored file met damage. There may then be more."""

        def add(record: ArchiveRecord) -> ArchiveRecord:
            if file in record.damage:
                return record
            return record._replace(damage=[*record.damage, file], needs_check=True)

        if not self.archive.change(add):
            with contextlib.suppress(OSError):  # An empty file still fits on a full disk.
                self._unsaved_damage.touch(0o600)

    def note_check(self, found: Iterable[str], known_before: Iterable[str]) -> None:
        """Record what a full check found. Damage that was met while it ran stays recorded."""
        damage, outdated = set(found), set(known_before)

        def replace(record: ArchiveRecord) -> ArchiveRecord:
            met = set(record.damage) - outdated
            return record._replace(
                damage=sorted(damage | met), needs_check=bool(met - damage), checked=time.time()
            )

        if self.archive.change(replace):
            self._unsaved_damage.unlink(missing_ok=True)
        elif damage:
            self.note_damage(min(damage))

    def has_unsaved_damage(self) -> bool:
        return self._unsaved_damage.exists()

    def watched(self, mirrors: Iterable[str]) -> object:
        """A value that changes when the tray should look again, given the mirrors' targets."""
        archive = self.archive.get()._replace(reached={})
        synced = [self.mirror(target).get() for target in mirrors]
        others = self.source_folders.get(), self.erase.get(), self.has_unsaved_damage()
        return archive, synced, others
