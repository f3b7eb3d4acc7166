import click

from reprieve import api, words
from reprieve.cli._console import fail_on, json_option, report, tell, work


@click.command("archive")
@click.option("--deep", is_flag=True, help="Compare every file by hash, changed or not.")
@click.option("--start-new", is_flag=True, help="Begin a new archive in place of a missing one.")
@json_option
def command(deep: bool, start_new: bool, as_json: bool) -> None:
    """Archive whatever is new, and see to the kept sessions."""
    done = work(lambda workspace: api.archive_now(workspace, deep=deep, start_new=start_new))
    text = f"Archived {words.size(done.length)} from {words.count(done.files, 'file')}."
    value = {"files": done.files, "bytes": done.length, "problems": done.problems}
    report(as_json, value, text if done.files else "Nothing new was archived.")
    tell(done.notes)
    fail_on(done.problems)
