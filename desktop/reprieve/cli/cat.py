import click

from reprieve import api
from reprieve.cli._console import version_option, work, write


@click.command("cat")
@click.argument("id")
@version_option
def command(id: str, version: int | None) -> None:
    """Print an archived transcript exactly, by default its newest version."""
    write(work(lambda w: api.archived_bytes(w, api.find_archived(w, id), version)))
