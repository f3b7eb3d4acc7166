import click

from reprieve import api
from reprieve.cli._console import json_option, report, work


@click.command("label")
@click.argument("id")
@click.argument("labels", metavar="LABEL...", nargs=-1, required=True)
@click.option("--remove", is_flag=True, help="Take these labels off instead.")
@json_option
def command(id: str, labels: tuple[str, ...], remove: bool, as_json: bool) -> None:
    """Put labels on a session."""
    on, off = ((), labels) if remove else (labels, ())
    (now,) = work(lambda w: api.relabel(w, [api.find_archived(w, id)], on, off))
    value = {"id": now.id, "labels": now.labels}
    report(as_json, value, f"Its labels: {', '.join(now.labels) or 'none'}")
