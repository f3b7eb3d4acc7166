import click

from reprieve import advice, api, words
from reprieve.cli._console import json_option, report, work


@click.command("status")
@json_option
@api.collector_paused()
def command(as_json: bool) -> None:
    """Say whether all is well, without archiving anything."""
    api.keep_until_exit(status := work(api.status))
    health, found = status.health, status.survey
    value = {
        "state": str(health.level),
        "reasons": [reason.text for reason in health.reasons],
        "sessions": health.sessions,
        "unarchived": health.unarchived,
        "expiring": health.expiring,
        "lost": len(found.lost),
        "checked_at": health.checked and words.iso(health.checked),
        "archive": words.storable(str(status.archive)),
        "suggested": [words.storable(note.path) for note in status.suggestions],
        "passed_over": [{"path": each.shown, "reason": each.reason} for each in found.passed_over],
    }
    lines = [f"{str(health.level).capitalize()}: {health.headline(found.time)}"]
    lines += [f"  {advice.for_terminal(reason.detail)}" for reason in health.reasons[:1]]
    lines += [f"Also: {advice.for_terminal(reason.text)}" for reason in health.reasons[1:]]
    unarchived = f"{health.unarchived:,} not archived"
    if found.archive_is_missing:
        unarchived = "none known to be archived"
    lines += [
        "",
        f"Sessions  {health.sessions:,}, of which {unarchived} "
        f"and {health.expiring:,} near the cutoff",
        f"Archive   {api.shown(status.archive)}",
    ]
    if lost := len(found.lost):
        lines.append(f"Lost      {lost:,} before they were archived: see “reprieve lost”")
    for source in status.sources:
        absence = "" if source in found.retention else " (not there)"
        lines.append(f"Source    {api.shown(source.root)}{absence}")
    lines += [f"Left out  {each.shown}: {each.reason}" for each in found.passed_over]
    if notes := [note.shown for note in status.suggestions]:
        lines.append(
            f"Notes     {words.listed(notes)}: not archived, see “reprieve memory suggest”"
        )
    report(as_json, value, *lines)
