"""What an import would take, found without writing any of it."""

import contextlib
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from reprieve import advice, words
from reprieve.actions.importing.backups import Backup
from reprieve.actions.importing.databases import BackupDatabases
from reprieve.actions.importing.erased import ErasedFinds, named, note, set_apart
from reprieve.actions.importing.exports import ExportSearch
from reprieve.actions.importing.find import LOOKING, BackupSearch, Find, in_order
from reprieve.actions.importing.packages import InnerPackages
from reprieve.actions.importing.room import Room
from reprieve.actions.sync.access import token_of
from reprieve.actions.sync.location import mirror_in
from reprieve.archive.marks import Mark
from reprieve.capture.guard import Guard
from reprieve.clients.types import Role
from reprieve.errors import ReprieveError
from reprieve.mirrors.git_history import GitHistory
from reprieve.system.paths import containing, full_path, shown
from reprieve.workspace import Workspace
from reprieve.workspace.scratch import scratch_in

_ANOTHER = "Choose another backup."


class ImportPlan(NamedTuple):
    """What an import would take. Close its `backup` when done."""

    backup: Backup
    scratch: Path
    finds: Sequence[Find]
    marks: Sequence[Mark]
    passed_over: Sequence[str]
    private: str = ""
    """Says which files about an account are left out. It is no cause for concern."""
    erased: ErasedFinds = MappingProxyType({})
    """What the user has erased. It is not among the finds."""
    allowed: Collection[str] = ()
    """The tags of erased things that the user has asked for, and that are among them."""

    @property
    def notes(self) -> list[str]:
        return [*self.passed_over, *([note(self.erased)] if self.erased else [])]

    def with_erased(self, names: Collection[str] | None = None) -> "ImportPlan":
        """The plan that also brings back these, or all that were erased."""
        wanted = set(self.erased) if names is None else named(self.erased, names)
        finds = in_order([*self.finds, *(f for subject in wanted for f in self.erased[subject])])
        left = {subject: its for subject, its in self.erased.items() if subject not in wanted}
        return self._replace(finds=finds, erased=left, allowed={*self.allowed, *wanted})

    @property
    def lines(self) -> list[str]:
        """How many files there are of each kind, in words. Copies of one file count once."""
        kinds = Counter(_kind(find) for find in {f.belonging: f for f in self.finds}.values())
        counted = [words.count(number, kind) for kind, number in sorted(kinds.items())]
        return counted or ["only what you erased"]

    @property
    def length(self) -> int:
        return sum(find.member.size for find in self.finds)


def plan(workspace: Workspace, given: str, *more: str, dry_run: bool = False) -> ImportPlan:
    """`given` is a path, or the name of a git mirror for the other branches of its repository.

    With `more` paths, all are parts of one backup.
    A `dry_run` writes only in the cache, and its plan is not to be taken.
    """
    if not dry_run:
        workspace.provide_archive()
    path, *_ = paths = list(dict.fromkeys(map(full_path, [given, *more])))
    mirror = None if more or os.path.exists(path) else workspace.settings.mirrors.get(given)
    within = ""
    for each in paths:
        if containing(each, workspace.own_folders):
            raise ReprieveError(f"{shown(each)} is among Reprieve's own files. Choose a backup.")
        if (within := mirror_in(each) or within) == each:
            raise ReprieveError(_of_a_mirror(within))
    with contextlib.ExitStack() as stack:
        backup = stack.enter_context(
            Backup(mirror.target if mirror else path, workspace.own_folders)
        )
        beside = workspace.folders.cache if dry_run else workspace.archive.root
        scratch = backup.enter_context(scratch_in(beside))
        if mirror and mirror.git:
            backup.add_history(GitHistory.fetched(mirror.target, scratch / "git", token_of(mirror)))
        elif len(paths) > 1:
            backup.add_parts(list(map(Path, paths)))
        else:
            backup.add_path()
        packages = InnerPackages(scratch, lambda: workspace.progress(LOOKING, 0, 0))
        backup.callback(packages.close)
        databases = BackupDatabases(backup, scratch, workspace.folders.extracts)
        search = BackupSearch(backup, packages, databases, workspace.progress)
        room = Room(workspace, backup)
        for find in search.by_content():  # So that a bomb is refused before it is skipped over.
            if find.member.size > 0:
                room.take(find)
        finds = [sized for find in search.every() if (sized := room.take(find))]
        exports = ExportSearch(workspace, backup, scratch)
        finds += filter(None, map(room.take, exports.finds(search, finds)))
        notes = [*_notes(search, backup, packages.refused), *_export_notes(exports)]
        notes += [_of_a_mirror(within)] if within else []
        if not finds and within:
            raise ReprieveError(_of_a_mirror(within))
        if not finds and exports.downloads:
            links = (
                f"{name} from {link or 'a link that it lacks'}" for name, link in exports.downloads
            )
            raise ReprieveError(
                f"{shown(backup.place)} only lists the parts of an export. Download each in a "
                f"browser in which you are logged in, then import them: {' and '.join(links)}"
            )
        if exports.has_only_a_page and not (finds or notes or backup.problems):
            raise ReprieveError(
                f"{shown(backup.place)} cannot be imported: chat.html only shows ChatGPT's export "
                "in a browser. Import the export's zip file, or the conversations.json in it."
            )
        private = _first_few(exports.private)
        private = private and f"Never stored, since they are about the account: {private}."
        if not finds:
            causes = [*list(backup.problems.values())[:1], *notes, *filter(None, [private])]
            hint = " ".join(causes) or _ANOTHER
            raise ReprieveError(f"{shown(backup.place)} holds no sessions. {hint}")
        stack.pop_all()
        marks = list(search.marks.values())
        finds, erased = set_apart(Guard(workspace.erasures()), in_order(finds))
        return ImportPlan(backup, scratch, finds, marks, notes, private, erased)


def _of_a_mirror(folder: str) -> str:
    return f"{shown(folder)} is a mirror, which is fetched and not imported. {advice.READ_MIRROR}"


def _notes(search: BackupSearch, backup: Backup, refused: Mapping[str, str]) -> Iterator[str]:
    """What was passed over, and why."""
    hint = "Import each by itself if it may hold sessions."
    for cause in dict.fromkeys(refused.values()):
        names = [name for name in refused if refused[name] == cause]
        yield f"Not opened ({cause}): {_first_few(names)}. {hint}"
    if backup.repositories:
        yield f"Not read: the git history of {_first_few(backup.repositories)}. {hint}"
    if search.credentials:
        yield f"Not imported, since they may hold keys: {_first_few(search.credentials)}."


def _export_notes(exports: ExportSearch) -> Iterator[str]:
    if exports.downloads:
        names = ", ".join(words.one_line(name) for name, _ in exports.downloads)
        yield f"The export has more parts. Download these, and import them too: {names}."
    for cause, files in exports.passed_over.items():
        yield f"Not imported, since {cause}: {_first_few(files)}."


def _first_few(paths: Collection[str]) -> str:
    named = ", ".join(words.one_line(shown(path)) for path in sorted(paths)[:3])
    return f"{named} and {len(paths) - 3:,} more" if len(paths) > 3 else named


def _kind(find: Find) -> str:
    if not find.client or find.is_memory:
        return "memory file"
    role = find.client.layout.role(find.path)
    is_transcript = role and role.role is Role.TRANSCRIPT
    if find.client.export:
        return f"{find.client.title} chat" if is_transcript else "attached file"
    return f"{find.client.title} transcript" if is_transcript else "side file"
