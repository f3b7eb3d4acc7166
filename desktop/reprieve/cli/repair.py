import click

from reprieve import api
from reprieve.cli._console import json_option, work
from reprieve.cli._resuming import report_resumable


@click.command("repair")
@click.argument("id")
@json_option
def command(id: str, as_json: bool) -> None:
    """Make a mended copy of a session that its client would resume only in part."""
    copy = work(lambda workspace: api.repair(workspace, api.find_session(workspace, id)))
    fixes = copy.notes
    report_resumable(as_json, copy._replace(notes=[]), "Mended in", {"fixes": fixes}, *fixes)
