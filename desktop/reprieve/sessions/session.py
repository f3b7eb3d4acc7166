"""A session as the user sees it: what its client has of it, and what the archive has."""

import enum
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from reprieve import advice, words
from reprieve.archive.versions import Version
from reprieve.capture.sources import LiveFile, is_imported
from reprieve.clients.parts import Client
from reprieve.clients.types import Copy, Deadline, Summary
from reprieve.errors import ReprieveError
from reprieve.system.walk import Found

UNTITLED, UNREADABLE, EMPTY = "Untitled session", "Unreadable session", "Empty session"


class MarkName(enum.StrEnum):
    """What can be noted about a session. The values are part of the archive's format."""

    KEPT = "kept"
    TITLE = "title"
    LABELS = "labels"
    ARCHIVE_ONLY = "archive_only"
    PROJECT = "project"
    COPY_OF = "copy_of"
    CARRIED_FROM = "carried_from"
    STARS = "stars"
    LOSS_SEEN = "loss_seen"
    UNSAVED_SEEN = "unsaved_seen"
    BREAKAGE_SEEN = "breakage_seen"


class SessionKey(NamedTuple):
    """What names a session. Two clients may use the same id."""

    client: str
    id: str

    def __str__(self) -> str:
        return f"{self.client}:{self.id}"


class ArchivedTranscript(NamedTuple):
    """One archived version of a session's transcript."""

    number: int
    version: Version
    summary: Summary


class Ancestor(NamedTuple):
    """A transcript that another builds on."""

    summary: Summary
    version: Version | None
    live: Found | None

    @property
    def worth(self) -> tuple[int, bool]:
        """Of two of one name, the better. A backup may have changed bytes that a fork counts."""
        is_captured = self.version is not None and not is_imported(self.version.source)
        return len(self.summary.digests), is_captured


class Session(NamedTuple):
    client: Client
    id: str
    summary: Summary
    """Of the live transcript, or else of the one that a restore would bring back."""
    size: int
    copies: Sequence[Copy]
    """The fullest first."""
    files: Sequence[LiveFile]
    transcripts: Sequence[ArchivedTranscript]
    side_files: Sequence[Version]
    marks: Mapping[str, Any]
    waiting: bool = False
    """Whether its client has bytes that the archive lacks."""
    deadline: Deadline | None = None
    lost: int = 0
    """How many archived messages the live transcript lacks."""
    is_foreign: bool = False
    """Whether all that the client lacks of it was written on another machine."""
    unsaved: float | None = None
    """When it was last given a prompt, if its transcript stopped before that."""
    is_loss_imported: bool = False
    """Whether all that the client lacks of it came from a backup, which is no cause for alarm."""
    is_excluded: bool = False
    lineage: Mapping[str, Ancestor] = {}
    history_files: Sequence[Version | LiveFile] = ()
    """For a lost session, the files that have its prompts."""
    prompts: int = 0
    """How many prompts are left of a lost session."""
    archive_is_missing: bool = False
    """Whether its versions are only what the catalog remembers of an archive out of reach."""
    is_damaged: bool = False
    """Whether one of its stored files is known to be damaged."""
    is_empty: bool = False
    """Whether nothing was ever said in it, so that nothing is lost when its client deletes it."""
    computer: str = ""
    """The name of the computer that archived it first. Empty while there is only one."""

    @property
    def key(self) -> SessionKey:
        return SessionKey(self.client.name, self.id)

    @property
    def full_id(self) -> str:
        """Its key as text. Search needs that of every session at each keystroke."""
        return f"{self.client.name}:{self.id}"

    @property
    def is_lost(self) -> bool:
        """Deleted before it could be archived."""
        return not self.copies and not self.transcripts

    @property
    def live(self) -> bool:
        return bool(self.copies)

    @property
    def archived(self) -> bool:
        return bool(self.transcripts) and not self.waiting and not self.archive_is_missing

    @property
    def needs_restore(self) -> bool:
        return bool(self.lost) if self.live else not (self.is_lost or self.is_chat)

    @property
    def is_chat(self) -> bool:
        """Whether it came from a web service's export, so that there is nowhere to put it back."""
        return self.client.export is not None

    @property
    def title(self) -> str:
        if given := (self.marks and self._text(MarkName.TITLE)) or self.summary.title:
            return given
        if self.summary.digests:
            return UNTITLED
        return UNREADABLE if self.is_damaged and not self.live else EMPTY

    @property
    def project(self) -> str:
        return self._text(MarkName.PROJECT) or self.summary.project

    @property
    def last_activity(self) -> float | None:
        """A copy's messages keep their old times, so its making counts as activity too."""
        said = self.summary.last_activity
        if not (self.marks and self.original and self.transcripts):
            return said
        first = self.transcripts[0].version
        return said if is_imported(first.source) else max(said or 0, first.began)

    @property
    def model(self) -> str:
        """The one that wrote last."""
        return self.summary.models[-1] if self.summary.models else ""

    @property
    def copy_of(self) -> str:
        return self._text(MarkName.COPY_OF)

    @property
    def carried_from(self) -> str:
        """The `full_id` of the session, in another client, that it was made from."""
        return self._text(MarkName.CARRIED_FROM)

    @property
    def original(self) -> SessionKey | None:
        """The session that it was made from, in whichever client."""
        if self.copy_of:
            return SessionKey(self.client.name, self.copy_of)
        client, _, id = self.carried_from.partition(":")
        return SessionKey(client, id) if id else None

    @property
    def labels(self) -> list[str]:
        return self._texts(MarkName.LABELS)

    @property
    def stars(self) -> list[str]:
        """The messages that every lean copy keeps."""
        return self._texts(MarkName.STARS)

    @property
    def is_broken(self) -> bool:
        return bool(self.summary.stranded)

    @property
    def kept(self) -> bool:
        return bool(self.marks.get(MarkName.KEPT))

    @property
    def archive_only(self) -> bool:
        """Whether the user is content to let the client delete it."""
        return bool(self.marks.get(MarkName.ARCHIVE_ONLY))

    @property
    def has_unseen_loss(self) -> bool:
        is_seen = self.marks.get(MarkName.LOSS_SEEN) == self.loss
        return bool(self.lost) and not (self.is_foreign or self.is_loss_imported or is_seen)

    @property
    def is_flagged(self) -> bool:
        """Whether it may need something besides a warning about its deadline."""
        is_hurt = self.lost or self.unsaved or self.summary.stranded or self.is_damaged
        return bool(self.waiting or is_hurt or (self.marks and self.kept))

    @property
    def loss(self) -> int:
        """Tells this loss from a later one, which takes a new version."""
        return len(self.transcripts)

    @property
    def is_unsaved(self) -> bool:
        return self.unsaved is not None and self.marks.get(MarkName.UNSAVED_SEEN) != self.unsaved

    @property
    def stored_files(self) -> set[str]:
        return {v.file for v in self.side_files} | {t.version.file for t in self.transcripts}

    @property
    def paths(self) -> set[str]:
        """Of all its files, archived or live, each within its client's folder."""
        stored = [*(transcript.version for transcript in self.transcripts), *self.side_files]
        copies = (found for copy in self.copies for found in (copy.transcript, *copy.side_files))
        live_files = (*copies, *(file.found for file in self.files))
        return {version.path for version in stored} | {found.path for found in live_files}

    @property
    def quoted_title(self) -> str:
        return f"“{words.one_line(self.title, 60)}”"

    def has_unseen_breakage(self, now: float) -> bool:
        """Whether it was used in the last week, and would resume with messages missing."""
        is_recent = now - (self.summary.last_activity or 0) < 7 * words.DAY
        is_seen = self.marks.get(MarkName.BREAKAGE_SEEN) == self.summary.stranded
        return self.live and self.is_broken and is_recent and not is_seen

    def expires_by(self, moment: float) -> bool:
        return self.deadline is not None and self.deadline.at <= moment

    def transcript(self, number: int | None = None) -> ArchivedTranscript:
        """That version. By default the newest, unless one from a backup is the fullest."""
        if not self.transcripts:
            raise ReprieveError(f"{self.quoted_title} is not archived yet. {advice.ARCHIVE}")
        if number is None:
            fullest = fullest_first(self.transcripts)[0]
            is_better = is_imported(fullest.version.source)
            return fullest if is_better else newest_first(self.transcripts)[0]
        if not 1 <= number <= len(self.transcripts):
            have = words.count(len(self.transcripts), "version")
            raise ReprieveError(
                f"{self.quoted_title} has {have}, counted from 1, and no version {number}."
            )
        return self.transcripts[number - 1]

    def ancestors(self, summary: Summary) -> list[tuple[Ancestor, int]]:
        """Of one of its transcripts, oldest first, with the bytes that it has of each."""
        found: dict[str, tuple[Ancestor, int]] = {}
        while summary.base in self.lineage and summary.base not in found:
            found[summary.base] = self.lineage[summary.base], summary.base_length
            summary = self.lineage[summary.base].summary
        return list(found.values())[::-1]

    def _texts(self, name: MarkName) -> list[str]:
        value = self.marks.get(name)
        return list(map(str, value)) if isinstance(value, list) else []

    def _text(self, name: MarkName) -> str:
        value = self.marks.get(name)
        return value if isinstance(value, str) else ""


def newest_first(transcripts: Sequence[ArchivedTranscript]) -> list[ArchivedTranscript]:
    """By the ledgers' order, which no jump of the clock can upset. An import is no news."""

    def newness(transcript: ArchivedTranscript) -> tuple[float, bool, int, int]:
        summary, is_old = transcript.summary, is_imported(transcript.version.source)
        return summary.continuation, not is_old, summary.end if is_old else 0, transcript.number

    return sorted(transcripts, key=newness, reverse=True)


def fullest_first(transcripts: Sequence[ArchivedTranscript]) -> list[ArchivedTranscript]:
    """The newest comes first, unless another holds more messages."""
    if len(transcripts) == 1:
        return list(transcripts)
    ranked = newest_first(transcripts)
    if ranked and not ranked[0].summary.digests:  # With no messages to go by, size must do.
        ranked.sort(key=lambda transcript: -transcript.version.length)
    return sorted(ranked, key=lambda t: (-t.summary.continuation, -len(t.summary.messages)))


def last_continuation(transcripts: Sequence[ArchivedTranscript]) -> list[ArchivedTranscript]:
    """Fullest first. What the earlier continuations have besides was rewound."""
    ranked = fullest_first(transcripts)
    return [
        transcript
        for transcript in ranked
        if transcript.summary.continuation == ranked[0].summary.continuation
    ]


def latest_first(session: Session) -> tuple[float, str, str]:
    """The key that sorts sessions for a list."""
    return -(session.last_activity or 0), session.id, session.client.name
