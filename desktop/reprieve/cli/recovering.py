"""`lost` and `import`."""

import time

import click

from reprieve import words
from reprieve.cli.console import fail_on, json_option, report, tell, work
from reprieve.clients.types import Prompt
from reprieve.sessions import describe
from reprieve.sessions import lost as losing
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.workspace import Workspace

_ADVICE = (
    "The replies are gone. “reprieve export ID” prints what is left of one session, "
    "and “reprieve import PATH” looks for the rest in an old backup."
)


@click.command()
@json_option
def lost(as_json: bool) -> None:
    """Show the sessions that were deleted before they could be archived."""

    def action(workspace: Workspace) -> tuple[list[tuple[Session, list[Prompt]]], list[str]]:
        found = survey(workspace)
        typed = losing.prompts(workspace, found.lost)
        problems = [found.archive_problem] * found.archive_is_missing
        return [(session, typed[session.id]) for session in found.lost], problems

    found, problems = work(action)
    lines = [line for pair in found for line in _lines(*pair)]
    report(as_json, [_fields(*pair) for pair in found], *lines)
    if not as_json:
        count = words.count(len(found), "lost session")
        tell([f"{count}. {_ADVICE}" if found else "No session is known to be lost."])
    fail_on(problems)


def _lines(session: Session, prompts: list[Prompt]) -> list[str]:
    about = session.client.title, session.project, describe.last_activity(session, time.time())
    typed = [words.one_line(prompt.text, 96) for prompt in prompts[:3]] or [session.title]
    typed += [f"and {len(prompts) - 3:,} more"] * (len(prompts) > 3)
    return [f"{session.id}  {', '.join(filter(None, about))}", *(f"  {t}" for t in typed), ""]


def _fields(session: Session, prompts: list[Prompt]) -> dict[str, object]:
    last = session.summary.last_activity
    return {
        "id": session.id,
        "project": session.project or None,
        "prompts": [prompt.text for prompt in prompts],
        "client": session.client.name,
        "title": session.title,
        "last_activity": last and words.iso(last),
    }


@click.command("import")
@click.argument("path")
@click.option("--dry-run", is_flag=True, help="Say what it holds, and import nothing.")
@json_option
def import_backup(path: str, dry_run: bool, as_json: bool) -> None:
    """Take sessions and memory files from an old backup.

    PATH is a folder, a zip or tar file, one transcript, another archive, a git repository with
    all its history, or the name of a git mirror for its other branches.
    """
    from reprieve.actions.importing.plan import Plan, plan
    from reprieve.actions.importing.run import Imported, take

    def action(workspace: Workspace) -> tuple[Plan, Imported]:
        with (planned := plan(workspace, path)).backup:
            nothing = Imported([], [], [], 0, 0, list(planned.backup.problems.values()))
            return planned, nothing if dry_run else take(workspace, planned)

    planned, done = work(action)
    value = {
        "sessions": len(done.sessions),
        "added": done.sessions,
        "recovered": [session.id for session in done.recovered],
        "extended": [session.id for session in done.extended],
        "files": done.files,
        "bytes": done.length,
        "found_files": len(planned.finds),
        "problems": list(map(words.storable, done.problems)),
    }
    lines = [
        f"Found {', '.join(planned.lines)}.",
        "Nothing was imported." if dry_run else done.text,
    ]
    report(as_json, value, *lines, *(f"  {s.id}  {s.title}" for s in done.recovered))
    tell(planned.notes)
    fail_on(done.problems)
