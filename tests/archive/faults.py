"""Stands between Reprieve and the disk: logs each step, fails one, and can cut the power."""

import contextlib
import errno
import os
import shutil
from pathlib import Path

import pytest

from reprieve.system import threads

FAULTS = ("error", "full", "short", "torn", "garbled", "death", "torn death", "power cut")
OF_WRITES = ("short", "torn", "garbled", "torn death")

_STEPS = ("write", "fsync", "replace", "rename", "link", "ftruncate", "mkdir", "unlink")


class Death(BaseException):
    """From here on nothing reaches the disk, as if the process had been killed."""


class Disk:
    """Only what happens within `folder` is a step. `fault` strikes at step number `at`."""

    def __init__(self, folder, fault=None, at=None):
        self.steps = []
        self._folder, self._fault, self._at = folder, fault, at
        self._is_dead = False
        self._opened = {}
        self._synced = {}
        for path in [folder, *folder.rglob("*")]:
            self._note_sync(path)

    @contextlib.contextmanager
    def in_use(self):
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Death):
            patch.setattr(threads, "_WORKERS", 1)  # So that a step's number names one step.
            patch.setattr(os, "open", self._opener(os.open))
            for name in _STEPS:
                patch.setattr(os, name, self._stand_in(name, getattr(os, name)))
            yield self
        if self._fault == "power cut":
            self._lose_unsynced(self._folder)

    def _opener(self, real):
        def call(path, *arguments, **options):
            descriptor = real(path, *arguments, **options)
            self._opened[descriptor] = path
            return descriptor

        return call

    def _stand_in(self, name, real):
        def call(target, *arguments, **options):
            path = Path(self._opened.get(target, "") if isinstance(target, int) else target)
            if self._is_dead:
                raise Death
            if not path.is_relative_to(self._folder) or "cache" in path.parts:
                return real(target, *arguments, **options)
            if name == "mkdir" and path.exists():
                return real(target, *arguments, **options)
            self.steps.append((name, path))
            if len(self.steps) - 1 == self._at:
                return self._strike(name, target, arguments, real)
            result = real(target, *arguments, **options)
            if name == "fsync":
                self._note_sync(path)
                self._note_journal()
            return result

        return call

    def _strike(self, name, target, arguments, real):
        if name == "write" and self._fault in OF_WRITES:
            data = bytes(arguments[0])
            if self._fault == "garbled":
                return real(target, data[:-1] + bytes([data[-1] ^ 1]))
            written = real(target, data[: max(1, len(data) * 2 // 3)])
            if self._fault == "short":
                return written
        if self._fault in ("death", "torn death", "power cut"):
            self._is_dead = True
            raise Death
        code = errno.ENOSPC if self._fault == "full" else errno.EIO
        raise OSError(code, os.strerror(code))

    def _note_sync(self, path):
        if path.is_dir():
            self._synced[path] = set(os.listdir(path))
        else:
            self._synced[path.stat().st_ino] = path.stat().st_size

    def _note_journal(self):
        """Windows cannot sync a folder. NTFS journals names in order, up to each synced file."""
        if os.name == "nt" and self._fault == "power cut":
            for folder, folders, files in os.walk(self._folder):
                self._synced[Path(folder)] = {*folders, *files}

    def _lose_unsynced(self, folder):
        for path in list(folder.iterdir()):
            if path.name == "cache":
                continue  # It may well outlast what it describes.
            if path.name not in self._synced.get(folder, ()):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
            elif path.is_dir():
                self._lose_unsynced(path)
            elif (kept := self._synced.get(path.stat().st_ino, 0)) < path.stat().st_size:
                os.truncate(path, kept)  # Only then: a cut of nothing would still change its time.
