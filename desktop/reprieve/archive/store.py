"""The archive folder: whether it is there, and what lies where."""

import contextlib
import errno
import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from reprieve import advice
from reprieve.archive.ledger import MOST_ENTRIES
from reprieve.archive.names import MACHINE, STORED
from reprieve.errors import ArchiveUnusableError, explain
from reprieve.system import disk, host
from reprieve.system.paths import shown

log = logging.getLogger(__name__)

FIRST, WITH_ERASURES = 1, 2
"""The formats. An archive has the lowest that will do, so that earlier releases can use it."""
NEWEST = WITH_ERASURES

# Claude Code needs room for its own writes more than we need the last megabytes.
_MOST_RESERVE = 128 * 10**6


class Archive:
    def __init__(self, root: Path, note_damage: Callable[[str], None] = lambda file: None) -> None:
        self.root = root
        self.staging = root / ".erasing"
        self._note_damage = note_damage
        self._erase_seen = self._last_erase()

    def note_damage(self, file: str) -> None:
        """Record that reading this stored file met damage, unless an erase may be the cause."""
        if self.is_steady():
            self._note_damage(file)

    def is_steady(self) -> bool:
        """False during an erase, and after one by another `Archive`: what was listed is stale."""
        return self._erase_seen in (self._last_erase(), None) and not self.staging.exists()

    def note_erase(self) -> None:
        """Let readers know that files have changed under them."""
        self._write_format(WITH_ERASURES)

    def _last_erase(self) -> int | None:
        try:
            return os.stat(self.root / "FORMAT").st_mtime_ns
        except OSError:
            return None

    def exists(self) -> bool:
        return os.path.exists(self.root / "FORMAT")

    def is_empty(self) -> bool:
        """Whether nothing was ever written to it."""
        return not self.machines() and not self.turns()

    def create(self) -> None:
        disk.make_folder(self.root)
        if any(not _is_ours(name) for name in os.listdir(self.root)):
            raise ArchiveUnusableError(
                f"{shown(self.root)} holds other things, so no archive was made there. "
                "Name an empty folder as the archive in the settings."
            )
        self.root.chmod(0o700)
        self._declare(FIRST)
        disk.sync_folder(self.root.parent)

    def raise_format(self, number: int) -> None:
        """Shut out the releases that know only lower formats."""
        if self.check() < number:
            self._declare(number)

    def _declare(self, number: int) -> None:
        from importlib.resources import files

        readme = files("reprieve_resources").joinpath("archive-readme.txt").read_bytes()
        disk.replace_file(self.root / "README.txt", readme)
        self._write_format(number)

    def _write_format(self, number: int) -> None:
        disk.replace_file(self.root / "FORMAT", b"reprieve-archive %d\n" % number)
        self._erase_seen = self._last_erase()

    def has_erasures(self) -> bool:
        """Whether it is in reach, and anything was ever erased from it."""
        try:
            return self.check() >= WITH_ERASURES
        except ArchiveUnusableError:
            return False

    def check(self) -> int:
        """Its format. Raises unless it is in reach, and this release knows that format."""
        try:
            declared = (self.root / "FORMAT").read_text("utf-8-sig", "replace").strip()
        except (FileNotFoundError, NotADirectoryError):
            raise ArchiveUnusableError(
                f"The archive is missing from {shown(self.root)}. If it is on another drive, "
                f"connect that. {advice.START_NEW}"
            ) from None
        except OSError as error:
            raise self._failing("cannot be read", error) from error
        if not (found := re.match(r"reprieve-archive (\d{1,9})(\s|$)", declared)):
            raise ArchiveUnusableError(
                f"{shown(self.root / 'FORMAT')} is damaged. If this release made the archive, "
                f"the file should hold the one line “reprieve-archive {FIRST}”, or with "
                f"{WITH_ERASURES} if anything was ever erased."
            )
        if not FIRST <= int(found[1]) <= NEWEST:
            raise ArchiveUnusableError(
                f"The archive in {shown(self.root)} has format {found[1]}, and this release "
                f"knows formats up to {NEWEST}. Nothing was written. Install a newer Reprieve."
            )
        return int(found[1])

    def check_room(self, wanted: int = 0) -> None:
        import shutil

        usage = shutil.disk_usage(self.root)
        # Some network drives report no size at all.
        if usage.total and usage.free - wanted < min(_MOST_RESERVE, usage.total // 50):
            raise self._full()

    def failure(self, what: str, error: OSError) -> ArchiveUnusableError:
        """The error to show when the archive `what`, such as "cannot be read"."""
        return self._blame(error) or self._failing(what, error)

    @contextlib.contextmanager
    def skipping_on_error(self, file: str) -> Iterator[None]:
        """An error in work on one stored file is only logged, unless the whole archive fails."""
        try:
            yield
        except OSError as error:
            if self._blame(error):
                raise
            log.warning("Cannot put %s right: %s", file, error)

    def _blame(self, error: OSError) -> ArchiveUnusableError | None:
        """The trouble with the whole archive that a failed write points to, if any."""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return self._full()
        try:
            self.check()
        except ArchiveUnusableError as cause:
            return cause
        return None

    def _failing(self, what: str, error: OSError) -> ArchiveUnusableError:
        return ArchiveUnusableError(
            f"The archive in {shown(self.root)} {what}: {explain(error)}. "
            "Check its drive and permissions."
        )

    def _full(self) -> ArchiveUnusableError:
        return ArchiveUnusableError(
            f"The disk that holds the archive ({shown(self.root)}) is full. "
            "Free some space; nothing archived is lost."
        )

    def machines(self) -> list[str]:
        return sorted(filter(MACHINE.fullmatch, os.listdir(self.root)))

    def own_machine(self) -> str | None:
        """The id under which this computer writes. None until it has written here."""
        files = {machine: self.root / machine / "HOST" for machine in self.machines()}
        claims = {machine: file.read_bytes() for machine, file in files.items() if file.exists()}
        ours = (m for f in host.fingerprints() for m in claims if f.encode() in claims[m])
        return next(ours, None)

    def local_machines(self) -> set[str]:
        """The machines that wrote here themselves. Those from a mirror have no HOST file."""
        return {claim.parent.name for claim in self.root.glob("*/HOST")}

    def ledger(self, machine: str) -> Path:
        return self.root / machine / "ledger"

    def stored_sizes(self) -> dict[str, int]:
        sizes = {}
        pending = [f"{machine}/files" for machine in self.machines()]
        while pending:
            folder = pending.pop()
            try:
                for entry in list(os.scandir(f"{self.root}/{folder}")):
                    name = f"{folder}/{entry.name}"
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(name)
                    elif STORED.fullmatch(name):
                        sizes[name] = os.stat(entry.path).st_size
            except OSError:
                continue  # Its files then count as missing.
        return sizes

    def stored_size(self, file: str) -> int | None:
        try:
            return os.stat(f"{self.root}/{file}").st_size
        except OSError:
            return None

    def stored_at(self, file: str) -> float:
        try:
            return os.stat(f"{self.root}/{file}").st_mtime
        except OSError:
            return 0.0

    def turns(self) -> list[tuple[str, int]]:
        """Each machine and entry at which entries began to arrive from another ledger."""
        path = self.root / "ARRIVALS"
        text = path.read_text("ascii", "replace") if path.exists() else ""
        return [(m, int(n)) for m, n in re.findall(rf"({MACHINE.pattern}) (\d{{1,18}})\n", text)]

    def arrival(self) -> Callable[[str, int], int]:
        """Gives an entry a number that sorts it by when it reached this archive.

        Entries that no turn covers, as when ARRIVALS was lost, came before all that one does.
        """
        turns = list(enumerate(self.turns()))

        def rank(machine: str, number: int) -> int:
            own = (turn for turn, (m, first) in reversed(turns) if m == machine and first <= number)
            return next(own, -1) * MOST_ENTRIES + number

        return rank


def _is_ours(name: str) -> bool:
    """Whether a name may be there already: from an archive that lost FORMAT, or from the drive."""
    expected = {"FORMAT", "README.txt", "ARRIVALS", "writer.lock", "writer.gate"}
    expected |= disk.OF_THE_SYSTEM
    return name in expected or name.startswith(".") or bool(MACHINE.fullmatch(name))
