"""Turning exported conversations into transcripts, each joined with what is known of it."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO

from reprieve.actions.importing.export_files import ExportFile
from reprieve.actions.importing.find import Find
from reprieve.actions.importing.json_objects import TOO_DEEP
from reprieve.actions.importing.packages import BackupFile
from reprieve.actions.importing.spool import Spool
from reprieve.archive import reader
from reprieve.archive.erasures import blanked
from reprieve.archive.fingerprints import spans_in
from reprieve.archive.versions import Version
from reprieve.clients.backup_files import Belonging
from reprieve.clients.chats import layout
from reprieve.clients.chats.stored import StoredChat
from reprieve.clients.data_exports import LibraryFile
from reprieve.conversation.lines import Record, parse, read_records, to_line
from reprieve.conversation.records import Json
from reprieve.errors import ReprieveError
from reprieve.workspace import Workspace


class ChatFinds:
    def __init__(
        self, workspace: Workspace, archived: dict[Belonging, list[Version]], spool: Spool
    ) -> None:
        self._workspace, self._archived, self._spool = workspace, archived, spool
        self._secrets = workspace.erasures().fingerprints
        self._library: dict[str, list[LibraryFile]] = defaultdict(list)
        self.finds: dict[Belonging, Find] = {}
        self.files: set[Belonging] = set()
        """Those that the chats name."""

    def add_library_file(self, file: LibraryFile) -> None:
        """Call this before its chat is added."""
        self._library[file.chat].append(file)

    def add(self, data: Json, kind: ExportFile, member: BackupFile) -> None:
        """Raises `ValueError` if it is no conversation."""
        client, export = kind.client, kind.export
        exported = export.chat(self._without_secrets(data))
        named = {id for message in exported.messages for id in export.file_ids(message.data)}
        files = [
            {"id": file.id, "message": file.message, "exported": file.data}
            for file in self._library.get(exported.id, ())
            if file.id not in named
        ]
        new = StoredChat.exported(exported, files)
        place = Belonging(client, layout.chat_path(new.id))
        chat = functools.reduce(lambda a, b: a.joined(b, export), [*self._known(place), new])
        try:
            content = b"".join(chat._replace(id=new.id).lines(client.key))
        except ReprieveError:
            raise ValueError(TOO_DEEP) from None
        self.files.update(Belonging(client, layout.file_path(id)) for id in chat.file_ids(export))
        made = self._spool.add(member.name, content, export.updated(data) or member.mtime)
        self.finds[place] = Find(made, *place)

    def _without_secrets(self, data: Json) -> Json:
        """As the archive would hold it, or each import would find the erased words to be new."""
        if not self._secrets:
            return data
        with contextlib.suppress(ReprieveError):  # One that is nested too deeply is named later.
            line = to_line(data)
            return parse(blanked(line, 0, spans_in(line, 0, self._secrets))) or data
        return data

    def _known(self, place: Belonging) -> Iterator[StoredChat]:
        """The fullest first. Another computer may have imported another export."""
        if earlier := self.finds.get(place):
            with earlier.member.open() as stream:
                yield _read(stream)
            return
        for version in sorted(self._archived.get(place, ()), key=lambda v: -v.length):
            archive, frames = self._workspace.archive, self._workspace.ledger_index.frames(version)
            with reader.open_version(archive, version, frames, past_damage=True) as stream:
                yield _read(stream)


def _read(stream: BinaryIO) -> StoredChat:
    return StoredChat.read(
        found.data for found in read_records(stream) if isinstance(found, Record)
    )
