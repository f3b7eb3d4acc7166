import click

from reprieve import api
from reprieve.cli._console import json_option, version_option, work
from reprieve.cli._resuming import pin_option, report_resumable


@click.command("restore")
@click.argument("id")
@click.option("--project", metavar="DIR", help="Restore it to this project folder.")
@version_option
@click.option("--join", is_flag=True, help="Make one copy with the messages of all its versions.")
@pin_option
@json_option
def command(
    id: str, project: str | None, version: int | None, join: bool, pin: bool, as_json: bool
) -> None:
    """Put an archived session back into its client, ready to resume."""
    if join and version:
        raise click.UsageError("Give --join or --version, not both.")
    session = work(lambda workspace: api.find_archived(workspace, id))
    if pin:
        work(lambda workspace: api.check_pin(workspace, session))
    done = work(
        lambda w: api.restore(w, session, project=project or "", version=version, join=join)
    )
    if done.can_join:
        done.notes.append(f"For that, run “reprieve restore {id} --join”.")
    if done.can_mend:
        done.notes.append(f"For that, run “reprieve repair {id}”.")
    report_resumable(
        as_json, done, "Already there:" if done.was_there else "Restored to", {}, pin=pin
    )
