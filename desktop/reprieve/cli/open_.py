import click

from reprieve.cli._console import version_option


@click.command("open")
@click.argument("wanted", metavar="ID|FILE")
@version_option
@click.pass_context
def command(context: click.Context, wanted: str, version: int | None) -> None:
    """Read a session, or any transcript file, in the viewer."""
    context.exit(context.obj.viewer(wanted, version))
