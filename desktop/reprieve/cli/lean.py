import click

from reprieve import api, words
from reprieve.cli._console import json_option, report, version_option, work
from reprieve.cli._resuming import NO_COPY, pin_option, report_resumable


@click.command("lean")
@click.argument("id")
@click.option(
    "--preset",
    type=click.Choice([preset.value for preset in api.LeanPreset]),
    help="Every message, room to carry on, or a fresh start. By default the first if that takes "
    "no more context than the original, and otherwise the second.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(min=api.SMALLEST_BUDGET),
    default=api.BUDGET,
    metavar="N",
    help="The budget, by estimate, in place of a preset.",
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
    preset: str | None,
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
    source = click.get_current_context().get_parameter_source("max_tokens")
    has_budget = source is not click.core.ParameterSource.DEFAULT
    if preset and has_budget:
        raise click.UsageError("Give --preset or --max-tokens, not both.")
    session = work(lambda workspace: api.find_session(workspace, id))
    if pin:
        work(lambda workspace: api.check_pin(workspace, session))
    layout = work(lambda w: api.lay_out_lean(w, session, until=until.strip(), version=version))
    choice: api.LeanOptions | api.LeanPreset | None = api.LeanPreset(preset) if preset else None
    if has_budget or stubs or whole_turns or images:
        budget = api.LeanOptions(max_tokens)
        base = api.LeanPreset(preset).options(layout.thread) if preset else budget
        choice = base._replace(stubs=stubs, whole_turns=whole_turns, images=images)
    plan = api.plan_lean(layout, choice)
    trimmed, size, dropped = plan.trimmed, plan.size, plan.trimmed.dropped
    gaps = [f"{dropped}. Each gap is marked."] if dropped.messages else []
    figures = {
        "bytes_before": layout.size,
        "bytes_after": size,
        "tokens_before": layout.thread.context,
        "tokens_after": trimmed.tokens,
        "memory": trimmed.memory,
        "preset": preset or plan.preset,
        "messages": dropped.out_of,
        "messages_left_out": dropped.messages,
        "left_out_from": words.iso(dropped.first) if dropped.first else None,
        "left_out_until": words.iso(dropped.last) if dropped.last else None,
        "left_out": [*gaps, *trimmed.left_out],
        "notes": [plan.warning] if plan.warning else [],
    }
    lines = [
        *filter(None, [plan.headline, plan.instead, plan.warning]),
        "",
        *([f"Preset    {plan.preset}: {plan.preset.about}"] if plan.preset else []),
        f"File      {words.size(layout.size)} before, {words.size(size)} after",
        f"Context   about {layout.thread.context:,} tokens before, {trimmed.tokens:,} after",
        *(f"Kept      the latest read of {api.shown(file)}" for file in trimmed.memory),
        *(f"Left out  {what}" for what in trimmed.left_out),
    ]
    if dry_run:
        report(as_json, NO_COPY | figures, *lines, "Nothing was written.")
    else:
        copy = work(lambda workspace: api.make_lean(workspace, plan))
        report_resumable(as_json, copy, "Copied to", figures, *lines, pin=pin)
