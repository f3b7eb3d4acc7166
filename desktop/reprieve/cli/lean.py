from functools import partial

import click

from reprieve import api, words
from reprieve.cli._console import json_option, report, tell, version_option, work, write
from reprieve.cli._resuming import NO_COPY, pin_option, report_resumable


@click.command("lean")
@click.argument("id")
@click.option(
    "--to",
    metavar="CLIENT",
    default="",
    help="Carry it to another client, such as claude, codex or gemini. With “web”, print it as "
    "one document to paste into a web chat.",
)
@click.option("--project", metavar="DIR", default="", help="Carry on in this project folder.")
@click.option(
    "--with-memory",
    is_flag=True,
    help="Copy the memory file to the name that the other client reads, unless one is there.",
)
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
    to: str,
    project: str,
    with_memory: bool,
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
    """Make a small copy of a session that resumes the same conversation, here or elsewhere."""
    source = click.get_current_context().get_parameter_source("max_tokens")
    has_budget = source is not click.core.ParameterSource.DEFAULT
    if preset and has_budget:
        raise click.UsageError("Give --preset or --max-tokens, not both.")
    session = work(lambda workspace: api.find_session(workspace, id))
    if pin:
        work(lambda workspace: api.check_pin(workspace, session))
    lay_out = partial(api.lay_out_lean, until=until.strip(), version=version)
    layout = work(lambda workspace: lay_out(workspace, session, to=to, project=project))
    target = layout.target
    if layout.is_carried and (images or pin):
        raise click.UsageError("--images and --pin hold only in the session's own client.")
    if not target.client and (project or with_memory):
        raise click.UsageError("A web chat takes neither --project nor --with-memory.")
    if with_memory and not layout.is_carried:
        raise click.UsageError("--with-memory needs another client. Name one with --to.")
    choice: api.LeanOptions | api.LeanPreset | None = api.LeanPreset(preset) if preset else None
    if has_budget or stubs or whole_turns or images:
        budget = api.LeanOptions(max_tokens)
        base = layout.options(api.LeanPreset(preset)) if preset else budget
        choice = base._replace(stubs=stubs, whole_turns=whole_turns, images=images)
    plan = api.plan_lean(layout, choice)
    figures, lines = _figures(plan, preset), _lines(plan)
    if dry_run:
        notes = [*filter(None, [plan.warning]), *target.notes]
        report(as_json, NO_COPY | figures | {"notes": notes}, *lines, "Nothing was written.")
        tell([*target.notes, *_offers(layout, with_memory)])
    elif target.client:
        copy = work(lambda workspace: api.make_lean(workspace, plan, with_memory=with_memory))
        notes = [*filter(None, [plan.warning]), *copy.notes]
        report_resumable(as_json, copy, "Copied to", figures | {"notes": notes}, *lines, pin=pin)
        if not with_memory:
            tell(_offers(layout, with_memory))
    elif as_json:
        report(as_json, NO_COPY | figures | {"text": plan.document()})
    else:
        write(plan.content())
        tell(lines)


def _figures(plan: "api.LeanPlan", preset: str | None) -> dict[str, object]:
    layout, trimmed, dropped = plan.layout, plan.trimmed, plan.trimmed.dropped
    gaps = [f"{dropped}. Each gap is marked."] if dropped.messages else []
    return {
        "client": layout.target.client and layout.target.client.name,
        "bytes_before": layout.size,
        "bytes_after": plan.size,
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


def _lines(plan: "api.LeanPlan") -> list[str]:
    layout, trimmed, project = plan.layout, plan.trimmed, plan.layout.target.project
    return [
        *filter(None, [plan.headline, plan.instead, plan.warning]),
        "",
        *([f"Preset    {plan.preset}: {plan.preset.about}"] if plan.preset else []),
        *([f"Project   {api.shown(project)}"] if project else []),
        f"File      {words.size(layout.size)} before, {words.size(plan.size)} after",
        f"Context   about {layout.thread.context:,} tokens before, {trimmed.tokens:,} after",
        *(f"Kept      the latest read of {api.shown(file)}" for file in trimmed.memory),
        *(f"Left out  {what}" for what in trimmed.left_out),
    ]


def _offers(layout: "api.LeanLayout", with_memory: bool) -> list[str]:
    if with_memory:
        files = layout.target.memory
        return [f.refusal if f.is_taken else f"It would bring along {f.offer}." for f in files]
    free = (file for file in layout.target.memory if not file.is_taken)
    return [f"--with-memory brings along {file.offer}." for file in free]
