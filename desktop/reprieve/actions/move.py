"""Moving the archive: copy, check, and only then switch. The old one is left as it is."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from reprieve import words
from reprieve.archive import ledger
from reprieve.archive.store import Archive
from reprieve.capture.sources import folders_in_use
from reprieve.errors import ArchiveUnusableError, ReprieveError
from reprieve.system import disk
from reprieve.system.paths import containing, full_path, shown
from reprieve.system.progress import Meter
from reprieve.system.walk import Stamp
from reprieve.workspace import Workspace, activity, settings

_UNFINISHED = ".moving"
_OWN_FOLDER = "Reprieve archive"
_NOT_COPIED = {"FORMAT", "writer.lock", "writer.gate", *disk.OF_THE_SYSTEM}


def move_archive(workspace: Workspace, given: str) -> str:
    """Say what was done. If the archive is missing, the folder's own or a new one is used."""
    old, chosen = workspace.archive.root, Path(full_path(given))
    if chosen == old and workspace.settings.problems and workspace.archive.exists():
        settings.change(workspace.folders.settings, "archive", str(old))
        return f"The archive stays in {shown(old)}."
    target = _target(workspace, chosen)
    try:
        has_old = workspace.has_archive()
    except ArchiveUnusableError:
        has_old = False
    if has_old and Archive(target).exists() and not _is_earlier_attempt(workspace.archive, target):
        raise ReprieveError(
            f"There is already an archive in {shown(target)}. Choose an empty folder, "
            "or take its sessions with “Import an old backup”."
        )
    if has_old:
        _copy_and_switch(workspace, target)
    else:
        if not Archive(target).exists():
            Archive(target).create()
        settings.change(workspace.folders.settings, "archive", str(target))
        workspace.location.remember(target, is_empty=Archive(target).is_empty())
    done = f"The archive is now in {shown(target)}."
    if has_old:
        done += f" The old copy in {shown(old)} is no longer used, and you may delete it."
    activity.note(workspace, done)
    return done


def _target(workspace: Workspace, target: Path) -> Path:
    if not target.parent.is_dir() or target.is_file():
        raise ReprieveError(
            f"There can be no folder {shown(target)}. Check its drive and its name."
        )
    is_ours = any((target / name).exists() for name in ("FORMAT", _UNFINISHED))
    if target.exists() and any(target.iterdir()) and not is_ours:
        return _target(workspace, target / _OWN_FOLDER)
    mirrors = (mirror.target for mirror in workspace.settings.mirrors.values())
    if taken := containing(target, [*folders_in_use(workspace), *mirrors]):
        raise ReprieveError(f"Reprieve already uses {shown(taken)}. Choose a folder outside it.")
    return target


def _is_earlier_attempt(archive: Archive, target: Path) -> bool:
    """Whether a move that failed made this copy, and nothing has been added to it since."""
    copy = Archive(target)
    return (target / _UNFINISHED).exists() and all(
        ledger.last_number(copy.ledger(machine)) <= ledger.last_number(archive.ledger(machine))
        for machine in copy.machines()
    )


def _copy_and_switch(workspace: Workspace, target: Path) -> None:
    workspace.provide_archive()
    old, first = workspace.archive.root, _listing(workspace.archive.root)
    disk.make_folder(target)
    target.chmod(0o700)
    needed = sum(stamp.size for path, stamp in first.items() if not (target / path).exists())
    if 0 < shutil.disk_usage(target).free < needed:
        raise ReprieveError(
            f"The archive needs {words.size(needed)}, and that drive has less free."
        )
    (target / _UNFINISHED).touch(0o600)
    (target / "FORMAT").unlink(missing_ok=True)
    meter = Meter(workspace.progress, "Moving the archive", sum(s.size for s in first.values()))
    for path, stamp in first.items():
        _copy(old / path, target / path)
        meter.advance(stamp.size)
    # Capture has gone on meanwhile, and waits only for this last part.
    with workspace.writing():
        for path, stamp in (now := _listing(old)).items():
            if first.get(path) != stamp:
                _copy(old / path, target / path)
        for path in _listing(target).keys() - now.keys():  # Erased since it was copied.
            (target / path).unlink()
        for folder in {parent for path in _listing(target) for parent in path.parents}:
            disk.sync_folder(target / folder)
        disk.replace_file(target / "FORMAT", (old / "FORMAT").read_bytes())
        for mirror in workspace.settings.mirrors.values():
            # Or the copy would take its own bundles for those of another writer.
            known = workspace.state.bundles(old, mirror.target).get()
            workspace.state.bundles(target, mirror.target).set(known)
        settings.change(workspace.folders.settings, "archive", str(target))
        workspace.location.remember(target, is_copy=True)
    (target / _UNFINISHED).unlink()


def _listing(root: Path) -> dict[Path, Stamp]:
    """The files to copy. FORMAT is not among them, or half a copy would pass for an archive."""

    def fail(error: OSError) -> None:
        raise error

    listing = {}
    for folder, folders, names in os.walk(root, onerror=fail, followlinks=True):
        if Path(folder) == root:
            folders[:], names = filter(_is_copied, folders), list(filter(_is_copied, names))
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            listing[path.relative_to(root)] = Stamp.of(path.stat())
    return listing


def _is_copied(name: str) -> bool:
    return name not in _NOT_COPIED and not name.startswith(".")


def _copy(source: Path, target: Path) -> None:
    """Copy a file, and check it by reading it back from the drive."""
    written = hashlib.sha256()

    def content() -> Iterator[bytes]:
        with source.open("rb") as stream:
            for chunk in disk.chunks(stream):
                written.update(chunk)
                yield chunk

    disk.provide_file(target, content())
    disk.drop_cache(target)
    with target.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").digest() != written.digest():
            raise ReprieveError(
                f"{shown(target)} did not read back the same, so the archive stays where it is. "
                "Check that drive."
            )
