"""One pass at the user's request: capture what is new, then see to the kept sessions."""

from typing import NamedTuple

from reprieve.capture.run import capture
from reprieve.capture.sources import Scan, out_of_reach
from reprieve.sessions.session import MarkName
from reprieve.workspace import Workspace


class Archived(NamedTuple):
    files: int
    length: int
    notes: list[str]
    problems: list[str]


def archive_now(workspace: Workspace, *, deep: bool = False, start_new: bool = False) -> Archived:
    """`deep` compares every file by hash. `start_new` replaces an archive that is missing."""
    if start_new:
        workspace.provide_archive(start_new=True)
    captured = capture(workspace, scan := Scan(workspace), deep=deep)
    notes = [out_of_reach(link, workspace.settings) for link in scan.unavailable()]
    notes += workspace.settings.problems
    notes += [f"{file.shown} kept changing, and is left for later." for file in captured.unsettled]
    if not scan.files:
        notes.append("No sessions were found. “reprieve status” shows where Reprieve looks.")
    problems = list(captured.problems)
    if any(marks.get(MarkName.KEPT) for marks in workspace.ledger_index.marks().values()):
        # Slow to load, and most passes need neither.
        from reprieve.actions.keep import maintain_kept
        from reprieve.sessions.survey import survey

        kept = maintain_kept(workspace, survey(workspace, scan))
        notes += [f"{s.quoted_title} had vanished, and was restored." for s in kept.restored]
        problems += kept.problems
    return Archived(captured.files, captured.length, notes, problems)
