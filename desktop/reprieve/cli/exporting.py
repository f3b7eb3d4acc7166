"""`export`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from reprieve import words
from reprieve.actions import export as exporting
from reprieve.actions.export import Exported, Subject
from reprieve.cli.console import fail_on, json_option, report, work
from reprieve.cli.reading import version_option
from reprieve.conversation.export import Format
from reprieve.conversation.loose import SUFFIXES
from reprieve.errors import ReprieveError
from reprieve.sessions.survey import survey
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

_FORMATS = [format.value for format in Format]


@click.command()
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
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@version_option
@json_option
def export(
    given: tuple[str, ...],
    everything: bool,
    chosen: str | None,
    output: str | None,
    redact: bool,
    force: bool,
    version: int | None,
    as_json: bool,
) -> None:
    """Make readable copies of sessions, or of .jsonl and .jsonl.zst files.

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
    if as_json and not output and chosen not in (None, Format.JSON):
        raise click.UsageError("--json lists the files written, so it needs -o.")
    ending = Path(output).suffix[1:].lower() if output else "json" * as_json
    format = Format(chosen or (ending if ending in _FORMATS else Format.MARKDOWN))

    if not output:
        subjects, problems = work(lambda workspace: _subjects(workspace, given, version))
        fail_on(problems)
        sys.stdout.buffer.writelines(exporting.content(subjects[0], format, redact=redact))
        sys.stdout.buffer.flush()
        return

    path = Path(output).absolute()
    is_folder = is_many or path.is_dir() or output.endswith(("/", os.sep))

    def action(workspace: Workspace) -> Exported:
        subjects, problems = _subjects(workspace, given, version)
        if not subjects:
            return Exported([], problems)
        if is_folder:
            done = exporting.to_folder(workspace, subjects, path, format, redact=redact)
            return done._replace(problems=[*problems, *done.problems])
        if os.path.lexists(path) and not force:
            raise ReprieveError(f"{shown(path)} already exists. Choose another name, or --force.")
        exporting.to_file(workspace, subjects[0], path, format, redact=redact, overwrite=force)
        return Exported([path], [])

    files, failures = work(action)
    place = shown(files[0] if len(files) == 1 else path)
    done = f"Exported {words.count(len(files), 'session')} to {place}"
    value = {"files": [words.storable(str(file)) for file in files], "problems": failures}
    report(as_json, value, done if files else "Nothing was exported.")
    fail_on(failures)


def _subjects(
    workspace: Workspace, given: Sequence[str], version: int | None
) -> tuple[list[Subject], list[str]]:
    """Each once, or every session if none is given. Files need no archive."""
    files = [name for name in dict.fromkeys(given) if _is_file(name)]
    if files and version:
        raise click.UsageError("--version goes with a session's id, not with a file.")
    subjects, problems = [], []
    for name in files:
        try:
            subjects.append(exporting.of_file(Path(name)))
        except ReprieveError as error:
            problems.append(str(error))
    ids = [name for name in given if name not in files]
    if given and not ids:
        return subjects, problems
    found, sessions = survey(workspace), {}
    if found.archive_is_missing:
        problems += [found.archive_problem] * (not given)
    for id in ids:
        try:
            session = found.find_readable(id)
            sessions[session.client.name, session.id] = session
        except ReprieveError as error:
            problems.append(str(error))
    wanted = sessions.values() if given else found.sessions
    return subjects + [exporting.of_session(workspace, s, version) for s in wanted], problems


def _is_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or os.path.isfile(name) or bool(os.path.dirname(name))
