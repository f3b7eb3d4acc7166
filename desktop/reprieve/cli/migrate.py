import click

from reprieve import advice, api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work
from reprieve.errors import ReprieveError


@click.command("migrate")
@click.option("--place", nargs=2, multiple=True, metavar="OLD NEW", help="Where a folder is here.")
@click.option("--skip", multiple=True, metavar="OLD", help="Leave this folder in the archive.")
@click.option("--no-recent", is_flag=True, help="Leave out the recent sessions.")
@click.option("--no-kept", is_flag=True, help="Leave out the kept sessions.")
@click.option("--no-memory", is_flag=True, help="Leave out the memory files.")
@click.option("--yes", is_flag=True, help="Go ahead. Without it, nothing is changed.")
@json_option
def command(
    place: tuple[tuple[str, str], ...],
    skip: tuple[str, ...],
    no_recent: bool,
    no_kept: bool,
    no_memory: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Put another computer's sessions and memory files in their places on this one.

    Add its mirror and sync first. Nothing is ever overwritten.
    """
    if (plan := work(api.plan_migration)).is_empty:
        raise ReprieveError("Nothing of another computer is waiting. Add its mirror, and sync.")
    guesses = work(lambda workspace: api.guess_places(workspace, plan, dict(place), skip))
    places = {folder: new.path for folder, new in guesses.items() if new.is_wanted}
    choices = api.MigrationChoices(places, not no_recent, not no_kept, not no_memory)
    value: dict[str, object] = {"folders": [_fields(f, guesses[f]) for f in plan.folders]}
    lines = [f"{f.path} ({f.contents}) -> {_place(guesses[f])}" for f in plan.folders]
    if not yes:
        sessions, files = choices.sessions(plan), len(choices.memory_files(plan))
        value |= {"sessions": [session.id for session in sessions], "memory_files": files}
        wanted = f"{words.count(len(sessions), 'session')} and {words.count(files, 'memory file')}"
        ending = f"Nothing was changed. Add --yes to put back {wanted}."
        report(as_json, value | {"left": [], "notes": [], "problems": []}, *lines, ending)
        return
    done = work(lambda workspace: api.migrate(workspace, plan, choices))
    left = {advice.for_terminal(reason): names for reason, names in done.left.items()}
    value |= {
        "sessions": [session.id for session in done.sessions],
        "memory_files": len(done.memory),
        "left": [{"name": name, "reason": why} for why in left for name in left[why]],
        "notes": done.notes,
        "problems": done.problems,
    }
    lines = [done.text]
    for reason, names in left.items():
        if names is not done.problems:  # Those are told last, as errors.
            lines += [reason, *(f"  {name}" for name in names)]
    report(as_json, value, *lines)
    tell(done.notes)
    fail_on(done.problems)


def _fields(folder: "api.OldFolder", new: "api.NewPlace") -> dict[str, object]:
    return {
        "old": words.storable(str(folder.path)),
        "new": words.storable(new.path),
        "exists": new.exists,
        "used": new.is_wanted,
        "sessions": len(folder.sessions),
        "memory_files": len(folder.memory),
    }


def _place(new: "api.NewPlace") -> str:
    return f"{api.shown(new.path)} ({new.state(new.is_wanted).lower()})"
