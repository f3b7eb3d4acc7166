import os
import sys
from functools import partial
from pathlib import Path

import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, version_option, work, write

_FORMATS = [format.value for format in api.Format]
_OTHER_VERSIONS = "Another version has messages of its own. To get all, name a folder with -o."


@click.command("export")
@click.argument("given", metavar="[ID|FILE]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every session.")
@click.option(
    "--format",
    "chosen",
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="By default the ending of the output's name, or else md.",
)
@click.option("-o", "--output", metavar="FILE|FOLDER", help="Several sessions need a folder.")
@click.option("--redact", is_flag=True, help="Mask keys and tokens in the copy.")
@click.option("--conversation-only", is_flag=True, help="No tool calls, thinking or notices.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@version_option
@json_option
@click.pass_context
def command(
    context: click.Context,
    given: tuple[str, ...],
    everything: bool,
    chosen: str | None,
    output: str | None,
    redact: bool,
    conversation_only: bool,
    force: bool,
    version: int | None,
    as_json: bool,
) -> None:
    """Make readable copies of sessions, or of transcript files.

    One goes to standard output unless -o names a place.
    """
    output = None if output == "-" else output
    is_many = everything or len(given) > 1
    if everything == bool(given):
        raise click.UsageError("Name what to export, or give --all, but not both.")
    if is_many and (not output or os.path.isfile(output)):
        raise click.UsageError("Several sessions need a folder. Name one with -o.")
    if is_many and version:
        raise click.UsageError("--version goes with one session.")
    if as_json and not output and chosen not in (None, api.Format.JSON):
        raise click.UsageError("--json lists the files written, so it needs -o.")
    if version and any(map(api.is_file_name, given)):
        raise click.UsageError("--version goes with a session's id, not with a file.")
    ending = Path(output).suffix.lstrip(".").lower() if output else "json" if as_json else ""
    format = api.Format(chosen or (ending if ending in _FORMATS else api.Format.MARKDOWN))
    if format is api.Format.PDF and not output and sys.stdout.isatty():
        raise click.UsageError("A terminal cannot show a PDF. Name a file with -o.")
    warnings: list[str] = []
    draw = partial(context.obj.draw_pdf, warn=warnings.append) if format is api.Format.PDF else None
    options = api.ExportOptions(format, redact, conversation_only, draw)
    subjects, problems = work(lambda workspace: api.subjects_named(workspace, given, version))
    has_extras = any(subject.is_extra for subject in subjects)
    notes = [_OTHER_VERSIONS] if has_extras else []
    if not output:
        fail_on(problems)
        write(api.export_bytes(subjects[0], options))
        tell([*notes, *warnings])
        return

    path = Path(output).absolute()
    if not subjects:
        done = api.Exported([], [])
    elif is_many or path.is_dir() or output.endswith(("/", os.sep)):
        done = work(lambda workspace: api.export_to_folder(workspace, subjects, path, options))
        notes = []
    else:
        done = work(lambda w: api.export_to_file(w, subjects[0], path, options, overwrite=force))
    files = [words.storable(str(file)) for file in done.files]
    problems += done.problems
    place = api.shown(files[0] if len(files) == 1 else path)
    text = f"Exported {words.count(len(files), 'file' if has_extras else 'session')} to {place}"
    report(
        as_json, {"files": files, "problems": problems}, text if files else "Nothing was exported."
    )
    tell([*notes, *warnings])
    fail_on(problems)
