"""Verify: read and check the whole archive, and repair what can be."""

import contextlib
import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from reprieve import words
from reprieve.actions.erase.finish import finish
from reprieve.actions.sync.status import mirror_statuses
from reprieve.archive import check, frames, ledger, reader
from reprieve.archive.check import ArchiveDamage
from reprieve.archive.repair import repair_file
from reprieve.archive.versions import Frame, Version
from reprieve.capture.reconcile import reconcile_all
from reprieve.capture.scan import Scan
from reprieve.errors import ArchiveUnusableError, DamageError
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.system import sharing
from reprieve.workspace import Workspace, activity


class Finding(NamedTuple):
    damage: ArchiveDamage
    sessions: Sequence[Session]

    @property
    def text(self) -> str:
        file, problem, version = self.damage
        what = f"the copy of {version.path}" if version else file
        sessions = "".join(f", in {s.quoted_title} ({s.id})" for s in self.sessions)
        return f"{what} {problem}{sessions}"


class Verified(NamedTuple):
    damaged: list[Finding]
    repaired: list[Finding]
    files: int = 0
    length: int = 0
    mirrors: Sequence[str] = ()
    """What a repair found wrong with the mirrors."""
    is_behind: bool = False
    """Whether a mirror was sent entries that this archive has not been able to fetch."""

    @property
    def text(self) -> str:
        places = words.count(len(self.damaged), "place")
        outcome = "a mirror has more that is not fetched" if self.is_behind else "all is sound"
        if self.damaged:
            outcome = f"there is damage in {places}"
        return f"Checked {words.count(self.files, 'file')} ({words.size(self.length)}): {outcome}."


def verify(workspace: Workspace, *, repair: bool = False) -> Verified:
    """Check the whole archive. A repair also reads every mirror, and refills what one lost."""
    if not workspace.has_archive():
        return Verified([], [])
    verified = verify_archive(workspace, repair=repair)
    problems = _sync(workspace, check=True) if repair else []
    return verified._replace(mirrors=problems, is_behind=_is_behind(workspace))


def verify_archive(workspace: Workspace, *, repair: bool) -> Verified:
    workspace.provide_archive()
    finish(workspace)
    known = workspace.state.archive.get().damage
    before = after = _check(workspace)
    if known or before.damage or not before.is_complete:
        with contextlib.suppress(ArchiveUnusableError):  # A read-only archive can be verified.
            reconcile_all(workspace)
        # The catalog may remember entries that the ledger has lost, and so hide the loss.
        workspace.ledger_index.catch_up(afresh=True)
    if repairs := bool(before.damage and repair):
        _repair(workspace, before.damage)
        finish(workspace)  # A repair may have brought back what was erased.
    if repairs or not (before.damage or before.is_complete):
        known = workspace.state.archive.get().damage
        after = _check(workspace)
    left = [damage.file for damage in after.damage]
    workspace.state.note_check(left, known)
    sessions = survey(workspace).sessions if before.damage or left else []

    def finding(damage: ArchiveDamage) -> Finding:
        return Finding(damage, [s for s in sessions if damage.file in s.stored_files])

    repaired = [finding(damage) for damage in before.damage if damage.file not in left]
    damaged, is_behind = list(map(finding, after.damage)), _is_behind(workspace)
    verified = Verified(damaged, repaired, after.files, after.length, is_behind=is_behind)
    done = f" Repaired {words.count(len(repaired), 'place')}." if repaired else ""
    activity.note(workspace, verified.text + done, failed=bool(left))
    return verified


def _is_behind(workspace: Workspace) -> bool:
    return any(status.last.is_ahead for status in mirror_statuses(workspace))


def _check(workspace: Workspace) -> check.Findings:
    return check.check(workspace.archive, workspace.reached(), workspace.progress)


def _sync(workspace: Workspace, *, check: bool) -> list[str]:
    if not (mirrors := workspace.settings.mirrors.values()):
        return []
    from reprieve.actions.sync.run import ALL, sync

    outcomes = (sync(workspace, m, ALL if check else 0) for m in mirrors)
    return [problem for synced in outcomes for problem in synced.problems]


def _repair(workspace: Workspace, found: Sequence[ArchiveDamage]) -> None:
    from reprieve.actions.sync.repair_source import MirrorDonors

    reconcile_all(workspace)
    if any(damage.is_lost_entry for damage in found):
        _sync(workspace, check=False)
    damaged = {damage.file for damage in found}
    with MirrorDonors(workspace) as mirrors:
        donors = _Donors(workspace, mirrors.offers)
        for version in workspace.ledger_index.versions():
            if version.file in damaged:
                with workspace.writing() as writer, writer.archive.skipping_on_error(version.file):
                    workspace.note_arrivals([version.file])
                    if not (listed := workspace.ledger_index.frames(version.unbounded)):
                        continue  # It was erased meanwhile.
                    repair_file(writer, version, listed, functools.partial(donors.find, version))
    flaws = [damage.file for damage in found if damage.is_lost_entry]
    if _is_behind(workspace):
        # Another machine's entries may yet arrive, so their loss is not accepted.
        local = workspace.archive.local_machines()
        flaws = [f for f in flaws if not (gap := ledger.Gap.named(f)) or gap.machine in local]
    if flaws:
        with workspace.writing() as writer:
            writer.record([{"kind": ledger.FLAW, "where": where} for where in flaws])


class _Donors:
    """Finds a lost frame in live files and versions of the same name, and then in mirrors."""

    def __init__(
        self, workspace: Workspace, last_resort: Callable[[Version, Frame], Iterator[bytes]]
    ) -> None:
        self._workspace, self._last_resort = workspace, last_resort
        self._live, self._versions = defaultdict(list), defaultdict(list)
        for file in Scan(workspace).files:
            self._live[basename(file.found.path)].append(file.found.location)
        for version in workspace.ledger_index.versions():
            self._versions[basename(version.path)].append(version)

    def find(self, version: Version, frame: Frame) -> bytes | None:
        offers = itertools.chain(self._offers(version, frame), self._last_resort(version, frame))
        return next((offer for offer in offers if frames.digest(offer) == frame.sha256), None)

    def _offers(self, version: Version, frame: Frame) -> Iterator[bytes]:
        yield b""
        for location in self._live[basename(version.path)]:
            with contextlib.suppress(OSError), sharing.open_to_read(location) as stream:
                stream.seek(frame.offset)
                yield stream.read(frame.length)
        for other in self._versions[basename(version.path)]:
            listed = self._workspace.ledger_index.frames(other)
            with (
                contextlib.suppress(DamageError),
                reader.open_version(self._workspace.archive, other, listed) as stream,
            ):
                stream.seek(frame.offset)
                yield stream.read(frame.length)
