"""What an erase would take, here and in the clients' folders. Making a plan changes nothing."""

import contextlib
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.erase import live
from reprieve.actions.erase.extent import EraseExtent, needed_by
from reprieve.actions.erase.related import alike, builds_on, copies_of, of_project
from reprieve.actions.erase.secret import Secret
from reprieve.actions.erase.typed import prompts_in, typed_lists, typed_spans
from reprieve.actions.memory import find_memory, memory_path
from reprieve.archive.erasures import TEXT, Erasure
from reprieve.capture.changes import is_matched
from reprieve.capture.guard import file_tag, history_spans, key_tag, session_tag
from reprieve.capture.scan import Scan
from reprieve.capture.sources import Key, LiveFile, client_of, is_memory, role_of
from reprieve.clients.types import Role
from reprieve.errors import DamageError, ReprieveError, explain
from reprieve.sessions import lookup
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

MOST_FILES = 15_000


class EraseRequest(NamedTuple):
    sessions: Sequence[str] = ()
    projects: Sequence[str] = ()
    memory: Sequence[str] = ()
    with_copies: bool = False
    text: str | None = None
    """A secret. It goes with none of the others."""


class ErasePlan:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        workspace.has_archive()
        self._scan = Scan(workspace, with_erased=True)
        self.known = survey(workspace, self._scan, checks_sizes=False).with_lost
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
        self.backups: list[str] = []
        """Reprieve's copies of clients' settings that hold the secret."""
        self.refusals: list[str] = []
        """Why it cannot be done now."""
        self.problems = [
            f"The archive's old copy in {shown(place)} is not touched. Delete that folder yourself."
            for place in workspace.location.left_behind(workspace.archive.root)
        ]

    @classmethod
    def of_request(cls, workspace: Workspace, request: EraseRequest) -> "ErasePlan":
        secret = None if request.text is None else Secret.given(request.text)
        plan = cls(workspace)
        if secret:
            plan._add_secret(secret)
        else:
            plan._add_named(request)
        plan._add_live_files()
        return plan

    @classmethod
    def of_erasure(cls, workspace: Workspace, erasure: Erasure) -> "ErasePlan":
        plan = cls(workspace)
        plan.answering, plan.subjects = erasure, {s: [*t] for s, t in erasure.subjects.items()}
        secret = Secret.spelled(plan.extent.add_erasure(erasure, plan.extent.versions))
        plan._add_sessions([s for s in plan.known if session_tag(*s.key) in erasure.subjects])
        if secret:
            try:
                plan._add_secret(secret)
            except ReprieveError:
                plan.problems.append(
                    "The text is too common here to be erased everywhere. Only the places that "
                    "the other computer named are counted."
                )
                plan.to_change, plan.to_edit, plan.extent = [], [], EraseExtent(workspace)
                plan.extent.add_erasure(erasure, plan.extent.versions)
        plan._add_live_files()
        return plan

    @property
    def is_nothing(self) -> bool:
        live_files = self.to_delete or self.to_change or self.to_edit or self.in_databases
        return not (self.extent or live_files or self.backups or self.typed)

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
        typed = (typed_spans(_content(file), prompts) for file, prompts in self.typed.items())
        return sum(most.values()) + sum(map(len, typed))

    def _add_named(self, request: EraseRequest) -> None:
        sessions = [lookup.choose(self.known, given) for given in request.sessions]
        memory = [find_memory(self._workspace, given) for given in request.memory]
        for given in request.projects:
            theirs, its = of_project(self._workspace, given, self.known)
            sessions, memory = sessions + theirs, memory + its
        copies = copies_of(sessions, self.known)
        self._add_sessions(sessions + copies if request.with_copies else sessions)
        for file in memory:
            self.extent.dropped.update(self._workspace.ledger_index.versions_of([file.key]))
            self.subjects[key_tag(file.key)] = [_tag(file.key)]
        if (files := len(self.extent.dropped)) > MOST_FILES:
            raise ReprieveError(
                f"That is {files:,} stored files, and one erase takes {MOST_FILES:,} at most. "
                "Erase it in parts."
            )

    def _add_sessions(self, sessions: Sequence[Session]) -> None:
        chosen = {session.key: session for session in sessions}
        self.sessions, self.copies = list(chosen.values()), copies_of(sessions, self.known)
        self.alike = alike(sessions, self.copies, self.known)
        others = [session for session in self.known if session.key not in chosen]
        shared = {tag for session in others if sessions for tag in _loose_tags(session)}
        for session in self.sessions:
            subject = session_tag(*session.key)
            tags = {file_tag(session.client, path) for path in _paths(session)} - shared
            self.subjects[subject] = sorted({*tags, *self.subjects.get(subject, ())} - {subject})
            own = (v for v in session.side_files if file_tag(session.client, v.path) not in shared)
            self.extent.dropped.update(own)
        self.extent.add_sessions(self.subjects, self.extent.versions)
        for file, client in typed_lists(self._workspace).items():
            prompts = prompts_in(self._workspace, (s for s in sessions if s.client is client))
            self.typed |= {file: prompts} if typed_spans(_content(file), prompts) else {}
        self._warn_of_remains(sessions)
        for fork in (
            session for session in self.copies if builds_on(session, {s.id for s in sessions})
        ):
            broken = f"{fork.quoted_title} has its beginning in what is erased, and would lose it."
            refusal = (
                f"{broken} Make a lean copy of it first, or erase it too. {advice.WITH_COPIES}"
            )
            (self.problems if self.answering else self.refusals).append(
                broken if self.answering else refusal
            )
        self.refusals += [
            f"{session.client.title} has {session.quoted_title} open. Quit it there first, "
            "or it would write the session again."
            for session in live.in_use_now(self.sessions)
        ]

    def _add_secret(self, secret: Secret) -> None:
        workspace, extent = self._workspace, self.extent
        extent.add_text([secret], secret.search, extent.versions)
        found = {(version.source, version.path) for version in (*extent.spans, *extent.packed)}
        found |= {(version.source, version.path) for version in extent.unread}
        newest, matches = (
            workspace.ledger_index.newest_of(extent.versions),
            workspace.live_files.matches(),
        )
        # What was archived since an earlier erase of it has filler, where the live file may not.
        earlier = workspace.erasures().fingerprints
        is_known = any(any(f.find(text.encode())) for f in earlier for text in secret.texts)
        for file in self._live_files():
            key = self._scan.as_captured(file).key
            is_archived = is_matched(file, newest.get(key), matches.get(key))
            if (is_known or key in found or not is_archived) and self._holds(secret, file):
                is_ours = live.is_clients_own(file) and not is_memory(*file.key)
                changed = self.in_databases if live.is_extract(file) else self.to_change
                (changed if is_ours else self.to_edit).append(file)
        lists = (file for file in typed_lists(workspace) if any(secret.find(_content(file))))
        self.typed = {file: set() for file in lists} | self.typed
        self._warn_of_databases(is_known)
        self._warn_of_remains(self.changed)
        backups = workspace.folders.backups.glob("*")
        self.backups = [str(file) for file in backups if any(secret.find(file.read_bytes()))]
        self.secret = secret
        if unread := sorted({version.path for version in extent.unread}):
            self.problems.append(
                f"Damaged parts of {words.listed(unread)} could not be searched. If a repair "
                "brings them back, the text is erased there too."
            )

    def _warn_of_databases(self, was_erased_before: bool) -> None:
        keys = {file.key for file in self.in_databases}
        for source, tree in self._scan.trees.items():
            if not (source.client.database and tree.files):
                continue
            client = source.client.title
            if ids := [
                s.id
                for s in self.known
                if any(f.source == source and f.key in keys for f in s.files)
            ]:
                self.problems.append(
                    f"The secret stays in {client}'s own database, which Reprieve cannot change "
                    f"safely. It is in {', '.join(ids)}. After this erase, delete each in "
                    f"{client} and restore it from Reprieve, which then has filler there."
                )
            elif was_erased_before:
                self.problems.append(
                    f"You erased this before. {client}'s own database is not searched for it "
                    "again, and still has it in any session that you have not deleted there."
                )

    def _warn_of_remains(self, sessions: Sequence[Session]) -> None:
        warnings = {session.client.remains.warning for session in sessions}
        self.problems += sorted(warnings - {"", *self.problems})

    def _holds(self, secret: Secret, file: LiveFile) -> bool:
        try:
            return bool(
                secret.search(live.read(file.found.location, file.found.path), file.found.path)
            )
        except FileNotFoundError:
            return False
        except (OSError, DamageError) as error:
            self.problems.append(f"{file.shown} could not be searched: {explain(error)}.")
            return False

    def _add_live_files(self) -> None:
        if not self.subjects:
            return
        files, local = self._live_files(), self._workspace.archive.local_machines()
        gone = self.extent.dropped - self.extent.packed
        loose = {(version.source, version.path) for version in gone if version.machine in local}
        for file in (each for each in files if role_of(*each.key) is Role.HISTORY_FILE):
            with contextlib.suppress(OSError):  # Capture reports it.
                content = b"".join(live.read(file.found.location, file.found.path))
                spans = history_spans(file.key, content, self.subjects)
                theirs, others = needed_by(file.source.name, content, spans)
                loose = (loose | {(file.source.name, path) for path in theirs}) - {
                    (file.source.name, path) for path in others
                }
                self.to_change += [file] if spans and file not in self.to_change else []
        tags = {tag for subject, tags in self.subjects.items() for tag in (subject, *tags)}
        for file in files:
            is_named = not is_memory(*file.key) and _tag(file.key) in tags
            if is_named or (file.key in loose and not role_of(*file.key)):
                (self.to_delete if live.is_clients_own(file) else self.to_edit).append(file)
        # Pasted texts, so that no import brings them back.
        if pastes := {_tag(key) for key in loose if not role_of(*key)} - tags:
            self.subjects[min(self.subjects)] += sorted(pastes)

    def _live_files(self) -> Collection[LiveFile]:
        return {file.found.location: file for file in self._scan.every_file()[::-1]}.values()


def _content(file: Path) -> bytes:
    with contextlib.suppress(FileNotFoundError):
        return file.read_bytes()
    return b""


def _paths(session: Session) -> set[str]:
    stored = [*(transcript.version for transcript in session.transcripts), *session.side_files]
    copies = (found for copy in session.copies for found in (copy.transcript, *copy.side_files))
    live_files = (*copies, *(file.found for file in session.files))
    return {version.path for version in stored} | {found.path for found in live_files}


def _loose_tags(session: Session) -> set[str]:
    """Of the files that it needs, but that do not bear its name, such as plans."""
    said = [session.summary, *(transcript.summary for transcript in session.transcripts)]
    return {file_tag(session.client, path) for summary in said for path in summary.needs}


def _tag(key: Key) -> str:
    return file_tag(client_of(key[0]), key[1])
