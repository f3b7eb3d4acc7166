"""`cat` and `open`."""

import sys

import click

from reprieve.archive import reader
from reprieve.archive.store import Archive
from reprieve.archive.versions import Frame, Version
from reprieve.cli.console import work
from reprieve.sessions.survey import survey
from reprieve.workspace import Workspace

version_option = click.option(
    "--version", type=click.IntRange(min=1), metavar="N", help="That version, counted from 1."
)


@click.command()
@click.argument("id")
@version_option
def cat(id: str, version: int | None) -> None:
    """Print an archived transcript exactly, by default its newest version."""

    def action(workspace: Workspace) -> tuple[Archive, Version, list[Frame]]:
        workspace.has_archive()
        stored = survey(workspace).find(id).transcript(version).version
        return workspace.archive, stored, workspace.ledger_index.frames(stored)

    for content in reader.contents(*work(action)):
        sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


@click.command("open")
@click.argument("wanted", metavar="ID|FILE")
@version_option
@click.pass_context
def open_viewer(context: click.Context, wanted: str, version: int | None) -> None:
    """Read a session, or any .jsonl or .jsonl.zst file, in the viewer."""
    context.exit(context.obj.viewer(wanted, version))
