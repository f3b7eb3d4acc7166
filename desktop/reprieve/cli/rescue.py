import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, work


@click.command("rescue")
@click.argument("ids", metavar="[ID]...", nargs=-1)
@json_option
def command(ids: tuple[str, ...], as_json: bool) -> None:
    """Archive sessions now and renew their clocks.

    With no ID, rescues all in the warning window.
    """
    named, unknown = work(lambda workspace: api.find_several(workspace, ids))
    rescued = work(lambda w: api.rescue(w, {session.key for session in named} if ids else None))
    sessions, problems = rescued.sessions, unknown + rescued.problems
    done = f"Rescued {words.count(len(sessions), 'session')}."
    value = {"rescued": [session.id for session in sessions], "problems": problems}
    report(as_json, value, done if sessions or problems else "No session is near the cutoff.")
    fail_on(problems)
