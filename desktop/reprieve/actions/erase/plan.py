"""What an erase would take, here and in the clients' folders."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve.actions.erase.extent import EraseExtent
from reprieve.actions.erase.nearby import nearby
from reprieve.actions.erase.secret import Secret
from reprieve.actions.erase.typed import content_of, typed_spans
from reprieve.actions.memory import memory_path
from reprieve.archive.erasures import TEXT, Erasure
from reprieve.capture.scan import Scan
from reprieve.capture.sources import LiveFile, is_memory
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace


class EraseRequest(NamedTuple):
    sessions: Sequence[str] = ()
    projects: Sequence[str] = ()
    memory: Sequence[str] = ()
    with_copies: bool = False
    text: str | None = None
    """A secret. It goes with none of the others."""


class ErasePlan:
    def __init__(self, workspace: Workspace, names: Sequence[str] | None = None) -> None:
        """With `names`, it knows only those sessions and the ones `nearby`."""
        self.workspace = workspace
        workspace.has_archive()
        self.scan = Scan(workspace, with_erased=True)
        self.known = (
            survey(workspace, self.scan, checks_sizes=False).with_lost
            if names is None
            else nearby(workspace, self.scan, names)
        )
        self.extent = EraseExtent(workspace)
        self.subjects: dict[str, list[str]] = {}
        self.secret: Secret | None = None
        self.answering: Erasure | None = None
        """Another computer's erasure, if this is the plan for accepting it."""
        self.sessions: list[Session] = []
        """Those that go whole."""
        self.copies: list[Session] = []
        """Sessions that were made from those, and stay."""
        self.alike: list[Session] = []
        """Other sessions that have some of the same messages, and stay."""
        self.to_delete: list[LiveFile] = []
        self.to_change: list[LiveFile] = []
        self.to_edit: list[LiveFile] = []
        """The user's own files. They stay as they are."""
        self.in_databases: list[LiveFile] = []
        """The extracts of sessions that have the secret in a client's database, where it stays."""
        self.typed: dict[Path, set[str]] = {}
        """The `typed_lists` that change, each with the prompts that go, unless a secret does."""
        self.own_files: list[Path] = []
        """The held states, and the backups of clients' settings, that have the secret."""
        self.refusals: list[str] = []
        """Why it cannot be done now."""
        self.problems = [
            f"The archive's old copy in {shown(place)} is not touched. Delete that folder yourself."
            for place in workspace.location.left_behind(workspace.archive.root)
        ]

    @property
    def is_nothing(self) -> bool:
        live_files = self.to_delete or self.to_change or self.to_edit or self.in_databases
        return not (self.extent or live_files or self.own_files or self.typed)

    @property
    def changed(self) -> list[Session]:
        """The sessions that stay, but lose a secret or some of their files."""
        files = {version.file for version in (*self.extent.spans, *self.extent.dropped)}
        keys = {file.key for file in (*self.to_change, *self.in_databases)}
        gone = {session.key for session in self.sessions}
        others = (session for session in self.known if session.key not in gone)
        return [s for s in others if files & s.stored_files or keys & {f.key for f in s.files}]

    @property
    def memory(self) -> list[str]:
        """The paths of the memory files that are touched."""
        touched = (*self.extent.dropped, *self.extent.spans)
        return sorted({memory_path(v) for v in touched if is_memory(v.source, v.path)})

    @property
    def places(self) -> int:
        """How often the archive holds the secret, in files that are not compressed."""
        return sum(s.filler == TEXT for spans in self.extent.spans.values() for s in spans)

    @property
    def history_entries(self) -> int:
        """In the fullest version of each history file."""
        most: dict[tuple[str, str], int] = {}
        for version, spans in self.extent.spans.items():
            key, number = (version.source, version.path), sum(s.filler != TEXT for s in spans)
            most[key] = max(number, most.get(key, 0))
        typed = (typed_spans(content_of(file), prompts) for file, prompts in self.typed.items())
        return sum(most.values()) + sum(map(len, typed))

    def warn_of_remains(self, sessions: Sequence[Session]) -> None:
        warnings = {session.client.remains.warning for session in sessions}
        self.problems += sorted(warnings - {"", *self.problems})

    @property
    def live_files(self) -> Collection[LiveFile]:
        return {file.found.location: file for file in self.scan.every_file()[::-1]}.values()
