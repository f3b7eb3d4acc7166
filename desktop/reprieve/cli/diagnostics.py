import click

from reprieve import api
from reprieve.cli._console import json_option, report, work


@click.command("diagnostics")
@json_option
def command(as_json: bool) -> None:
    """Print facts for a bug report. They hold no transcript text."""
    text = work(api.diagnostics)
    report(as_json, {"text": text}, *text.split("\n"))
