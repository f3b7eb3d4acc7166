"""`setup` and `run`."""

import click

from reprieve.actions import jobs
from reprieve.actions.jobs import Job
from reprieve.cli.console import fail_on, json_option, report, work
from reprieve.workspace import Workspace

_RUN = [Job.NIGHTLY.value, Job.HOOKS.value]


@click.command()
@click.argument("job", type=click.Choice([job.value for job in Job]))
@click.option("--remove", is_flag=True, help="Take it out again.")
@json_option
def setup(job: str, remove: bool, as_json: bool) -> None:
    """Stay safe without having to start the tray.

    autostart starts it at login. nightly has the system run a deep pass, a check and a sync each
    night. hooks has Claude Code start a capture when a session starts, is compacted and ends.
    """
    done = work(lambda workspace: jobs.set_up(workspace, Job(job), not remove))
    lines = [f"{'Removed' if remove else 'Set up'} {what}." for what in done]
    report(as_json, {"job": job, "installed": not remove}, *lines or ["Nothing had to change."])


@click.command()
@click.argument("job", type=click.Choice([*_RUN, "upkeep"]))
@click.option("--if-due", is_flag=True, help="Do nothing if it ran in the last 20 hours.")
@json_option
def run(job: str, if_due: bool, as_json: bool) -> None:
    """Do what the nightly job or a hook does, or the tray's upkeep: the daily check and syncs."""
    from reprieve.monitor.upkeep import unattended, upkeep

    def action(workspace: Workspace) -> list[str]:
        if job not in _RUN:
            return upkeep(workspace)
        is_wanted = not if_due or jobs.is_due(workspace, Job(job))
        return unattended(workspace, Job(job)) if is_wanted else []

    problems = work(action)
    report(as_json, {"problems": problems})
    fail_on(problems)
