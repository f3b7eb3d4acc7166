import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work


@click.command("import")
@click.argument("path")
@click.option("--dry-run", is_flag=True, help="Say what it holds, and import nothing.")
@json_option
def command(path: str, dry_run: bool, as_json: bool) -> None:
    """Take sessions and memory files from an old backup.

    PATH is a folder, a zip or tar file, one transcript, another archive, a git repository with
    all its history, or the name of a git mirror for its other branches.
    """
    planned = work(lambda workspace: api.plan_import(workspace, path, dry_run=dry_run))
    with planned.backup:
        nothing = api.Imported([], [], [], 0, 0, list(planned.backup.problems.values()))
        done = nothing if dry_run else work(lambda workspace: api.take_import(workspace, planned))
    value = {
        "sessions": len(done.sessions),
        "added": done.sessions,
        "recovered": [session.id for session in done.recovered],
        "extended": [session.id for session in done.extended],
        "files": done.files,
        "bytes": done.length,
        "found_files": len(planned.finds),
        "problems": list(map(words.storable, done.problems)),
    }
    outcome = "Nothing was imported." if dry_run else done.text
    recovered = (f"  {session.id}  {session.title}" for session in done.recovered)
    report(as_json, value, f"Found {', '.join(planned.lines)}.", outcome, *recovered)
    tell(planned.notes)
    fail_on(done.problems)
