"""One pass over everything: capture what is new, then see to the kept sessions."""

from typing import NamedTuple

from reprieve import advice
from reprieve.capture.run import capture
from reprieve.capture.scan import Scan, out_of_reach
from reprieve.sessions.session import MarkName
from reprieve.workspace import Workspace
from reprieve.workspace.scratch import remove_abandoned


class Archived(NamedTuple):
    files: int
    length: int
    notes: list[str]
    problems: list[str]
    wrote_to_clients: bool
    """Whether sessions were renewed, restored or erased, which outdates the scan."""


def archive_now(
    workspace: Workspace,
    scan: Scan | None = None,
    *,
    deep: bool = False,
    background: bool = False,
    start_new: bool = False,
) -> Archived:
    """`deep` compares every file by hash. `start_new` replaces an archive that is missing."""
    if start_new:
        workspace.provide_archive(start_new=True)
    remove_abandoned(workspace.archive.root)
    unfinished = []
    if is_erasing := workspace.has_unfinished_erase():
        from reprieve.actions.erase.finish import finish  # Slow to load, and rare.

        unfinished, scan = finish(workspace), None
    scan = scan or Scan(workspace)
    captured = capture(workspace, scan, deep=deep, background=background)
    notes = [out_of_reach(link, workspace.settings) for link in scan.unavailable()]
    notes += [*workspace.settings.problems, *unfinished]
    notes += [f"{file.shown} kept changing, and is left for later." for file in captured.unsettled]
    if not scan.files:
        notes.append(f"No sessions were found. {advice.SOURCES}")
    done = Archived(captured.files, captured.length, notes, captured.problems, is_erasing)
    if not any(marks.get(MarkName.KEPT) for marks in workspace.ledger_index.marks().values()):
        return done
    # Slow to load, and most passes need neither.
    from reprieve.actions.keep import maintain_kept
    from reprieve.sessions.survey import survey

    kept = maintain_kept(workspace, survey(workspace, scan))
    notes += [f"{s.quoted_title} had vanished, and was restored." for s in kept.restored]
    return done._replace(
        problems=[*done.problems, *kept.problems],
        wrote_to_clients=is_erasing or kept.changed_anything,
    )
