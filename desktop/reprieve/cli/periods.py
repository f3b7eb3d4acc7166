"""`retention`."""

import click

from reprieve import words
from reprieve.actions.retention import LONGEST, Raised, describe, raise_period
from reprieve.capture.sources import ClientFolder
from reprieve.cli.console import fail_on, json_option, report, tell, work
from reprieve.clients.types import Retention
from reprieve.sessions.survey import Survey, survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace


@click.command()
@click.option(
    "--days", type=click.IntRange(1, LONGEST), metavar="N", help="Raise the period to N days."
)
@click.option("--projects", is_flag=True, help="With --days, raise projects' shorter periods too.")
@json_option
def retention(days: int | None, projects: bool, as_json: bool) -> None:
    """Show how long each client keeps sessions, or raise that."""
    if projects and not days:
        raise click.UsageError("--projects needs --days.")

    def action(workspace: Workspace) -> tuple[Survey, Raised]:
        found = survey(workspace)
        if not days:
            return found, Raised([], [], [])
        raised = raise_period(workspace, found, days, projects=projects)
        return survey(workspace), raised

    found, raised = work(action)
    lines = [f"Changed {shown(file)}" for file in raised.files]
    for source, periods in found.retention.items():
        first, *others = [*map(describe, periods.periods)] or ["no limit"]
        lines.append(f"{source.client.title} in {shown(source.root)}: {first}")
        lines += [f"  Elsewhere: {other}" for other in others]
        lines += [f"  {problem}" for problem in periods.problems]
    value = [_fields(*item) for item in found.retention.items()]
    report(as_json, value, *lines or ["No client was found."])
    for limit in raised.limits:
        advice = "Only it can" if limit.scope == "managed" else "Add --projects to"
        advice = "Edit the file to" if limit.most else advice
        tell([f"Sessions may still be deleted after {describe(limit)}. {advice} raise that."])
    fail_on(raised.problems)


def _fields(source: ClientFolder, retention: Retention) -> dict[str, object]:
    period = next(iter(retention.periods), None)
    return {
        "client": source.client.name,
        "folder": words.storable(str(source.root)),
        "days": period and min(period.days, 2**53),
        "scope": period and period.scope,
        "file": words.storable(str(period.file)) if period and period.file else None,
        "max_count": period and period.most and min(period.most, 2**53),
        "problems": list(retention.problems),
    }
