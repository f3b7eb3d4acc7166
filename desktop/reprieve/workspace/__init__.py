"""Everything that an action works with, opened for one action on one thread."""

import contextlib
import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reprieve.archive.store import Archive
from reprieve.catalog import database, ledger_index, summaries
from reprieve.catalog.entries import Entries
from reprieve.errors import ArchiveUnusableError, explain
from reprieve.system import locks
from reprieve.system.folders import Folders, find_folders
from reprieve.system.paths import from_text, shown, to_text
from reprieve.system.progress import Progress, unwatched
from reprieve.workspace import settings
from reprieve.workspace.state import State

if TYPE_CHECKING:
    from reprieve.archive.writer import Writer

log = logging.getLogger(__name__)

Result = TypeVar("Result")


def perform(action: Callable[["Workspace"], Result], progress: Progress = unwatched) -> Result:
    """Run an action. If the catalog fails it, run it on a new one, then on one in memory."""
    folders = find_folders()
    catalog = folders.cache / "catalog.sqlite"

    def attempt(path: Path | None) -> Result:
        try:
            connection = database.connect(path, ledger_index.SCHEMA + summaries.SCHEMA)
        except OSError as error:
            raise sqlite3.OperationalError(explain(error)) from error
        with contextlib.closing(connection):
            return action(Workspace(folders, connection, progress))

    for _ in range(2):
        try:
            return attempt(catalog)
        except sqlite3.DatabaseError as error:
            log.warning("The catalog is unusable, and will be rebuilt: %s", error)
            database.discard(catalog)
    return attempt(None)


class Workspace:
    def __init__(self, folders: Folders, catalog: sqlite3.Connection, progress: Progress) -> None:
        self.folders = folders
        self.progress = progress
        self.may_spread = threading.current_thread() is threading.main_thread()
        """Only commands start processes: those leave a helper behind, which a tray would keep."""
        self.state = State(folders.state)
        self.settings = settings.load(folders.settings, self.state.settings)
        self.archive = Archive(self._archive_root())
        self.archive_name = to_text(self.archive.root)
        self.ledger_index = ledger_index.LedgerIndex(catalog, self.archive)
        self.entries = Entries(catalog, self.archive)
        self.summaries = summaries.Summaries(catalog)

    def _archive_root(self) -> Path:
        # Settings that cannot be read must not start a second archive in the usual place.
        last = self.state.archives.read().get("last") if self.settings.problems else None
        return self.settings.archive or (Path(from_text(last)) if last else self.folders.archive)

    @property
    def own_folders(self) -> list[str]:
        """No link may lead capture in here, and no restore either."""
        own = (self.archive.root, self.folders.cache, self.folders.state, self.folders.backups)
        return list(map(str, own))

    def last_pass(self) -> dict[str, Any]:
        """What was recorded of the last pass, unless that went into another archive."""
        recorded = self.state.last_pass.read()
        return recorded if recorded.get("archive") == self.archive_name else {}

    def is_tray_running(self) -> bool:
        """Whether a tray is running."""
        return locks.is_held(self.state.tray_lock)

    def is_paused(self) -> bool:
        return bool(self.state.tray.read().get("paused"))

    def has_archive(self) -> bool:
        """False before the first pass. Raises if there is one, but it cannot be used."""
        root, known = self.archive_name, self.state.archives.read().get("known", [])
        if root not in known and not self.archive.exists():
            return False
        self.archive.check()
        self.state.archives.write({"known": sorted({root, *known}), "last": root})
        return True

    def provide_archive(self, *, start_new: bool = False) -> None:
        if self.archive.exists() if start_new else self.has_archive():
            return
        place = self.archive.root.parent
        try:
            if self.archive.root != self.folders.archive and not os.path.isdir(place):
                raise ArchiveUnusableError(
                    f"{shown(place)}, where the archive is to be, is not there. "
                    "Connect its drive, or name another place in the settings."
                )
            self.archive.create()
        except OSError as error:
            raise ArchiveUnusableError(
                f"No archive could be made in {shown(self.archive.root)}: {explain(error)}. "
                "Check its drive and permissions."
            ) from error
        self.has_archive()

    @contextlib.contextmanager
    def writing(self) -> Iterator["Writer"]:
        """Be the archive's writer for one batch, with the catalog up to date before and after."""
        from reprieve.archive.writer import writing

        with writing(self.archive) as writer:
            self.ledger_index.catch_up()
            yield writer
            self.ledger_index.catch_up()
