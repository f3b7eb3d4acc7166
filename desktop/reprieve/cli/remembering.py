"""`memory` and its commands."""

import os
import time
from pathlib import Path

import click

from reprieve import words
from reprieve.actions import checkpoints
from reprieve.actions import memory as remembering
from reprieve.actions.checkpoints import Checkpoint, Preview
from reprieve.actions.memory import MemoryFile
from reprieve.actions.restore.run import Restored
from reprieve.capture.run import capture, capture_now
from reprieve.capture.sources import Scan
from reprieve.cli.console import fail_on, json_option, report, tell, work
from reprieve.cli.reading import version_option
from reprieve.cli.resuming import report_resumable
from reprieve.errors import ReprieveError
from reprieve.sessions.survey import survey
from reprieve.system import disk
from reprieve.system.paths import shown
from reprieve.workspace import Workspace

_NUMBER = click.IntRange(min=1)


@click.group()
def memory() -> None:
    """Instructions, memory files and journals, and their past.

    FILE is a path, or enough of its end to tell it from the others.
    """


@memory.command()
@click.argument("path")
@click.option("--yes", is_flag=True, help="Add it even if it is huge.")
@click.option("--remove", is_flag=True, help="Stop archiving it. What is archived stays.")
@json_option
def add(path: str, yes: bool, remove: bool, as_json: bool) -> None:
    """Archive a file or folder of your own, now and from now on."""

    def action(workspace: Workspace) -> tuple[remembering.Extent, list[str]]:
        if remove:
            remembering.remove(workspace, path)
            return remembering.Extent(0, 0), []
        extent = remembering.measure(workspace, path)
        if extent.is_huge and not yes:
            raise ReprieveError(
                f"{shown(path)} holds {extent}, and the archive never deletes. "
                "Choose a part of it, or add --yes."
            )
        remembering.add(workspace, path)
        return extent, capture(workspace, Scan(workspace)).problems

    extent, problems = work(action)
    done = f"No longer archiving {shown(path)}." if remove else f"Added {extent}."
    report(as_json, {"files": extent.files, "bytes": extent.length, "problems": problems}, done)
    fail_on(problems)


@memory.command("list")
@click.option("--at", metavar="ID", help="As they were at this session's last message.")
@json_option
def list_files(at: str | None, as_json: bool) -> None:
    """List the memory files that are archived."""

    def action(workspace: Workspace) -> list[tuple[MemoryFile, int | None]]:
        files = remembering.files(workspace)
        if at is None:
            return [(file, len(file.stages)) for file in files]
        moment = survey(workspace).find(at).summary.last_activity or 0
        return [(file, file.number_at(moment)) for file in files]

    rows = [(file, number) for file, number in work(action) if number]
    value = [
        {"path": words.storable(file.path), "live": bool(file.live), "versions": len(file.stages)}
        | _stage_fields(file, number)
        for file, number in rows
    ]
    lines = [
        f"{_stage_line(file, number)}  {shown(file.path)}" + (file.absence and f" ({file.absence})")
        for file, number in rows
    ]
    report(as_json, value, *lines)
    tell([] if rows else [f"No memory file {'that old ' if at else ''}is archived."])


@memory.command()
@click.argument("given", metavar="FILE")
@json_option
def history(given: str, as_json: bool) -> None:
    """List the versions of a memory file."""
    file = work(lambda workspace: remembering.find(workspace, given))
    numbers = range(1, len(file.stages) + 1)
    value = [_stage_fields(file, number) for number in numbers]
    report(as_json, value, *(_stage_line(file, number) for number in numbers))


@memory.command()
@click.argument("given", metavar="FILE")
@click.argument("old", type=_NUMBER, required=False)
@click.argument("new", type=_NUMBER, required=False)
@json_option
def diff(given: str, old: int | None, new: int | None, as_json: bool) -> None:
    """Compare two versions, by default the last two."""

    def action(workspace: Workspace) -> list[str]:
        file = remembering.find(workspace, given)
        if file.live:  # So that the last version is what it holds now.
            capture_now(workspace, [file.live])
            file = remembering.find(workspace, given)
        if (last := len(file.stages)) == 1:
            raise ReprieveError(f"{shown(file.path)} has only one version so far.")
        return remembering.diff(workspace, file, old or last - 1, new or last)

    lines = work(action)
    report(as_json, {"lines": lines}, *(line.expandtabs() for line in lines))
    tell([] if lines else ["Their lines are the same."])


@memory.command()
@click.argument("name", required=False)
@click.argument("id", required=False)
@json_option
def checkpoint(name: str | None, id: str | None, as_json: bool) -> None:
    """Mark a session and all memory as they are now. With no NAME, list the checkpoints."""
    if name is None:
        found = checkpoints.every(work(survey).sessions)
        lines = [
            f"{c.name}: {c.session.quoted_title}, {words.when(c.time, time.time())}" for c in found
        ]
        report(as_json, list(map(_checkpoint_fields, found)), *lines)
        return
    if id is None:
        raise click.UsageError("Give the session's ID after the checkpoint's NAME.")

    def action(workspace: Workspace) -> Checkpoint:
        found = survey(workspace)
        return checkpoints.make(workspace, found.find(id), name)

    made = work(action)
    report(as_json, _checkpoint_fields(made), f"Made the checkpoint “{made.name}”.")


@memory.command()
@click.argument("given", metavar="[FILE]", required=False)
@version_option
@click.option("--to", metavar="PATH", help="Write it to this new file instead.")
@click.option("--checkpoint", "name", metavar="NAME", help="Preview this checkpoint's restore.")
@click.option("--yes", is_flag=True, help="Go ahead with the checkpoint.")
@json_option
def restore(
    given: str | None,
    version: int | None,
    to: str | None,
    name: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Put back one version of a file, or a checkpoint. What is replaced is archived first."""
    if (given is None) == (name is None) or (name and (version or to)):
        raise click.UsageError("Give FILE with its options, or --checkpoint.")
    if given is None:
        _restore_checkpoint(name or "", yes, as_json)
        return

    def action(workspace: Workspace) -> tuple[str, int]:
        file = remembering.find(workspace, given)
        if file.live and not version and not to:
            raise click.UsageError("Say which --version. “reprieve memory history” lists them.")
        number = version or len(file.stages)
        if to and os.path.lexists(to):
            raise ReprieveError(f"{shown(to)} already exists. Choose another name.")
        if to:
            disk.create_file(
                Path(to).absolute(), remembering.content(workspace, file.stage(number))
            )
        return to or str(remembering.restore(workspace, file, number)), number

    path, number = work(action)
    value = {"path": words.storable(path), "version": number}
    report(as_json, value, f"{shown(path)} now holds version {number}.")


def _restore_checkpoint(name: str, yes: bool, as_json: bool) -> None:
    def action(workspace: Workspace) -> tuple[Preview, Restored | None]:
        found = survey(workspace)
        preview = checkpoints.preview(workspace, checkpoints.find(found, name))
        return preview, checkpoints.restore(workspace, preview) if yes else None

    preview, copy = work(action)
    value = {
        "files": [words.storable(file.path) for file, _ in preview.changes],
        "newer": [words.storable(file.path) for file in preview.newer],
    }
    lines = [f"Back to version {n}: {shown(file.path)}" for file, n in preview.changes]
    lines += [f"Made since, and left: {shown(file.path)}" for file in preview.newer]
    if copy:
        report_resumable(as_json, copy, "The session continues in", value, *lines)
    else:
        ending = "Nothing was changed. Add --yes to do this, and get a copy to continue in."
        report(as_json, dict.fromkeys(["id", "path", "resume_command"]) | value, *lines, ending)


def _stage_fields(file: MemoryFile, number: int) -> dict[str, object]:
    stage = file.stage(number)
    return {"version": number, "time": words.iso(stage.written), "bytes": stage.version.length}


def _stage_line(file: MemoryFile, number: int) -> str:
    stage = file.stage(number)
    when, size = words.when(stage.written, time.time()), words.size(stage.version.length)
    return f"version {number:<3} {when:>12} {size:>7}"


def _checkpoint_fields(made: Checkpoint) -> dict[str, object]:
    moment = words.iso(made.time)
    return {"name": made.name, "id": made.session.id, "message": made.message, "time": moment}
