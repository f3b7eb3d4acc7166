"""Everything that an action works with, opened for one action on one thread."""

import contextlib
import logging
import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from reprieve.archive import ledger
from reprieve.archive.store import WITH_ERASURES, Archive
from reprieve.catalog import database, erasures, ledger_index, live_files, summaries
from reprieve.catalog.entries import Entries
from reprieve.catalog.erasures import Erasures
from reprieve.errors import ArchiveUnusableError, ReprieveError, explain
from reprieve.system import disk, locks
from reprieve.system.folders import Folders, find_folders
from reprieve.system.paths import shown
from reprieve.system.progress import Progress, unwatched
from reprieve.workspace import settings
from reprieve.workspace.location import Location
from reprieve.workspace.state import PassRecord, State

if TYPE_CHECKING:
    from reprieve.archive.writer import ArchiveWriter

log = logging.getLogger(__name__)

Result = TypeVar("Result")


class CatalogRebuiltError(ReprieveError):
    """The catalog failed an action that had already written something."""


def perform(action: Callable[["Workspace"], Result], progress: Progress = unwatched) -> Result:
    """Run an action. If the catalog fails, it runs again on a new one, unless it has written."""
    writes = disk.writes.count
    with contextlib.closing(Workspace(find_folders(), progress)) as workspace:

        def attempt() -> Result:
            if disk.writes.count > writes:
                raise CatalogRebuiltError(
                    "Reprieve's cache was damaged, and has been made again. Nothing archived is "
                    "lost, but this may be only partly done. Check, and try again if need be."
                )
            return action(workspace)

        return workspace.retrying(attempt)


class Workspace:
    def __init__(self, folders: Folders, progress: Progress) -> None:
        self.folders = folders
        self.progress = progress
        self.may_spread = threading.current_thread() is threading.main_thread()
        """Only commands start processes: those leave a helper behind, which a tray would keep."""
        self.state = State(folders.state)
        self.location = Location(folders, self.state)
        self.settings = self._load_settings()
        self.archive = Archive(self.settings.archive or folders.archive, self.state.note_damage)
        self.archive_name = self.location.name_of(self.archive.root)
        self._catalog_file = folders.cache / "catalog.sqlite"
        # The catalog as it is, then a new one, then one in memory.
        self._catalogs: list[Path | None] = [self._catalog_file, self._catalog_file, None]
        self._open_catalog()

    def close(self) -> None:
        self._catalog.close()

    def retrying(self, step: Callable[[], Result]) -> Result:
        """Run a step that is safe to repeat, again on a new catalog if this one fails it."""
        while True:
            try:
                return step()
            except sqlite3.DatabaseError as error:
                if not self._catalogs:
                    raise
                log.warning("The catalog is unusable, and will be rebuilt: %s", error)
                self.close()
                database.discard(self._catalog_file)
                self._open_catalog()

    def _open_catalog(self) -> None:
        try:
            schema = ledger_index.SCHEMA + live_files.SCHEMA + summaries.SCHEMA
            self._catalog = database.connect(self._catalogs.pop(0), schema)
        except (sqlite3.DatabaseError, OSError) as error:
            log.warning("The catalog cannot be opened, and will be rebuilt: %s", error)
            database.discard(self._catalog_file)
            self._open_catalog()
            return
        self.ledger_index = ledger_index.LedgerIndex(self._catalog, self.archive)
        self.entries = Entries(self._catalog, self.archive)
        self.live_files = live_files.LiveFiles(self._catalog)
        self.summaries = summaries.Summaries(self._catalog)

    def _load_settings(self) -> settings.Settings:
        last = self.location.last_used()
        moved_to = None if last == self.folders.archive else last
        return settings.load(self.folders.settings, self.state.settings, moved_to)

    @property
    def own_folders(self) -> list[str]:
        """No link may lead capture in here, and no restore either."""
        own = (self.archive.root, self.folders.cache, self.folders.state, self.folders.backups)
        return list(map(str, own))

    def latest_pass(self) -> PassRecord:
        """What was recorded of the last pass, unless that went into another archive."""
        record = self.state.passes.get()
        return record if record.location == self.archive_name else PassRecord()

    def is_tray_running(self) -> bool:
        return locks.is_held(self.state.tray_lock)

    def is_paused(self) -> bool:
        return self.state.tray.get().paused

    def needs_check(self) -> bool:
        """Whether the archive may have damage that the state does not list."""
        record = self.state.archive.get()
        is_vouched_for = record.location == self.archive_name and not record.needs_check
        return self.archive.exists() and (not is_vouched_for or self.state.has_unsaved_damage())

    def has_archive(self) -> bool:
        """False before the first pass. Raises if there is one, but it cannot be used."""
        if not self.archive.exists() and not self.location.has_had_archive(self.archive.root):
            return False
        self.archive.check()
        return True

    def provide_archive(self, *, start_new: bool = False) -> None:
        """Make ready to write: begin an archive if there has been none, and remember it."""
        if self.state.archive.get().location != self.archive_name:
            self._refuse_if_moved()
        if not (self.archive.exists() if start_new else self.has_archive()):
            self._create_archive()
        self.location.remember(self.archive.root, is_empty=self.archive.is_empty())
        if not self.settings.problems:
            self.state.settings.update(values=self.settings.as_written)

    def _create_archive(self) -> None:
        place = self.archive.root.parent
        if self.archive.root != self.folders.archive and not os.path.isdir(place):
            raise ArchiveUnusableError(
                f"{shown(place)}, where the archive is to be, is not there. "
                "Connect its drive, or name another place in the settings."
            )
        try:
            self.archive.create()
            if self.erasures(unanswered=True).accepted:  # Only FORMAT was lost.
                self.archive.raise_format(WITH_ERASURES)
        except OSError as error:
            raise ArchiveUnusableError(
                f"No archive could be made in {shown(self.archive.root)}: {explain(error)}. "
                "Check its drive and permissions."
            ) from error

    def _refuse_if_moved(self) -> None:
        if (root := self._load_settings().archive or self.folders.archive) != self.archive.root:
            raise ArchiveUnusableError(
                f"The archive was moved to {shown(root)} before this was finished. "
                "Do it again, and the rest will go there."
            )

    def reached(self) -> Counter[str]:
        """How far each ledger is known to have come, whatever it holds now."""
        archive, record = self.archive, self.state.archive.get()
        turns = dict(archive.turns())
        gone = {m: first for m, first in turns.items() if not ledger.months(archive.ledger(m))}
        known = record.reached if record.location == self.archive_name else {}
        # An archive that was begun anew has lost nothing.
        here = {*archive.machines(), *turns}
        return Counter(gone) | Counter({m: last for m, last in known.items() if m in here})

    @contextlib.contextmanager
    def writing(self) -> Iterator["ArchiveWriter"]:
        """Be the archive's writer for one batch, with the catalog up to date before and after."""
        from reprieve.archive.writer import writing

        with writing(self.archive) as writer:
            self._refuse_if_moved()  # A move switches while it holds this lock.
            self._complete_erase(writer)
            self._prepare(writer)
            yield writer
            self.state.archive.update(reached=self._catch_up())

    def _complete_erase(self, writer: "ArchiveWriter") -> None:
        """Finish or throw away what an erase that was cut off has left in the archive."""
        if self.archive.staging.exists():
            from reprieve.archive import staging

            staging.complete(writer)
            self.retrying(lambda: self.ledger_index.catch_up(afresh=True))

    def erasures(self, *, unanswered: bool = False) -> Erasures:
        """Those that the ledgers tell of. Until this archive's first erase, it gives none.

        `unanswered` reads the ledgers even then, to find those of other computers.
        """
        if not (unanswered or self.archive.has_erasures()):
            return Erasures()
        self.ledger_index.catch_up()
        entries = self.entries.of_kind(*erasures.KINDS)
        return Erasures(entries, self.archive.local_machines(), self.archive.own_machine())

    def note_arrivals(self, files: Iterable[str]) -> None:
        """Have these stored files searched for erased content. Call it before writing to them.

        Any other name has only the erased sessions looked for.
        """
        if self.erasures().accepted:
            new = set(files)
            self.state.erase.change(lambda r: r._replace(arrived=sorted({*r.arrived, *new})))

    def has_unfinished_erase(self, *, or_arrivals: bool = True) -> bool:
        """`or_arrivals` counts files that are yet to be searched, as any sync may bring."""
        if self.archive.staging.exists():
            return True
        known = self.erasures()
        is_untidy = any(map(known.untidied, erasures.PARTS))
        return is_untidy or bool(or_arrivals and known.accepted and self.state.erase.get().arrived)

    def forget_erased(self) -> None:
        """Leave nothing in the catalog that came from content which the archive no longer has."""
        self.ledger_index.catch_up()
        self.summaries.forget_erased()
        self.live_files.forget_erased()
        database.compact(self._catalog)

    def _catch_up(self) -> dict[str, int]:
        def step() -> dict[str, int]:
            self.ledger_index.catch_up()
            return self.ledger_index.reached()

        return self.retrying(step)

    def _prepare(self, writer: "ArchiveWriter") -> None:
        """Set its clock, and write down that a ledger lost its end before new entries hide it."""
        known, reached = self.reached(), Counter(self._catch_up())
        writer.clock = self.ledger_index.clock()
        erased = self.erasures().known
        writer.is_erased = lambda file: any(erasure.drops(file) for erasure in erased)
        if known - reached:
            gaps = writer.record_losses(known)
            self.state.archive.change(lambda r: r._replace(damage=sorted({*r.damage, *gaps})))
            self.state.archive.update(reached=self._catch_up())
