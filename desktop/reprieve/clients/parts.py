"""What Reprieve needs to know about a client, in parts. A client leaves out those that it lacks.

Paths are relative to the client's folder, as text.
"""

import functools
import os
from collections.abc import Callable, Collection, Container, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeVar

from reprieve import advice
from reprieve.clients.allow_list import AllowList
from reprieve.clients.data_exports import DataExport
from reprieve.clients.types import (
    Copy,
    Deadline,
    Extracted,
    FileRole,
    Move,
    NotToExtract,
    Prompt,
    Retention,
)
from reprieve.conversation.records import Json
from reprieve.errors import ReprieveError
from reprieve.system import disk
from reprieve.system.command import Command
from reprieve.system.paths import inside

if TYPE_CHECKING:
    from uuid import UUID

    from reprieve.clients.transcripts import Transcripts as Transcripts
    from reprieve.conversation.copies.copier import Copier

AnyPath = TypeVar("AnyPath", bound=PurePath)


class Layout(NamedTuple):
    """Where a client's files are, and what their paths tell."""

    allowed: AllowList
    role: Callable[[str], FileRole | None]
    """What a file is to its session. None if it belongs to none by its path."""
    locate: Callable[[Sequence[str], Sequence[Json]], str]
    """The path for a file from a backup, given the parts of its path there and its first records.
    Empty if it is not this client's."""
    folder_name: str = ""
    """What the client's folder is usually called."""
    roots: Callable[[], list[Path]] = list
    """Where that folder may be: the usual place first, and the one in use last. A client with none
    is not watched, and its sessions can only be imported."""
    secrets: Collection[str] = ()
    """Names of files that are never read, wherever they lie or a link leads. A name as common as
    `./config.json` is written so, and stands only for that file in the client's folder."""
    side_name: Callable[[str], str] = lambda path: ""
    """What the reader calls a side file. Empty for one that it has no use for."""
    is_subagent: Callable[[str], bool] = lambda name: name.lower().endswith(".jsonl")
    """Whether a side file of that name is a subagent's transcript, and not plain text."""
    folder_of: Callable[[str], str] = lambda path: ""
    """The folder that holds a project's files. Empty if no path tells."""
    projects: Callable[[Path], dict[str, str]] = lambda root: {}
    """The project of each such folder under a root, where transcripts do not name it."""
    overlooks: Callable[[Path, str, str], bool] = lambda root, path, project: False
    """Whether a transcript is a leftover, in a place where the client looks no more."""
    running: Callable[[Path], Collection[str]] = lambda root: ()
    """The sessions that the client has open now, if it says so."""

    def home_of(self, root: AnyPath) -> AnyPath:
        """The home in which this would be the usual folder. It may be of another system."""
        usual = tuple(self.folder_name.split("/"))
        return (
            root.parents[len(usual) - 1] if root.parts[1:][-len(usual) :] == usual else root.parent
        )


class Database(NamedTuple):
    """For a client that keeps its sessions in databases, which are never archived.

    Each session is written out as a transcript, its extract, into a folder of the cache. The
    `Layout`'s paths are within that folder.
    """

    is_database: Callable[[str], bool]
    """Whether a file of that name in the client's folder is one."""
    extract: Callable[[Path, Path, bool, NotToExtract], Extracted]
    """Brings a root's extracts in a folder up to date: all of them, or those that are in use."""
    insert: Callable[[Move, str, Iterable[bytes], Path], None]
    """Has the client take a transcript for this path. It is given a folder for scratch files."""
    delete: Callable[[Path, str], None]
    """Has the client delete the session of this root and path."""
    count_messages: Callable[[Path, str], int]
    """How many that session has there now."""

    def files(self, root: Path) -> list[Path]:
        try:
            return [root / name for name in os.listdir(root) if self.is_database(name)]
        except OSError:
            return []


class Memory(NamedTuple):
    """The files that shape a client's sessions without belonging to one."""

    holds: Callable[[str], bool] = lambda path: False
    """Whether a file or folder in the client's folder is memory."""
    elsewhere: Callable[[Path, Collection[str]], Iterable[str]] = lambda root, projects: ()
    """The full paths of the memory that these projects have now."""
    is_elsewhere: Callable[[Sequence[str]], bool] = lambda parts: False
    """Whether a file in a backup is such memory, by the parts of its path."""
    instructions: str = ""
    """The name of the file that it reads into every session, such as `CLAUDE.md`. For a client
    that is only imported, the path of what it remembers of the user."""
    owner: Callable[[str], str] = lambda project: project
    """The folder under whose name the client files the memory of a project on this computer."""


class PromptHistory(NamedTuple):
    """The client's own list of what the user typed, which outlives the sessions."""

    prompts: Callable[[BinaryIO, Container[str], Callable[[str], str]], Iterable[Prompt]]
    """Reads a history file for some sessions' prompts. The last argument reads a file beside it."""
    recent: Callable[[Path], dict[str, list[float]]] = lambda root: {}
    """When each session under a root was lately given a prompt."""
    needs: Callable[[bytes], Collection[str]] = lambda entries: ()
    """The files beside a history file that hold parts of these entries of it."""


class Remains(NamedTuple):
    """What a client keeps of its sessions that is not archived, and that an erase has to know."""

    typed: Callable[[Path], Iterable[Path]] = lambda root: ()
    """Its lists of what the user typed, in JSON, that do not say in which session."""
    beside: Callable[[Path], Iterable[Path]] = lambda transcript: ()
    """The other files that go with a transcript."""
    warning: str = ""
    """Tells of a place that an erase cannot clear."""


class Expiry(NamedTuple):
    """When a client deletes sessions, and how to put that off."""

    retention: Callable[[Path, Collection[str]], Retention]
    """The periods that apply under a root, given the folders in which the client has worked."""
    deadlines: Callable[[Sequence[Copy], Retention], Iterable[tuple[Copy, Deadline]]]
    """For copies in one root. Those that the client never deletes are left out."""
    renew: Callable[[Sequence[Copy], Sequence[Copy]], Iterable[tuple[Copy, OSError]]]
    """Restarts the clocks of the first copies, and yields the failures. Given the client's other
    copies too, it does not change which one the client would continue by default."""
    settings_file: Callable[[Path], Path]
    with_period: Callable[[Path, bytes, int], bytes]
    """The content of a settings file with a new period in days, and nothing else changed."""


class Hooks(NamedTuple):
    """How a client is told to start a capture, and to ask for a reminder after a compaction."""

    settings_file: Callable[[Path], Path]
    with_command: Callable[[Path, bytes, Sequence[str] | None], bytes]
    """The content of that file with hooks that start the command, or with None, without them."""
    with_reminder: Callable[[Path, bytes, Sequence[str] | None], bytes]
    """The same for the hook whose output the model is given."""
    is_outdated: Callable[[bytes], bool]
    """Whether that content has a hook of an earlier release that may not run on this system."""


class ServerList(NamedTuple):
    """Where a client lists the MCP servers that it starts in every project."""

    settings_file: Callable[[Path], Path]
    entry: Callable[[Path, bytes], Json]
    """The entry under Reprieve's name in the content of that file. Empty if there is none."""
    with_entry: Callable[[Path, bytes, Json | None], bytes]
    """The content with that entry, or with None, without it."""
    fields: Mapping[str, object] = {}
    """What the client's entries have besides a command and its arguments."""
    locked: Callable[[Path], AbstractContextManager[object]] = nullcontext
    """Keeps a running client from writing the file meanwhile."""


class Program(NamedTuple):
    """What has to be installed for a session to be resumed."""

    title: str
    website: str
    """Where to learn how to install it."""


class Restorer(NamedTuple):
    """How to put a session into a client's folder so that the client resumes it."""

    transcript_path: Callable[[Move, str], str]
    """Where a transcript goes, uncompressed. Its path is empty if it is from another client."""
    resume: Callable[[Path, str, str, str], Command]
    """The command that resumes a session, given its root, path, id and project."""
    program: Program
    side_path: Callable[[Move, str, str], str] = lambda move, path, transcript: path
    """Where a side file or an ancestor goes, given its path and the transcript's new one. Empty
    for one that would not be true there."""
    content: Callable[[Move, BinaryIO, str], Iterable[bytes]] = lambda move, stream, path: (
        disk.chunks(stream)
    )
    """A transcript with the least change that lets the client take it and keep it."""
    is_taken: Callable[[Path, str], bool] = lambda root, path: os.path.lexists(inside(root, path))
    """Whether a transcript there would clash with another file."""
    required_files: Callable[[Move, str], Mapping[str, bytes]] = lambda move, path: {}
    """Files without which the client would not find the transcript."""
    copy_path: Callable[[str], str] = lambda path: path
    """The path for a transcript that the copier wrote, where its format goes by its name."""
    new_id: Callable[["UUID"], str] = str
    """The id of a new session, in the form that the client takes."""
    needs_project: bool = False
    """Whether the client resumes a session only in its project folder."""
    records_project: bool = False
    """Whether the client goes by the project that a transcript names, wherever that lies."""
    takes_model: bool = True
    """Whether `--model=NAME` has it resume with a model that a transcript names."""
    note: str = ""
    """What to tell the user after a restore."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Client:
    key: str
    """Begins the names of its sources."""
    name: str
    """Clients of one name share their sessions. Scripts and the ledger know them by it."""
    title: str
    layout: Layout
    load_transcripts: Callable[[], "Transcripts"]
    """Called on first use, since a pass with nothing new does without."""
    database: Database | None = None
    memory: Memory = Memory()  # noqa: RUF009 (It is immutable.)
    remains: Remains = Remains()  # noqa: RUF009
    history: PromptHistory | None = None
    expiry: Expiry | None = None
    hooks: Hooks | None = None
    servers: ServerList | None = None
    restorer: Restorer | None = None
    export: DataExport | None = None

    @functools.cached_property
    def transcripts(self) -> "Transcripts":
        return self.load_transcripts()

    def require_restorer(self) -> Restorer:
        if not self.restorer:
            raise ReprieveError(f"Sessions cannot be put back into {self.title}. {advice.CARRY}")
        return self.restorer

    def require_copier(self) -> "Copier":
        if not (copier := self.transcripts.copier):
            raise ReprieveError(f"Copies cannot be made for {self.title}. Export this session.")
        return copier
