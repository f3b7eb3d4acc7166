"""`lean` and `repair`."""

import click

from reprieve import words
from reprieve.actions.copies import lean as leaning
from reprieve.actions.copies import repair as repairing
from reprieve.actions.copies.lean import Plan
from reprieve.actions.copies.trim import BUDGET, SMALLEST_BUDGET, Options
from reprieve.actions.restore.run import Restored
from reprieve.cli.console import json_option, report, work
from reprieve.cli.reading import version_option
from reprieve.cli.resuming import check_pin, pin_option, report_resumable
from reprieve.sessions.survey import survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace


@click.command()
@click.argument("id")
@click.option(
    "--max-tokens",
    type=click.IntRange(min=SMALLEST_BUDGET),
    default=BUDGET,
    metavar="N",
    help=f"The budget, by estimate ({BUDGET:,}).",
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
def lean(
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

    def action(workspace: Workspace) -> tuple[Plan, Restored | None]:
        found = survey(workspace)
        session = found.find(id)
        if pin:
            check_pin(workspace, session)
        layout = leaning.lay_out(workspace, session, until=until.strip(), version=version)
        plan = leaning.plan(layout, Options(max_tokens, stubs, whole_turns, images))
        return plan, None if dry_run else leaning.make(workspace, plan)

    plan, copy = work(action)
    layout, trimmed, size, _ = plan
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
        *(f"Kept      the latest read of {shown(file)}" for file in trimmed.memory),
        *(f"Left out  {what}" for what in trimmed.left_out),
        *notes,
    ]
    if copy:
        report_resumable(as_json, copy, "Copied to", figures, *lines, pin=pin)
    else:
        nothing = dict.fromkeys(["id", "path", "resume_command"])
        report(as_json, nothing | figures, *lines, "Nothing was written.")


@click.command()
@click.argument("id")
@json_option
def repair(id: str, as_json: bool) -> None:
    """Make a mended copy of a session that its client would resume only in part."""

    def action(workspace: Workspace) -> Restored:
        found = survey(workspace)
        return repairing.repair(workspace, found.find(id))

    copy = work(action)
    fixes = copy.notes
    report_resumable(as_json, copy._replace(notes=[]), "Mended in", {"fixes": fixes}, *fixes)
