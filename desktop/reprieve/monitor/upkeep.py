"""What keeps the archive safe besides capture: the daily check, the syncs, and the nightly job."""

import time
import zlib

from reprieve import words
from reprieve.actions import jobs
from reprieve.actions.archive import archive_now
from reprieve.actions.jobs import CYCLE
from reprieve.actions.sync.run import sync
from reprieve.actions.sync.status import due_mirrors
from reprieve.actions.verify import verify_archive
from reprieve.archive.check import check
from reprieve.archive.versions import Version
from reprieve.errors import ReprieveError
from reprieve.workspace import Workspace, activity

_SAMPLE = 2


def upkeep(workspace: Workspace, *, all_mirrors: bool = False) -> list[str]:
    """Do whatever is due. Returns the problems."""
    is_daily = jobs.is_check_due(workspace)
    problems = _check_a_share(workspace) if is_daily else []
    everyone = list(workspace.settings.mirrors.values())
    for mirror in everyone if is_daily or all_mirrors else due_mirrors(workspace):
        problems += sync(workspace, mirror, _SAMPLE if is_daily else 0).problems
    if is_daily:
        from reprieve.actions.find_notes import find_notes  # Slow to load, and hooks do without.

        find_notes(workspace)
    return problems


def unattended(workspace: Workspace, job: jobs.Job) -> list[str]:
    """Run the nightly job or a hook. Nobody reads its output, so health is told how it went."""
    is_nightly, problems = job is jobs.Job.NIGHTLY, ["It stopped half way. See the log."]
    try:
        problems = found = archive_now(workspace, deep=is_nightly).problems
        # A mirror that is away for one night is no failure of the job. It goes stale by itself.
        more = upkeep(workspace, all_mirrors=True) if is_nightly else []
        return [*found, *more, *workspace.settings.problems]
    except ReprieveError as error:
        problems = [str(error)]
        return problems
    finally:
        jobs.record_run(workspace, job, next(iter(problems), ""))
        if problems or is_nightly:
            text = f"{job.called} failed. {problems[0]}" if problems else f"{job.called} ran."
            activity.note(workspace, text, failed=bool(problems))


def _check_a_share(workspace: Workspace) -> list[str]:
    """Check today's share of the archive and any that were missed, and repair damage at once."""
    workspace.has_archive()
    today, last = int(time.time() // words.DAY), workspace.state.upkeep.get().checked
    missed = min(CYCLE, today - last) if 0 < last < today else 1
    shares = {(today - back) % CYCLE for back in range(missed)}

    def is_due(version: Version) -> bool:
        return zlib.crc32(version.file.encode()) % CYCLE in shares

    if not (has_news := workspace.needs_check()):
        known = set(workspace.state.archive.get().damage)
        damage = check(workspace.archive, workspace.reached(), workspace.progress, is_due).damage
        has_news = not {found.file for found in damage} <= known
        if not damage:
            activity.note(workspace, "Checked the day's share of the archive: all is sound.")
            _count_towards_round(workspace, today, is_unbroken=0 < last < today)
    left = verify_archive(workspace, repair=True).damaged if has_news else []
    workspace.state.upkeep.update(checked=today)
    return [f"Damaged: {finding.text}" for finding in left]


def _count_towards_round(workspace: Workspace, today: int, *, is_unbroken: bool) -> None:
    """Once the shares of a whole cycle were sound, that is a full check."""
    began = workspace.state.archive.get().round_began
    if not (began and is_unbroken):
        workspace.state.archive.update(round_began=today)
    elif today - began + 1 >= CYCLE:
        workspace.state.archive.update(checked=time.time(), round_began=today + 1)
