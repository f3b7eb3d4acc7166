"""Keeping what the user erased from coming back into the archive."""

import io
import os
import re
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, BinaryIO

from reprieve import advice
from reprieve.archive.erasures import Span, blanked, name_tag
from reprieve.archive.fingerprints import Finder, reach, search, spans_in
from reprieve.archive.marks import Mark
from reprieve.capture.sources import MEMORY, Key, LiveFile, client_of, role_of
from reprieve.catalog.erasures import Erasures
from reprieve.clients.history_entries import entries_of
from reprieve.clients.parts import Client
from reprieve.clients.types import NotToExtract, Role
from reprieve.conversation.streams import Seekable, is_packed, unpacked
from reprieve.errors import DamageError
from reprieve.system import disk, sharing
from reprieve.system.paths import to_text

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# A name with such an id in it is taken to mean one file, in whichever folder it lies.
_UNIQUE = re.compile(r"[0-9a-f]{7}", re.IGNORECASE)


def session_tag(client: str, id: str) -> str:
    return name_tag(f"{client}:{id.lower()}")


def key_tag(key: Key) -> str:
    return name_tag("/".join(key))


def file_tag(client: Client | None, path: str) -> str:
    """The same for a file wherever its project's folder is, and in any backup."""
    if not client:
        return name_tag(f"{MEMORY}/{'/'.join(path.split('/')[-2:])}")
    if (role := client.layout.role(path)) and role.session:
        return session_tag(client.name, role.session)
    stem = path.rpartition("/")[2].partition(".")[0]
    is_unique = role and role.role is Role.TRANSCRIPT and _UNIQUE.search(stem)
    return name_tag(f"{client.name}/{stem if is_unique else path}")


def live_tag(file: LiveFile, *, as_it_is: bool = False) -> str:
    """For a file's place on this computer. With `as_it_is`, any change gives it another tag."""
    stamp = file.found.stamp
    state = f" {stamp.size} {stamp.mtime_ns}" if as_it_is else ""
    return name_tag(to_text(file.found.location) + state)


def history_spans(key: Key, content: bytes, subjects: Collection[str]) -> list[Span]:
    """The entries of these sessions in a history file."""
    name = client.name if (client := client_of(key[0])) else ""
    return entries_of(content, key[1], lambda id: session_tag(name, id) in subjects)


class Guard:
    def __init__(self, erasures: Erasures) -> None:
        self.subjects = erasures.subjects
        self._owners = {tag: s for s, tags in self.subjects.items() for tag in (s, *tags)}
        answers = erasures.answers.values()
        self._doomed = {tag for answer in answers for tag in answer.live}
        self._stays = {subject for answer in answers for subject in answer.stays}
        self._stays.intersection_update(self.subjects)
        self.fingerprints = erasures.fingerprints

    def subject_of(self, client: Client | None, path: str) -> str | None:
        """The erased session or memory file that had such a file."""
        return self._owners.get(file_tag(client, path)) if self._owners else None

    def keeps_out(self, file: LiveFile) -> bool:
        """Whether it was erased. A new memory file or plan in an erased one's place was not."""
        if not self._owners:
            return False
        if role_of(*file.key):
            return bool(self.subject_of(client_of(file.source.name), file.found.path))
        return key_tag(file.key) in self._stays or live_tag(file, as_it_is=True) in self._doomed

    def keeps_out_mark(self, mark: Mark) -> bool:
        is_erased = session_tag(mark.client, mark.session) in self.subjects
        return is_erased or any(spans_in(mark.said, 0, self.fingerprints))

    def for_extracts(self, client: Client) -> NotToExtract:
        def without_secrets(line: bytes) -> bytes:
            return blanked(line, 0, spans_in(line, 0, self.fingerprints))

        return NotToExtract(
            name_tag(f"{sorted(self._owners)} {len(self.fingerprints)}"),
            lambda path: bool(self.subject_of(client, path)),
            without_secrets if self.fingerprints else None,
        )

    def open(self, key: Key, location: str) -> BinaryIO:
        """A file as it may be archived: with filler for erased secrets and history entries."""
        stream = sharing.open_to_read(location)
        is_history = bool(self.subjects) and role_of(*key) is Role.HISTORY_FILE
        if not (self.fingerprints or is_history):
            return stream
        try:
            if is_packed(key[1]):
                _refuse_secrets(location, key[1], self.fingerprints)
            spans = history_spans(key, stream.read(), self.subjects) if is_history else []
        except BaseException:
            stream.close()
            raise
        return io.BufferedReader(_Blanked(stream, spans, self.fingerprints), 2**16)


def _refuse_secrets(location: str, path: str, finders: Sequence[Finder]) -> None:
    """Filler cannot be put into a compressed file where it lies."""
    try:
        with unpacked(sharing.open_to_read(location), path) as stream:
            if any(search(disk.chunks(stream), finders)):
                raise OSError(f"it holds a secret that you erased. {advice.ERASE_AGAIN}")
    except DamageError:
        return


class _Blanked(Seekable):
    def __init__(self, source: BinaryIO, spans: Sequence[Span], finders: Sequence[Finder]) -> None:
        self._source, self._spans, self._finders = source, spans, finders
        self._reach, self._position = reach(finders), 0

    def fileno(self) -> int:
        return self._source.fileno()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._source.seek(self._position)
        self._position = self._source.seek(offset, whence)
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        start = self._source.seek(max(0, self._position - self._reach))
        window = self._source.read(self._position - start + len(target) + self._reach)
        window = blanked(window, start, [*self._spans, *spans_in(window, start, self._finders)])
        piece = memoryview(window)[self._position - start :][: len(target)]
        target[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def close(self) -> None:
        self._source.close()
        super().close()
