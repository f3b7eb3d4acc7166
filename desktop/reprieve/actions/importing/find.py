"""Telling which files of a backup are worth having, and where each belongs."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reprieve.actions.importing.backups import PACKAGE, UNREADABLE, Backup, Member, decompressed
from reprieve.archive import frames, ledger
from reprieve.archive.marks import Mark, read_mark_entry
from reprieve.archive.names import STORED
from reprieve.capture.sources import MEMORY, client_of
from reprieve.clients import CLIENTS
from reprieve.clients.parts import Client
from reprieve.clients.types import UUID, Role
from reprieve.conversation.lines import GLANCE, first_records
from reprieve.system.paths import from_text, to_text
from reprieve.system.progress import Progress
from reprieve.system.walk import is_credential

LOOKING = "Looking through the backup"

_PACKED = re.compile(r".*\.(jsonl?|md)\.(gz|zst)", re.IGNORECASE)
_TELLING = re.compile(r"(.*\.jsonl|session-.*\.json)", re.IGNORECASE)
_SMALL = re.compile(rf"{UUID.pattern}|\.jsonl?$", re.IGNORECASE)
_LEDGER = re.compile(r"(.*/)?[0-9a-f]{12}/ledger/[^/]+\.jsonl")
_STORED = re.compile(f"(?:.*/)?({STORED.pattern})")
_SECRETS = {name for client in CLIENTS.values() for name in client.layout.secrets}


class Find(NamedTuple):
    member: Member
    client: Client | None
    """None for a memory file from outside a client's folder."""
    path: str

    @property
    def is_memory(self) -> bool:
        return not self.client or self.client.memory.holds(self.path)

    @property
    def root(self) -> str:
        """Within the backup. Empty if the file does not lie as it would in its client's folder."""
        name = self.member.name
        return name.removesuffix(path) if name.endswith(path := from_text(self.path)) else ""


class Finding:
    """Transcripts are known by their content. They give away clients' folders, whatever those are
    called, and all that a client's allow-list admits there comes along."""

    def __init__(self, backup: Backup, progress: Progress) -> None:
        self._backup, self._progress = backup, progress
        self._roots: dict[str, Client] = {}
        self._known: dict[tuple[str, float, int], tuple[Client | None, str]] = {}
        self.marks: dict[tuple[str, str, str], Mark] = {}
        self.unopened = 0

    def by_content(self) -> Iterator[Find]:
        """The first look, which has to come before `every`."""
        for member in self._members():
            try:
                if found := self._look_into(member):
                    self._known[_identity(member)] = found
                    yield Find(_plain(member), *found)
            except UNREADABLE as error:
                self._backup.note_problem(member.name, error)

    def every(self) -> Iterator[Find]:
        for member in self._members():
            self.unopened += bool(PACKAGE.fullmatch(member.name))
            known = self._known.get(_identity(member))
            found = known or self._by_name(member)
            if found and not {"", ".", ".."} & set(found[1].split("/")):
                client, path = found
                # Some backups change the case of names, and clients write these in small letters.
                path = _SMALL.sub(lambda word: word[0].lower(), path) if client else path
                yield Find(_plain(member), client, path)

    def _members(self) -> Iterator[Member]:
        for number, member in enumerate(self._backup.members()):
            if not number % 16:
                self._progress(LOOKING, 0, 0)
            name = member.name.rpartition("/")[2]
            if name not in _SECRETS and not name.startswith("._") and not is_credential(name):
                yield member

    def _look_into(self, member: Member) -> tuple[Client | None, str] | None:
        if stored := _STORED.fullmatch(member.name):
            return _in_an_archive(member, stored[1])
        if _LEDGER.fullmatch(member.name):
            self._take_marks(member)
            return None
        name = to_text((member := _plain(member)).name)
        if not _TELLING.fullmatch((parts := name.split("/"))[-1]):
            return None
        with member.open() as stream:
            start = first_records(io.BytesIO(stream.read(GLANCE)))
        # One client's folder may lie within another's, and the outer one comes later.
        for client in reversed(CLIENTS.values()):
            if path := client.layout.locate(parts, start):
                place = client.layout.role(path)
                if place and place.role is not Role.SIDE_FILE and f"/{name}".endswith(f"/{path}"):
                    self._roots[name.removesuffix(path)] = client
                return client, path
        return None

    def _by_name(self, member: Member) -> tuple[Client | None, str] | None:
        if _STORED.fullmatch(member.name):
            return None
        parts = (name := to_text(_plain(member).name)).split("/")
        for at in range(len(parts)):
            root = "".join(f"{part}/" for part in parts[:at])
            if (client := self._roots.get(root)) and client.layout.allowed.holds(name[len(root) :]):
                return client, name[len(root) :]
        for client in reversed(CLIENTS.values()):
            if path := client.layout.locate(parts, []) or _register(client, parts):
                return client, path
        if any(client.memory.is_elsewhere(parts) for client in CLIENTS.values()):
            return None, name.lstrip("/")
        return None

    def _take_marks(self, member: Member) -> None:
        with member.open() as stream:
            for line in iter(lambda: stream.readline(ledger.LONGEST_ENTRY), b""):
                fields = ledger.entry_fields(line.strip()) if b'"mark"' in line else None
                if fields and (mark := read_mark_entry(fields)):
                    self.marks[mark[:3]] = mark


def in_order(finds: Sequence[Find]) -> list[Find]:
    """The states of a memory file take each other's places, so that the oldest comes first."""
    states = defaultdict(list)
    for find in filter(_is_dated, finds):
        states[find[1:]].append(find)
    for found in states.values():
        found.sort(key=lambda find: find.member.mtime)
    return [states[find[1:]].pop(0) if _is_dated(find) else find for find in finds]


def _is_dated(find: Find) -> bool:
    """Another archive's versions are in order already, by their numbers."""
    return find.is_memory and not _STORED.fullmatch(f"{find.member.name}.zst")


def _register(client: Client, parts: list[str]) -> str:
    """A client's folder may hold no transcript any more."""
    if client.layout.folder_name not in parts:
        return ""
    path = "/".join(parts[len(parts) - parts[::-1].index(client.layout.folder_name) :])
    place = client.layout.role(path)
    return path if place and place.role is Role.HISTORY_FILE else ""


def _in_an_archive(member: Member, file: str) -> tuple[Client | None, str] | None:
    """Each stored file of Reprieve's says what it is."""
    with member.open() as stream:
        version = frames.read_header(io.BytesIO(stream.read(GLANCE)), file)
    if version and version.source.startswith(f"{MEMORY}-"):
        return None, version.path
    client = client_of(version.source) if version else None
    is_fit = version and client and client.layout.allowed.holds(version.path)
    return (client, version.path) if version and is_fit else None


def _plain(member: Member) -> Member:
    is_packed = _PACKED.fullmatch(member.name) or _STORED.fullmatch(member.name)
    return decompressed(member) if is_packed else member


def _identity(member: Member) -> tuple[str, float, int]:
    """In a repository's history, one name has had many contents."""
    return member.name, member.mtime, member.size
