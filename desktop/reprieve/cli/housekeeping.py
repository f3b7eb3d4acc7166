"""`activity`, `diagnostics` and `move`."""

import click

from reprieve import words
from reprieve.actions.move import move_archive
from reprieve.cli.console import json_option, report, work
from reprieve.conversation.labels import when
from reprieve.monitor.diagnostics import diagnostics
from reprieve.workspace.activity import events


@click.command()
@click.option("--limit", type=click.IntRange(1), default=50, metavar="N", help="How many (50).")
@json_option
def activity(limit: int, as_json: bool) -> None:
    """Tell what Reprieve did and what failed, the latest first."""
    found = work(events)[:limit]
    value = [event._asdict() | {"time": words.iso(event.time)} for event in found]
    lines = [f"{when(e.time):>18}  {'Failed: ' * e.failed}{e.text}" for e in found]
    report(as_json, value, *lines or ["Nothing has happened yet."])


@click.command("diagnostics")
@json_option
def show_diagnostics(as_json: bool) -> None:
    """Print facts for a bug report. They hold no transcript text."""
    text = work(diagnostics)
    report(as_json, {"text": text}, *text.split("\n"))


@click.command()
@click.argument("folder")
@json_option
def move(folder: str, as_json: bool) -> None:
    """Copy the archive to FOLDER, check it, and use it from then on."""
    done = work(lambda workspace: move_archive(workspace, folder))
    place = work(lambda workspace: words.storable(str(workspace.archive.root)))
    report(as_json, {"archive": place}, done)
