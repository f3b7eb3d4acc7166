"""`archive`."""

import click

from reprieve import words
from reprieve.capture.run import Captured, capture
from reprieve.capture.sources import Scan, out_of_reach
from reprieve.cli.console import fail_on, json_option, report, tell, work
from reprieve.sessions.session import MarkName
from reprieve.workspace import Workspace


@click.command()
@click.option("--deep", is_flag=True, help="Compare every file by hash, changed or not.")
@click.option("--start-new", is_flag=True, help="Begin a new archive in place of a missing one.")
@json_option
def archive(deep: bool, start_new: bool, as_json: bool) -> None:
    """Archive whatever is new, and see to the kept sessions."""

    def action(workspace: Workspace) -> tuple[Captured, list[str], list[str]]:
        if start_new:
            workspace.provide_archive(start_new=True)
        scan = Scan(workspace)
        captured = capture(workspace, scan, deep=deep)
        notes = [out_of_reach(link, workspace.settings) for link in scan.unavailable()]
        notes += workspace.settings.problems
        notes += [
            f"{file.shown} kept changing, and is left for later." for file in captured.unsettled
        ]
        if not scan.files:
            notes.append("No sessions were found. “reprieve status” shows where Reprieve looks.")
        if not any(marks.get(MarkName.KEPT) for marks in workspace.ledger_index.marks().values()):
            return captured, notes, captured.problems

        from reprieve.actions.keep import maintain_kept
        from reprieve.sessions.survey import survey

        maintained = maintain_kept(workspace, survey(workspace, scan))
        notes += [
            f"{session.quoted_title} had vanished, and was restored."
            for session in maintained.restored
        ]
        return captured, notes, captured.problems + maintained.problems

    captured, notes, problems = work(action)
    done = f"Archived {words.size(captured.length)} from {words.count(captured.files, 'file')}."
    value = {"files": captured.files, "bytes": captured.length, "problems": problems}
    report(as_json, value, done if captured.files else "Nothing new was archived.")
    tell(notes)
    fail_on(problems)
