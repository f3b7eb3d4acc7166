import click

from reprieve import api
from reprieve.cli._console import json_option, report, work


@click.command("title")
@click.argument("id")
@click.argument("text")
@json_option
def command(id: str, text: str, as_json: bool) -> None:
    """Give a session your own title. An empty TEXT removes it."""
    now = work(lambda workspace: api.retitle(workspace, api.find_archived(workspace, id), text))
    report(as_json, {"id": now.id, "title": now.title}, f"It is called {now.quoted_title}.")
