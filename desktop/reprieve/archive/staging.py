"""Replacing and removing several of the archive's files, all or nothing. Only an erase does that.

The new files are made in a folder of their own. Once its list of steps is there, whoever writes
next takes the steps that are left. Without the list, the folder is thrown away.
"""

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import orjson

from reprieve.archive import ledger
from reprieve.archive.store import WITH_ERASURES
from reprieve.archive.writer import ArchiveWriter
from reprieve.system import disk, sharing

_STEPS = "steps.json"
# macOS leaves it in a folder that was looked at. It has the names of what lay there.
_FINDERS_NOTES = ".DS_Store"


class Staging:
    """Files are named by their paths in the archive."""

    def __init__(self, writer: ArchiveWriter) -> None:
        self._writer, self._folder = writer, writer.archive.staging
        self._replaced: list[str] = []
        self._removed: list[str] = []
        disk.make_folder(self._folder, below=writer.archive.root)

    def replace(self, file: str, content: Iterable[bytes]) -> None:
        _write(self._folder / str(len(self._replaced)), content)
        self._replaced.append(file)

    def remove(self, files: Iterable[str]) -> None:
        self._removed += files

    def commit(self, lines: Mapping[int, bytes]) -> None:
        """`lines` are the writer's new entries. From here on, the erase cannot be called off."""
        archive = self._writer.archive
        steps = {
            "replace": self._replaced,
            "remove": self._removed,
            "machine": self._writer.machine,
            "lines": [[number, line.decode()] for number, line in lines.items()],
        }
        _write(draft := self._folder / "draft", [orjson.dumps(steps)])
        disk.sync_folder(self._folder)
        archive.raise_format(WITH_ERASURES)  # First, so that no earlier release writes meanwhile.
        disk.sync_folder(archive.root)
        sharing.replace(draft, self._folder / _STEPS)


def complete(writer: ArchiveWriter) -> None:
    """Take the steps that are left, if there are any. It is safe to repeat."""
    root, folder = writer.archive.root, writer.archive.staging
    if (folder / _STEPS).exists():
        disk.sync_file(folder / _STEPS)  # On Windows, only that makes its name durable.
        disk.sync_folder(folder)
        steps = orjson.loads((folder / _STEPS).read_bytes())
        for number, file in enumerate(steps["replace"]):
            if (folder / str(number)).exists():
                disk.make_folder((root / file).parent, below=root)
                sharing.replace(folder / str(number), root / file)
        for file in steps["remove"]:
            _remove(root, root / file)
        changed = {root / p for f in steps["replace"] + steps["remove"] for p in Path(f).parents}
        for parent in filter(Path.is_dir, sorted(changed)):
            disk.sync_folder(parent)
        _record(writer, steps["machine"], {n: line.encode() for n, line in steps["lines"]})
        writer.archive.note_erase()
        sharing.remove(folder / _STEPS)
        disk.sync_folder(folder)
    for staged in list(folder.iterdir()):
        sharing.remove(staged)
    folder.rmdir()
    disk.sync_folder(root)


def _record(writer: ArchiveWriter, machine: str, lines: Mapping[int, bytes]) -> None:
    """Add the entries that an earlier attempt has not. Without them, the rest would be damage."""
    folder = writer.archive.ledger(machine)
    if ledger.last_number(folder) >= min(lines):  # A power cut may have left any part of them.
        found = (entry for month in ledger.months(folder) for entry in ledger.read_month(month))
        there = {entry.number for entry in found if isinstance(entry, ledger.LedgerEntry)}
        lines = {number: lines[number] for number in lines.keys() - there}
    writer.copy_entries(machine, lines)
    disk.sync_file(ledger.months(folder)[-1])  # That attempt may have ended before its sync.


def _write(path: Path, content: Iterable[bytes]) -> None:
    with disk.opened(path, os.O_RDWR | os.O_CREAT | os.O_EXCL) as file:
        at = 0
        for chunk in content:
            disk.write(file, chunk)
            disk.check_written(file, at, chunk)
            at += len(chunk)
        disk.sync(file)


def _remove(root: Path, file: Path) -> None:
    """With the folders that it leaves empty, whose names tell of projects and sessions."""
    sharing.remove(file)
    for folder in file.relative_to(root).parents[:-2]:
        with contextlib.suppress(OSError):
            (root / folder / _FINDERS_NOTES).unlink(missing_ok=True)
            (root / folder).rmdir()
