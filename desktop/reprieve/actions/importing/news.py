"""What in a backup is new to the archive. The preview and the import both judge by this."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reprieve import words
from reprieve.actions.importing.find import Find
from reprieve.archive import reader
from reprieve.archive.marks import Mark
from reprieve.archive.versions import Version
from reprieve.capture.guard import Guard
from reprieve.capture.sources import MEMORY, LiveFile, client_of
from reprieve.clients.parts import Client
from reprieve.clients.types import Role, Summary
from reprieve.conversation.streams import is_packed, unpacked
from reprieve.errors import DamageError
from reprieve.sessions import lookup
from reprieve.sessions.session import MarkName, Session, SessionKey
from reprieve.sessions.survey import survey
from reprieve.system import disk
from reprieve.workspace import Workspace

NOTHING_NEW = "Nothing is new, so there is nothing to import."

# The others speak of one archive's entries, or would have sessions restored unasked.
_PORTABLE = (
    *(MarkName.TITLE, MarkName.LABELS, MarkName.STARS, MarkName.PROJECT),
    *(MarkName.COPY_OF, MarkName.CARRIED_FROM),
)

FileKey = tuple[str, ...]


class News(NamedTuple):
    """What an import would add, or has added."""

    sessions: Sequence[SessionKey] = ()
    """The sessions that the archive did not have."""
    recovered: Sequence[Session] = ()
    """Those of them that were known to be lost, as they were while lost."""
    extended: Sequence[Session] = ()
    """Sessions that it had, and that gain messages."""
    memory_files: int = 0
    files: int = 0
    """Of every kind. Several copies or states of one file count once."""
    marks: int = 0
    """Titles, labels and stars from another archive."""

    @property
    def is_nothing(self) -> bool:
        return not (self.files or self.marks)

    def lines(self, *, is_done: bool) -> list[str]:
        """Short phrases, the best news first."""
        return_, gain = ("came back", "gained") if is_done else ("would return", "would gain")
        counted = [
            (len(self.recovered), "lost session", f" {return_}"),
            (len(self.sessions) - len(self.recovered), "new session", ""),
            (len(self.extended), "session", f" {gain} messages"),
            (self.memory_files, "memory file", " with new text"),
            (self.marks, "mark", ": titles, labels or stars"),
        ]
        lines = [words.count(number, noun) + rest for number, noun, rest in counted if number]
        others = f"{words.count(self.files, 'file')}, such as tool output, but no new session"
        return lines or [NOTHING_NEW if self.is_nothing else others]


class Before(NamedTuple):
    """What there was before an import, as far as it can make a difference."""

    sessions: Sequence[Session]
    lost: Sequence[Session] = ()
    waiting: Sequence[LiveFile] = ()


def state_before(workspace: Workspace, finds: Sequence[Find], *, checks_sizes: bool) -> Before:
    """An export has tens of thousands of chats, so only those that it changes are looked at."""
    if not all(find.client and find.client.export for find in finds):
        found = survey(workspace, checks_sizes=checks_sizes)
        return Before(found.sessions, found.lost, found.waiting)
    changed, damaged = [], workspace.state.archive.get().damage
    for find in finds:
        if find.client and (role := find.client.layout.role(find.path)):
            versions = versions_of(workspace, find)
            # A chat that was joined with its one version is longer, or else the same.
            is_same = [v.length for v in versions if v.file not in damaged] == [find.member.size]
            if versions and not is_same:
                changed.append(SessionKey(find.client.name, role.session))
    return Before(lookup.load(workspace, changed))


def news_of(
    before: Before,
    said: dict[SessionKey, list[Summary]],
    files: Collection[Find],
    marks: Collection[Mark],
) -> News:
    """`said` has the summaries of the imported transcripts, by session."""
    had = {session.key: session for session in before.sessions}
    new = {key for key in said if key not in had and not all(s.is_blank for s in said[key])}
    return News(
        sessions=sorted(new),
        recovered=[session for session in before.lost if session.key in new],
        extended=[session for key, session in had.items() if _gains(session, said.get(key, ()))],
        memory_files=len({file_key(*find.belonging) for find in files if find.is_memory}),
        files=len({file_key(*find.belonging) for find in files}),
        marks=len(marks),
    )


def _gains(session: Session, said: Sequence[Summary]) -> bool:
    known = [*(t.summary for t in session.transcripts), *(c.summary for c in session.copies)]
    if not (fresh := [summary for summary in said if summary not in known]):
        return False
    messages = set().union(*(summary.messages for summary in fresh))
    return bool(messages.difference(*(summary.messages for summary in known)))


def new_marks(workspace: Workspace, marks: Iterable[Mark]) -> list[Mark]:
    """A backup's mark never takes the place of one that was set here."""
    own = workspace.ledger_index.marks()
    unset = (mark for mark in marks if mark.name not in own.get((mark.client, mark.session), {}))
    guard = Guard(workspace.erasures())
    return [m for m in unset if m.value and m.name in _PORTABLE and not guard.keeps_out_mark(m)]


def unpack(find: Find, staged: Path) -> str:
    """Copy a file out of its package, with its time."""
    with staged.open("wb") as target, find.member.open() as stream:
        target.writelines(disk.chunks(stream))
        if target.tell() != find.member.size:
            raise EOFError
    os.utime(staged, (mtime := min(max(0, find.member.mtime), words.END_OF_TIME), mtime))
    return str(staged)


class ArchivedFiles:
    """The archive's versions by the file that they are of, wherever its project's folder was."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: dict[FileKey, dict[str, Version]] = defaultdict(dict)
        for version in workspace.ledger_index.versions():
            if not _is_fixed(client := client_of(version.source), version.path):
                self._known[file_key(client, version.path)][version.file] = version
        self._latest: dict[FileKey, Version] = {}
        self._guard = Guard(workspace.erasures())

    def note_imported(self, find: Find, version: Version) -> None:
        if _is_fixed(*find.belonging):
            return
        self._latest[key := file_key(*find.belonging)] = version
        # A memory file may go back to an earlier state, which is then its latest.
        if not find.is_memory:
            self._known[key][version.file] = version

    def has(self, find: Find, location: str) -> bool:
        """Whether some version is that file, or that with more."""
        key, size = file_key(*find.belonging), os.stat(location).st_size
        known = [*filter(None, [self._latest.get(key)]), *self._known.get(key, {}).values()]
        if _is_fixed(*find.belonging):
            known = versions_of(self._workspace, find)
        return any(self._holds(version, find, location, size) for version in known)

    def _holds(self, version: Version, find: Find, location: str, size: int) -> bool:
        if is_packed(version.path) == is_packed(find.path) and version.length < size:
            return False
        frames = self._workspace.ledger_index.frames(version)
        # A shorter memory file is another state of it, unless it grew from exactly that.
        if find.is_memory and size not in (frame.stop for frame in frames):
            return False
        is_latest = version == self._latest.get(file_key(*find.belonging))
        if find.is_memory and is_latest and size < version.length:
            return False
        with (
            reader.open_version(self._workspace.archive, version, frames) as stored,
            self._guard.open((version.source, find.path), location) as start,
        ):
            return begins_with(stored, version.path, find, start)


def versions_of(workspace: Workspace, find: Find) -> list[Version]:
    """Those that were imported under the same path."""
    return workspace.ledger_index.versions_of([(find.source, find.path)])


def _is_fixed(client: Client | None, path: str) -> bool:
    """A chat or its file has one path, so it can be looked up. An export has too many to hold."""
    return bool(client and client.export and not client.memory.holds(path))


def begins_with(whole: BinaryIO, path: str, find: Find, start: BinaryIO) -> bool:
    """Whether a stream, which is that of `path`, begins with all of `start`, a find's content."""
    try:
        whole = whole if is_packed(path) == is_packed(find.path) else unpacked(whole, path)
        return all(whole.read(len(chunk)) == chunk for chunk in disk.chunks(start))
    except DamageError:
        return False


def file_key(client: Client | None, path: str) -> FileKey:
    """A key that is the same for one file wherever its project's folder was."""
    parts = path.removesuffix(".zst").split("/")
    if not client:
        return MEMORY, path
    role = client.layout.role(path)
    if role and role.role is not Role.HISTORY_FILE:
        return client.key, role.session, parts[-1]
    return client.key, path
