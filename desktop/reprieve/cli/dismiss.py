import click

from reprieve import api, words
from reprieve.cli._console import json_option, report, work


@click.command("dismiss")
@click.argument("id")
@json_option
def command(id: str, as_json: bool) -> None:
    """Stop the warning that a session lost messages, stopped saving or needs repair.

    In place of ID, give a memory file that was deleted or lost its text, or a folder of such files.
    """
    if id and (losses := work(lambda workspace: api.memory_losses(workspace, id))):
        work(lambda workspace: api.dismiss_memory(workspace, losses))
        lines = [f"No more warnings about what {api.shown(loss.path)} has lost." for loss in losses]
        files = [words.storable(loss.path) for loss in losses]
        report(as_json, {"id": None, "files": files}, *lines)
        return
    session = work(lambda workspace: api.find_archived(workspace, id))
    work(lambda workspace: api.dismiss(workspace, [session]))
    done = f"No more warnings about what {session.quoted_title} has lost."
    report(as_json, {"id": session.id}, done)
