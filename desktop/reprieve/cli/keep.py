import click

from reprieve import api
from reprieve.cli._console import fail_on, json_option, report, work


@click.command("keep")
@click.argument("id")
@click.option("--off", is_flag=True, help="Stop keeping it. It stays in the archive.")
@json_option
def command(id: str, off: bool, as_json: bool) -> None:
    """Keep a session in its client for good.

    Each pass renews it when that is due, and restores it if it has vanished.
    """
    session = work(lambda workspace: api.find_archived(workspace, id))
    kept = work(lambda workspace: (api.stop_keeping if off else api.keep)(workspace, [session]))
    done = "no longer kept" if off else f"kept in {session.client.title}"
    report(as_json, {"id": session.id, "kept": not off}, f"{session.quoted_title} is {done}.")
    fail_on(kept.problems if kept else [])
