"""What Reprieve needs to know about a client. Paths are relative to its root, as text.

Whatever has a body here is right for a client that lacks the feature.
"""

import abc
import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from reprieve.clients.allow_list import AllowList
from reprieve.clients.types import Copy, Deadline, FileRole, Move, Prompt, Retention, Summary
from reprieve.conversation.records import Json
from reprieve.system import disk
from reprieve.system.command import Command
from reprieve.system.paths import inside

if TYPE_CHECKING:
    from reprieve.clients.copying import Copier
    from reprieve.conversation.reading import Reader


class Client(abc.ABC):
    key: str
    """Begins the names of its sources."""
    name: str
    """Clients of one name share their sessions. Scripts and the ledger know them by it."""
    title: str
    folder_name: str
    """What its root is usually called."""
    allowed: AllowList
    secrets: Collection[str]
    """Names of files that are never read, wherever they lie or a link leads."""
    restore_note = ""
    has_hooks = False
    resumes_anywhere = True
    """As opposed to only in the session's project folder."""

    @property
    @abc.abstractmethod
    def reader(self) -> "Reader":
        """Loaded on first use, since capture does without."""

    @property
    @abc.abstractmethod
    def copier(self) -> "Copier": ...

    # Which files

    @abc.abstractmethod
    def roots(self) -> list[Path]:
        """Where it may keep its data: the usual place first, and the one in use last."""

    @abc.abstractmethod
    def place(self, path: str) -> FileRole | None:
        """None for a file that tells nothing by itself."""

    @abc.abstractmethod
    def side_name(self, path: str) -> str:
        """What its reader calls a side file. Empty for one that it has no use for."""

    def folder_of(self, path: str) -> str:
        """What two files share when they belong to the same project. Empty if no path tells."""
        return ""

    def projects(self, root: Path) -> dict[str, str]:
        """The project of each such folder, for a client whose transcripts do not name it."""
        return {}

    def overlooks(self, root: Path, path: str, project: str) -> bool:
        """Whether a transcript is a leftover, in a place where the client looks no more."""
        return False

    def is_memory(self, path: str) -> bool:
        """Whether a file or folder under a root shapes sessions without belonging to one."""
        return False

    def memory_elsewhere(self, root: Path, projects: Collection[str]) -> Iterable[str]:
        """The full paths of the memory files and folders outside a root that are there now."""
        return ()

    # What they say

    @abc.abstractmethod
    def summarise(self, stream: BinaryIO, path: str, earlier: Summary) -> Summary:
        """Read on from a summary of the file's start."""

    def prompts(
        self, stream: BinaryIO, path: str, sessions: Container[str], read: Callable[[str], str]
    ) -> Iterable[Prompt]:
        """Theirs in a register. `read` gives the text of another file, or "" if that is gone."""
        return ()

    def prompted(self, root: Path) -> dict[str, list[float]]:
        """When sessions were lately given a prompt, by an account other than their transcripts."""
        return {}

    # When they go

    def retention(self, root: Path, folders: Collection[str]) -> Retention:
        return Retention((), None)

    def deadlines(
        self, copies: Sequence[Copy], retention: Retention
    ) -> Iterable[tuple[Copy, Deadline]]:
        """Given all the copies in one root. Those that it never deletes are left out."""
        return ()

    def renew(
        self, wanted: Sequence[Copy], others: Sequence[Copy]
    ) -> Iterable[tuple[Copy, OSError]]:
        """Restart clocks, without changing which session the client would continue by default.

        Yields the failures. `others` is the rest of the client's live sessions.
        """
        return ()

    def settings_file(self, root: Path) -> Path | None:
        return None

    def with_period(self, file: Path, content: bytes, days: int) -> bytes:
        """The content of a settings file with a new period, and nothing else changed."""
        return content

    def with_hooks(self, file: Path, content: bytes, command: Sequence[str] | None) -> bytes:
        """The same with hooks that start the command and return at once, or without ours."""
        return content

    # Putting them back

    @abc.abstractmethod
    def restore_path(self, move: Move, path: str) -> str:
        """Where a transcript goes, uncompressed."""

    @abc.abstractmethod
    def beside(self, move: Move, path: str, transcript: str) -> str:
        """Where a side file or an ancestor goes when the transcript lies at `transcript`."""

    def is_taken(self, root: Path, path: str) -> bool:
        """Whether a transcript there would clash with another file."""
        return os.path.lexists(inside(root, path))

    def required_files(self, move: Move, transcript: str) -> Mapping[str, bytes]:
        """Files without which the client would not find the transcript."""
        return {}

    def put_back(self, move: Move, stream: BinaryIO, path: str) -> Iterator[bytes]:
        """A transcript with the least change that lets the client take it and keep it."""
        return disk.chunks(stream)

    @abc.abstractmethod
    def resume(self, root: Path, path: str, session: str, project: str, model: str = "") -> Command:
        """With a `model`, the command asks for that one."""

    # Finding them elsewhere

    def has_written(self, start: Sequence[Json]) -> bool:
        """By the first records of a transcript."""
        return bool(self.locate(["transcript.jsonl"], start))

    def locate(self, parts: Sequence[str], start: Sequence[Json]) -> str:
        """Where a file from anywhere belongs, by the parts of its path and its first records."""
        return ""

    def is_memory_elsewhere(self, parts: Sequence[str]) -> bool:
        return False
