"""Telling which files of a backup are worth having, and where each belongs."""

import io
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reprieve.actions.importing import export_files
from reprieve.actions.importing.backups import Backup, decompressed
from reprieve.actions.importing.databases import BackupDatabases
from reprieve.actions.importing.packages import UNREADABLE, BackupFile, InnerPackages
from reprieve.archive import frames, ledger
from reprieve.archive.marks import Mark, read_mark_entry
from reprieve.archive.names import MACHINE, STORED
from reprieve.capture.sources import IMPORTED, MEMORY, client_of
from reprieve.clients import CLIENTS, backup_files
from reprieve.clients.backup_files import Belonging
from reprieve.clients.parts import Client
from reprieve.clients.types import Role
from reprieve.conversation.lines import GLANCE
from reprieve.system.credentials import is_credential
from reprieve.system.paths import from_text, to_text
from reprieve.system.progress import Progress

LOOKING = "Looking through the backup"

_LEDGER = re.compile(f"(.*/)?{MACHINE.pattern}/ledger/{ledger.MONTH.pattern}")
_STORED = re.compile(f"(?:.*/)?({STORED.pattern})")
_SECRETS = {name for client in CLIENTS.values() for name in client.layout.secrets}


class Find(NamedTuple):
    member: BackupFile
    client: Client | None
    """None for a memory file from outside a client's folder."""
    path: str

    @property
    def belonging(self) -> Belonging:
        return Belonging(self.client, self.path)

    @property
    def source(self) -> str:
        return (self.client.key if self.client else MEMORY) + IMPORTED

    @property
    def is_memory(self) -> bool:
        return not self.client or self.client.memory.holds(self.path)

    @property
    def root(self) -> str:
        """Its client's folder within the backup. Empty if the file lies in no such folder."""
        name = self.member.name
        return name.removesuffix(path) if name.endswith(path := from_text(self.path)) else ""


class BackupSearch:
    """Finds transcripts by their content, and then what else their clients' folders hold."""

    def __init__(
        self,
        backup: Backup,
        packages: InnerPackages,
        databases: BackupDatabases,
        progress: Progress,
    ) -> None:
        self._databases = databases
        self._backup, self._packages, self._progress = backup, packages, progress
        self._roots: dict[str, Client] = {}
        self._known: dict[tuple[str, float, int], Belonging] = {}
        self.marks: dict[tuple[str, str, str], Mark] = {}
        self.credentials: set[str] = set()
        """The files that would belong in the archive, but may hold keys."""
        self.of_exports: list[BackupFile] = []
        """The other files whose names are as in a web service's data export."""

    def by_content(self) -> Iterator[Find]:
        """The files that their content gives away. This has to come before `every`."""
        for member in self.members():
            try:
                if found := self._look_into(member):
                    self._known[member.identity] = found
                    yield Find(_plain(member), *found)
            except UNREADABLE as error:
                self._backup.note_problem(member.name, error)

    def every(self) -> Iterator[Find]:
        for member in self.members():
            known = self._known.get(member.identity)
            found = known or self._by_name(member)
            if not found and export_files.may_be_one(member.name):
                self.of_exports.append(member)
            if not found or {"", ".", ".."} & set(found.path.split("/")):
                continue
            if _may_hold_keys(found):
                self.credentials.add(found.path)
            else:
                path = backup_files.in_usual_case(found.path) if found.client else found.path
                yield Find(_plain(member), found.client, path)

    def members(self) -> Iterator[BackupFile]:
        members = self._databases.with_extracts(self._backup.members(self._packages))
        for number, member in enumerate(members):
            if not number % 16:
                self._progress(LOOKING, 0, 0)
            if not posixpath.basename(member.name).startswith("._"):
                yield member

    def _look_into(self, member: BackupFile) -> Belonging | None:
        if _may_hold_keys(Belonging(None, posixpath.basename(member.name))):
            return None
        if stored := _STORED.fullmatch(member.name):
            return _in_an_archive(member, stored[1])
        if _LEDGER.fullmatch(member.name):
            self._take_marks(member)
            return None
        name = to_text((member := _plain(member)).own_name)
        found = backup_files.by_content(name.split("/"), member.open)
        if found and found.client and f"/{name}".endswith(f"/{found.path}"):
            role = found.client.layout.role(found.path)
            if role and role.role is not Role.SIDE_FILE:
                self._roots[member.package + name.removesuffix(found.path)] = found.client
        return found

    def _by_name(self, member: BackupFile) -> Belonging | None:
        if _STORED.fullmatch(member.name):
            return None
        parts = (name := to_text(_plain(member).own_name)).split("/")
        for at in range(len(parts)):
            root = "".join(f"{part}/" for part in parts[:at])
            client = self._roots.get(member.package + root)
            if client and client.layout.allowed.holds(name[len(root) :]):
                return Belonging(client, name[len(root) :])
        return backup_files.by_name(parts)

    def _take_marks(self, member: BackupFile) -> None:
        with member.open() as stream:
            for line in iter(lambda: stream.readline(ledger.LONGEST_ENTRY), b""):
                fields = ledger.entry_fields(line.strip()) if b'"mark"' in line else None
                if fields and (mark := read_mark_entry(fields)):
                    self.marks[mark.client, mark.session, mark.name] = mark


def in_order(finds: Sequence[Find]) -> list[Find]:
    """The finds in the same order, except that each memory file's states are oldest first."""
    states = defaultdict(list)
    for find in filter(_is_dated, finds):
        states[find.belonging].append(find)
    for found in states.values():
        found.sort(key=lambda find: find.member.mtime)
    return [states[find.belonging].pop(0) if _is_dated(find) else find for find in finds]


def _may_hold_keys(found: Belonging) -> bool:
    top = os.sep + found.client.layout.folder_name if found.client else ""
    parts = found.path.split("/")
    return parts[-1] in _SECRETS or is_credential(os.sep.join([top, *parts]), top)


def _is_dated(find: Find) -> bool:
    """Another archive's versions are in order already, by their numbers."""
    return find.is_memory and not _STORED.fullmatch(f"{find.member.name}.zst")


def _in_an_archive(member: BackupFile, file: str) -> Belonging | None:
    """Where a stored file of another archive belongs, by its header."""
    with member.open() as stream:
        version = frames.read_header(io.BytesIO(stream.read(GLANCE)), file)
    if version and version.source.startswith(f"{MEMORY}-"):
        return Belonging(None, version.path)
    client = client_of(version.source) if version else None
    is_fit = version and client and client.layout.allowed.holds(version.path)
    return Belonging(client, version.path) if version and is_fit else None


def _plain(member: BackupFile) -> BackupFile:
    is_packed = backup_files.COMPRESSED.fullmatch(member.name) or _STORED.fullmatch(member.name)
    return decompressed(member) if is_packed else member
