import click

from reprieve import api, words
from reprieve.cli._console import json_option, report, work


@click.command("move")
@click.argument("folder")
@json_option
def command(folder: str, as_json: bool) -> None:
    """Copy the archive to FOLDER, check it, and use it from then on."""
    done = work(lambda workspace: api.move_archive(workspace, folder))
    report(as_json, {"archive": words.storable(str(work(api.archive_folder)))}, done)
