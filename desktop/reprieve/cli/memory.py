import time

import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, version_option, work
from reprieve.cli._resuming import NO_COPY, report_resumable
from reprieve.errors import ReprieveError

_NUMBER = click.IntRange(min=1)


@click.group("memory")
def command() -> None:
    """Instructions, memory files and journals, and their past.

    FILE is a path, or enough of its end to tell it from the others.
    """


@command.command()
@click.argument("path")
@click.option("--yes", is_flag=True, help="Add it even if it is huge.")
@click.option("--remove", is_flag=True, help="Stop archiving it. What is archived stays.")
@json_option
def add(path: str, yes: bool, remove: bool, as_json: bool) -> None:
    """Archive a file or folder of your own, now and from now on."""
    extent, problems = api.Extent(0, 0), []
    if remove:
        work(lambda workspace: api.remove_memory(workspace, path))
    elif (extent := work(lambda w: api.measure_memory(w, path))).is_huge and not yes:
        raise ReprieveError(
            f"{api.shown(path)} holds {extent}, which would stay in the archive for good. "
            "Choose a part of it, or add --yes."
        )
    else:
        problems = work(lambda workspace: api.add_memory(workspace, path, at_once=True))
    done = f"No longer archiving {api.shown(path)}." if remove else f"Added {extent}."
    report(as_json, {"files": extent.files, "bytes": extent.length, "problems": problems}, done)
    fail_on(problems)


@command.command()
@click.option("--decline", metavar="PATH", multiple=True, help="Never suggest this again.")
@json_option
def suggest(decline: tuple[str, ...], as_json: bool) -> None:
    """List notes that sessions rely on and that are not archived."""
    work(lambda workspace: api.decline_suggestions(workspace, decline))
    found = work(api.find_notes)
    value = [{"path": words.storable(each.path), "reason": each.reason} for each in found]
    report(as_json, value, *(f"{each.shown}  {each.reason}" for each in found))
    tell(["“reprieve memory add PATH” archives one." if found else "There is nothing to suggest."])


@command.command("list")
@click.option("--at", metavar="ID", help="As they were at this session's last message.")
@json_option
def list_files(at: str | None, as_json: bool) -> None:
    """List the memory files that are archived."""
    files = work(api.memory_files)
    then = (
        None if at is None else work(lambda w: api.find_session(w, at)).summary.last_activity or 0
    )
    rows = [(file, number) for file in files if (number := file.number_at(then))]
    value = [
        {"path": words.storable(file.path), "live": bool(file.live), "versions": len(file.stages)}
        | _stage_fields(file, number)
        for file, number in rows
    ]
    lines = [
        f"{_stage_line(file, number)}  {api.shown(file.path)}"
        + (file.absence and f" ({file.absence})")
        for file, number in rows
    ]
    report(as_json, value, *lines)
    tell([] if rows else [f"No memory file {'that old ' if at else ''}is archived."])


@command.command()
@click.argument("given", metavar="FILE")
@json_option
def history(given: str, as_json: bool) -> None:
    """List the versions of a memory file."""
    file = work(lambda workspace: api.find_memory(workspace, given))
    numbers = range(1, len(file.stages) + 1)
    value = [_stage_fields(file, number) for number in numbers]
    report(as_json, value, *(_stage_line(file, number) for number in numbers))


@command.command()
@click.argument("given", metavar="FILE")
@click.argument("old", type=_NUMBER, required=False)
@click.argument("new", type=_NUMBER, required=False)
@json_option
def diff(given: str, old: int | None, new: int | None, as_json: bool) -> None:
    """Compare two versions, by default the last two."""
    lines = work(lambda workspace: api.diff_memory_now(workspace, given, old, new))
    report(as_json, {"lines": lines}, *(line.expandtabs() for line in lines))
    tell([] if lines else ["Their lines are the same."])


@command.command()
@click.argument("name", required=False)
@click.argument("id", required=False)
@json_option
def checkpoint(name: str | None, id: str | None, as_json: bool) -> None:
    """Mark a session and all memory as they are now. With no NAME, list the checkpoints."""
    if name is None:
        found, now = work(api.checkpoints), time.time()
        lines = [f"{c.name}: {c.session.quoted_title}, {words.when(c.time, now)}" for c in found]
        report(as_json, list(map(_checkpoint_fields, found)), *lines)
        return
    if id is None:
        raise click.UsageError("Give the session's ID after the checkpoint's NAME.")
    made = work(lambda w: api.make_checkpoint(w, api.find_session(w, id), name))
    report(as_json, _checkpoint_fields(made), f"Made the checkpoint “{made.name}”.")


@command.command()
@click.argument("given", metavar="[FILE]", required=False)
@version_option
@click.option("--to", metavar="PATH", help="Write it to this new file instead.")
@click.option("--lost", is_flag=True, help="Every file that was deleted or lost most of its text.")
@click.option("--folder", metavar="DIR", help="Every file that was deleted from this folder.")
@click.option("--checkpoint", "name", metavar="NAME", help="Preview this checkpoint's restore.")
@click.option("--yes", is_flag=True, help="Go ahead with the checkpoint.")
@json_option
def restore(
    given: str | None,
    version: int | None,
    to: str | None,
    lost: bool,
    folder: str | None,
    name: str | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Put back one version of a file, or a checkpoint. What is replaced is archived first."""
    named = [each for each in (given, name, folder) if each is not None]
    if len(named) + lost != 1 or (not given and (version or to)):
        raise click.UsageError("Give FILE with its options, or --lost, --folder or --checkpoint.")
    if lost or folder is not None:
        back = work(lambda workspace: _get_back(workspace, folder))
        files = list(map(words.storable, back.paths))
        report(as_json, {"files": files, "problems": back.problems}, back.text)
        fail_on(back.problems)
        return
    if given is None:
        _restore_checkpoint(name or "", yes, as_json)
        return
    file = work(lambda workspace: api.find_memory(workspace, given))
    if not version and not to:
        losses = (loss for loss in work(api.memory_losses) if loss.key == file.key)
        version = next((file.number_of(loss.stage) for loss in losses), None)
    if file.live and not version and not to:
        raise click.UsageError("Say which --version. “reprieve memory history” lists them.")
    number = version or len(file.stages)
    if to:
        work(lambda workspace: api.copy_memory(workspace, file, number, to))
    path = to or str(work(lambda workspace: api.restore_memory(workspace, file, number)))
    value = {"path": words.storable(path), "version": number}
    report(as_json, value, f"{api.shown(path)} now holds version {number}.")


def _get_back(workspace: "api.Workspace", folder: str | None) -> "api.GotBack":
    if folder is None:
        return api.get_memory_back(workspace, api.memory_losses(workspace))
    return api.restore_deleted(workspace, api.deleted_folder(workspace, folder).files)


def _restore_checkpoint(name: str, yes: bool, as_json: bool) -> None:
    preview = work(lambda w: api.preview_checkpoint(w, api.find_checkpoint(w, name)))
    value = {
        "files": [words.storable(file.path) for file, _ in preview.changes],
        "newer": [words.storable(file.path) for file in preview.newer],
    }
    lines = [f"Back to version {n}: {api.shown(file.path)}" for file, n in preview.changes]
    lines += [f"Made since, and left: {api.shown(file.path)}" for file in preview.newer]
    lines += filter(None, [f"The copy: {preview.plan.headline}", preview.plan.warning])
    if yes:
        copy = work(lambda workspace: api.restore_checkpoint(workspace, preview))
        report_resumable(as_json, copy, "The session continues in", value, *lines)
    else:
        ending = "Nothing was changed. Add --yes to do this, and get a copy to continue in."
        report(as_json, NO_COPY | value, *lines, ending)


def _stage_fields(file: "api.MemoryFile", number: int) -> dict[str, object]:
    stage = file.stage(number)
    return {"version": number, "time": words.iso(stage.written), "bytes": stage.version.length}


def _stage_line(file: "api.MemoryFile", number: int) -> str:
    stage = file.stage(number)
    when, size = words.when(stage.written, time.time()), words.size(stage.version.length)
    return f"version {number:<3} {when:>12} {size:>7}"


def _checkpoint_fields(made: "api.Checkpoint") -> dict[str, object]:
    moment = words.iso(made.time)
    return {"name": made.name, "id": made.session.id, "message": made.message, "time": moment}
