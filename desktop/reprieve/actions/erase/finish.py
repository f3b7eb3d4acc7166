"""The rest of an erase, once the archive has changed: the clients' files and the caches.

Each part is safe to repeat, and is repeated by every pass until the ledger says that it is done.
"""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from reprieve.actions.erase import live
from reprieve.actions.erase.commit import commit
from reprieve.actions.erase.extent import EraseExtent
from reprieve.actions.erase.typed import typed_lists
from reprieve.archive import order
from reprieve.archive.erasures import TIDIED, Erasure
from reprieve.archive.fingerprints import search
from reprieve.capture.guard import Guard, history_spans, live_tag, session_tag
from reprieve.capture.reconcile import reconcile_all
from reprieve.capture.scan import Scan, Skip
from reprieve.capture.sources import ClientFolder, LiveFile, role_of
from reprieve.capture.throttle import Throttle
from reprieve.catalog.erasures import IN_CACHES, IN_CLIENTS, Erasures
from reprieve.catalog.search import index
from reprieve.clients.types import Role
from reprieve.errors import ReprieveError, explain
from reprieve.system import disk, locks
from reprieve.system.paths import shown
from reprieve.workspace import Workspace, scratch, state_file
from reprieve.workspace.state import ArchiveRecord

_PATIENCE = 60


def finish(workspace: Workspace) -> list[str]:
    """Do whatever is left of any erase. Returns what stands in the way, which health shows too."""
    if not workspace.has_unfinished_erase():
        return []
    if workspace.archive.staging.exists():
        with workspace.writing():  # Every writer begins by completing it.
            pass
    _erase_arrivals(workspace)
    problems: list[str] = []
    # One at a time, since a client's file that cannot be deleted must hold up no other erase.
    for erasure in workspace.erasures().untidied(IN_CLIENTS):
        problems += _tidy(workspace, IN_CLIENTS, [erasure], _in_clients)
    if due := workspace.erasures().untidied(IN_CACHES):
        problems += _tidy(workspace, IN_CACHES, due, _in_caches)
    workspace.state.erase.update(problem=" ".join(problems[:2]))
    return problems


def _tidy(
    workspace: Workspace,
    part: str,
    due: Sequence[Erasure],
    work: Callable[[Workspace, Erasures], Iterator[str]],
) -> list[str]:
    if not (problems := list(work(workspace, workspace.erasures().only(due)))):
        done = [{"kind": TIDIED, order.LOCAL: True, "id": each.id, "part": part} for each in due]
        with workspace.writing() as writer:
            writer.record(done)
    return problems


def _erase_arrivals(workspace: Workspace) -> None:
    """Erase again whatever a sync or a repair has brought of erased sessions and secrets."""
    if not workspace.state.erase.get().arrived:
        return
    reconcile_all(workspace)
    with workspace.writing() as writer:
        arrived, erasures = set(workspace.state.erase.get().arrived), workspace.erasures()
        extent, finders = EraseExtent(workspace), erasures.fingerprints
        new = [version for version in extent.versions if version.file in arrived]
        for erasure in erasures.accepted:
            extent.add_erasure(erasure, new)
        extent.add_sessions(erasures.subjects, new)
        if finders:
            extent.add_text(finders, lambda chunks, path: search(chunks, finders), new)
        if extent:
            commit(workspace, writer, extent, finders)
        workspace.state.erase.update(arrived=[])


def _in_clients(workspace: Workspace, erasures: Erasures) -> Iterator[str]:
    guard = Guard(erasures)
    marked = {tag for answer in erasures.answers.values() for tag in answer.live}
    if not (guard.subjects or guard.fingerprints):
        return

    def tidy(file: LiveFile, *, is_held: bool = False) -> None:
        location = file.found.location
        if not is_held and guard.keeps_out(file):
            if live.state_tag(file) in marked:
                live.delete(file)
            return
        if guard.subjects and role_of(*file.key) is Role.HISTORY_FILE:
            live.blank(location, lambda s: history_spans(file.key, s.read(), guard.subjects))
        if guard.fingerprints and (is_held or live_tag(file) in marked):
            live.blank_text(location, file.found.path, guard.fingerprints)

    # A secret may be in any file.
    skip = None if guard.fingerprints else _of_others(workspace, guard)
    scan = Scan(workspace, skip, with_erased=True)
    scan.remove_unused_extracts(workspace)
    for file in scan.every_file():
        is_history = role_of(*file.key) is Role.HISTORY_FILE
        if is_history or guard.keeps_out(file) or (marked and live_tag(file) in marked):
            yield from _attempt(live.name_of(file), functools.partial(tidy, file))
    for file in Throttle(workspace).held():
        yield from _attempt(file.found.location, functools.partial(tidy, file, is_held=True))
    others = [*workspace.folders.backups.glob("*"), *typed_lists(workspace)]
    for backup in map(str, others if guard.fingerprints else ()):
        yield from _attempt(
            backup, functools.partial(live.blank_text, backup, "", guard.fingerprints)
        )


def _of_others(workspace: Workspace, guard: Guard) -> Skip:
    """The files and folders that are named after a session that stays."""
    sessions = workspace.ledger_index.links.sessions()
    others = {key for key in sessions if session_tag(*key) not in guard.subjects}

    def is_anothers(source: ClientFolder, path: str) -> bool:
        return (source.client.name, path.rpartition("/")[2].partition(".")[0]) in others

    return lambda source: functools.partial(is_anothers, source)


def _in_caches(workspace: Workspace, erasures: Erasures) -> Iterator[str]:
    cache = workspace.folders.cache

    def empty_index() -> None:
        with index.writer_lock(cache).acquire(_PATIENCE):
            index.empty(cache)

    yield from _attempt("The search index", empty_index)
    yield from _attempt("The cache", workspace.forget_erased)
    yield from _attempt("The held files", Throttle(workspace).drop_strays)
    for repository in filter(os.path.isdir, cache.glob("mirrors/*")):
        yield from _attempt(str(repository), functools.partial(_remove_repository, repository))
    for parent in (workspace.archive.root, cache):
        scratch.remove_abandoned(parent)
    disk.remove_leftovers()
    _forget_damage(workspace, erasures)
    state_file.compact(workspace.folders.state)


def _remove_repository(repository: Path) -> None:
    """One that is in use is emptied as its sync ends."""
    lock = locks.file_lock(repository.with_suffix(".lock"))
    with contextlib.suppress(TimeoutError), lock.acquire(0):
        disk.remove_folder(repository)
        if repository.exists():
            raise OSError("Some program has a file in it open")


def _forget_damage(workspace: Workspace, erasures: Erasures) -> None:
    def without_erased(record: ArchiveRecord) -> ArchiveRecord:
        left = [file for file in record.damage if not any(e.drops(file) for e in erasures.known)]
        return record._replace(damage=left)

    workspace.state.archive.change(without_erased)


def _attempt(what: str, work: Callable[[], None]) -> Iterator[str]:
    try:
        work()
    except FileNotFoundError:
        pass
    except (OSError, ReprieveError) as error:
        yield f"{shown(what)} could not be cleared: {explain(error).rstrip('.')}."
