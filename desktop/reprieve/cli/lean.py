import click

from reprieve import api, words
from reprieve.cli._console import json_option, report, version_option, work
from reprieve.cli._resuming import NO_COPY, pin_option, report_resumable


@click.command("lean")
@click.argument("id")
@click.option(
    "--max-tokens",
    type=click.IntRange(min=api.SMALLEST_BUDGET),
    default=api.BUDGET,
    metavar="N",
    help=f"The budget, by estimate ({api.BUDGET:,}).",
)
@click.option("--until", metavar="MESSAGE", default="", help="End with the message of this id.")
@click.option("--stubs", is_flag=True, help="Keep tool calls, without their output.")
@click.option(
    "--whole-turns",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Keep the tool calls and output of the last N turns.",
)
@click.option("--images", is_flag=True, help="Keep images.")
@version_option
@pin_option
@click.option("--dry-run", is_flag=True, help="Only say what the copy would be.")
@json_option
def command(
    id: str,
    max_tokens: int,
    until: str,
    stubs: bool,
    whole_turns: int,
    images: bool,
    version: int | None,
    pin: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Make a small copy of a session that resumes the same conversation."""
    session = work(lambda workspace: api.find_session(workspace, id))
    if pin:
        work(lambda workspace: api.check_pin(workspace, session))
    layout = work(lambda w: api.lay_out_lean(w, session, until=until.strip(), version=version))
    plan = api.plan_lean(layout, api.LeanOptions(max_tokens, stubs, whole_turns, images))
    trimmed, size = plan.trimmed, plan.size
    figures = {
        "bytes_before": layout.size,
        "bytes_after": size,
        "tokens_before": layout.thread.context,
        "tokens_after": trimmed.tokens,
        "memory": trimmed.memory,
        "left_out": trimmed.left_out,
        "notes": (notes := [plan.warning] if plan.warning else []),
    }
    lines = [
        f"File      {words.size(layout.size)} before, {words.size(size)} after",
        f"Context   about {layout.thread.context:,} tokens before, {trimmed.tokens:,} after",
        *(f"Kept      the latest read of {api.shown(file)}" for file in trimmed.memory),
        *(f"Left out  {what}" for what in trimmed.left_out),
        *notes,
    ]
    if dry_run:
        report(as_json, NO_COPY | figures, *lines, "Nothing was written.")
    else:
        copy = work(lambda workspace: api.make_lean(workspace, plan))
        report_resumable(as_json, copy, "Copied to", figures, *lines, pin=pin)
