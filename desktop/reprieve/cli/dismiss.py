import click

from reprieve import api
from reprieve.cli._console import json_option, report, work


@click.command("dismiss")
@click.argument("id")
@json_option
def command(id: str, as_json: bool) -> None:
    """Stop the warning that a session lost messages, stopped saving or needs repair."""
    session = work(lambda workspace: api.find_archived(workspace, id))
    work(lambda workspace: api.dismiss(workspace, [session]))
    done = f"No more warnings about what {session.quoted_title} has lost."
    report(as_json, {"id": session.id}, done)
