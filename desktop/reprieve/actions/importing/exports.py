"""Finding the chats, their files and the memory in a web service's data export."""

import contextlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from reprieve import words
from reprieve.actions.importing import export_files, export_memory
from reprieve.actions.importing.backups import Backup
from reprieve.actions.importing.chats import ChatFinds
from reprieve.actions.importing.export_files import (
    ACCOUNT,
    CONVERSATIONS,
    PAGE,
    REDUNDANT,
    ExportFile,
)
from reprieve.actions.importing.find import BackupSearch, Find
from reprieve.actions.importing.json_objects import Broken, objects
from reprieve.actions.importing.packages import PACKAGE, UNREADABLE, BackupFile
from reprieve.actions.importing.spool import Spool
from reprieve.archive.names import STORED
from reprieve.archive.versions import Version
from reprieve.capture.sources import client_of
from reprieve.clients.backup_files import Belonging
from reprieve.clients.chats.layout import file_path
from reprieve.clients.data_exports import Download, ExportedText
from reprieve.clients.parts import Client
from reprieve.conversation.lines import parse_value
from reprieve.conversation.records import Json, text_at
from reprieve.errors import ArchiveUnusableError
from reprieve.sessions.inventory import read_ledgers
from reprieve.sessions.summaries import Summariser
from reprieve.system.progress import Meter
from reprieve.workspace import Workspace

_UNKNOWN = "they belong to no chat or memory that Reprieve can read"
_NO_EXPORT = "they are not UTF-8 JSON as claude.ai or ChatGPT writes it"
_NO_CHAT = "the conversations that name them have to be imported first"

_EMPTY_LIST = 8  # In bytes, with a BOM and a line break.
_SEEN_TO = PACKAGE, CONVERSATIONS, REDUNDANT, re.compile(f"(.*/)?{STORED.pattern}")
_PART = re.compile(r"(?:^|/)([a-z_]+-\d{3})(?: \(\d+\))?(?:\.zip)?(?=/|$)")
_ASSET = re.compile(r"(.*/)?file[_-]\w+\.dat")
_NAME = re.compile(rb'"(?:name|title)"\s*:\s*("(?:[^"\\]|\\.){1,400}")')


class ExportSearch:
    """It takes only what it knows, so that nothing about the account is ever stored."""

    def __init__(self, workspace: Workspace, backup: Backup, scratch: Path) -> None:
        self._workspace, self._backup, self._spool = workspace, backup, Spool(scratch / "spool")
        self._archived: dict[Belonging, list[Version]] = defaultdict(list)
        workspace.has_archive()  # One that is out of reach cannot be joined with.
        read_ledgers(workspace)
        for version in workspace.ledger_index.versions():
            if (client := client_of(version.source)) and client.export:
                self._archived[Belonging(client, version.path)].append(version)
        self._chats = ChatFinds(workspace, self._archived, self._spool)
        self._memory: dict[Client, list[tuple[ExportedText, BackupFile]]] = defaultdict(list)
        self.downloads: list[Download] = []
        """What a manifest lists, and the backup lacks."""
        self.passed_over: dict[str, set[str]] = defaultdict(set)
        """Names of files, by the reason."""
        self.private: set[str] = set()
        """Those that are about the account, its logins and its payments."""
        self.has_only_a_page = False
        """Whether there is a `chat.html`, and no file of conversations."""

    def finds(self, search: BackupSearch, others: Sequence[Find]) -> Iterator[Find]:
        """After the search, which found the `others`."""
        files = list(self._recognised(search.of_exports))
        meter = Meter(self._workspace.progress, "Reading the export", sum(m.size for m, _ in files))
        for member, kind in sorted(files, key=lambda pair: pair[1].has_chats):
            with self._noting(member):
                self._read(member, kind, meter)
        yield from self._chats.finds.values()
        yield from self._memory_finds()
        if files or self._archived or not others:
            taken = {member.name for member, _ in files} | {find.member.name for find in others}
            yield from self._rest(search, files, taken)

    @contextlib.contextmanager
    def _noting(self, member: BackupFile) -> Iterator[None]:
        try:
            yield
        except ArchiveUnusableError:
            raise
        except UNREADABLE as error:
            self._backup.note_problem(_shown(member), error)

    def _recognised(self, members: Sequence[BackupFile]) -> Iterator[tuple[BackupFile, ExportFile]]:
        for member in members:
            with self._noting(member), member.open() as stream:
                if kind := export_files.recognised(stream):
                    yield member, kind
                elif CONVERSATIONS.fullmatch(member.name) and member.size > _EMPTY_LIST:
                    self.passed_over[_NO_EXPORT].add(_shown(member))

    def _read(self, member: BackupFile, kind: ExportFile, meter: Meter) -> None:
        with member.open() as stream:
            for number, found in enumerate(objects(stream, kind.sign, meter.advance), 1):
                try:
                    self._take(found, kind, member)
                except ValueError as error:
                    what = "conversation" if kind.has_chats else "entry"
                    name = f"{_shown(member)}, {what} {number:,}{_called(found, kind)}"
                    self._backup.note_problem(name, str(error))

    def _take(self, found: Json | Broken, kind: ExportFile, member: BackupFile) -> None:
        if isinstance(found, Broken):
            raise ValueError(found.cause)
        if kind.has_chats:
            self._chats.add(found, kind, member)
            return
        self.downloads += kind.export.downloads(found)
        self._memory[kind.client] += ((t, member) for t in kind.export.memory(found) if t.text)
        if file := kind.export.library_file(found):
            self._chats.add_library_file(file)

    def _memory_finds(self) -> Iterator[Find]:
        for client, found in self._memory.items():
            archived = (place.path for place in self._archived if place.client is client)
            paths = export_memory.paths_of([text for text, _ in found], archived)
            for path, (text, member) in zip(paths, found, strict=True):
                name = f"{client.title}/{path}"  # The list of memory files shows it.
                made = self._spool.add(name, text.text.encode(), text.time or member.mtime)
                yield Find(made, client, path)

    def _rest(
        self, search: BackupSearch, files: Sequence[tuple[BackupFile, ExportFile]], taken: set[str]
    ) -> Iterator[Find]:
        """The files that chats name. Whatever else an export holds is named to the user."""
        wanted = self._chats.files | self._wanted_before()
        clients = {client: client.export for client, _ in wanted if client and client.export}
        tops = tuple(filter(None, (_top_of(member) for member, _ in files)))
        parts: set[str] = set()
        has_page = has_conversations = False
        for member in search.members():
            name = _shown(member)
            has_page |= bool(PAGE.fullmatch(name))
            has_conversations |= bool(CONVERSATIONS.fullmatch(name))
            parts.update(in_parts := _PART.findall(name))
            if member.name in taken or any(kind.fullmatch(name) for kind in _SEEN_TO):
                continue
            places = (Belonging(c, file_path(e.file_id(name))) for c, e in clients.items())
            if ACCOUNT.fullmatch(name):
                self.private.update([name] if files or not taken else [])
            elif place := next(filter(wanted.__contains__, places), None):
                yield Find(member, *place)
            elif member.size <= _EMPTY_LIST:
                continue
            elif f"/{name}".startswith(tops) or (files and in_parts):
                self.passed_over[_UNKNOWN].add(name)
            elif _ASSET.fullmatch(name):
                self.passed_over[_NO_CHAT].add(name)
        self.has_only_a_page = has_page and not has_conversations
        missing = (d for d in self.downloads if d.name.removesuffix(".zip") not in parts)
        self.downloads = list(dict.fromkeys(missing))

    def _wanted_before(self) -> set[Belonging]:
        """The files that archived chats name. They may come in a later part."""
        chats = {
            version: place.client
            for place, versions in self._archived.items()
            if place.client
            and place.client.layout.role(place.path)
            and place not in self._chats.finds
            for version in versions
        }
        summaries = Summariser(self._workspace).of_versions(list(chats))
        return {Belonging(c, path) for v, c in chats.items() for path in summaries[v.file].needs}


def _top_of(member: BackupFile) -> str:
    """The folder that is all one export, after a slash. A bare file may lie among others."""
    folder = posixpath.dirname(member.name)
    is_bare = member.location and not Path(member.location).with_name("chat.html").exists()
    if is_bare or not CONVERSATIONS.fullmatch(member.name):
        return ""
    return f"/{folder}/" if folder else "/"


def _shown(member: BackupFile) -> str:
    """Without the ending that a file gets when it is given by itself."""
    is_added = member.location and not member.location.lower().endswith(".jsonl")
    return member.name.removesuffix(".jsonl") if is_added else member.name


def _called(found: Json | Broken, kind: ExportFile) -> str:
    """Its title, if that can be told. Later ones in damaged text belong to something else."""
    if isinstance(found, Broken):
        end = sign.start() if (sign := kind.sign.search(found.start)) else len(found.start)
        named = _NAME.search(found.start, 0, end)
        found = {"name": parse_value(named[1])} if named else {}
    title = text_at(found, "name") or text_at(found, "title")
    return f" (“{words.one_line(title, 60)}”)" if title else ""
