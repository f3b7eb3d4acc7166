import click

from reprieve import api
from reprieve.cli._console import json_option, report, work


@click.command("setup")
@click.argument("job", type=click.Choice([job.value for job in api.Job]))
@click.option("--remove", is_flag=True, help="Take it out again.")
@json_option
def command(job: str, remove: bool, as_json: bool) -> None:
    """Stay safe without having to start the tray.

    autostart starts it at login. nightly has the system run a deep pass, a check and a sync each
    night. hooks has Claude Code start a capture when a session starts, is compacted and ends.
    """
    done = work(lambda workspace: api.set_up(workspace, api.Job(job), not remove))
    lines = [f"{'Removed' if remove else 'Set up'} {what}." for what in done]
    report(as_json, {"job": job, "installed": not remove}, *lines or ["Nothing had to change."])
