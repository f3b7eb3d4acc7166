"""The values in which a client describes its sessions. Paths are relative to its root, as text."""

import enum
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from reprieve.system.walk import Found

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
DIGEST = 8
"""The bytes that stand for one message in `Summary.digests`."""
SLOT = 15 * 60
"""Activity is counted by quarter hours, since in every time zone a day begins with one."""
READING_VERSION = 8
"""Raise it when transcripts are read differently, so that summaries and the index are rebuilt."""
LONGEST_LINE = 16 * 10**6
"""Summaries pass over longer lines, which hold images or echoes and take much memory to parse."""


class Role(enum.Enum):
    TRANSCRIPT = enum.auto()
    SIDE_FILE = enum.auto()
    HISTORY_FILE = enum.auto()  # It tells of many sessions and outlives them, as prompt lists do.


class FileRole(NamedTuple):
    """What a file is to its session."""

    role: Role
    session: str
    """Empty if only the content tells."""
    has_summary: bool = False
    """Whether a side file's content says something about the session, such as its title."""
    is_evidence: bool = False
    """Whether a side file proves that there was a conversation."""
    name: str = ""
    """What a transcript that builds on this one calls it."""


class Mention(NamedTuple):
    """What a history file says of a session, or of the `folder_of` some sessions."""

    subject: str
    title: str = ""
    project: str = ""
    time: float | None = None
    prompts: int = 0
    """Commands do not count. With none, the title is the client's own, and not a first prompt."""
    is_evidence: bool = False


class Summary(NamedTuple):
    """What the first `end` bytes of a transcript say."""

    end: int = 0
    session: str = ""
    title: str = ""
    title_rank: int = 0
    """Of two titles, the one of higher rank is shown."""
    snippet: str = ""
    """The start of the last thing that was said, on one line and without Markdown."""
    project: str = ""
    folders: Sequence[str] = ()
    """Everywhere the client has worked, since settings there can shorten its retention."""
    last_activity: float | None = None
    activity: Sequence[tuple[int, int]] = ()
    """Pairs of the start of a `SLOT`, in seconds since the epoch, and the messages in it."""
    models: Sequence[str] = ()
    """The one used last comes last."""
    needs: Sequence[str] = ()
    """Files of the session that do not show it by their path."""
    begun_in: str = ""
    """Which of the client's front ends wrote its start."""
    ended_in: str = ""
    stranded: int = 0
    """Messages that a resume should send, but that lie before a break, or all if it fails."""
    reached: int = 0
    """If there are any such, the messages after the break."""
    refusal: str = ""
    """What the API refuses in the conversation, so that every resume fails."""
    tail: str = ""
    """The record that the next is expected to follow."""
    parent: str = ""
    """For a subagent's transcript that lies among the sessions, the one that started it."""
    base: str = ""
    """The `FileRole.name` of the transcript whose first `base_length` bytes precede this one."""
    base_length: int = 0
    continuation: float = 0
    """Where a session goes on in a new file, the later file has the higher number."""
    clock: float | None = None
    """The time that the client goes by, if that is inside the file."""
    project_key: str = ""
    """Names the project in the history files, if the transcript itself has no path."""
    is_blank: bool = False
    """The client began it, and nothing was ever said."""
    mentions: Mapping[str, Mention] = {}
    """By their subjects."""
    digests: bytes = b""

    @property
    def message_count(self) -> int:
        return len(self.digests) // DIGEST

    @property
    def messages(self) -> set[bytes]:
        return {self.digests[at : at + DIGEST] for at in range(0, len(self.digests), DIGEST)}


Summarise = Callable[[BinaryIO, str, Summary], Summary]
"""Given a file's content and path, it reads on from a summary of the file's start."""


class Copy(NamedTuple):
    """A session as it now lies in one of the client's folders."""

    root: Path
    session: str
    transcript: Found
    side_files: Sequence[Found]
    summary: Summary


class Period(NamedTuple):
    days: int
    scope: str
    """One of default, user, project, local and managed."""
    file: Path | None = None
    project: str = ""
    """If it holds in that one alone."""
    most: int | None = None
    """How many sessions a project may have, whatever their age."""


class Retention(NamedTuple):
    """How long the client keeps the sessions in one folder."""

    periods: Sequence[Period]
    """Each that could apply, shortest first. None at all if the client deletes nothing."""
    own: Period | None
    """The user's own, which is the one that Reprieve can raise. None if that is for ever."""
    problems: Sequence[str] = ()
    app_days: int | None = None
    """The period for sessions of the client's desktop app, if they have one."""


class Deadline(NamedTuple):
    at: float
    part: str = ""
    """The side files that go first, such as "tool output". Empty for the whole session."""
    advice: str = ""
    """What to do, where a rescue is not enough."""


class Move(NamedTuple):
    """How a session is to be put into a client's folder."""

    root: Path
    session: str
    new_session: str
    """The same, unless it is to be a session of its own."""
    project: str
    is_elsewhere: bool
    """Whether that is another project than the one it had."""
    title: str = ""


class NotToExtract(NamedTuple):
    """What the user has erased, and a client's database may still have."""

    state: str = ""
    """It changes whenever the others do."""
    is_erased: Callable[[str], bool] = lambda path: False
    without_secrets: Callable[[bytes], bytes] | None = None
    """Gives a line the same length, with filler."""


class Extracted(NamedTuple):
    """How it went to write out the sessions of a client's databases."""

    changed: list[str]
    """The paths of the extracts that grew, or were made or removed."""
    failures: dict[str, str]
    """Why each of these files could not be read, and what to do."""
    doubts: dict[str, str]
    """Why each of these may hold more than was taken."""


class Prompt(NamedTuple):
    """What the user typed, by a history file."""

    session: str
    time: float | None
    text: str
    project: str = ""


def digest(identity: str) -> bytes:
    return hashlib.blake2s(identity.encode(), digest_size=DIGEST).digest()
