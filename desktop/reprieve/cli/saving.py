"""`rescue`, `keep` and `restore`."""

import click

from reprieve import words
from reprieve.actions import keep as keeping
from reprieve.actions import rescue as rescuing
from reprieve.actions.restore import run
from reprieve.cli.console import fail_on, json_option, report, work
from reprieve.cli.reading import version_option
from reprieve.cli.resuming import check_pin, pin_option, report_resumable
from reprieve.errors import ReprieveError
from reprieve.sessions.session import Session
from reprieve.sessions.survey import survey
from reprieve.workspace import Workspace


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@json_option
def rescue(ids: tuple[str, ...], as_json: bool) -> None:
    """Archive sessions now and renew their clocks.

    With no ID, rescues all in the warning window.
    """

    def action(workspace: Workspace) -> rescuing.Rescued:
        found, chosen, unknown = survey(workspace), {}, []
        for given in ids:
            try:
                session = found.find(given)
                chosen[session.id] = session
            except ReprieveError as error:
                unknown.append(str(error))
        rescued = rescuing.rescue(workspace, {s.key for s in chosen.values()} if ids else None)
        return rescued._replace(problems=unknown + rescued.problems)

    sessions, problems = work(action)
    done = f"Rescued {words.count(len(sessions), 'session')}."
    value = {"rescued": [session.id for session in sessions], "problems": problems}
    report(as_json, value, done if sessions or problems else "No session is near the cutoff.")
    fail_on(problems)


@click.command()
@click.argument("id")
@click.option("--off", is_flag=True, help="Stop keeping it. It stays in the archive.")
@json_option
def keep(id: str, off: bool, as_json: bool) -> None:
    """Keep a session in its client for good.

    Each pass renews it when that is due, and restores it if it has vanished.
    """

    def action(workspace: Workspace) -> tuple[Session, list[str]]:
        workspace.has_archive()
        found = survey(workspace)
        session = found.find(id)
        if off:
            keeping.release(workspace, [session])
            return session, []
        return session, keeping.keep(workspace, [session]).problems

    session, problems = work(action)
    done = "no longer kept" if off else f"kept in {session.client.title}"
    report(as_json, {"id": session.id, "kept": not off}, f"{session.quoted_title} is {done}.")
    fail_on(problems)


@click.command()
@click.argument("id")
@click.option("--project", metavar="DIR", help="Restore it to this project folder.")
@version_option
@click.option("--join", is_flag=True, help="Make one copy with the messages of all its versions.")
@pin_option
@json_option
def restore(
    id: str, project: str | None, version: int | None, join: bool, pin: bool, as_json: bool
) -> None:
    """Put an archived session back into its client, ready to resume."""
    if join and version:
        raise click.UsageError("Give --join or --version, not both.")

    def action(workspace: Workspace) -> run.Restored:
        workspace.has_archive()
        found = survey(workspace)
        session = found.find(id)
        if pin:
            check_pin(workspace, session)
        return run.restore(workspace, session, project=project or "", version=version, join=join)

    restored = work(action)
    restored.notes.extend([f"For that, run “reprieve restore {id} --join”."] * restored.can_join)
    restored.notes.extend([f"For that, run “reprieve repair {id}”."] * restored.can_mend)
    done = "Already there:" if restored.was_there else "Restored to"
    report_resumable(as_json, restored, done, {}, pin=pin)
