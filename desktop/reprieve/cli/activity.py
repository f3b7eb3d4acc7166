import click

from reprieve import advice, api, words
from reprieve.cli._console import json_option, report, work


@click.command("activity")
@click.option("--limit", type=click.IntRange(1), default=50, metavar="N", help="How many (50).")
@json_option
def command(limit: int, as_json: bool) -> None:
    """Tell what Reprieve did and what failed, the latest first."""
    found = [e._replace(text=advice.for_terminal(e.text)) for e in work(api.events)[:limit]]
    value = [event._asdict() | {"time": words.iso(event.time)} for event in found]
    lines = [
        f"{api.date_and_time(event.time):>18}  {'Failed: ' if event.failed else ''}{event.text}"
        for event in found
    ]
    report(as_json, value, *lines or ["Nothing has happened yet."])
