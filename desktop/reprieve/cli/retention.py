import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work


@click.command("retention")
@click.option(
    "--days",
    type=click.IntRange(1, api.LONGEST_PERIOD),
    metavar="N",
    help="Raise the period to N days.",
)
@click.option("--projects", is_flag=True, help="With --days, raise projects' shorter periods too.")
@json_option
def command(days: int | None, projects: bool, as_json: bool) -> None:
    """Show how long each client keeps sessions, or raise that."""
    if projects and not days:
        raise click.UsageError("--projects needs --days.")
    raised = api.Raised([], [], [])
    if days:
        raised = work(lambda workspace: api.raise_period(workspace, days, projects=projects))
    found = work(api.survey)
    lines = [f"Changed {api.shown(file)}" for file in raised.files]
    for source, periods in found.retention.items():
        first, *others = [*map(api.describe_period, periods.periods)] or ["no limit"]
        lines.append(f"{source.client.title} in {api.shown(source.root)}: {first}")
        lines += [f"  Elsewhere: {other}" for other in others]
        lines += [f"  {problem}" for problem in periods.problems]
    value = [_fields(source, periods) for source, periods in found.retention.items()]
    report(as_json, value, *lines or ["No client was found."])
    for limit in raised.limits:
        advice = "Only it can" if limit.scope == "managed" else "Add --projects to"
        advice = "Edit the file to" if limit.most else advice
        period = api.describe_period(limit)
        tell([f"Sessions may still be deleted after {period}. {advice} raise that."])
    fail_on(raised.problems)


def _fields(source: api.ClientFolder, retention: api.Retention) -> dict[str, object]:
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
